import { fail } from '../jinja-error.js';
import {
  bounded,
  checkItems,
  checkLength,
  joined,
  MAX_ITEMS,
  repeated,
  scanned,
  searchedFor,
  spend,
} from '../limits.js';
import {
  Callable,
  Dict,
  define,
  expectInteger,
  expectText,
  isTrue,
  iterate,
  str,
  Tuple,
  type Value,
  wrongType,
} from '../values.js';
import { type Methods, methodOf } from './collections.js';
import { braceFormat, type LookUp, padded, replaceEach } from './format.js';
import { characters, lengthOf } from './operators.js';

/** What Python takes for white space, as the inside of a character class. */
export const SPACE = String.raw`\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000`;
const IS_SPACE = new RegExp(`[${SPACE}]`);
const WORD = new RegExp(`[^${SPACE}]+`, 'g');
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python ends a line at each of these.
const LINE_BREAK = /(\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029])/;

export function stringMethod(text: string, name: string, lookUp: LookUp): Value | undefined {
  if (name === 'format') return new Callable(name, (args, keywords) => braceFormat(text, args, keywords, lookUp));
  if (name === 'format_map') {
    return define(name, 'mapping', (mapping) => {
      const pairs = mapping instanceof Dict ? mapping.entries() : wrongType(mapping, 'a dictionary');
      return braceFormat(text, [], new Map(pairs.map(([key, value]) => [str(key), value])), lookUp);
    });
  }
  const method = methodOf(METHODS, text, name);
  return (
    method &&
    new Callable(name, (args, keywords) => {
      scanned(text);
      return method.call(args, keywords);
    })
  );
}

export function strip(text: string, removed: Value, start = true, end = true): string {
  const set = removed === null ? undefined : new Set(iterate(expectText(removed)));
  const goes = (character: string): boolean => (set ? set.has(character) : IS_SPACE.test(character));
  const all = characters(text);
  let [from, to] = [0, all.length];
  while (start && from < to && goes(all[from]!)) from++;
  while (end && from < to && goes(all[to - 1]!)) to--;
  spend(all.length - (to - from));
  return sliced(all, from, to);
}

export function sliced(all: string | string[], from: number, to?: number): string {
  return typeof all === 'string' ? all.slice(from, to) : all.slice(from, to).join('');
}

export function replace(text: string, old: string, replacement: string, count: number): string {
  const parts = old === '' ? ['', ...(iterate(text) as string[]), ''] : pieces(text, old);
  const replaced = count < 0 ? parts.length - 1 : Math.min(count, parts.length - 1);
  checkLength(text.length + replaced * (replacement.length - old.length));
  return scanned([parts.slice(0, replaced + 1).join(replacement), ...parts.slice(replaced + 1)].join(old));
}

function pieces(text: string, separator: string | RegExp): string[] {
  const parts = text.split(typeof separator === 'string' ? searchedFor(separator, text) : separator, MAX_ITEMS + 1);
  checkItems(parts.length);
  spend(parts.length);
  return parts;
}

function split(text: string, separator: Value = null, limit: Value = -1n): string[] {
  const most = expectInteger(limit) < 0 ? Number.POSITIVE_INFINITY : expectInteger(limit);
  if (separator !== null) {
    const between = expectText(separator) || fail("a text can't be split at an empty separator.");
    const parts = pieces(text, between);
    return parts.length > most ? [...parts.slice(0, most), parts.slice(most).join(between)] : parts;
  }
  const words: string[] = [];
  for (const word of text.matchAll(WORD)) {
    spend(2);
    if (words.length === most) return [...words, text.slice(word.index)];
    words.push(word[0]);
  }
  return words;
}

export function reversed(text: string): string {
  return iterate(text).toReversed().join('');
}

function splitFromEnd(text: string, separator: Value = null, limit: Value = -1n): string[] {
  const between = separator === null ? null : reversed(expectText(separator));
  return split(reversed(text), between, limit).map(reversed).reverse();
}

export function splitLines(text: string, keepsEnds = false): string[] {
  const parts = pieces(text, LINE_BREAK);
  const lines = parts.flatMap((part, at) => (at % 2 === 0 ? [part + ((keepsEnds && parts[at + 1]) || '')] : []));
  return parts.at(-1) === '' ? lines.slice(0, -1) : lines;
}

