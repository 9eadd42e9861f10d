import type { Column } from '../../data/batch.js';
import type { DataType } from '../../data/data-type.js';
import { viewOf } from '../../wasm/arena.js';
import { packUuid, UUID_WORDS } from './uuid.js';

const uuidWords = new Int32Array(UUID_WORDS);

/** Whether some text is not a value of the type. */
export function canBeUnreadable(type: DataType): boolean {
  if (type.kind === 'text') return type.maxLength !== undefined || type.uuid === true;
  return type.kind !== 'untyped';
}

/** Whether tests see a cell even when it does not fit the type: text that is too long is still that text. */
export function alwaysHasValue(type: DataType): boolean {
  return type.kind === 'text' && !type.uuid;
}

/** For a type that has no vector of numbers: the rows that only the exact reader can judge. */
export function rowsThatMayNotFit(type: DataType, column: Column, length: number): number[] {
  if (!canBeUnreadable(type)) return [];
  const { bytes, starts, ends } = column.spans();
  const view = viewOf(bytes);
  const isUuid = type.kind === 'text' && type.uuid === true;
  const longest = type.kind === 'text' ? (type.maxLength ?? bytes.length) : -1;
  const rows: number[] = [];
  for (let row = 0; row < length; row++) {
    const start = starts[row]!;
    const size = ends[row]! - start;
    if (start >= 0 && !(isUuid ? packUuid(view, start, size, uuidWords, 0) : size <= longest)) rows.push(row);
  }
  return rows;
}
