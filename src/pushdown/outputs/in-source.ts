import { exportTableName, type RunIdentity } from '../../data/invalid-row.js';
import { Moment } from '../../data/value.js';
import type { CatalogColumn } from '../../databases/database.js';
import { asWriteError, refuseBadName, replaceRelation, writesTo } from '../../export/database/connection.js';
import { ExportLayout } from '../../export/database/export-layout.js';
import { createExportTable, type ExportTable } from '../../export/database/export-table.js';
import { addThenPrune } from '../../export/database/prune.js';
import type { ExportOptions } from '../../export/destination.js';
import { renderConstant } from '../../sql/render-expression.js';
import { insertInvalidRows, type RowSource, splitSources } from '../compile/invalid-rows.js';
import { storedRows } from '../compile/result-rows.js';
import { storedPathOf } from '../compile/source-table.js';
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
  const name = dialect.storedName(exportTableName(options.name));
  const place = `${home.schema}.${name} in ${source.label}`;
  refuseBadName(source, name, 'table', 'Choose another --export-name.');
  const tableName = { ...home, name };
  let existing = await (catalog.describeTableQuickly ?? catalog.describeTable)(source, tableName);
  if (existing.length === 0 || options.strategy === 'replace' || options.keep !== undefined)
    source.excludeOtherWriters();
  const tableOf = (columns: readonly CatalogColumn[]): ExportTable => ({
    place: home,
    name,
    layout: new ExportLayout(columns, place, dialect),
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
    const insert = (part: readonly RowSource[]): string => insertInvalidRows(table, part, run, compilation);
    const inserts = splitSources(sources, insert, dialect).map((part) => () => source.execute(insert(part)));
    await addThenPrune({ database: source }, table, existing.length > 0 ? options : undefined, inserts);
  };
  return { write: (sources) => write(sources).catch((error: unknown) => Promise.reject(asWriteError(error, place))) };
}

/** Stored failures as the source's own tables and views. */
export function openStoreInSource(source: SourceDatabase, { home, compilation }: SourceTables): StoreOutput {
  const schemas = new Set<string>();
  const write = writesTo(source.dialect);
  source.excludeOtherWriters();
  return {
    holdsViews: true,
    check({ schema, table }) {
      refuseBadName(source, schema, 'schema', "Change --schema, or the test's schema.");
      refuseBadName(source, table, 'table', 'Give the test another alias.');
    },
    async write(test, target) {
      const table = { ...storedPathOf(target, compilation), catalog: home.catalog };
      try {
        if (!schemas.has(table.schema)) await source.catalog.ensureSchema(source, table);
        schemas.add(table.schema);
        await write(() => replaceRelation(source, table, target.kind, storedRows(test, target.kind, compilation)));
        return target;
      } catch (error) {
        throw asWriteError(error, `${table.schema}.${table.name} in ${source.label}`);
      }
    },
  };
}
