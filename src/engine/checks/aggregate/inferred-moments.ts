import { UNUSUAL } from '../../../data/batch.js';
import { decodeInstant, decodeTimestamp } from '../../../formats/decode-moments.js';
import { decodeNumbers } from '../../../formats/decode-numbers.js';
import type { Records } from '../../records/records.js';
import { parseOptionsOf } from '../../records/table-layout.js';

/**
 * An undeclared column as microseconds, if its first value in this batch is a standard date or time. That choice only
 * affects speed: a value of any other kind is `UNUSUAL`, and so is read exactly.
 */
export function inferredMoments(records: Records, name: string): Float64Array | undefined {
  if (parseOptionsOf(records.layout.plan).dateFormat !== undefined) return undefined;
  const spans = records.column(name).spans();
  const row = spans.starts.subarray(0, records.length).findIndex((start) => start >= 0);
  if (row < 0) return undefined;
  const cell = [spans.bytes, spans.starts[row]!, spans.ends[row]!] as const;
  const kind =
    decodeTimestamp(...cell) !== UNUSUAL ? 'timestamp' : decodeInstant(...cell) !== UNUSUAL ? 'instant' : undefined;
  return kind && decodeNumbers(spans, records.length, { kind }).values;
}
