import { heap } from '../../wasm/heap.js';
import type { FileSection } from '../bytes/byte-source.js';
import { nextLine, type RangeScanner, textBatches } from '../bytes/file-ranges.js';
import type { Decoder, DecoderSpec, FileRange } from '../input.js';
import { JsonBatch } from './json-batch.js';
import { JsonScanner, type JsonSettings } from './json-scanner.js';

export interface JsonLinesSpec extends DecoderSpec, JsonSettings {
  readonly format: 'jsonl';
  /** Where the blocks are ranges of a file. */
  readonly file?: FileSection | undefined;
}

export function createJsonLinesDecoder(given: DecoderSpec): Decoder {
  const spec = given as JsonLinesSpec;
  const usualNames = new Set<string>();
  const scanner: RangeScanner = {
    // Every line end ends a record, so this guess is never wrong.
    guessStart: ({ start, end }) => nextLine(heap().bytes, start - 1, end),
    scan(text, mostRecords, line, arena) {
      const { records, end } = new JsonScanner(text, mostRecords, line, false, spec, arena).scanLines();
      return { batch: new JsonBatch(records, spec, usualNames), end };
    },
  };
  return {
    isText: true,
    batches: (block, line) => textBatches(scanner, block as Uint8Array | FileRange, spec.file, line),
  };
}
