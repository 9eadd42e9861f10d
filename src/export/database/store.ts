import type { NamedType } from '../../data/data-type.js';
import { distinctNames } from '../../data/distinct-names.js';
import { RowgateError } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import { type Database, quoteTable, type TableName } from '../../databases/database.js';
import type { Store, StoredTable, StoreTarget } from '../destination.js';
import { type Publication, publish } from '../publication.js';
import { mergeColumns } from '../stored-columns.js';
import { asWriteError, connectToWrite, refuseBadName, writesTo } from './connection.js';
import { openStaging } from './open-staging.js';
import type { Stage, Staging } from './staging.js';
import { addRows, replaceTable, type StoredColumn } from './stored-table.js';
import { StoredTypeChooser } from './stored-type.js';

/** One limit for all the tables together, so that memory does not grow with their number. */
const BUFFER_CHARACTERS = 2 ** 20;

/** A test's rows wait as text in a stage until the commit. */
interface Entry {
  readonly table: TableName;
  readonly columns: readonly StoredColumn[];
  /** There is none until there are rows. */
  stage?: Stage;
  unwritten: TextRow[];
}

export async function openDatabaseStore(url: string, configurationId?: string): Promise<Store> {
  const connect = (): Promise<Database> =>
    connectToWrite(url, configurationId === undefined ? undefined : { configurationId });
  let session: Staging | undefined;
  try {
    session = await openStaging(connect);
    const { database } = session;
    return new DatabaseStore(session, (await database.catalog.current(database)).catalog);
  } catch (error) {
    await session?.close();
    throw asWriteError(error, 'stored failures');
  }
}

class DatabaseStore implements Store {
  readonly holdsViews = false;
  private readonly entries = new Set<Entry>();
  /** The columns of the tables that earlier windows have committed. */
  private readonly committed = new Map<string, readonly StoredColumn[]>();
  private buffered = 0;
  private work: Promise<void> = Promise.resolve();
  private waiting = 0;
  private failure: { readonly error: unknown } | undefined;

  constructor(
    private readonly session: Staging,
    private readonly catalog: string,
  ) {}

  table({ schema, table: name }: StoreTarget, columns: readonly NamedType[]): StoredTable {
    const { database } = this.session;
    const { storedName } = database.dialect;
    const table = { catalog: this.catalog, schema: storedName(schema), name: storedName(name) };
    const existing = this.committed.get(quoteTable(table)) ?? [];
    const { added, arrange } = mergeColumns(
      existing.map(({ given }) => given),
      columns.map((column) => column.name),
    );
    const names = distinctNames(
      [
        ...existing.map((column) => column.name),
        ...added.map((place, index) =>
          storedName(database.dialect.columnName(columns[place]!.name) || `column${existing.length + index + 1}`),
        ),
      ],
      (column) => (database.catalog.isCaseSensitive ? column : column.toLowerCase()),
    ).slice(existing.length);
    refuseBadName(database, schema, 'schema', "Change --schema, or the test's schema.");
    refuseBadName(database, name, 'table', 'Give the test another alias.');
    for (const column of names)
      refuseBadName(database, column, 'column', `Rename that column of ${name}, or store it in a directory.`);
    const newColumns = added.map((place, index): StoredColumn => {
      const { name: given, type } = columns[place]!;
      return { given, name: names[index]!, typeChooser: new StoredTypeChooser(type) };
    });
    const entry: Entry = { table, columns: [...existing, ...newColumns], unwritten: [] };
    this.entries.add(entry);
    return {
      location: { kind: 'table', schema, table: name },
      write: (rows) => this.buffer(entry, rows.map(arrange)),
      discard: () => void this.entries.delete(entry),
    };
  }

  view({ table }: StoreTarget): never {
    throw new RowgateError(
      `${table} can't be a view in ${this.session.database.label}, which does not hold its input.`,
    );
  }

  whenReady(): Promise<void> | undefined {
    return this.waiting > 0 ? this.work : undefined;
  }

  commit(publication?: Publication): Promise<void> {
    this.flush();
    const commit = (): Promise<void> => this.commitWindow().finally(() => this.session.close());
    return publish({ name: 'the stored failures', commit, abort: () => this.abort() }, publication);
  }

  async commitWindow(): Promise<void> {
    this.flush();
    const entries = [...this.entries].filter(({ table, stage }) => stage || !this.committed.has(quoteTable(table)));
    const run = async (database: Database): Promise<void> => {
      const schemas = new Map(entries.map(({ table }) => [table.schema, table]));
      for (const schema of schemas.values()) await database.catalog.ensureSchema(database, schema);
      const write = writesTo(database.dialect);
      for (const { table, columns, stage } of entries) {
        const key = quoteTable(table);
        await write(() => (this.committed.has(key) ? addRows : replaceTable)(database, table, columns, stage));
        this.committed.set(key, columns);
      }
    };
    if (entries.length > 0) this.enqueue(() => this.session.publish(run));
    await this.work;
    this.entries.clear();
    if (this.failure) throw this.failure.error;
  }

  async abort(): Promise<void> {
    this.entries.clear();
    await this.session.close();
    await this.work;
  }

  private buffer(entry: Entry, rows: readonly TextRow[]): void {
    if (this.failure) throw this.failure.error;
    if (!this.entries.has(entry)) return;
    for (const row of rows) {
      entry.unwritten.push(row);
      row.forEach((cell, index) => {
        entry.columns[index]!.typeChooser.add(cell);
        this.buffered += 8 + (cell?.length ?? 0);
      });
      if (this.buffered >= BUFFER_CHARACTERS) this.flush();
    }
  }

  private flush(): void {
    for (const entry of this.entries) {
      const rows = entry.unwritten;
      if (rows.length === 0) continue;
      entry.unwritten = [];
      entry.stage ??= this.session.stage(entry.table, entry.columns.length);
      const { stage } = entry;
      this.enqueue(() => stage.load(rows));
    }
    this.buffered = 0;
  }

  private enqueue(step: () => Promise<void>): void {
    this.waiting++;
    this.work = this.work
      .then(() => (this.failure ? undefined : step()))
      .catch((error: unknown) => {
        this.failure = { error: asWriteError(error, `stored failures in ${this.session.database.label}`) };
      })
      .finally(() => this.waiting--);
  }
}
