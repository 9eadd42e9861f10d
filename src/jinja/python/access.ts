import { fail } from '../jinja-error.js';
import { scanned, spend } from '../limits.js';
import {
  Dict,
  expectInteger,
  Generator,
  JinjaObject,
  PySet,
  Tuple,
  Undefined,
  type Value,
  wrongType,
} from '../values.js';
import { collectionMethod } from './collections.js';
import { characters } from './operators.js';
import { stringMethod } from './strings.js';

/** `value.name`: an attribute, or else an item. Undefined if it has neither. */
export function getAttribute(value: Value, name: string): Value | undefined {
  const found = attributeOf(value, name);
  return found === undefined ? itemOf(value, name) : found;
}

/** `value[key]`: an item, or else an attribute. */
export function getItem(value: Value, key: Value): Value | undefined {
  const found = itemOf(value, key);
  return found === undefined && typeof key === 'string' ? attributeOf(value, scanned(key)) : found;
}

export function attributeOf(value: Value, name: string): Value | undefined {
  if (typeof value === 'string') return stringMethod(value, name, lookUp);
  const found = value instanceof JinjaObject ? value.attribute(name) : undefined;
  return found === undefined ? collectionMethod(value, name) : found;
}

/** One step of a field in `str.format()`: `{0.name}` or `{0[key]}`. */
function lookUp(value: Value, key: Value, isAttribute: boolean): Value {
  const found = isAttribute ? getAttribute(value, String(key)) : getItem(value, key);
  return found === undefined ? new Undefined(String(key)) : found;
}

function itemOf(value: Value, key: Value): Value | undefined {
  const found = value instanceof JinjaObject ? value.item(key) : undefined;
  if (found !== undefined || (typeof key !== 'bigint' && typeof key !== 'boolean')) return found;
  return sequenceOf(value)?.at(Number(key));
}

function sequenceOf(value: Value): string | readonly Value[] | undefined {
  if (typeof value === 'string') return characters(value);
  if (Array.isArray(value)) return value;
  if (!(value instanceof JinjaObject) || value.type.startsWith('dict_')) return undefined;
  return value instanceof Dict || value instanceof PySet || value instanceof Generator ? undefined : value.elements();
}

/** `value[start:stop:step]`, where an absent bound is None. */
export function getSlice(value: Value, [start = null, stop = null, step = null]: readonly Value[]): Value {
  if (value instanceof Undefined) return value.item();
  const items = sequenceOf(value) ?? wrongType(value, 'a list or text');
  const stride = step === null ? 1 : expectInteger(step) || fail("a slice's step can't be zero.");
  const [lowest, highest] = stride > 0 ? [0, items.length] : [-1, items.length - 1];
  const position = (bound: Value, absent: number): number => {
    if (bound === null) return absent;
    const index = expectInteger(bound);
    return Math.min(highest, Math.max(lowest, index < 0 ? index + items.length : index));
  };
  const from = position(start, stride > 0 ? lowest : highest);
  const to = position(stop, stride > 0 ? highest : lowest);
  if (typeof items === 'string' && stride === 1) return items.slice(from, to);
  const length = Math.max(0, Math.ceil((to - from) / stride));
  spend(length);
  const picked = Array.from({ length }, (_, index) => items[from + index * stride]!);
  return typeof value === 'string' ? picked.join('') : Array.isArray(value) ? picked : new Tuple(picked);
}
