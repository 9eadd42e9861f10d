import type { Column } from '../../data/batch.js';
import type { ReadingOptions } from '../../data/reading-options.js';
import { textColumn } from '../text-column.js';

export type Refinements = Pick<ReadingOptions, 'trim' | 'nullValues'>;

/** Applies `trim` and `null_values`, which mean the same in every format. */
export function refineColumn(column: Column, length: number, { trim, nullValues = [] }: Refinements): Column {
  if (!trim && nullValues.length === 0) return column;
  // The text of a typed list has no spaces around it.
  if (column.elements && !nullValues.some((text) => text.startsWith('['))) return column;
  const cells = Array.from({ length }, (_, row) => {
    const text = trim ? column.text(row)?.trim() : column.text(row);
    return text === undefined || text === null || nullValues.includes(text) ? null : text;
  });
  return {
    ...textColumn(cells),
    isTyped: column.isTyped,
    isJsonLiteral: (row) => cells[row] !== null && column.isJsonLiteral?.(row) === true,
  };
}
