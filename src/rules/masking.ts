import { looseName } from '../data/column-names.js';
import type { Table } from './suite.js';

/** Stands for a masked value. */
export const MASKED = '***';

/** The length of the keyed hash that stands for a masked key. */
export const HASH_DIGITS = 32;

/** A masked column hides the fields nested in it, and the objects that hold it. */
export function isMasked(table: Table, name: string): boolean {
  const path = (text: string): string => `${looseName(text)}.`;
  return table.columns.some(
    (column) => column.mask && (path(name).startsWith(path(column.name)) || path(column.name).startsWith(path(name))),
  );
}

export function hasMask(table: Table): boolean {
  return table.columns.some((column) => column.mask);
}
