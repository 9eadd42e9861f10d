import { exportTableName, type RunIdentity } from '../../data/invalid-row.js';
import { describeType } from '../../data/type-names.js';
import { Moment } from '../../data/value.js';
import {
  asWriteError,
  type CatalogColumn,
  describeTable,
  dropRelation,
  ensureSchema,
  refuseBadName,
  type TableName,
} from '../../export/database/catalog.js';
import { ExportLayout, STANDARD_COLUMNS } from '../../export/database/export-layout.js';
import type { ExportOptions } from '../../export/destination.js';
import { renderConstant } from '../../sql/render-expression.js';
import {
  createExportTable,
  deleteRows,
  type ExportTable,
  insertInvalidRows,
  prunedRows,
  rewriteWithout,
} from '../compile/export-table.js';
import type { RowSource } from '../compile/invalid-rows.js';
import { storedRows } from '../compile/result-rows.js';
import { qualify, qualifySchema } from '../compile/source-table.js';
import { isStatementError, type SourceDatabase } from '../source.js';
import type { SourceTables } from '../source-tables.js';
import type { ExportOutput, StoreOutput } from './output.js';

const NOT_FOUND = /(?:TABLE_OR_VIEW|SCHEMA)_NOT_FOUND|^Catalog Error: .* does not exist/s;

/** The export table in the source's own schema. Its rows never leave the database. */
export async function openExportInSource(
  source: SourceDatabase,
  { home, compilation }: SourceTables,
  options: ExportOptions,
  identity: RunIdentity,
): Promise<ExportOutput> {
  const { dialect } = source;
  const name = exportTableName(options.name);
  const place = `${home.schema}.${name} in ${source.label}`;
  refuseBadName(source, name, 'Choose another --export-name.');
  let existing = await describeExisting(source, { ...home, name });
  if (existing.length === 0 || options.strategy === 'replace' || options.keep !== undefined)
    source.excludeOtherWriters();
  const tableOf = (columns: readonly CatalogColumn[]): ExportTable => ({
    place: home,
    name,
    layout: new ExportLayout(columns.length > 0 ? columns : STANDARD_COLUMNS, place),
  });
  let table = tableOf(existing);
  const started = new Moment('instant', BigInt(identity.startedAt.getTime()) * 1000n);
  const run = {
    processingId: dialect.text(identity.processingId),
    startedAt: renderConstant(started, { kind: 'instant' }, compilation),
    configurationId: dialect.text(identity.configurationId),
  };
  const write = async (sources: readonly RowSource[]): Promise<void> => {
    // Another run may have created it while this one waited.
    if (existing.length === 0 && source.engine === 'postgres') {
      existing = await describeExisting(source, { ...home, name });
      table = tableOf(existing);
    }
    if (existing.length === 0) {
      await createSchema(source, home);
      await source.execute(createExportTable(home, name, dialect));
    }
    // A table has no order, and DuckDB inserts on one thread to keep one.
    if (source.engine === 'duckdb') await source.execute('SET preserve_insertion_order = false');
    // The new rows go in first, so that without a transaction a failure leaves too many rows rather than too few.
    if (sources.length > 0) await source.execute(insertInvalidRows(table, sources, run, compilation));
    const pruned = existing.length > 0 && prunedRows(table, options, dialect, run.processingId);
    if (pruned) await prune(source, table, pruned);
  };
  return { write: (sources) => write(sources).catch((error: unknown) => Promise.reject(asWriteError(error, place))) };
}

/** None if there is no such table. */
async function describeExisting(source: SourceDatabase, table: TableName): Promise<CatalogColumn[]> {
  if (source.engine === 'postgres') return describeTable(source, table);
  try {
    const sql = qualify(table, table.name, source.dialect);
    if (source.engine === 'duckdb') {
      // The information schema would first load every built-in view.
      const rows = await source.rows(
        `SELECT column_name, column_type, "null" = 'NO' AND "default" IS NULL FROM (DESCRIBE ${sql})`,
      );
      return rows.map(([name, sqlType, needed]) => ({ name: name!, sqlType: sqlType!, needsValue: needed === 'true' }));
    }
    const columns = await source.columnsOf(sql);
    return columns.map(({ name, type }) => ({ name, sqlType: describeType(type), needsValue: false }));
  } catch (error) {
    if (isStatementError(error) && NOT_FOUND.test(error.message)) return [];
    throw error;
  }
}

async function prune(source: SourceDatabase, table: ExportTable, condition: string): Promise<void> {
  const { dialect } = source;
  try {
    await source.execute(deleteRows(table, condition, dialect));
  } catch (error) {
    if (
      dialect.can.deletes ||
      !isStatementError(error) ||
      !/not support|only supported|unsupported/i.test(error.message)
    )
      throw error;
    for (const statement of rewriteWithout(table, condition, dialect)) await source.execute(statement);
  }
}

/** Stored failures as the source's own tables and views. */
export function openStoreInSource(source: SourceDatabase, { home, compilation }: SourceTables): StoreOutput {
  const { dialect } = source;
  const schemas = new Set<string>();
  source.excludeOtherWriters();
  return {
    holdsViews: true,
    check({ schema, table }) {
      refuseBadName(source, schema, "Change --schema, or the test's schema.");
      refuseBadName(source, table, 'Give the test another alias.');
    },
    async write(test, target) {
      const table = { catalog: home.catalog, schema: target.schema, name: target.table };
      try {
        if (!schemas.has(table.schema)) await createSchema(source, table);
        schemas.add(table.schema);
        await drop(source, table);
        await source.execute(
          `CREATE ${target.kind.toUpperCase()} ${qualify(table, table.name, dialect)} AS ${storedRows(test, target.kind, compilation)}`,
        );
        return target;
      } catch (error) {
        throw asWriteError(error, `${table.schema}.${table.name} in ${source.label}`);
      }
    },
  };
}

async function createSchema(source: SourceDatabase, { catalog, schema }: Omit<TableName, 'name'>): Promise<void> {
  if (source.engine !== 'spark') return ensureSchema(source, { catalog, schema, name: '' });
  await source.execute(`CREATE SCHEMA IF NOT EXISTS ${qualifySchema({ catalog, schema }, source.dialect)}`);
}

/** Drops the table or view, if there is one. */
async function drop(source: SourceDatabase, table: TableName): Promise<void> {
  if (source.engine !== 'spark') return dropRelation(source, table);
  const name = qualify(table, table.name, source.dialect);
  await source.execute(`DROP TABLE IF EXISTS ${name}`).catch((error: unknown) => {
    if (!isStatementError(error) || !/\bview\b/i.test(error.message)) throw error;
    return source.execute(`DROP VIEW ${name}`);
  });
}
