import type { Batch } from '../../data/batch.js';
import type { ColumnStats } from './column-stats.js';
import type { TypedTable } from './typed-table.js';

const NONE = -1;

/** A column with few values, and those of them that count. */
export interface Categorical {
  readonly stats: ColumnStats;
  readonly values: readonly string[];
}

/** Each value of `on` comes with only one value of `column`, as each hospital has one city. */
export interface Dependency {
  readonly column: Categorical;
  readonly on: Categorical;
  /** For each value of `column`, how many values of `on` it comes with. */
  readonly counts: readonly number[];
}

/** Finds which of `columns` depend on which of `others`. Most pairs are ruled out within a few records. */
export async function findDependencies(
  table: TypedTable,
  columns: readonly Categorical[],
  others: readonly Categorical[],
): Promise<Dependency[]> {
  let pairs = columns.flatMap((column) =>
    others
      .filter((on) => on !== column && on.values.length >= column.values.length)
      .map((on) => ({ column, on, partners: new Int16Array(on.values.length).fill(NONE) })),
  );
  for await (const batch of table.batches()) {
    if (pairs.length === 0) break;
    const needed = new Set(pairs.flatMap(({ column, on }) => [column, on]));
    const places = new Map([...needed].map((each) => [each, placesOf(each, batch)]));
    pairs = pairs.filter(({ column, on, partners }) => pairUp(places.get(on)!, places.get(column)!, partners));
  }
  return pairs.flatMap(({ column, on, partners }) => {
    const counts = column.values.map(() => 0);
    for (const partner of partners) if (partner !== NONE) counts[partner]!++;
    // Columns that are seldom filled in the same record say nothing about each other.
    return counts.includes(0) ? [] : [{ column, on, counts }];
  });
}

/** Each record's value, as its place among the column's values. */
function placesOf({ stats, values }: Categorical, batch: Batch): Int16Array {
  const known = new Map<string | null | undefined, number>(values.map((value, place) => [value, place]));
  const cells = batch.column(stats.name);
  return new Int16Array(batch.length).map((_, row) => known.get(cells?.text(row)) ?? NONE);
}

/** Notes the partner of each value of `from`. Returns false as soon as one has two. */
function pairUp(from: Int16Array, to: Int16Array, partners: Int16Array): boolean {
  for (let row = 0; row < from.length; row++) {
    const [own, partner] = [from[row]!, to[row]!];
    if (own === NONE || partner === NONE) continue;
    if (partners[own] !== NONE && partners[own] !== partner) return false;
    partners[own] = partner;
  }
  return true;
}
