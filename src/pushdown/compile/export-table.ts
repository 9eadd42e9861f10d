import type { DataType } from '../../data/data-type.js';
import { EXPORT_COLUMNS, type ExportColumn } from '../../data/invalid-row.js';
import { parseDataType } from '../../data/type-names.js';
import type { CatalogColumn } from '../../databases/database.js';
import type { ExportLayout } from '../../export/database/export-layout.js';
import { type PruneOptions, pruneConditions } from '../../export/database/prune.js';
import type { SqlDialect } from '../../sql/dialect.js';
import type { SqlTarget } from '../../sql/operand.js';
import { renderAsText } from '../../sql/render-value.js';
import { exportValues, type RowSource, type RunIdentitySql } from './invalid-rows.js';
import { qualify, type SchemaPath } from './source-table.js';

const TYPES: Readonly<Record<ExportColumn['type'], DataType>> = {
  text: { kind: 'text' },
  instant: { kind: 'instant' },
  integer: { kind: 'integer', bits: 32 },
  bigint: { kind: 'integer', bits: 64 },
};

/** The columns that queries and pruning filter by. No warehouse clusters by more than four. */
const CLUSTERING: readonly ExportColumn['name'][] = ['CONFIGURATION_ID', 'PROCESSING_TIME', 'TABLE_PATH', 'RULE_NAME'];

export interface ExportTable {
  readonly place: SchemaPath;
  readonly name: string;
  readonly layout: ExportLayout;
}

export function createExportTable(place: SchemaPath, name: string, dialect: SqlDialect): string {
  const columns = EXPORT_COLUMNS.map(({ name, type }) => `  ${dialect.quote(name)} ${dialect.typeName(TYPES[type])}`);
  const clustering = dialect.clusterBy?.(CLUSTERING.map((column) => dialect.quote(column)).join(', '));
  return `CREATE TABLE IF NOT EXISTS ${qualify(place, name, dialect)} (\n${columns.join(',\n')}\n)${clustering ? `\n${clustering}` : ''}`;
}

/** One statement, so that a run's rows arrive together even without a transaction. */
export function insertInvalidRows(
  { place, name, layout }: ExportTable,
  sources: readonly RowSource[],
  identity: RunIdentitySql,
  target: SqlTarget,
): string {
  const { dialect } = target;
  const written = EXPORT_COLUMNS.filter((column) => layout.columnFor(column.name));
  const selects = sources
    .flatMap((source) => source.apart ?? source)
    .map((source) => {
      const values = exportValues(source, identity, target);
      const items = written.map((column) =>
        fitted(values[column.name], column, layout.columnFor(column.name)!, target),
      );
      return `SELECT\n  ${items.join(',\n  ')}\n${source.from}`;
    });
  const columns = layout.names.map((column) => dialect.quote(column)).join(', ');
  return `INSERT INTO ${qualify(place, name, dialect)} (${columns})\n${selects.join('\nUNION ALL\n')}`;
}

/** Casts a value for an export column whose type the user chose. */
function fitted(sql: string, { type }: ExportColumn, { sqlType }: CatalogColumn, target: SqlTarget): string {
  const kind = parseDataType(sqlType)?.kind;
  if (type === 'instant' && kind === 'timestamp') return target.dialect.toLocal(sql, 'UTC');
  if (type === 'instant' && kind === 'text')
    return renderAsText({ sql, type: TYPES.instant }, { ...target, timezone: 'UTC' });
  // A cast to varchar(n) would cut a long value, where an insert refuses it.
  return type === 'text' && !/char|text|string/i.test(sqlType) ? `CAST(${sql} AS ${sqlType})` : sql;
}

/**
 * The condition on the rows that `replace` and `keep` remove, if they are asked for.
 * @param spared The PROCESSING_ID of rows that this run has already added.
 */
export function prunedRows(
  { place, name, layout }: ExportTable,
  options: PruneOptions,
  dialect: SqlDialect,
  spared?: string,
): string | undefined {
  const column = (wanted: ExportColumn['name']): string | undefined => {
    const found = layout.columnFor(wanted);
    return found && dialect.quote(found.name);
  };
  const table = qualify(place, name, dialect);
  const isEarlier = spared && dialect.isDistinct(column('PROCESSING_ID')!, spared);
  const earlier = isEarlier ? `(SELECT * FROM ${table} WHERE ${isEarlier}) AS earlier` : table;
  const conditions = pruneConditions(earlier, { column, text: (value) => dialect.text(value) }, options);
  if (conditions.length === 0) return undefined;
  const pruned = conditions.map((condition) => `(${condition})`).join(' OR ');
  return isEarlier ? `${isEarlier} AND (${pruned})` : pruned;
}

export function deleteRows({ place, name }: ExportTable, condition: string, dialect: SqlDialect): string {
  return `DELETE FROM ${qualify(place, name, dialect)} WHERE ${condition}`;
}

/**
 * Removes rows from a table that does not support DELETE, by overwriting it from a copy. If that is interrupted, the
 * copy still holds every row that was to stay, and a later run fails rather than replace the copy.
 */
export function rewriteWithout({ place, name }: ExportTable, condition: string, dialect: SqlDialect): string[] {
  const [table, copy] = [qualify(place, name, dialect), qualify(place, `${name}_rowgate_kept`, dialect)];
  return [
    `CREATE TABLE ${copy} AS SELECT * FROM ${table} WHERE NOT COALESCE(${condition}, FALSE)`,
    `INSERT OVERWRITE ${table} SELECT * FROM ${copy}`,
    `DROP TABLE ${copy}`,
  ];
}
