import { looseName } from '../data/column-names.js';
import { lazyPattern } from '../data/lazy-pattern.js';
import type { Table } from './suite.js';

/** Shown in place of a masked value. */
export const MASKED = '***';

/** The length of the keyed hash that replaces a masked key. */
export const HASH_DIGITS = 32;

interface Masks {
  readonly own: ReadonlySet<string>;
  /** The masked columns, and the objects that hold them. */
  readonly holders: ReadonlySet<string>;
}

/** Every test asks about its columns, so a table's are looked through only once. */
const maskedPaths = new WeakMap<Table['columns'], Masks>();

/** The names and paths in a computed column, such as `array_sum(items[].qty * rate)`. */
const PATHS = lazyPattern(String.raw`(?:"[^"]*"|[\p{L}\p{M}\p{N}_$.]|\[\])+`, 'gu');

/** `cards[].pin` and `cards.pin`, as a schema's issues name it, are one field. */
function plainPath(name: string): string {
  return looseName(name).replaceAll('[]', '');
}

/** `a.b[].c` gives `a`, `a.b` and `a.b.c`. */
function pathsTo(name: string): string[] {
  const path = plainPath(name);
  return [...[...path.matchAll(/\./g)].map(({ index }) => path.slice(0, index)), path];
}

function masksOf({ columns }: Table): Masks {
  let paths = maskedPaths.get(columns);
  if (paths === undefined) {
    const names = columns.filter(({ mask }) => mask).map(({ name }) => name);
    paths = { own: new Set(names.map(plainPath)), holders: new Set(names.flatMap(pathsTo)) };
    maskedPaths.set(columns, paths);
  }
  return paths;
}

/** A masked column hides the fields nested in it, and the objects that hold it. */
export function isMasked(table: Table, name: string): boolean {
  const { own, holders } = masksOf(table);
  if (own.size === 0) return false;
  const isHidden = (path: string): boolean =>
    holders.has(plainPath(path)) || pathsTo(path).some((each) => own.has(each));
  // An array's length gives nothing of its elements away.
  const read = /^array_(?!length)\w+\s*\(/i.test(name)
    ? name.match(PATHS())!.map((path) => path.replaceAll('"', ''))
    : [];
  return isHidden(name) || read.some((path) => isHidden(path) || isHidden(path.slice(path.indexOf('.') + 1)));
}

export function hasMask(table: Table): boolean {
  return masksOf(table).own.size > 0;
}
