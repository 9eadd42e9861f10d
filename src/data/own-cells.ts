import type { Batch } from './batch.js';
import { looseName } from './column-names.js';
import { groupBy } from './groups.js';
import type { TextRow } from './value.js';

/** By the name of a top-level field. */
export type LackingRows = ReadonlyMap<string, ReadonlySet<number>>;

const known = new WeakMap<Batch, LackingRows>();

/**
 * The rows without a value in a field whose column may show one all the same: that of `note` for `Note`, or a nested one for
 * `a.b`. A copy of a whole record must skip these, or it gains the fields of whichever records share its batch.
 */
export function lackingRows(batch: Batch): LackingRows {
  if (!known.has(batch)) {
    const spellings = groupBy(batch.textUnder ? batch.columnNames() : [], (name) => [looseName(name)]);
    const doubtful = [...spellings.values()].filter((names) => names.length > 1 || names[0]!.includes('.')).flat();
    const rowsWithout = (name: string): Set<number> =>
      new Set([...Array(batch.length).keys()].filter((row) => batch.textUnder!([name], row) === null));
    known.set(batch, new Map(doubtful.map((name) => [name, rowsWithout(name)])));
  }
  return known.get(batch)!;
}

/** Some records' own cells under these names. */
export function ownCells(
  batch: Batch,
  rows: readonly number[],
  names = batch.columnNames(),
  lacking = lackingRows(batch),
): TextRow[] {
  const present = new Set(batch.columnNames());
  const columns = names.map((name) => (present.has(name) ? batch.column(name) : undefined));
  const gaps = names.map((name) => lacking.get(name));
  return rows.map((row) => columns.map((column, at) => (gaps[at]?.has(row) ? null : (column?.text(row) ?? null))));
}
