import { counted } from '../../report/terminal-text.js';
import { isNamedAsKey, wordsOf } from './column-type.js';
import type { ColumnDraft, Repeats } from './draft.js';
import type { TypedTable } from './typed-table.js';

/** Most candidates repeat within this many records, and need no pass over the rest. */
const FIRST_RECORDS = 20_000;
const NEAR_KEYS_TRIED = 8;
const NEAR_KEY_SHARE = 0.01;
const WIDEST_RECORD = 50;
/** If more records than this share are exact copies, repetition is normal for the table and is not tested. */
const MOST_COPIED_SHARE = 0.05;

/**
 * Finds the likeliest set of columns that is unique, or returns none. When two records agree on some columns, every
 * candidate within those columns is ruled out too, so few candidates need a pass over the data.
 */
export async function findKey(table: TypedTable): Promise<ColumnDraft[]> {
  const { columns, records } = table;
  const agreements: ColumnDraft[][] = [];
  for (const candidate of records < 2 ? [] : keyCandidates(columns, records)) {
    if (agreements.some((agreed) => candidate.every((column) => agreed.includes(column)))) continue;
    const agreed =
      (await table.findRepeat(candidate, FIRST_RECORDS)) ??
      (records > FIRST_RECORDS ? await table.findRepeat(candidate, records) : undefined);
    if (agreed === undefined) return candidate;
    agreements.push(agreed);
  }
  return [];
}

/**
 * Whether the columns are unique by design, as an id is, or a symbol with a date. Names, moments and long
 * combinations may be so by chance.
 */
export function isSureKey(key: readonly ColumnDraft[], columns: readonly ColumnDraft[]): boolean {
  if (key.some(({ name, sql }) => isNamedAsKey(name) || sql === 'uuid')) return true;
  if (key.some(({ sql }) => sql?.includes('time'))) return false;
  if (key.length === 1 && key[0] === columns[0]) return true;
  return key.length <= 2 && key.some(({ name, sql }) => sql === 'date' || PERIOD_NAME.test(wordsOf(name)));
}

/** A note for a likelier key that has only a few duplicates, since that is probably the real key. */
export async function nearKeyNote(table: TypedTable, key: readonly ColumnDraft[]): Promise<string | undefined> {
  const most = table.records * NEAR_KEY_SHARE;
  for (const candidate of keyCandidates(table.columns, table.records).slice(0, NEAR_KEYS_TRIED)) {
    if (key.length > 0 && key.every((column) => candidate.includes(column))) break;
    if ((await table.countRepeats(candidate, FIRST_RECORDS)).records > most) continue;
    const { records } = await table.countRepeats(candidate);
    const names = candidate.map(({ name }) => name).join(', ');
    if (records > 0 && records <= most)
      return `(${names}) would be a key, but for ${counted(records, 'record')} that share one.`;
  }
  return undefined;
}

/** For a table with no key: how many whole records occur more than once, if that is few enough to be worth a test. */
export async function countCopies(table: TypedTable): Promise<Repeats | undefined> {
  const { columns, records } = table;
  if (columns.length < 2 || columns.length > WIDEST_RECORD) return undefined;
  const copies = await table.countRepeats(columns);
  return copies.records <= records * MOST_COPIED_SHARE ? copies : undefined;
}

const MOST_COLUMNS = 12;
const MOST_PARTS = 4;
/** A column with a few NULLs can still be worth a test of uniqueness. */
const MOST_NULL_SHARE = 0.01;
const PERIOD_NAME = /(?:^|_)(?:year|quarter|month|week|day|hour|period|version|rank|position|index)$/;

/**
 * The sets of columns that could be a key, likeliest first, and each after its own subsets. Amounts and measurements
 * are left out, since they are unique only by accident.
 */
function keyCandidates(columns: readonly ColumnDraft[], records: number): ColumnDraft[][] {
  const costed = columns
    .flatMap((column, index) => {
      const isUsable = column.nulls <= records * MOST_NULL_SHARE && !column.optional;
      const cost = isUsable ? costOf(column, index) : undefined;
      return cost === undefined
        ? []
        : [{ column, cost: cost + index / (10 * columns.length) + (column.nulls > 0 ? 2 : 0) }];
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

function costOf({ name, sql }: ColumnDraft, index: number): number | undefined {
  if (sql === undefined || sql === 'double precision' || sql === 'boolean') return undefined;
  const words = wordsOf(name);
  if (isNamedAsKey(name) || sql === 'uuid') return 1;
  if (sql === 'numeric') return undefined;
  if (index === 0) return 1.2;
  return sql.includes('int') && !PERIOD_NAME.test(words) ? undefined : 2.5;
}
