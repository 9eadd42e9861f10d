import { exportTableName } from '../../data/invalid-row.js';
import { type Database, isLoadable, type TableName } from '../../databases/database.js';
import { withoutSecrets } from '../../databases/url.js';
import type { ExportOptions, TableWriter } from '../destination.js';
import { asWriteError, connectToWrite, homeSchema, refuseBadName } from './connection.js';
import { ExportLayout } from './export-layout.js';
import { openWriteSession } from './staging.js';
import { statementExport } from './statement-export.js';
import { StatementStaging } from './statement-staging.js';
import { transactionExport } from './transaction-export.js';

export async function openDatabaseExport(url: string, options: ExportOptions): Promise<TableWriter> {
  const connect = (): Promise<Database> => connectToWrite(url, { configurationId: options.configurationId });
  const database = await connect().catch((error: unknown) => {
    throw asWriteError(error, 'the export');
  });
  const session = isLoadable(database) ? openWriteSession(database, connect) : new StatementStaging(database, connect);
  const place = `${exportTableName(options.name)} in ${withoutSecrets(url)}`;
  const failed = (error: unknown): never => {
    throw asWriteError(error, place);
  };
  try {
    const name = await locateExport(database, options);
    const existing = await database.catalog.describeTable(database, name);
    const table = { place: name, name: name.name, layout: new ExportLayout(existing, place, database.dialect) };
    const writer =
      session instanceof StatementStaging
        ? statementExport(session, table, existing.length > 0, options)
        : await transactionExport(session, table, options);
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
  const name = database.dialect.storedName(exportTableName(options.name));
  const table = { ...(await homeSchema(database, options.schema, 'the export')), name };
  refuseBadName(database, table.name, 'table', 'Choose another --export-name.');
  return table;
}
