import { RowgateError } from '../../data/errors.js';
import type { PackedColumn, PackedType } from '../../data/packed-column.js';
import { bufferOf } from './byte-values.js';
import { nameOfStoredType, packCells } from './typed-columns.js';

/**
 * A value on its way to a nested column, with nothing lost. A list is its items, a struct its fields in order, and a map
 * its pairs of key and value. Anything else is the text that `Batch.stored` gives.
 */
export type NestedCell = string | null | readonly NestedCell[];

export function nestedCellsOf({ bytes, offsets, picks }: PackedColumn): NestedCell[] {
  const buffer = bufferOf(bytes);
  return Array.from(picks, (pick) =>
    pick < 0 ? null : JSON.parse(buffer.toString('utf8', offsets![pick], offsets![pick + 1])),
  );
}

/** Packs the innermost values of one field of a nested column. */
export function packLeaf(cells: readonly NestedCell[], type: PackedType, column: string): PackedColumn {
  const packed = packCells(cells as readonly (string | null)[], type, 'UTC');
  if (packed) return packed;
  throw new RowgateError(
    `A value inside '${column}' can't be written exactly as ${nameOfStoredType(type)}. Write the records to a .jsonl file, with --typed.`,
    { code: 'DESTINATION_FAILED' },
  );
}
