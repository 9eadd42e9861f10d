import type { Decoder, DecoderSpec } from '../input.js';
import { CR, LF, OPEN_BRACE, SPACE, TAB } from './characters.js';
import { tooLarge } from './faults.js';
import { JsonBatch, type JsonSettings } from './json-batch.js';
import { createScanner } from './scanner.js';

export interface JsonLinesSpec extends DecoderSpec, JsonSettings {
  readonly format: 'jsonl';
}

export function createJsonLinesDecoder(spec: DecoderSpec): Decoder {
  const settings = spec as JsonLinesSpec;
  const { name, limits } = settings;
  const scanner = createScanner();
  scanner.configure(limits.jsonDepth, limits.columns, false);
  return {
    *batches(given, firstLine = 1) {
      const block = given as Uint8Array;
      const placeOf = (line: number): string => `${name}, line ${firstLine + line}`;
      const batch = new JsonBatch(scanner, block, settings, placeOf);
      for (let at = batch.start; at < batch.end; batch.lineCount++) {
        const next = readLine(batch, at);
        if (next - at > limits.recordBytes) throw tooLarge(placeOf(batch.lineCount), limits);
        at = next;
      }
      yield batch;
    },
  };
}

/** Gives the start of the next line. */
function readLine(batch: JsonBatch, start: number): number {
  const { bytes } = batch;
  const first = bytes[start] === OPEN_BRACE ? start : skipLeader(bytes, start);
  const scanned = batch.scan(first);
  let end = scanned || first;
  while (end < batch.end && bytes[end] !== LF && bytes[end] !== CR) end++;
  const next = Math.min(bytes[end] === CR && bytes[end + 1] === LF ? end + 2 : end + 1, batch.end);
  if (end === scanned) batch.accept(start, next, batch.lineCount);
  else if (end === first) batch.skippedLines++;
  else batch.reject(start, first, scanned, next, batch.lineCount);
  return next;
}

const RECORD_SEPARATOR = 0x1e;

/** Besides spaces, joined files leave a byte order mark before a record, and JSON text sequences a separator. */
function skipLeader(bytes: Uint8Array, start: number): number {
  for (let at = start; ; ) {
    if (bytes[at] === SPACE || bytes[at] === TAB || bytes[at] === RECORD_SEPARATOR) at++;
    else if (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 3;
    else return at;
  }
}
