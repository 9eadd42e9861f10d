import { didYouMean } from '../../data/suggest.js';
import { fail } from '../jinja-error.js';
import { checkItems, joined, scanned, spend } from '../limits.js';
import { attributeOf, getItem } from '../python/access.js';
import { type Methods, methodOf, sorted } from '../python/collections.js';
import { percentFormat } from '../python/format.js';
import { escapeJson, toJson } from '../python/json.js';
import { compare, lengthOf, operate } from '../python/operators.js';
import { reversed } from '../python/strings.js';
import {
  Callable,
  call,
  Dict,
  equals,
  expectInteger,
  expectText,
  Generator,
  isTrue,
  iterate,
  type Keywords,
  own,
  str,
  Tuple,
  Undefined,
  type Value,
  wrongType,
} from '../values.js';
import { NUMBER_FILTERS } from './number-filters.js';
import { testNamed } from './tests.js';
import { indentationOf, prettyPrint, TEXT_FILTERS, urlEncode, xmlAttributes } from './text-filters.js';

/** A filter as a function, whose first argument is the value before `|`. */
export function filterNamed(name: string): Callable {
  return new Callable(name, ([value = null, ...args], keywords) => {
    const open = own(OPEN_FILTERS, name);
    if (open) return open(value, args, keywords);
    const filter = Object.hasOwn(TEXT_FILTERS, name)
      ? methodOf(TEXT_FILTERS, scanned(str(value)), name)
      : (methodOf(FILTERS, value, name) ?? methodOf(NUMBER_FILTERS, value, name));
    return filter
      ? filter.call(args, keywords)
      : fail(`there is no Jinja filter '${name}'.${didYouMean(name, filterNames())}`);
  });
}

export function filterNames(): string[] {
  return [OPEN_FILTERS, TEXT_FILTERS, FILTERS, NUMBER_FILTERS].flatMap(Object.keys);
}

type Getter = (item: Value) => Value;

function orUndefined(value: Value | undefined, name: string): Value {
  return value === undefined ? new Undefined(name) : value;
}

/** Reads an `attribute` argument, such as `'owner.name'` or `0`, from each item. */
function getter(attribute: Value, caseSensitive: Value = true, fallback: Value = null): Getter {
  const parts = typeof attribute === 'string' ? scanned(attribute).split('.') : attribute === null ? [] : [attribute];
  const keys = parts.map((part) => (typeof part === 'string' && /^\d{1,9}$/.test(part) ? BigInt(part) : part));
  return (item) => {
    spend(keys.length);
    const found = keys.reduce((value, key) => {
      const next = orUndefined(getItem(value, key), str(key));
      return next instanceof Undefined && fallback !== null ? fallback : next;
    }, item);
    return typeof found === 'string' && !isTrue(caseSensitive) ? scanned(found).toLowerCase() : found;
  };
}

function sort(value: Value, reverse: Value = false, caseSensitive: Value = false, attribute: Value = null): Value {
  const getters = (typeof attribute === 'string' ? attribute.split(',') : [attribute]).map((each) =>
    getter(each, caseSensitive),
  );
  return sorted(iterate(value), (item) => getters.map((get) => get(item)), reverse);
}

function pairsOf(value: Value): Tuple[] {
  const items = attributeOf(value, 'items') ?? wrongType(value, 'a dictionary');
  return iterate(call(items, [])) as Tuple[];
}

function sortPairs(value: Value, caseSensitive: Value = false, by: Value = 'key', reverse: Value = false): Value {
  if (by !== 'key' && by !== 'value') fail("dictsort sorts by 'key' or by 'value'.");
  return sorted(pairsOf(value), getter(by === 'key' ? 0n : 1n, caseSensitive), reverse);
}

function extreme(sign: number): Methods<Value>[string] {
  const pick = (value: Value, caseSensitive: Value = false, attribute: Value = null): Value => {
    const [items, keyOf] = [iterate(value), getter(attribute, caseSensitive)];
    if (items.length === 0) return new Undefined('an item of an empty list');
    return items.reduce((best, item) => (sign * compare(keyOf(item), keyOf(best)) > 0 ? item : best));
  };
  return ['case_sensitive?, attribute?', pick];
}

function unique(value: Value, caseSensitive: Value = false, attribute: Value = null): Value {
  const keyOf = getter(attribute, caseSensitive);
  const firsts = new Dict();
  for (const item of iterate(value)) if (!firsts.has(keyOf(item))) firsts.set(keyOf(item), item);
  return new Generator(firsts.values());
}

class Group extends Tuple {
  override attribute(name: string): Value | undefined {
    return this.items[['grouper', 'list'].indexOf(name)];
  }
}

function groupBy(value: Value, attribute: Value, fallback: Value = null, caseSensitive: Value = false): Value {
  const keyOf = getter(attribute, caseSensitive, fallback);
  const groups: Value[][] = [];
  for (const item of sorted(iterate(value), keyOf, false)) {
    const last = groups.at(-1);
    if (last && equals(keyOf(last[0]!), keyOf(item))) last.push(item);
    else groups.push([item]);
  }
  return groups.map((items) => new Group([getter(attribute, true, fallback)(items[0]!), items]));
}

function countOf(value: Value): number {
  const count = expectInteger(value);
  checkItems(count);
  spend(Math.abs(count));
  return count > 0 ? count : fail('the count must be above zero.');
}

function batch(value: Value, lineCount: Value, fill: Value = null): Value {
  const [items, size] = [iterate(value), countOf(lineCount)];
  const rows = Array.from({ length: Math.ceil(items.length / size) }, (_, row) =>
    items.slice(row * size, (row + 1) * size),
  );
  const last = rows.at(-1);
  while (fill !== null && last && last.length < size) last.push(fill);
  return new Generator(rows);
}

