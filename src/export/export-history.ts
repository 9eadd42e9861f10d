import { existsSync } from 'node:fs';
import type { WrittenRow } from '../formats/format.js';
import { writerOfPath } from '../formats/registry.js';
import type { ExportOptions } from './destination.js';
import { destinationKind } from './destination-kind.js';
import { cellIsOneOf, listRuns, readingExport, tableFolder } from './directory/run-files.js';
import type { RuleCount } from './rule-count.js';

type HistoryOptions = Pick<ExportOptions, 'name' | 'configurationId' | 'schema'>;

/**
 * How many rows each rule has in each of a configuration's runs, oldest run first. A run with no rows does not appear.
 * Only what can hold several runs has a history: a database, a directory, and a CSV or JSON Lines file.
 */
export async function readExportHistory(destination: string, options: HistoryOptions): Promise<RuleCount[]> {
  const counts =
    destinationKind(destination) === 'database'
      ? await (await import('./database/history.js')).countInDatabase(destination, options)
      : await countRecords(recordsOf(destination, options), options.configurationId);
  const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return counts.sort(
    (a, b) => a.time.getTime() - b.time.getTime() || order(a.processingId, b.processingId) || order(a.rule, b.rule),
  );
}

async function countRecords(records: AsyncIterable<WrittenRow>, configurationId: string): Promise<RuleCount[]> {
  const counts = new Map<string, RuleCount>();
  for await (const { CONFIGURATION_ID, PROCESSING_ID = '', PROCESSING_TIME = '', RULE_NAME = '' } of records) {
    if (!cellIsOneOf(CONFIGURATION_ID, [configurationId])) continue;
    const key = `${PROCESSING_ID}\0${RULE_NAME}`;
    const count = counts.get(key);
    if (count) count.rows++;
    else counts.set(key, { processingId: PROCESSING_ID, time: new Date(PROCESSING_TIME), rule: RULE_NAME, rows: 1 });
  }
  return [...counts.values()];
}

async function* recordsOf(destination: string, options: HistoryOptions): AsyncGenerator<WrittenRow> {
  const kind = destinationKind(destination);
  if (kind === 'stream' || !existsSync(destination)) return;
  const paths =
    kind === 'file' ? [destination] : listRuns(tableFolder(destination, options.name), options.configurationId).flat();
  for (const path of paths) {
    const rows = await writerOfPath(path)?.readRows?.(path);
    if (rows) yield* readingExport(path, rows);
  }
}
