import { looseName } from '../../data/column-names.js';
import { TestError } from '../../data/errors.js';
import { MalformedText } from './malformed-text.js';

export type Fields = Readonly<Record<string, unknown>>;

export const ABSENT = Symbol('absent');

/** Anything with named fields: not a primitive, and not a collection or another built-in value. */
export function hasFields(value: unknown): value is Fields {
  if (typeof value !== 'object' || value === null) return false;
  if (value.constructor === Object) return true;
  const builtIn = value instanceof Map || value instanceof Set || value instanceof Date || value instanceof Promise;
  return !(builtIn || Array.isArray(value) || ArrayBuffer.isView(value) || value instanceof MalformedText);
}

/** The value of a field or a dotted path. A name as written wins over one that only matches loosely. */
export function findField(record: Fields, name: string): unknown {
  const exact = findExactly(record, name);
  if (exact !== ABSENT) return exact;
  const matches: LooseMatch[] = [];
  collectLoosely(record, cachedLooseName(name), '', matches);
  if (matches.length > 1) throw ambiguousField(name, matches[0]!.path, matches[1]!.path);
  return matches.length === 1 ? matches[0]!.value : ABSENT;
}

export function ambiguousField(name: string, first: string, second: string): TestError {
  const [wanted, ...found] = [name, first, second].map((text) => JSON.stringify(text));
  return new TestError(
    `A record has both ${found.join(' and ')}, and ${wanted} could mean either. Remove one, or spell the name in the rules as one of them is spelled, with no alias for the other.`,
  );
}

function findExactly(record: Fields, name: string): unknown {
  // A class may keep its fields behind getters, but what every object inherits is no field.
  if (name in Object.prototype ? Object.hasOwn(record, name) : name in record) {
    const value = record[name];
    if (typeof value !== 'function') return value;
  }
  for (let dot = name.indexOf('.'); dot >= 0; dot = name.indexOf('.', dot + 1)) {
    const parent = findExactly(record, name.slice(0, dot));
    const value = hasFields(parent) ? findExactly(parent, name.slice(dot + 1)) : ABSENT;
    if (value !== ABSENT) return value;
  }
  return ABSENT;
}

interface LooseMatch {
  readonly path: string;
  readonly value: unknown;
}

function collectLoosely(record: Fields, wanted: string, prefix: string, matches: LooseMatch[]): void {
  for (const key of Object.keys(record)) {
    const loose = cachedLooseName(key);
    if (loose === wanted) {
      if (typeof record[key] !== 'function') matches.push({ path: prefix + key, value: record[key] });
    } else if (wanted[loose.length] === '.' && wanted.startsWith(loose)) {
      const parent = record[key];
      if (hasFields(parent)) collectLoosely(parent, wanted.slice(loose.length + 1), `${prefix}${key}.`, matches);
    }
  }
}

const looseNames = new Map<string, string>();
const MOST_CACHED_NAMES = 4096;
const LONGEST_CACHED_NAME = 256;

function cachedLooseName(name: string): string {
  let loose = looseNames.get(name);
  if (loose === undefined) {
    loose = looseName(name);
    if (looseNames.size === MOST_CACHED_NAMES) looseNames.clear();
    if (name.length <= LONGEST_CACHED_NAME) looseNames.set(name, loose);
  }
  return loose;
}
