import { compareValues } from '../../data/compare-values.js';
import { inferOrderedValue, splitAmount } from '../../data/infer-ordered.js';
import { inferValue } from '../../data/read-value.js';
import { Interval, Moment, type ParseOptions, Unreadable, type Value } from '../../data/value.js';
import { RowFault } from '../tree.js';
import { convertMoment } from './moments.js';
import { isNumeric } from './numbers.js';

export type NonNullValue = Exclude<Value, null>;

export function quoted(text: string): string {
  return `'${text.length > 80 ? `${text.slice(0, 80)}…` : text}'`;
}

/** A value's category, worded for messages. Only values of the same category can be ordered. */
export function categoryOf(value: NonNullValue): string {
  if (isNumeric(value)) return 'a number';
  if (value instanceof Moment) return value.kind === 'time' ? 'a time' : 'a date';
  return value instanceof Interval ? 'an interval' : typeof value === 'string' ? 'text' : 'a boolean';
}

/** Infers the value of untyped text for arithmetic. */
export function inferForArithmetic(text: string, parseOptions: ParseOptions): NonNullValue {
  return usable(inferValue(text, parseOptions), text);
}

/** Infers the value of untyped text for ordering. */
export function inferForOrdering(text: string, parseOptions: ParseOptions): NonNullValue {
  return usable(inferOrderedValue(text, parseOptions), text);
}

/** Booleans stay text, so that 'f' comes before 'g'. */
function usable(value: Value | Unreadable, text: string): NonNullValue {
  if (value instanceof Unreadable) throw new RowFault(`${quoted(text)} ${value.reason}`);
  if (value === null || typeof value === 'boolean') return text;
  if (typeof value === 'number' && !Number.isFinite(value))
    throw new RowFault(`${quoted(text)} is not a finite number`);
  return value;
}

/** Orders two untyped values by their inferred types. */
export function compareInferred(a: string, b: string, parseOptions: ParseOptions): number {
  const [x, y] = amountsInOneUnit(a, b, parseOptions) ?? [
    inferForOrdering(a, parseOptions),
    inferForOrdering(b, parseOptions),
  ];
  if (categoryOf(x) !== categoryOf(y)) {
    throw new RowFault(`${quoted(a)} is ${categoryOf(x)}, but ${quoted(b)} is ${categoryOf(y)}`);
  }
  return compareAcrossZones(x, y, parseOptions.timezone);
}

/** `$9.00` and `$10.00` are ordered as their numbers are. */
function amountsInOneUnit(a: string, b: string, parseOptions: ParseOptions): [NonNullValue, NonNullValue] | undefined {
  const first = splitAmount(a);
  const second = first && splitAmount(b);
  if (!first || first.unit !== second?.unit) return undefined;
  // With --currency or --percent they are numbers like any other.
  if ([a, b].every((text) => isNumeric(inferValue(text, parseOptions)))) return undefined;
  const read = (number: string, text: string): NonNullValue => {
    // In `€1.500`, the point is as likely to group thousands.
    const isOpen = !parseOptions.decimal && !parseOptions.thousands && /^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(number);
    if (isOpen) throw new RowFault(`${quoted(text)} has two readings: set --thousands . or --decimal .`);
    const value = usable(inferOrderedValue(number, parseOptions), text);
    if (!isNumeric(value)) throw new RowFault(`${quoted(text)} is not an amount: check --decimal and --thousands`);
    return value;
  };
  return [read(first.number, a), read(second.number, b)];
}

/** Like `compareValues`, but it can compare a local timestamp with an instant. */
export function compareAcrossZones(a: NonNullValue, b: NonNullValue, timezone: string): number {
  if (a instanceof Moment && b instanceof Moment && (a.kind === 'instant') !== (b.kind === 'instant')) {
    return compareValues(convertMoment(a, 'instant', timezone), convertMoment(b, 'instant', timezone));
  }
  return compareValues(a, b);
}
