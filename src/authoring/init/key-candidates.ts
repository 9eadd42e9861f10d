import { wordsOf } from './column-type.js';
import type { ColumnDraft } from './draft-column.js';

const MOST_COLUMNS = 12;
const MOST_PARTS = 4;
/** A column with a few NULLs can still be worth a test of uniqueness. */
const MOST_NULL_SHARE = 0.01;
const KEY_NAME = /(?:^|_)(?:id|uuid|guid|key|pk|code|sku|no|nr|num|number|seq|line)$|^id_/;
const PERIOD_NAME = /(?:^|_)(?:year|quarter|month|week|day|hour|period|version|rank|position|index)$/;

/**
 * The sets of columns that could be a key, the likeliest first, and each after its own subsets. Measures are left out:
 * they are unique only by accident.
 */
export function keyCandidates(columns: readonly ColumnDraft[], records: number): ColumnDraft[][] {
  const costed = columns
    .flatMap((column, place) => {
      const isUsable = column.nulls <= records * MOST_NULL_SHARE && !column.optional;
      const cost = isUsable ? costOf(column, place) : undefined;
      return cost === undefined
        ? []
        : [{ column, cost: cost + place / (10 * columns.length) + (column.nulls > 0 ? 2 : 0) }];
    })
    .sort((a, b) => a.cost - b.cost)
    .slice(0, MOST_COLUMNS);
  let sets = [{ members: [] as ColumnDraft[], cost: 0 }];
  for (const { column, cost } of costed) {
    const growing = sets.filter(({ members }) => members.length < MOST_PARTS);
    sets = [...sets, ...growing.map((set) => ({ members: [...set.members, column], cost: set.cost + cost }))];
  }
  return sets
    .slice(1)
    .sort((a, b) => a.cost - b.cost)
    .map(({ members }) => columns.filter((column) => members.includes(column)));
}

function costOf({ name, sql }: ColumnDraft, place: number): number | undefined {
  if (sql === undefined || sql === 'double precision' || sql === 'boolean') return undefined;
  const words = wordsOf(name);
  if (KEY_NAME.test(words) || sql === 'uuid') return 1;
  if (sql === 'numeric') return undefined;
  if (place === 0) return 1.2;
  return sql.includes('int') && !PERIOD_NAME.test(words) ? undefined : 2.5;
}
