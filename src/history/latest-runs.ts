import type { RunRecord } from './run-record.js';
import type { HistoryStore } from './stores/history-store.js';

/** The latest runs, oldest first. A table's record that a later one has replaced is shown as that one has it. */
export async function latestRuns(store: HistoryStore, count: number): Promise<RunRecord[]> {
  const runs = new Map<string, RunRecord>();
  const seen = new Set<string>();
  for await (const record of store.read()) {
    const isNew = (table: string | null): boolean =>
      !seen.has(JSON.stringify([record.configuration_id, record.as_of, table]));
    const tables = record.tables.filter(({ name }) => isNew(name));
    const results = record.results.filter(({ table }) => isNew(table));
    for (const table of [...tables.map(({ name }) => name), ...results.map((result) => result.table)])
      seen.add(JSON.stringify([record.configuration_id, record.as_of, table]));
    if (tables.length + results.length === 0) continue;
    // An acceptance is a later copy of some of its run's tables.
    const later = runs.get(record.processing_id);
    if (later === undefined && runs.size === count) break;
    runs.set(record.processing_id, {
      ...record,
      tables: [...(later?.tables ?? []), ...tables],
      results: [...(later?.results ?? []), ...results],
    });
  }
  return [...runs.values()].reverse();
}
