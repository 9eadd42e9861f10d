import { readValue } from '../../data/read-value.js';
import { Moment } from '../../data/value.js';
import { allRows } from '../../databases/database.js';
import { qualify } from '../../sql/qualify.js';
import type { ExportOptions } from '../destination.js';
import type { RuleCount } from '../rule-count.js';
import { connectToWrite } from './connection.js';
import { locateExport } from './export.js';
import { ExportLayout } from './export-layout.js';

export async function countInDatabase(
  url: string,
  options: Pick<ExportOptions, 'name' | 'configurationId' | 'schema'>,
): Promise<RuleCount[]> {
  // Not read-only: a DuckDB file that is open for reading could not take this run's export.
  const database = await connectToWrite(url, { configurationId: options.configurationId });
  const { dialect } = database;
  try {
    const table = await locateExport(database, options);
    const columns = await database.catalog.describeTable(database, table);
    if (columns.length === 0) return [];
    const layout = new ExportLayout(columns, `${table.name} in ${database.label}`, dialect);
    const started = `min(${layout.sqlColumn('PROCESSING_TIME')})`;
    const rows = await allRows(
      database,
      `select ${layout.sqlColumn('PROCESSING_ID')}, ${layout.sqlColumn('RULE_NAME')}, ${started}, count(*)
       from ${qualify(table, table.name, dialect)} where ${layout.sqlColumn('CONFIGURATION_ID')} = ${dialect.text(options.configurationId)}
       group by 1, 2`,
    );
    return rows.map(([processingId, rule, time, count]) => ({
      processingId: processingId ?? '',
      time: dateOf(time),
      rule: rule ?? '',
      rows: Number(count),
    }));
  } finally {
    await database.close();
  }
}

/** In a user's table the time may be text, or have no zone. */
function dateOf(time: string | null | undefined): Date {
  const moment = time && readValue(time, { kind: 'instant' }, { timezone: 'UTC' });
  return new Date(moment instanceof Moment ? Number(moment.micros / 1000n) : 0);
}
