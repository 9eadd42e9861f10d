import { RowgateError } from '../data/errors.js';
import { didYouMean } from '../data/suggest.js';
import { Publication } from '../export/publication.js';
import { isNamed } from './past-runs.js';
import type { RunRecord } from './run-record.js';
import type { HistoryStore } from './stores/history-store.js';

/**
 * Accepts the alarms in each table's latest run as lasting changes, and gives their results. It adds a later copy of
 * that run's record, so that nothing is ever rewritten.
 * @param monitors Default: all that raised an alarm.
 */
export async function acceptChanges(store: HistoryStore, monitors: readonly string[]): Promise<RunRecord['results']> {
  const seen = new Set<string>();
  const open: string[] = [];
  const copies: RunRecord[] = [];
  const results: RunRecord['results'][number][] = [];
  for await (const record of store.read()) {
    const key = (table: string): string => JSON.stringify([record.configuration_id, table]);
    const tables = record.tables.flatMap((table) => {
      if (seen.size === seen.add(key(table.name)).size) return [];
      const alarms = table.alarms.filter((name) => !isNamed(name, table.accepted));
      const chosen = alarms.filter((name) => monitors.length === 0 || isNamed(name, monitors));
      open.push(...alarms);
      results.push(...record.results.filter((result) => result.table === table.name && chosen.includes(result.name)));
      return chosen.length === 0 ? [] : { ...table, accepted: [...table.accepted, ...chosen] };
    });
    if (tables.length === 0) continue;
    const recordedAt = new Date(Math.max(Date.now(), Date.parse(record.recorded_at) + 1)).toISOString();
    const own = record.results.filter((result) => tables.some(({ name }) => name === result.table));
    copies.push({ ...record, recorded_at: recordedAt, tables, results: own });
  }
  const unknown = monitors.find((name) => !isNamed(name, open));
  if (unknown !== undefined)
    throw new RowgateError(`${unknown} has no alarm to accept in its table's latest run.${didYouMean(unknown, open)}`);
  await Publication.after(async (publication) => {
    for (const copy of copies) await store.add(copy, publication);
  });
  return results;
}