function partition(text: string, separator: Value, fromEnd: boolean): Value {
  const [before, after] = (fromEnd ? splitFromEnd : split)(text, expectText(separator), 1n);
  return new Tuple(after === undefined ? (fromEnd ? ['', '', text] : [text, '', '']) : [before!, separator, after]);
}

/** The part of a text that a search looks at, and where it starts. Undefined if it starts after its end. */
function searched(text: string, start: Value = null, end: Value = null): [string, number] | undefined {
  const all = characters(text);
  const position = (bound: number): number => (bound < 0 ? Math.max(0, bound + all.length) : bound);
  const from = start === null ? 0 : position(expectInteger(start));
  const to = Math.min(all.length, end === null ? all.length : position(expectInteger(end)));
  return from > to ? undefined : [sliced(all, from, to), from];
}

function finder(fromEnd: boolean, mustFind: boolean): Methods<string>[string] {
  const find = (text: string, sought: Value, start?: Value, end?: Value): Value => {
    const [part, offset] = searched(text, start, end) ?? [];
    const at = part?.[fromEnd ? 'lastIndexOf' : 'indexOf'](searchedFor(expectText(sought), part)) ?? -1;
    if (at >= 0) return BigInt(offset! + lengthOf(part!.slice(0, at)));
    return mustFind ? fail(`'${str(sought)}' is not in the text.`) : -1n;
  };
  return ['sub, start?, end?', find];
}

function affixTest(test: 'startsWith' | 'endsWith'): Methods<string>[string] {
  const matches = (text: string, affix: Value, start?: Value, end?: Value): boolean => {
    const [part] = searched(text, start, end) ?? [];
    return (affix instanceof Tuple ? affix.items : [affix]).some((each) => part?.[test](expectText(each)));
  };
  return ['affix, start?, end?', matches];
}