function slice(value: Value, slices: Value, fill: Value = null): Value {
  const [items, length] = [iterate(value), countOf(slices)];
  const longer = items.length % length;
  const startOf = (column: number): number => column * Math.floor(items.length / length) + Math.min(column, longer);
  const columnAt = (_: unknown, column: number): Value =>
    items.slice(startOf(column), startOf(column + 1)).concat(fill !== null && column >= longer ? [fill] : []);
  return new Generator(Array.from({ length }, columnAt));
}

function endOf(value: Value, index: 0 | -1): Value {
  if (value instanceof Generator && index < 0) fail("a generator has no last item. Add '| list' before asking for it.");
  const item = value instanceof Generator ? value.next() : (Array.isArray(value) ? value : iterate(value)).at(index);
  return orUndefined(item, 'an item of an empty list');
}

function withDefault(value: Value, fallback: Value = '', boolean: Value = false): Value {
  return value instanceof Undefined || (isTrue(boolean) && !isTrue(value)) ? fallback : value;
}

/** As Jinja's, it sorts keys, and escapes what could end a tag or an attribute in HTML. */
function toHtmlSafeJson(value: Value, indent: Value = null): Value {
  return escapeJson(
    toJson(value, { sortKeys: true, indent: indent === null ? undefined : indentationOf(indent) }),
    /[<>&']/g,
  );
}

const UNCHANGED: Methods<Value>[string] = ['', (value) => value];

const FILTERS: Methods<Value> = {
  as_bool: UNCHANGED,
  as_native: UNCHANGED,
  as_number: UNCHANGED,
  as_text: UNCHANGED,
  attr: ['name', (value, name) => orUndefined(attributeOf(value, expectText(name)), str(name))],
  batch: ['linecount, fill_with?', batch],
  count: ['', (value) => BigInt(lengthOf(value))],
  d: ['default_value?, boolean?', withDefault],
  default: ['default_value?, boolean?', withDefault],
  dictsort: ['case_sensitive?, by?, reverse?', sortPairs],
  first: ['', (value) => endOf(value, 0)],
  groupby: ['attribute, default?, case_sensitive?', groupBy],
  is_list: ['', (value) => Array.isArray(value)],
  items: ['', (value) => new Generator(value instanceof Undefined ? [] : pairsOf(value))],
  join: [
    'd?, attribute?',
    (value, separator = '', attribute = null) => joined(iterate(value).map(getter(attribute)), str(separator), str),
  ],
  last: ['', (value) => endOf(value, -1)],
  length: ['', (value) => BigInt(lengthOf(value))],
  list: ['', (value) => [...iterate(value)]],
  max: extreme(1),
  min: extreme(-1),
  pprint: ['', prettyPrint],
  random: [
    '',
    (value) => orUndefined(iterate(value)[Math.floor(Math.random() * lengthOf(value))], 'an item of an empty list'),
  ],
  reverse: [
    '',
    (value) => {
      if (typeof value === 'string') return reversed(value);
      return value instanceof Generator ? iterate(value).toReversed() : new Generator(iterate(value).toReversed());
    },
  ],
  slice: ['slices, fill_with?', slice],
  sort: ['reverse?, case_sensitive?, attribute?', sort],
  sum: [
    'attribute?, start?',
    (value, attribute = null, start = 0n) =>
      iterate(value)
        .map(getter(attribute))
        .reduce((sum, item) => operate('+', sum, item), start),
  ],
  tojson: ['indent?', toHtmlSafeJson],
  unique: ['case_sensitive?, attribute?', unique],
  urlencode: ['', urlEncode],
  xmlattr: ['autospace?', xmlAttributes],
};

type OpenFilter = (value: Value, args: readonly Value[], keywords: Keywords) => Value;

/** Jinja's `map` and `select` take any false value, such as None, for an empty list. */
function itemsOf(value: Value): readonly Value[] {
  return isTrue(value) || value instanceof Undefined ? iterate(value) : [];
}

function selector(keeps: boolean, byAttribute: boolean): OpenFilter {
  return (value, args, keywords) => {
    const get = getter(byAttribute ? (args[0] ?? fail("the attribute's name is missing.")) : null);
    const [name, ...rest] = args.slice(byAttribute ? 1 : 0);
    const test = name === undefined ? undefined : testNamed(expectText(name), filterNames);
    const passes = (item: Value): boolean => isTrue(test ? test.call([item, ...scanned(rest)], keywords) : item);
    return new Generator(itemsOf(value).filter((item) => passes(get(item)) === keeps));
  };
}

/** Filters that take any arguments, and pass them on. */
const OPEN_FILTERS: Readonly<Record<string, OpenFilter>> = {
  format(value, args, keywords) {
    if (args.length > 0 && keywords.size > 0) fail('format takes positional arguments or keywords, not both.');
    return percentFormat(str(value), keywords.size > 0 ? new Dict(keywords) : new Tuple(args));
  },
  map(value, [name, ...args], keywords) {
    if (name !== undefined) {
      const filter = filterNamed(expectText(name));
      return new Generator(itemsOf(value).map((item) => filter.call([item, ...scanned(args)], keywords)));
    }
    const attribute = keywords.get('attribute') ?? fail('map needs a filter or an attribute.');
    return new Generator(itemsOf(value).map(getter(attribute, true, keywords.get('default'))));
  },
  reject: selector(false, false),
  rejectattr: selector(false, true),
  select: selector(true, false),
  selectattr: selector(true, true),
};
