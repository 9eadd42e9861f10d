import { compareValues } from '../../data/compare-values.js';
import { readSpelled } from '../../data/read-value.js';
import { Interval, Moment, type Spelling, type Value } from '../../data/value.js';
import { RowFault } from '../tree.js';
import { convertMoment } from './moments.js';
import { isNumeric } from './numbers.js';

export type Present = Exclude<Value, null>;

export function quoted(text: string): string {
  return `'${text.length > 80 ? `${text.slice(0, 80)}…` : text}'`;
}

/** Values of one family can be put in order. */
export function familyOf(value: Present): string {
  if (isNumeric(value)) return 'a number';
  if (value instanceof Moment) return value.kind === 'time' ? 'a time' : 'a date';
  return value instanceof Interval ? 'an interval' : typeof value === 'string' ? 'text' : 'a boolean';
}

/** What an undeclared value is in ordering and arithmetic. Booleans stay text, so that 'f' comes before 'g'. */
export function spelledValue(text: string, spelling: Spelling): Present {
  const value = readSpelled(text, spelling);
  if (value === null || typeof value === 'boolean') return text;
  if (typeof value === 'number' && !Number.isFinite(value))
    throw new RowFault(`${quoted(text)} is not a finite number`);
  return value;
}

/** Orders two undeclared values by what they spell. */
export function compareSpelled(a: string, b: string, spelling: Spelling): number {
  const [x, y] = [spelledValue(a, spelling), spelledValue(b, spelling)];
  if (familyOf(x) !== familyOf(y)) {
    throw new RowFault(`${quoted(a)} is ${familyOf(x)}, but ${quoted(b)} is ${familyOf(y)}`);
  }
  return compareAcrossZones(x, y, spelling.timezone);
}

/** Like `compareValues`, where a local time may meet an instant. */
export function compareAcrossZones(a: Present, b: Present, timezone: string): number {
  if (a instanceof Moment && b instanceof Moment && (a.kind === 'instant') !== (b.kind === 'instant')) {
    return compareValues(convertMoment(a, 'instant', timezone), convertMoment(b, 'instant', timezone));
  }
  return compareValues(a, b);
}
