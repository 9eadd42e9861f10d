import { allRows, quoteTable, quoteText } from '../../databases/database.js';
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
  const database = await connectToWrite(url);
  try {
    const table = await locateExport(database, options);
    const columns = await database.catalog.describeTable(database, table);
    if (columns.length === 0) return [];
    const layout = new ExportLayout(columns, `${table.name} in ${database.label}`);
    const seconds = `extract(epoch from min(${layout.sqlColumn('PROCESSING_TIME')}))`;
    const rows = await allRows(
      database,
      `select ${layout.sqlColumn('PROCESSING_ID')}, ${layout.sqlColumn('RULE_NAME')}, ${seconds}, count(*)
       from ${quoteTable(table)} where ${layout.sqlColumn('CONFIGURATION_ID')} = ${quoteText(options.configurationId)}
       group by 1, 2`,
    );
    return rows.map(([processingId, rule, time, count]) => ({
      processingId: processingId ?? '',
      time: new Date(Math.round(Number(time) * 1000)),
      rule: rule ?? '',
      rows: Number(count),
    }));
  } finally {
    await database.close();
  }
}
