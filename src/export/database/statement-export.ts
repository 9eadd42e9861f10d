import type { Table } from 'apache-arrow';
import type { ExportColumn } from '../../data/invalid-row.js';
import { allRows, type Database, DatabaseError, isConnectionLoss, type SchemaName } from '../../databases/database.js';
import { qualify } from '../../sql/qualify.js';
import type { ExportOptions } from '../destination.js';
import { EXPORT_TYPES } from './export-layout.js';
import { createExportTable, type ExportTable, type ExportWriter, insertRows } from './export-table.js';
import { addThenPrune } from './prune.js';
import { type Stage, stageColumns } from './staging.js';
import type { StatementStaging } from './statement-staging.js';

/** The export in a database that takes only plain statements. One INSERT moves the staged rows into the table. */
export function statementExport(
  staging: StatementStaging,
  table: ExportTable<SchemaName>,
  existed: boolean,
  options: ExportOptions,
): ExportWriter {
  const { dialect } = staging.database;
  const { place, name, layout } = table;
  const columns = stageColumns(layout.columns.length);
  let exists = existed;
  let stage: Stage | undefined;
  /** The run whose rows came last, and how many of them have been staged in all. */
  let last = { id: '', rows: 0 };

  const write = async (batch: Table): Promise<void> => {
    for (const id of batch.getChild('PROCESSING_ID')!) last = { id, rows: id === last.id ? last.rows + 1 : 1 };
    stage ??= staging.stage(place, columns.length);
    await stage.load(layout.rowsOf(batch));
  };

  const hasArrived = async (database: Database): Promise<boolean> => {
    const ofRun = `${layout.sqlColumn('PROCESSING_ID')} = ${dialect.text(last.id)}`;
    const [count] = await allRows(database, `SELECT COUNT(*) FROM ${qualify(place, name, dialect)} WHERE ${ofRun}`);
    return Number(count![0]) >= last.rows;
  };

  /** An INSERT whose answer was lost may still be running, so it is never sent again. */
  const insert = async ({ from }: Stage): Promise<void> => {
    const value = ({ type }: ExportColumn, index: number): string =>
      type === 'text' ? columns[index]! : `CAST(${columns[index]} AS ${dialect.typeName(EXPORT_TYPES[type])})`;
    try {
      await staging.database.execute(insertRows(table, [{ value, from: `FROM ${from}` }], dialect));
    } catch (error) {
      if (!isConnectionLoss(error)) throw error;
      if (await staging.repeat(hasArrived).catch(() => false)) return;
      throw new DatabaseError(
        `${error.message}. The rows of run ${last.id} may still arrive, all together, so they were not sent again`,
        true,
      );
    }
  };

  const publish = async (): Promise<void> => {
    const staged = stage;
    stage = undefined;
    if (!exists) {
      await staging.ensureSchema(place);
      await staging.repeat((database) => database.execute(createExportTable(place, name, dialect)));
      exists = true;
    }
    const inserts = staged ? [() => insert(staged)] : [];
    await staging.publish(() =>
      addThenPrune(staging, table, existed && !options.endless ? options : undefined, inserts),
    );
  };

  return { write: options.endless ? (batch) => write(batch).then(publish) : write, commit: publish };
}
