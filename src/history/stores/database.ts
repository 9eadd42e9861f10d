import { TEXT } from '../../data/data-type.js';
import { RowgateError } from '../../data/errors.js';
import { groupBy } from '../../data/groups.js';
import { type Database, DatabaseError, type TableName } from '../../databases/database.js';
import { withoutSecrets } from '../../databases/url.js';
import { asWriteError, connectToWrite, homeSchema, writesTo } from '../../export/database/connection.js';
import { openStaging } from '../../export/database/open-staging.js';
import { stageColumns } from '../../export/database/staging.js';
import type { Publication } from '../../export/publication.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { qualify } from '../../sql/qualify.js';
import { HISTORY_FORMAT, parseRecord, type RunRecord } from '../run-record.js';
import type { HistoryStore } from './history-store.js';

const WHAT = 'the history';
const COLUMNS = ['configuration_id', 'processing_id', 'as_of', 'recorded_at', 'table_name', 'record_json'];

/** A table with one row for each table of each run, since a whole project's record may not fit in a statement. */
export class DatabaseHistory implements HistoryStore {
  readonly label: string;

  constructor(
    private readonly url: string,
    private readonly schema: string | undefined,
  ) {
    this.label = withoutSecrets(url);
  }

  /** Reading, which comes next, connects and checks the table. */
  async prepare(): Promise<void> {}

  async *read(configurationId?: string): AsyncGenerator<RunRecord> {
    // Not read-only: a DuckDB file that is open for reading could not take another output.
    const database = await connectToWrite(this.url, undefined);
    try {
      const table = await this.locate(database);
      if (!(await this.exists(database, table))) return;
      const { dialect } = database;
      const [configuration, run, asOf, recordedAt, name, json] = columnsIn(dialect);
      const where = configurationId === undefined ? '' : `WHERE ${configuration} = ${dialect.text(configurationId)}`;
      const order = `ORDER BY ${asOf} DESC, ${recordedAt} DESC, ${run}, ${name}`;
      const { rows } = await database.query(
        `SELECT ${json}, ${asOf} FROM ${qualify(table, table.name, dialect)} ${where} ${order}`,
      );
      let whole: RunRecord | undefined;
      for await (const chunk of rows)
        for (const [text, time] of chunk) {
          const part = parseRecord(text ?? '', `the row for ${time} of ${table.name} in ${this.label}`);
          const isSame = whole?.processing_id === part.processing_id && whole.recorded_at === part.recorded_at;
          if (whole && !isSame) yield whole;
          whole = isSame ? joined(whole!, part) : part;
        }
      if (whole) yield whole;
    } catch (error) {
      if (!(error instanceof DatabaseError)) throw error;
      throw new RowgateError(`Can't read ${WHAT} in ${this.label}: ${error.message}`, {
        code: 'DESTINATION_FAILED',
        cause: error,
      });
    } finally {
      await database.close();
    }
  }

  async add(record: RunRecord, publication: Publication): Promise<void> {
    const explain = (error: unknown): never => {
      throw asWriteError(error, `${WHAT} in ${this.label}`);
    };
    const staging = await openStaging(() => connectToWrite(this.url, { configurationId: record.configuration_id }));
    const close = (): Promise<void> => staging.close();
    try {
      const table = await this.locate(staging.database);
      const exists = await this.exists(staging.database, table);
      const stage = staging.stage(table, COLUMNS.length);
      await stage.load(rowsOf(record));
      const insert = async (database: Database): Promise<void> => {
        const { dialect } = database;
        const [name, columns] = [qualify(table, table.name, dialect), columnsIn(dialect)];
        if (!exists) {
          await database.catalog.ensureSchema(database, table);
          const definitions = columns.map((column) => `${column} ${dialect.typeName(TEXT)}`);
          await database.execute(`CREATE TABLE IF NOT EXISTS ${name} (${definitions.join(', ')})`);
        }
        const rows = `SELECT ${stageColumns(COLUMNS.length).join(', ')} FROM ${stage.from}`;
        await writesTo(dialect)(() => database.execute(`INSERT INTO ${name} (${columns.join(', ')}) ${rows}`));
      };
      publication.add({
        name: WHAT,
        commit: () => staging.publish(insert).catch(explain).finally(close),
        abort: close,
      });
    } catch (error) {
      await close();
      explain(error);
    }
  }

  private async locate(database: Database): Promise<TableName> {
    return { ...(await homeSchema(database, this.schema, WHAT)), name: database.dialect.storedName(HISTORY_FORMAT) };
  }

  private async exists(database: Database, table: TableName): Promise<boolean> {
    const names = (await database.catalog.describeTable(database, table)).map(({ name }) => name.toLowerCase());
    const lacking = COLUMNS.find((column) => !names.includes(column));
    if (names.length === 0 || lacking === undefined) return names.length > 0;
    throw new RowgateError(
      `${table.schema}.${table.name} in ${this.label} has no column '${lacking}', so it is not rowgate's history. Rename it, or choose another --schema.`,
      { code: 'DESTINATION_FAILED' },
    );
  }
}

function columnsIn(dialect: SqlDialect): string[] {
  return COLUMNS.map((name) => dialect.quote(dialect.storedName(name)));
}

/** Each row's JSON is a record by itself, of one table and its tests. */
function rowsOf(record: RunRecord): (string | null)[][] {
  const results = groupBy(record.results, ({ table }) => [table]);
  return [...new Set([...record.tables.map(({ name }) => name), ...results.keys()])].map((name) => {
    const part = {
      ...record,
      tables: record.tables.filter((table) => table.name === name),
      results: results.get(name) ?? [],
    };
    return [
      record.configuration_id,
      record.processing_id,
      record.as_of,
      record.recorded_at,
      name,
      JSON.stringify(part),
    ];
  });
}

function joined(first: RunRecord, second: RunRecord): RunRecord {
  return { ...first, tables: [...first.tables, ...second.tables], results: [...first.results, ...second.results] };
}