export function capitalize(text: string): string {
  const [first = ''] = text;
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

function title(text: string): string {
  return replaceEach(text, /\p{Cased}+/gu, ([word]) => capitalize(word));
}

export function center(text: string, width: number, fill = ' '): string {
  const room = width - lengthOf(text);
  // Python puts the odd space on the left if the width is odd.
  return padded(repeated(fill, Math.floor(room / 2) + (room > 0 ? room & width & 1 : 0)) + text, width, fill, '<');
}

export function hasCase(text: string, upper: boolean): boolean {
  return /\p{Cased}/u.test(text) && !(upper ? /[\p{Lowercase}\p{Lt}]/u : /[\p{Uppercase}\p{Lt}]/u).test(text);
}

/** A test that every character is of one class. The pattern is compiled only when it is used. */
function consistsOf(members: string, mayBeEmpty = false): Methods<string>[string] {
  return ['', (text) => (mayBeEmpty || text !== '') && !new RegExp(`[^${members}]`, 'u').test(text)];
}

function fillOf(fill: Value): string {
  return lengthOf(expectText(fill)) === 1 ? expectText(fill) : fail('the fill must be one character.');
}

function expandTabs(text: string, size: Value = 8n): string {
  const width = expectInteger(size);
  return replaceEach(text, /([^\t\r\n]*)(\t|[\r\n]|$)/g, ([all, before = '', end]) =>
    end === '\t' ? before + repeated(' ', width > 0 ? width - (lengthOf(before) % width) : 0) : all,
  );
}

function translationOf(from: Value, to: Value = '', removed: Value = ''): Value {
  const code = (character: Value): Value =>
    typeof character === 'string' ? BigInt(character.codePointAt(0) ?? 0) : character;
  if (from instanceof Dict) return new Dict(from.entries().map(([key, value]) => [code(key), value]));
  const [keys = [], values = [], dropped = []] = [from, to, removed].map((text) => iterate(expectText(text)).map(code));
  if (keys.length !== values.length) fail('maketrans() takes two texts of one length.');
  return new Dict([
    ...keys.map((key, at) => [key, values[at]!] as const),
    ...dropped.map((key) => [key, null] as const),
  ]);
}

function translate(text: string, table: Value): string {
  return replaceEach(text, /./gsu, ([character]) => {
    const found =
      table instanceof Dict ? table.get(BigInt(character.codePointAt(0)!)) : wrongType(table, 'a dictionary');
    if (found === undefined || found === null) return found === null ? '' : character;
    return typeof found === 'string' ? found : String.fromCodePoint(expectInteger(found));
  });
}

const METHODS: Methods<string> = {
  capitalize: ['', capitalize],
  casefold: ['', (text) => bounded(text.toUpperCase().toLowerCase().replaceAll('ς', 'σ'))],
  center: ['width, fillchar?', (text, width, fill = ' ') => center(text, expectInteger(width), fillOf(fill))],
  count: [
    'sub, start?, end?',
    (text, sought, start, end) => {
      const [part] = searched(text, start, end) ?? [];
      if (part === undefined) return 0n;
      return BigInt(sought === '' ? lengthOf(part) + 1 : pieces(part, expectText(sought)).length - 1);
    },
  ],
  endswith: affixTest('endsWith'),
  expandtabs: ['tabsize?', expandTabs],
  find: finder(false, false),
  index: finder(false, true),
  isalnum: consistsOf(String.raw`\p{L}\p{N}`),
  isalpha: consistsOf(String.raw`\p{L}`),
  isascii: consistsOf(String.raw`\0-\x7f`, true),
  isdecimal: consistsOf(String.raw`\p{Nd}`),
  isdigit: consistsOf(String.raw`\p{Nd}\xb2\xb3\xb9\u2070\u2074-\u2079\u2080-\u2089\u2460-\u2468`),
  isidentifier: ['', (text) => /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(text)],
  islower: ['', (text) => hasCase(text, false)],
  isnumeric: consistsOf(String.raw`\p{N}`),
  isprintable: consistsOf(String.raw`\p{L}\p{M}\p{N}\p{P}\p{S} `, true),
  isspace: consistsOf(SPACE),
  istitle: ['', (text) => /\p{Cased}/u.test(text) && title(text) === text],
  isupper: ['', (text) => hasCase(text, true)],
  join: ['iterable', (text, items) => joined(iterate(items), text, expectText)],
  ljust: ['width, fillchar?', (text, width, fill = ' ') => padded(text, expectInteger(width), fillOf(fill), '<')],
  lower: ['', (text) => bounded(text.toLowerCase())],
  lstrip: ['chars?', (text, removed = null) => strip(text, removed, true, false)],
  maketrans: ['x, y?, z?', (_, from, to, removed) => translationOf(from, to, removed)],
  partition: ['sep', (text, separator) => partition(text, separator, false)],
  removeprefix: [
    'prefix',
    (text, affix) => (text.startsWith(expectText(affix)) ? text.slice(str(affix).length) : text),
  ],
  removesuffix: [
    'suffix',
    (text, affix) => (affix && text.endsWith(expectText(affix)) ? text.slice(0, -str(affix).length) : text),
  ],
  replace: [
    'old, new, count?',
    (text, old, by, count = -1n) => replace(text, expectText(old), expectText(by), expectInteger(count)),
  ],
  rfind: finder(true, false),
  rindex: finder(true, true),
  rjust: ['width, fillchar?', (text, width, fill = ' ') => padded(text, expectInteger(width), fillOf(fill), '>')],
  rpartition: ['sep', (text, separator) => partition(text, separator, true)],
  rsplit: ['sep?, maxsplit?', splitFromEnd],
  rstrip: ['chars?', (text, removed = null) => strip(text, removed, false, true)],
  split: ['sep?, maxsplit?', split],
  splitlines: ['keepends?', (text, keepsEnds = false) => splitLines(text, isTrue(keepsEnds))],
  startswith: affixTest('startsWith'),
  strip: ['chars?', (text, removed = null) => strip(text, removed)],
  swapcase: [
    '',
    (text) => replaceEach(text, /./gsu, ([c]) => (c === c.toLowerCase() ? c.toUpperCase() : c.toLowerCase())),
  ],
  title: ['', title],
  translate: ['table', translate],
  upper: ['', (text) => bounded(text.toUpperCase())],
  zfill: [
    'width',
    (text, width) => {
      const sign = /^[-+]?/.exec(text)![0];
      return sign + padded(text.slice(sign.length), expectInteger(width) - sign.length, '0', '>');
    },
  ],
};
