import type { Table } from 'apache-arrow';
import type { ExportColumn } from '../../data/invalid-row.js';
import type { CatalogColumn } from '../../databases/database.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { qualify, type SchemaPath } from '../../sql/qualify.js';
import { renderAsText } from '../../sql/render-value.js';
import { EXPORT_TYPES, type ExportLayout, standardColumns } from './export-layout.js';

/** The columns that queries and pruning filter by. No warehouse clusters by more than four. */
const CLUSTERING: readonly ExportColumn['name'][] = ['CONFIGURATION_ID', 'PROCESSING_TIME', 'TABLE_PATH', 'RULE_NAME'];

export interface ExportTable<Place extends SchemaPath = SchemaPath> {
  readonly place: Place;
  readonly name: string;
  readonly layout: ExportLayout;
}

/** Takes the rows of a run that is outside the database. */
export interface ExportWriter {
  write(rows: Table): Promise<void>;
  commit(): Promise<void>;
}

export function createExportTable(place: SchemaPath, name: string, dialect: SqlDialect): string {
  const columns = standardColumns(dialect).map(({ name, sqlType }) => `  ${dialect.quote(name)} ${sqlType}`);
  const clustering = dialect.clusterBy?.(CLUSTERING.map((column) => dialect.quote(column)).join(', '));
  return `CREATE TABLE IF NOT EXISTS ${qualify(place, name, dialect)} (\n${columns.join(',\n')}\n)${clustering ? `\n${clustering}` : ''}`;
}

/** Rows for the export table: each column's value, of the standard type, and then FROM and what follows it. */
export interface ExportRows {
  value(column: ExportColumn, index: number): string;
  readonly from: string;
}

/** One statement, so that the rows arrive together even without a transaction. */
export function insertRows(
  { place, name, layout }: ExportTable,
  sources: readonly ExportRows[],
  dialect: SqlDialect,
): string {
  const selects = sources.map(({ value, from }) => {
    const items = layout.written.map((column, index) =>
      fitted(value(column, index), column, layout.columns[index]!, dialect),
    );
    return `SELECT\n  ${items.join(',\n  ')}\n${from}`;
  });
  const columns = layout.names.map((column) => dialect.quote(column)).join(', ');
  return `INSERT INTO ${qualify(place, name, dialect)} (${columns})\n${selects.join('\nUNION ALL\n')}`;
}

/** Casts a value for an export column whose type the user chose. */
function fitted(sql: string, wanted: ExportColumn, { sqlType, type }: CatalogColumn, dialect: SqlDialect): string {
  // A cast to varchar(n) would cut a long value, where an insert refuses it.
  if (wanted.type === 'text')
    return /char|text|string/i.test(sqlType)
      ? sql
      : dialect.fromText(sql, sqlType, wanted.name !== 'ADDITIONAL_ATTRIBUTES');
  if (type?.kind === 'text')
    return renderAsText({ sql, type: EXPORT_TYPES[wanted.type] }, { dialect, timezone: 'UTC' });
  return wanted.type === 'instant' && type?.kind === 'timestamp' ? dialect.toLocal(sql, 'UTC') : sql;
}
