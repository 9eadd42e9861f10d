import { fail } from '../jinja-error.js';
import { checkItems, scanned } from '../limits.js';
import {
  bind,
  Callable,
  call,
  Dict,
  equals,
  expectInteger,
  isTrue,
  iterate,
  type Keywords,
  numeric,
  own,
  PySet,
  repr,
  Tuple,
  type Value,
  View,
} from '../values.js';
import { compare } from './operators.js';

/**
 * Methods by name, each with its parameters as `define` takes them. With `*` it takes any positional arguments. One that
 * returns nothing gives None.
 */
export type Methods<Self> = Readonly<Record<string, readonly [string, Method<Self, Value> | Method<Self, void>]>>;
type Method<Self, Result> = (self: Self, ...args: Value[]) => Result;

export function methodOf<Self>(methods: Methods<Self>, self: Self, name: string): Callable | undefined {
  const method = own(methods, name);
  if (!method) return undefined;
  const [parameters, body] = method;
  return new Callable(name, (args, keywords) => {
    if (parameters === '*') bind(name, '', [], keywords);
    return body(self, ...(parameters === '*' ? args : bind(name, parameters, args, keywords))) ?? null;
  });
}

/** A method of a list, tuple, dictionary, set or number. */
export function collectionMethod(value: Value, name: string): Value | undefined {
  if (Array.isArray(value)) return methodOf(LIST, value, name) ?? methodOf(SEQUENCE, value, name);
  if (value instanceof Tuple) return methodOf(SEQUENCE, value.items, name);
  if (value instanceof PySet) return methodOf(SET, value, name);
  if (!(value instanceof Dict))
    return numeric(value) === undefined ? undefined : methodOf(NUMBER, numeric(value)!, name);
  if (name !== 'update') return methodOf(DICT, value, name);
  return new Callable(name, (args, keywords) => updated(value, args, keywords) && null);
}

/** Python's `update()`, from a dictionary or a list of pairs, and then from keywords. */
export function updated(dict: Dict, args: readonly Value[], keywords: Keywords): Dict {
  const [source = []] = args;
  if (args.length > 1) fail('a dictionary is made from one argument at most.');
  for (const pair of source instanceof Dict ? source.entries() : iterate(source).map(iterate)) {
    if (pair.length !== 2) fail('a dictionary is made from pairs.');
    dict.set(pair[0]!, pair[1]!);
  }
  for (const [key, value] of keywords) dict.set(key, value);
  return dict;
}

/** A stable sort, also in reverse. */
export function sorted(items: readonly Value[], keyOf: (item: Value) => Value, reverse: Value): Value[] {
  const sign = isTrue(reverse) ? -1 : 1;
  const keyed = items.map((item) => ({ item, key: keyOf(item) }));
  return keyed.sort((a, b) => sign * compare(a.key, b.key)).map(({ item }) => item);
}

function indexOf(
  items: readonly Value[],
  sought: Value,
  start: Value = 0n,
  stop: Value = BigInt(items.length),
): number {
  const [from = 0, to = 0] = [start, stop]
    .map(expectInteger)
    .map((bound) => (bound < 0 ? bound + items.length : bound));
  const index = scanned(items).findIndex((item, at) => at >= from && at < to && equals(item, sought));
  return index < 0 ? fail(`${repr(sought)} is not in the list.`) : index;
}

function extend(list: Value[], items: readonly Value[]): void {
  checkItems(list.length + items.length);
  for (const item of [...items]) list.push(item);
}

const NUMBER: Methods<bigint | number> = {
  is_integer: ['', (number) => typeof number === 'bigint' || Number.isInteger(number)],
};

const SEQUENCE: Methods<readonly Value[]> = {
  count: ['value', (items, sought) => BigInt(items.filter((item) => equals(item, sought)).length)],
  index: ['value, start?, stop?', (items, sought, start, stop) => BigInt(indexOf(items, sought, start, stop))],
};

