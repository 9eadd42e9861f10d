import { counted } from '../../report/terminal-text.js';
import type { ColumnDraft } from './draft-column.js';
import { keyCandidates } from './key-candidates.js';
import type { TypedTable } from './typed-table.js';

/** Most candidates repeat within this many records, and need no pass over the rest. */
const FIRST_RECORDS = 20_000;
const NEAR_KEYS_TRIED = 8;
const NEAR_KEY_SHARE = 0.01;
const WIDEST_RECORD = 50;
/** With more copies than this, they are the table's nature and no fault. */
const MOST_COPIED_SHARE = 0.05;

/**
 * The likeliest columns that no two records share, or none. Two records that refute one candidate also refute all
 * others within the columns on which they agree, so few need a pass of their own.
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

/** A likelier key that only a few records spoil is probably the real one, and worth a word. */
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
export async function countCopies(table: TypedTable): Promise<number | undefined> {
  const { columns, records } = table;
  if (columns.length < 2 || columns.length > WIDEST_RECORD) return undefined;
  const { keys, records: copied } = await table.countRepeats(columns);
  return copied <= records * MOST_COPIED_SHARE ? keys : undefined;
}
