import type { Batch } from '../../data/batch.js';
import { requireUtf8 } from '../bytes/require-utf8.js';
import { JsonBatch, type JsonSettings } from './json-batch.js';
import { createScanner } from './scanner.js';
import type { TextWindow } from './text-window.js';
import { ValueSplitter } from './value-splitter.js';

/** Its records have no line end of their own, and a copy of them needs one. */
class PieceBatch extends JsonBatch {
  override raw(row: number): Uint8Array {
    return Buffer.concat([super.raw(row), Buffer.from('\n')]);
  }

  override rawRuns(rows: readonly number[]): Uint8Array[] {
    return rows.map((row) => this.raw(row));
  }
}

/** Reads records that line ends do not separate. Only a walk from the start can find them, so one thread does it. */
export async function* valueBatches(
  window: TextWindow,
  isArray: boolean,
  settings: JsonSettings,
): AsyncGenerator<Batch> {
  const { name, limits } = settings;
  const scanner = createScanner();
  scanner.configure(limits.jsonDepth, limits.columns, true);
  const splitter = new ValueSplitter(isArray, name, limits);
  let linesCovered = 0;
  while (true) {
    const { bytes, ended } = window;
    const lineOfBlock = splitter.line;
    const { pieces, used } = splitter.split(bytes, ended);
    if (pieces.length > 0) {
      const block = bytes.subarray(0, used);
      const firstLine = linesCovered + 1;
      requireUtf8(block, name, lineOfBlock);
      const batch = new PieceBatch(scanner, block, settings, (line) => `${name}, line ${firstLine + line}`);
      for (const piece of pieces) {
        const [start, end] = [batch.start + piece.start, batch.start + piece.end];
        const scanned = batch.scan(start);
        if (scanned >= end) batch.accept(start, end, piece.line - firstLine);
        else batch.reject(start, start, scanned, end, piece.line - firstLine);
      }
      batch.lineCount = splitter.line - firstLine;
      linesCovered += batch.lineCount;
      yield batch;
    }
    window.drop(used);
    if (pieces.length > 0) continue;
    if (ended) return splitter.finish();
    await window.fill();
  }
}
