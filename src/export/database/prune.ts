import type { ExportColumn } from '../../data/invalid-row.js';
import { quoteText } from '../../databases/database.js';
import type { ExportOptions } from '../destination.js';
import type { ExportLayout } from './export-layout.js';

export type PruneOptions = Pick<
  ExportOptions,
  'configurationId' | 'tables' | 'parents' | 'rules' | 'strategy' | 'keep'
>;

/** How to quote the export table's columns, and text values, in one database's SQL. */
export interface Quoting {
  column(name: ExportColumn['name']): string | undefined;
  text(value: string): string;
}

/** The deletions that `keep` and `replace` call for. They run before the new rows go in. */
export function pruneStatements(table: string, layout: ExportLayout, options: ExportOptions): string[] {
  const quoting: Quoting = { column: (name) => layout.sqlColumn(name), text: quoteText };
  return pruneConditions(table, quoting, options).map((condition) => `delete from ${table} where ${condition}`);
}

/** @param earlier What follows FROM to give the rows of earlier runs. */
export function pruneConditions(earlier: string, quoting: Quoting, options: PruneOptions): string[] {
  const ours = `${quoting.column('CONFIGURATION_ID')} = ${quoting.text(options.configurationId)}`;
  const conditions: string[] = [];
  if (options.keep !== undefined) {
    const id = quoting.column('PROCESSING_ID');
    const age = `row_number() over (order by max(${quoting.column('PROCESSING_TIME')}) desc nulls last, ${id} desc)`;
    const runs = `select ${id}, ${age} as age from ${earlier} where ${ours} group by ${id}`;
    conditions.push(`${id} in (select ${id} from (${runs}) as runs where age >= ${options.keep})`);
  }
  if (options.strategy === 'replace') conditions.push(isReplaced(quoting, options));
  return conditions.map((condition) => `${ours} and (${condition})`);
}

function isReplaced(quoting: Quoting, { tables, parents = [], rules }: PruneOptions): string {
  const isOneOf = (column: string, names: readonly string[]): string =>
    names.length === 0 ? 'false' : `${column} in (${names.map((name) => quoting.text(name)).join(', ')})`;
  const ranAgain = rules ? isOneOf(quoting.column('RULE_NAME')!, rules) : 'true';
  const tableName = quoting.column('TABLE_NAME');
  if (!tableName) return ranAgain;
  const byRule =
    parents.length > 0 ? `(${tableName} is null or ${isOneOf(tableName, parents)})` : `${tableName} is null`;
  return `${isOneOf(tableName, tables)} or (${byRule} and ${ranAgain})`;
}
