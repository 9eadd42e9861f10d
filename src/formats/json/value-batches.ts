import type { Batch } from '../../data/batch.js';
import { Arena } from '../../wasm/arena.js';
import { placeText } from '../bytes/file-ranges.js';
import { requireUtf8 } from '../bytes/require-utf8.js';
import { JsonBatch } from './json-batch.js';
import { JsonScanner, type JsonSettings } from './json-scanner.js';
import type { TextWindow } from './text-window.js';
import { ValueSplitter } from './value-splitter.js';

/** Its records have no line end of their own, and a copy of them needs one. */
class PieceBatch extends JsonBatch {
  override raw(row: number): Uint8Array {
    return Buffer.concat([super.raw(row), Buffer.from('\n')]);
  }

  override rawRecords(): undefined {
    return undefined;
  }
}

/** Reads records that line ends do not separate. Only a walk from the start can find them, so one thread does it. */
export async function* valueBatches(
  window: TextWindow,
  isArray: boolean,
  settings: JsonSettings,
): AsyncGenerator<Batch> {
  const { name, limits } = settings;
  const splitter = new ValueSplitter(isArray, name, limits);
  const usualNames = new Set<string>();
  let linesCovered = 0;
  while (true) {
    const { bytes, ended } = window;
    const lineOfBlock = splitter.line;
    const { pieces, used } = splitter.split(bytes, ended);
    if (pieces.length > 0) {
      const block = bytes.subarray(0, used);
      const firstLine = linesCovered + 1;
      requireUtf8(block, name, lineOfBlock);
      const arena = new Arena();
      try {
        const scanner = new JsonScanner(placeText(block, arena), pieces.length, firstLine, true, settings, arena);
        const batch = new PieceBatch(scanner.scanPieces(pieces, splitter.line - firstLine), settings, usualNames);
        linesCovered += batch.lineCount;
        yield batch;
      } finally {
        arena.release();
      }
    }
    window.drop(used);
    if (pieces.length > 0) continue;
    if (ended) return splitter.finish();
    await window.fill();
  }
}
