import type { Spans } from '../../../data/batch.js';
import { Decimal } from '../../../data/decimal.js';
import type { ParseOptions } from '../../../data/value.js';
import type { Typed } from '../../../expression/tree.js';
import type { Records } from '../../records/records.js';
import type { RowExpression } from '../row-expression.js';

// 1.5 and 1.50 are one number in a vector or a key. A group shows the one that came first, so it keeps the scale too.

const [MINUS, POINT, ZERO] = [0x2d, 0x2e, 0x30];

/** The scale that every value of a decimal expression has, if there is one. */
export function fixedScale({ kind, type }: Typed): number | undefined {
  return type.kind === 'decimal' && (kind === 'column' || kind === 'cast') ? type.scale : undefined;
}

/** Gives the scale of a decimal expression's value in any row, or 0 where it is NULL. */
export function ownScales(expression: RowExpression, records: Records): (row: number) => number {
  const { typed } = expression;
  const spans = typed.kind === 'column' ? records.column(typed.name).spans() : undefined;
  return (row) => {
    const written = spans && writtenScale(spans, row, records.layout.parseOptions);
    if (written !== undefined) return written;
    const value = expression.value(records, row);
    return value instanceof Decimal ? value.scale : 0;
  };
}

/** The digits after the point. Undefined unless the cell is a plain numeral, such as `-12.50`. */
export function writtenScale(
  { bytes, starts, ends }: Spans,
  row: number,
  { decimal = '.', thousands }: ParseOptions,
): number | undefined {
  const [start, end] = [starts[row]!, ends[row]!];
  if (start < 0 || thousands === '.') return undefined;
  let scale = 0;
  for (let at = bytes[start] === MINUS ? start + 1 : start; at < end; at++) {
    if (bytes[at] === POINT && decimal === '.') scale = end - at - 1;
    else if ((bytes[at]! ^ ZERO) > 9) return undefined;
  }
  return scale;
}
