import { fail } from '../jinja-error.js';
import { bounded, checkDigits, checkItems, repeated, scanned, searchedFor, spend } from '../limits.js';
import {
  Dict,
  equals,
  expectInteger,
  expectNumber,
  expectText,
  Generator,
  iterate,
  JinjaObject,
  LongFloat,
  numeric,
  PySet,
  setOf,
  str,
  Tuple,
  typeName,
  Undefined,
  type Value,
  wrongType,
} from '../values.js';
import { percentFormat } from './format.js';

const DIGITS_PER_BIT = Math.log10(2);
const SMALL = 2n ** 64n;

/** `+`, `-`, `*`, `/`, `//`, `%`, `**` and `~`. */
export function operate(operator: string, left: Value, right: Value): Value {
  if (operator === '~') return bounded(str(left) + str(right));
  const [a, b] = [numeric(left), numeric(right)];
  if (typeof a === 'bigint' && typeof b === 'bigint') return onIntegers(operator, a, b);
  return (
    (left instanceof JinjaObject ? left.operate?.(operator, right, false) : undefined) ??
    (right instanceof JinjaObject ? right.operate?.(operator, left, true) : undefined) ??
    (a !== undefined && b !== undefined ? onFloats(operator, toFloat(a), toFloat(b)) : undefined) ??
    onSequences(operator, left, right) ??
    refuse(operator, left, right)
  );
}

export function applySign(sign: string, value: Value): Value {
  if (value instanceof LongFloat) return sign === '-' ? new LongFloat(`-${value.repr()}`.replace('--', '')) : value;
  if (value instanceof JinjaObject && value.operate) return operate('*', value, sign === '-' ? -1n : 1n);
  return sign === '-' ? -expectNumber(value) : expectNumber(value);
}

function refuse(operator: string, left: Value, right: Value): never {
  for (const value of [left, right]) if (value instanceof Undefined) value.refuse();
  return fail(`'${operator}' does not work on ${typeName(left)} and ${typeName(right)}.`);
}

export function toFloat(value: bigint | number): number {
  if (typeof value === 'number') return value;
  return Number.isFinite(Number(value)) ? Number(value) : fail('the integer is too large for a float.');
}

function onIntegers(operator: string, a: bigint, b: bigint): Value {
  if (operator === '/' || (operator === '**' && b < 0n)) return onFloats(operator, toFloat(a), toFloat(b));
  if (operator === '**') {
    checkDigits((bitsOf(a) - 1) * Number(b) * DIGITS_PER_BIT);
    return checkedInteger(a ** b);
  }
  if (operator === '+') return checkedInteger(a + b);
  if (operator === '-') return checkedInteger(a - b);
  if (operator === '*') return checkedInteger(a * b);
  if (b === 0n) fail('division by zero.');
  const remainder = ((checkedInteger(a) % b) + b) % b;
  return operator === '%' ? remainder : (a - remainder) / b;
}

function bitsOf(value: bigint): number {
  return (value < 0n ? -value : value).toString(2).length;
}

function checkedInteger(value: bigint): bigint {
  if (value < SMALL && value > -SMALL) return value;
  const bits = bitsOf(value);
  spend(bits / 16);
  checkDigits(bits * DIGITS_PER_BIT);
  return value;
}

function onFloats(operator: string, a: number, b: number): number {
  if (operator === '+') return a + b;
  if (operator === '-') return a - b;
  if (operator === '*') return a * b;
  if (operator === '**') {
    const power = a === 1 ? 1 : a ** b;
    return Number.isFinite(power) || !Number.isFinite(a + b) ? power : fail(`${a} ** ${b} is out of range.`);
  }
  if (b === 0) fail('division by zero.');
  if (operator === '/') return a / b;
  // Python's remainder has the sign of the divisor.
  const truncated = a % b;
  const remainder = truncated === 0 ? 0 * Math.sign(b) : truncated < 0 === b < 0 ? truncated : truncated + b;
  return operator === '%' ? remainder : Math.round((a - remainder) / b) || 0 * (a / b);
}

