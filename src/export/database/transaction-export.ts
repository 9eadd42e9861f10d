import type { Table } from 'apache-arrow';
import type { Database, SchemaName, WriteSession } from '../../databases/database.js';
import { qualify } from '../../sql/qualify.js';
import type { ExportOptions } from '../destination.js';
import { createExportTable, type ExportTable, type ExportWriter } from './export-table.js';
import { deleteRows, prunedRows } from './prune.js';
import { newTemporaryTable } from './staging.js';

/** The export in a database that has a bulk path and transactions. */
export function transactionExport(
  session: WriteSession,
  table: ExportTable<SchemaName>,
  options: ExportOptions,
): Promise<ExportWriter> {
  return options.endless ? openEndless(session, table) : openBounded(session, table, options);
}

/** The rows wait in a temporary table, so the one transaction that publishes them is short and blocks no one for long. */
async function openBounded(
  session: WriteSession,
  table: ExportTable<SchemaName>,
  options: ExportOptions,
): Promise<ExportWriter> {
  const { dialect } = session.database;
  const { place, name, layout } = table;
  const stage = newTemporaryTable(session);
  const columns = layout.names.map((column) => dialect.quote(column)).join(', ');
  const pruned = prunedRows(table, options, dialect);
  const publish = async (suffix: string): Promise<void> => {
    await ensureTable(session.database, table);
    if (pruned) await session.database.execute(deleteRows(table, pruned + suffix, dialect));
    await session.database.execute(
      `insert into ${qualify(place, name, dialect)} (${columns}) select ${columns} from ${stage.name}`,
    );
  };
  const definitions = layout.columns.map((column) => `${dialect.quote(column.name)} ${column.sqlType}`);
  await session.database.execute(`create temporary table ${stage.name} (${definitions.join(', ')})`);
  await session.dryRun(() => publish(' and false'));
  return {
    write: (rows) => session.database.load(stage, layout.names, layout.rowsOf(rows)),
    commit: () => session.transact({ run: () => publish(''), exclusive: true, repeatable: false }),
  };
}

async function openEndless(session: WriteSession, table: ExportTable<SchemaName>): Promise<ExportWriter> {
  const { dialect } = session.database;
  const { place, name, layout } = table;
  const target = { schema: place.schema, name };
  await session.transact({
    async run(database): Promise<void> {
      await ensureTable(database, table);
      await database.load(target, layout.names, []);
    },
    exclusive: true,
    repeatable: true,
  });
  const write = (batch: Table): Promise<void> => {
    const rows = layout.rowsOf(batch);
    const where = `${layout.sqlColumn('PROCESSING_ID')} = ${dialect.text(batch.getChild('PROCESSING_ID')!.get(0))}`;
    return session.transact({
      run: (database) => database.load(target, layout.names, rows),
      exclusive: false,
      repeatable: true,
      inserts: { table: qualify(place, name, dialect), where },
    });
  };
  return { write, commit: async () => {} };
}

async function ensureTable(database: Database, { place, name }: ExportTable<SchemaName>): Promise<void> {
  if ((await database.catalog.describeTable(database, { ...place, name })).length > 0) return;
  await database.catalog.ensureSchema(database, place);
  await database.execute(createExportTable(place, name, database.dialect));
}