const LIST: Methods<Value[]> = {
  append: ['object', (list, item) => extend(list, [item])],
  clear: ['', (list) => void list.splice(0)],
  copy: ['', (list) => [...scanned(list)]],
  extend: ['iterable', (list, items) => extend(list, iterate(items))],
  insert: ['index, object', (list, index, item) => void scanned(list).splice(expectInteger(index), 0, item)],
  pop: [
    'index?',
    (list, index = -1n) => {
      const at = expectInteger(index);
      if (list.at(at) === undefined) fail('pop() is past the end of the list.');
      return (at === -1 ? list : scanned(list)).splice(at, 1)[0];
    },
  ],
  remove: ['value', (list, item) => void list.splice(indexOf(list, item), 1)],
  reverse: ['', (list) => void scanned(list).reverse()],
  sort: [
    'key?, reverse?',
    (list, key = null, reverse = false) =>
      extend(
        list,
        sorted(list.splice(0), (item) => (key === null ? item : call(key, [item])), reverse),
      ),
  ],
};

function valueOr(dict: Dict, key: Value, fallback: Value): Value {
  const value = dict.get(key);
  return value === undefined ? fallback : value;
}

const DICT: Methods<Dict> = {
  clear: ['', (dict) => dict.clear()],
  copy: ['', (dict) => new Dict(dict.entries())],
  fromkeys: ['iterable, value?', (_, keys, value = null) => new Dict(iterate(keys).map((key) => [key, value]))],
  get: ['key, default?', (dict, key, fallback = null) => valueOr(dict, key, fallback)],
  items: [
    '',
    (dict) =>
      new View(
        'dict_items',
        dict.entries().map((pair) => new Tuple(pair)),
      ),
  ],
  keys: ['', (dict) => new View('dict_keys', dict.keys())],
  values: ['', (dict) => new View('dict_values', dict.values())],
  pop: [
    'key, default?',
    (dict, key, fallback?: Value) => {
      if (fallback === undefined && !dict.has(key)) fail(`the dictionary has no key ${repr(key)}.`);
      const value = valueOr(dict, key, fallback ?? null);
      dict.delete(key);
      return value;
    },
  ],
  popitem: [
    '',
    (dict) => {
      const pair = dict.entries().at(-1) ?? fail('the dictionary is empty.');
      dict.delete(pair[0]);
      return new Tuple(pair);
    },
  ],
  setdefault: [
    'key, default?',
    (dict, key, fallback = null) => {
      dict.set(key, valueOr(dict, key, fallback));
      return dict.get(key);
    },
  ],
};

/** The members of `set` that are in `other`, or those that are not. */
function membersOf(set: Value, other: Value, shared: boolean): Value[] {
  const { members } = new PySet(iterate(other));
  return iterate(set).filter((item) => members.has(item) === shared);
}

/** A method that gives a new set, and its twin that changes the set in place. */
function setOperation(name: string, inPlace: string, combine: (set: PySet, other: Value) => Value[]): Methods<PySet> {
  const result = (set: PySet, ...others: Value[]): PySet =>
    others.reduce<PySet>((soFar, other) => new PySet(combine(soFar, [...iterate(other)])), new PySet(set.elements()));
  const update = (set: PySet, ...others: Value[]): void => {
    const items = result(set, ...others).elements();
    set.members.clear();
    for (const item of items) set.members.set(item, null);
  };
  return { [name]: ['*', result], [inPlace]: ['*', update] };
}

function removed(set: PySet, item: Value | undefined): Value {
  return item !== undefined && set.members.delete(item) ? item : fail('the set has no such member.');
}

const SET: Methods<PySet> = {
  ...setOperation('union', 'update', (set, other) => set.elements().concat(iterate(other))),
  ...setOperation('intersection', 'intersection_update', (set, other) => membersOf(set, other, true)),
  ...setOperation('difference', 'difference_update', (set, other) => membersOf(set, other, false)),
  ...setOperation('symmetric_difference', 'symmetric_difference_update', (set, other) =>
    membersOf(set, other, false).concat(membersOf(other, set, false)),
  ),
  add: ['element', (set, item) => set.members.set(item, null)],
  clear: ['', (set) => set.members.clear()],
  copy: ['', (set) => new PySet(set.elements())],
  discard: ['element', (set, item) => void set.members.delete(item)],
  isdisjoint: ['other', (set, other) => membersOf(set, other, true).length === 0],
  issubset: ['other', (set, other) => membersOf(set, other, false).length === 0],
  issuperset: ['other', (set, other) => membersOf(other, set, false).length === 0],
  pop: ['', (set) => removed(set, set.elements()[0])],
  remove: ['element', (set, item) => void removed(set, item)],
};
