import { looseName } from '../data/column-names.js';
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

/** `a.b.c` gives `a`, `a.b` and `a.b.c`. */
function pathsTo(name: string): string[] {
  const steps = looseName(name).split('.');
  return steps.map((_, last) => steps.slice(0, last + 1).join('.'));
}

function masksOf({ columns }: Table): Masks {
  let paths = maskedPaths.get(columns);
  if (paths === undefined) {
    const names = columns.filter(({ mask }) => mask).map(({ name }) => name);
    paths = { own: new Set(names.map(looseName)), holders: new Set(names.flatMap(pathsTo)) };
    maskedPaths.set(columns, paths);
  }
  return paths;
}

/** A masked column hides the fields nested in it, and the objects that hold it. */
export function isMasked(table: Table, name: string): boolean {
  const { own, holders } = masksOf(table);
  return own.size > 0 && (holders.has(looseName(name)) || pathsTo(name).some((path) => own.has(path)));
}

export function hasMask(table: Table): boolean {
  return masksOf(table).own.size > 0;
}
