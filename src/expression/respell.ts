import { decimalMark } from '../data/spelling/numeral.js';
import type { Spelling, Value } from '../data/value.js';
import { columnsOf } from './columns.js';
import type { RowReader, Typed } from './tree.js';

/**
 * Untyped values are text, and JSON's number 1.125 must not be read as a thousand and more where text has a decimal
 * comma. This gives such a value of `node` in the table's spelling. Undefined where no value can need that.
 */
export function respeller(node: Typed, spelling: Spelling): ((value: Value, read: RowReader) => Value) | undefined {
  if (node.type.kind !== 'untyped' || decimalMark(spelling) !== ',') return undefined;
  const columns = columnsOf(node);
  return (value, read) => {
    const isNumber = typeof value === 'string' && columns.some((name) => read(name) === value && read.isNumber?.(name));
    return isNumber ? value.replace('.', ',') : value;
  };
}
