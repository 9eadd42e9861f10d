import type { DataType } from '../data/data-type.js';
import { Decimal } from '../data/decimal.js';
import { formatValue } from '../data/format-value.js';
import { Interval, type Value } from '../data/value.js';
import { cast, type Target } from './operand.js';

export function renderConstant(value: Value, type: DataType, target: Target): string {
  const { dialect } = target;
  if (value === null) return type.kind === 'untyped' ? 'NULL' : cast('NULL', type, target);
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value === 'string') return dialect.text(value);
  if (typeof value === 'bigint' || value instanceof Decimal) return dialect.exactNumber(value.toString());
  if (value instanceof Interval) return dialect.interval(value);
  return cast(
    dialect.text(formatValue(value, 'UTC')!),
    { kind: typeof value === 'number' ? 'float' : value.kind },
    target,
  );
}
