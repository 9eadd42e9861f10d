import { quoteText } from '../../database/quote.js';
import type { ExportOptions } from '../destination.js';
import type { ExportLayout } from './export-layout.js';

/** The deletions that `keep` and `replace` call for. They run before the new rows go in. */
export function pruneStatements(table: string, layout: ExportLayout, options: ExportOptions): string[] {
  const ours = `${layout.sqlColumn('CONFIGURATION_ID')} = ${quoteText(options.configurationId)}`;
  const conditions: string[] = [];
  if (options.keep !== undefined) {
    const id = layout.sqlColumn('PROCESSING_ID');
    const newestFirst = `max(${layout.sqlColumn('PROCESSING_TIME')}) desc nulls last, ${id} desc`;
    conditions.push(
      `${id} in (select ${id} from ${table} where ${ours} group by ${id} order by ${newestFirst} offset ${options.keep - 1})`,
    );
  }
  if (options.strategy === 'replace') conditions.push(isReplaced(layout, options));
  return conditions.map((condition) => `delete from ${table} where ${ours} and (${condition})`);
}

function isReplaced(layout: ExportLayout, { tables, rules }: ExportOptions): string {
  const ranAgain = rules ? isOneOf(layout.sqlColumn('RULE_NAME')!, rules) : 'true';
  const tableName = layout.sqlColumn('TABLE_NAME');
  return tableName ? `${isOneOf(tableName, tables)} or (${tableName} is null and ${ranAgain})` : ranAgain;
}

function isOneOf(column: string, names: readonly string[]): string {
  return names.length === 0 ? 'false' : `${column} in (${names.map(quoteText).join(', ')})`;
}
