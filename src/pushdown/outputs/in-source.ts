import { exportTableName, type RunIdentity } from '../../data/invalid-row.js';
import { Moment } from '../../data/value.js';
import type { CatalogColumn } from '../../databases/database.js';
import { isStatementError } from '../../databases/database.js';
import { asWriteError, refuseBadName } from '../../export/database/connection.js';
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
import { qualify } from '../compile/source-table.js';
import type { SourceDatabase } from '../source.js';
import type { SourceTables } from '../source-tables.js';
import type { ExportOutput, StoreOutput } from './output.js';

/** The export table in the source's own schema. Its rows never leave the database. */
export async function openExportInSource(
  source: SourceDatabase,
  { home, compilation }: SourceTables,
  options: ExportOptions,
  identity: RunIdentity,
): Promise<ExportOutput> {
  const { dialect, catalog } = source;
  const name = exportTableName(options.name);
  const place = `${home.schema}.${name} in ${source.label}`;
  refuseBadName(source, name, 'Choose another --export-name.');
  const tableName = { ...home, name };
  let existing = await (catalog.describeTableQuickly ?? catalog.describeTable)(source, tableName);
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
    // Another run may have created the table while this one waited for the lock.
    if (existing.length === 0 && dialect.beginExclusive) {
      existing = await catalog.describeTable(source, tableName);
      table = tableOf(existing);
    }
    if (existing.length === 0) {
      await catalog.ensureSchema(source, home);
      await source.execute(createExportTable(home, name, dialect));
    }
    if (dialect.unorderedInserts) await source.execute(dialect.unorderedInserts);
    // The new rows go in first, so that without a transaction a failure leaves too many rows rather than too few.
    if (sources.length > 0) await source.execute(insertInvalidRows(table, sources, run, compilation));
    const pruned = existing.length > 0 && prunedRows(table, options, dialect, run.processingId);
    if (pruned) await prune(source, table, pruned);
  };
  return { write: (sources) => write(sources).catch((error: unknown) => Promise.reject(asWriteError(error, place))) };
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
        if (!schemas.has(table.schema)) await source.catalog.ensureSchema(source, table);
        schemas.add(table.schema);
        await source.catalog.dropRelation(source, table);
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
