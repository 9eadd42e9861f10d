import { requireUtf8 } from '../bytes/require-utf8.js';
import type { Blocks } from '../input.js';
import { tooLarge } from './faults.js';
import type { JsonLinesSpec } from './json-lines-decoder.js';
import type { TextWindow } from './text-window.js';

/** Cuts JSON Lines into runs of whole lines. */
export function lineBlocks(window: TextWindow, decoder: JsonLinesSpec): Blocks {
  const { name, limits } = decoder;
  let line = 1;
  async function* blocks(): AsyncGenerator<Uint8Array> {
    let searched = 0;
    while (true) {
      const { bytes, ended } = window;
      const { length, lines } = window.wholeLines(searched);
      const block = lines === 0 && ended ? bytes : bytes.subarray(0, length);
      if (block.length > 0) {
        requireUtf8(block, name, line);
        yield block;
        window.drop(block.length);
        line += lines;
        searched = 0;
      } else if (ended) return;
      else {
        if (bytes.length > limits.recordBytes) throw tooLarge(`${name}, line ${line}`, limits);
        searched = Math.max(bytes.length - 1, 0);
        await window.fill();
      }
    }
  }
  return { decoder, blocks: blocks() };
}