function onSequences(operator: string, left: Value, right: Value): Value | undefined {
  if (operator === '%') return typeof left === 'string' ? percentFormat(left, right) : undefined;
  if (operator === '-') {
    const [kept, removed] = [setOf(left), setOf(right)];
    if (!kept || !(removed || kept !== left)) return undefined;
    const { members } = removed ?? new PySet(iterate(right));
    return new PySet(kept.elements().filter((item) => !members.has(item)));
  }
  if (operator === '+') {
    if (typeof left === 'string' && typeof right === 'string') return bounded(left + right);
    const [head, tail] = [itemsOf(left), itemsOf(right)];
    if (!head || !tail || typeName(left) !== typeName(right)) return undefined;
    checkItems(head.length + tail.length);
    return like(left, scanned(head.concat(tail)));
  }
  if (operator !== '*') return undefined;
  const [sequence, times] = numeric(left) === undefined ? [left, right] : [right, left];
  if (typeof sequence === 'string') return repeated(sequence, expectInteger(times));
  const items = itemsOf(sequence);
  if (!items) return undefined;
  const length = items.length && items.length * Math.max(0, expectInteger(times));
  checkItems(length);
  spend(length);
  return like(
    sequence,
    Array.from({ length }, (_, index) => items[index % items.length]!),
  );
}

function itemsOf(value: Value): readonly Value[] | undefined {
  return Array.isArray(value) ? value : value instanceof Tuple && value.type === 'tuple' ? value.items : undefined;
}

function like(model: Value, items: Value[]): Value {
  return Array.isArray(model) ? items : new Tuple(items);
}

/** `==`, `!=`, `<`, `<=`, `>`, `>=`, `in` and `not in`. */
export function holds(operator: string, left: Value, right: Value): boolean {
  if (operator === '==' || operator === '!=') return equals(left, right) === (operator === '==');
  if (operator === 'in' || operator === 'not in') return contains(right, left) === (operator === 'in');
  const order = compare(left, right, operator);
  return operator === '<' ? order < 0 : operator === '<=' ? order <= 0 : operator === '>' ? order > 0 : order >= 0;
}

/** Negative if `left` sorts first, and NaN if neither does, as for two sets of which neither holds the other. */
export function compare(left: Value, right: Value, operator = '<'): number {
  spend(1);
  const [a, b] = [numeric(left), numeric(right)];
  if (a !== undefined && b !== undefined) return a < b ? -1 : a > b ? 1 : a >= b ? 0 : Number.NaN;
  if (typeof left === 'string' && typeof right === 'string') return compareTexts(scanned(left), scanned(right));
  const [first, second] = [itemsOf(left), itemsOf(right)];
  if (first && second && typeName(left) === typeName(right)) {
    const at = first.findIndex((item, index) => index >= second.length || !equals(item, second[index]!));
    return at < 0 || at >= second.length ? first.length - second.length : compare(first[at]!, second[at]!, operator);
  }
  const [small, large] = [setOf(left), setOf(right)];
  if (small && large) {
    const shared = small.elements().filter((item) => large.members.has(item)).length;
    const sizes = [small.members.size, large.members.size] as const;
    return sizes.includes(shared) ? sizes[0] - sizes[1] : Number.NaN;
  }
  return (left instanceof JinjaObject ? left.compare?.(right) : undefined) ?? refuse(operator, left, right);
}

/** By code point, as in Python. JavaScript's own order differs beyond U+FFFF. */
function compareTexts(left: string, right: string): number {
  let at = 0;
  while (at < left.length && left.charCodeAt(at) === right.charCodeAt(at)) at++;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}

function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') return container.includes(searchedFor(expectText(item), container));
  if (container instanceof Dict) return container.has(item);
  if (container instanceof PySet) return container.members.has(item);
  const members = Array.isArray(container) ? container : iterate(container);
  // A name is often sought in a long list, where the native search costs fewer steps.
  const isShortText = typeof item === 'string' && item.length < 256;
  return isShortText ? scanned(members).includes(item) : members.some((member) => equals(member, item));
}

/** Python counts a text's code points. A text without surrogates serves as their list as it is. */
export function characters(text: string): string | string[] {
  return /[\ud800-\udfff]/.test(scanned(text)) ? (iterate(text) as string[]) : text;
}

export function lengthOf(value: Value): number {
  if (typeof value === 'string') return characters(value).length;
  if (Array.isArray(value)) return value.length;
  if (value instanceof Dict) return value.size;
  if (value instanceof Generator) fail("a generator has no length. Add '| list' before asking for it.");
  return (value instanceof JinjaObject ? value.elements()?.length : undefined) ?? wrongType(value, 'a list or text');
}
