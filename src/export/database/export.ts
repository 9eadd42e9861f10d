import type { Table } from 'apache-arrow';
import { exportTableName } from '../../data/invalid-row.js';
import type { Database, TableName, WriteSession } from '../../databases/database.js';
import { quoteName, quoteTable, quoteText } from '../../databases/database.js';
import { withoutSecrets } from '../../databases/url.js';
import type { ExportOptions, TableWriter } from '../destination.js';
import { asWriteError, currentSchema, newStage, openWriteSession, refuseBadName } from './connection.js';
import { columnDefinitions, ExportLayout, STANDARD_COLUMNS } from './export-layout.js';
import { pruneStatements } from './prune.js';

interface Target {
  readonly session: WriteSession;
  readonly table: TableName;
  readonly layout: ExportLayout;
}

export async function openDatabaseExport(url: string, options: ExportOptions): Promise<TableWriter> {
  const session = await openWriteSession(url).catch((error: unknown) => {
    throw asWriteError(error, 'the export');
  });
  const place = `${exportTableName(options.name)} in ${withoutSecrets(url)}`;
  const failed = (error: unknown): never => {
    throw asWriteError(error, place);
  };
  try {
    const table = await locateExport(session.database, options);
    const existing = await session.database.catalog.describeTable(session.database, table);
    const layout = new ExportLayout(existing.length > 0 ? existing : STANDARD_COLUMNS, place);
    const target = { session, table, layout };
    const writer = await (options.endless ? openEndless(target) : openBounded(target, options));
    return {
      write: (rows) => writer.write(rows).catch(failed),
      commit: () =>
        writer
          .commit()
          .catch(failed)
          .finally(() => session.close()),
      abort: () => session.close(),
    };
  } catch (error) {
    await session.close();
    return failed(error);
  }
}

export async function locateExport(
  database: Database,
  options: Pick<ExportOptions, 'name' | 'schema'>,
): Promise<TableName> {
  const { catalog, schema } = await currentSchema(database);
  const table = { catalog, schema: options.schema ?? schema, name: exportTableName(options.name) };
  refuseBadName(database, table.schema, 'Choose another --schema.');
  refuseBadName(database, table.name, 'Choose another --export-name.');
  return table;
}

interface Writer {
  write(rows: Table): Promise<void>;
  commit(): Promise<void>;
}

/** The rows wait in a temporary table, so the one transaction that publishes them is short and blocks no one for long. */
async function openBounded({ session, table, layout }: Target, options: ExportOptions): Promise<Writer> {
  const stage = { schema: 'pg_temp', name: newStage(session) };
  const columns = layout.names.map((name) => quoteName(name)).join(', ');
  const insert = `insert into ${quoteTable(table)} (${columns}) select ${columns} from ${stage.name}`;
  const prunes = pruneStatements(quoteTable(table), layout, options);
  const publish = async (suffix: string): Promise<void> => {
    await ensureTable(session.database, table);
    for (const prune of prunes) await session.database.execute(prune + suffix);
    await session.database.execute(insert);
  };
  await session.database.execute(`create temporary table ${stage.name} (${columnDefinitions(layout.columns)})`);
  await session.dryRun(() => publish(' and false'));
  return {
    write: (rows) => session.database.load(stage, layout.names, layout.rowsOf(rows)),
    commit: () => session.transact({ run: () => publish(''), exclusive: true, repeatable: false }),
  };
}

async function openEndless({ session, table, layout }: Target): Promise<Writer> {
  await session.transact({
    async run(database): Promise<void> {
      await ensureTable(database, table);
      await database.load(table, layout.names, []);
    },
    exclusive: true,
    repeatable: true,
  });
  const write = (batch: Table): Promise<void> => {
    const rows = layout.rowsOf(batch);
    const where = `${layout.sqlColumn('PROCESSING_ID')} = ${quoteText(batch.getChild('PROCESSING_ID')!.get(0))}`;
    return session.transact({
      run: (database) => database.load(table, layout.names, rows),
      exclusive: false,
      repeatable: true,
      inserts: { table: quoteTable(table), where },
    });
  };
  return { write, commit: async () => {} };
}

async function ensureTable(database: Database, table: TableName): Promise<void> {
  if ((await database.catalog.describeTable(database, table)).length > 0) return;
  await database.catalog.ensureSchema(database, table);
  await database.execute(`create table ${quoteTable(table)} (${columnDefinitions(STANDARD_COLUMNS)})`);
}
