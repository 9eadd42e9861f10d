import { MAX_BATCH_LENGTH } from '../../data/batch.js';
import type { Blocks } from '../input.js';
import { CR, LF } from './characters.js';
import type { JsonLinesSpec } from './json-lines-decoder.js';
import type { TextWindow } from './text-window.js';

/** Cuts a stream of JSON Lines into runs of whole lines. */
export function lineBlocks(window: TextWindow, decoder: JsonLinesSpec): Blocks {
  let mostLines = Number.POSITIVE_INFINITY;
  async function* blocks(): AsyncGenerator<Uint8Array> {
    // No line ends before this.
    let searched = 0;
    while (true) {
      const { bytes, ended } = window;
      // A last CR may be half of a CRLF.
      const whole = wholeLines(bytes.subarray(searched, !ended && bytes.at(-1) === CR ? -1 : undefined), mostLines);
      // The start of a line that is too long goes to the decoder too, which refuses it and knows its number.
      if (whole > 0 || (bytes.length > 0 && ended) || bytes.length > decoder.limits.recordBytes) {
        const length = whole > 0 ? searched + whole : bytes.length;
        yield bytes.subarray(0, length);
        window.drop(length);
        searched = 0;
      } else if (ended) return;
      else {
        searched = Math.max(bytes.length - 1, 0);
        await window.fill();
      }
    }
  }
  return {
    decoder,
    blocks: blocks(),
    limitRecords(records): void {
      mostLines = records;
    },
  };
}

/** The size of the whole lines at the start of `bytes`. Where line ends are mixed, there may be more than `most`. */
function wholeLines(bytes: Buffer, most: number): number {
  const afterFeed = bytes.lastIndexOf(LF) + 1;
  const size = afterFeed + bytes.subarray(afterFeed).lastIndexOf(CR) + 1;
  // The decoder itself keeps a batch within the greatest length.
  if (most >= MAX_BATCH_LENGTH) return size;
  let end = 0;
  for (let count = 0; count < most && end < size; count++) end = bytes.indexOf(afterFeed ? LF : CR, end) + 1 || size;
  return end;
}
