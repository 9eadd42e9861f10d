import type { NamedType } from '../../data/data-type.js';
import { RowgateError } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import type { LoadableDatabase, TableName, WriteSession } from '../../databases/database.js';
import { quoteName, quoteTable } from '../../databases/database.js';
import type { Store, StoredTable, StoreTarget } from '../destination.js';
import { distinctNames } from '../distinct-names.js';
import { type Publication, publish } from '../publication.js';
import { mergeColumns } from '../stored-columns.js';
import { asWriteError, currentSchema, newStage, openWriteSession, refuseBadName } from './connection.js';
import { StoredTypeChooser } from './stored-type.js';

/** One limit for all the tables together, so that memory does not grow with their number. */
const BUFFER_CHARACTERS = 2 ** 20;

interface StoredColumn {
  /** Its name in the test's result rows. */
  readonly given: string;
  /** Its name in the table, where names must be distinct. */
  readonly name: string;
  /** It has seen the values of every window so far. */
  readonly typeChooser: StoredTypeChooser;
  /** Its type in the database, once it is there. */
  sqlType?: string;
}

/** A test's rows wait as text in a temporary table until the commit. */
interface Entry {
  readonly table: TableName;
  readonly columns: readonly StoredColumn[];
  /** The temporary table. A window that adds nothing to an existing table needs none. */
  stage?: string;
  unwritten: TextRow[];
}

export async function openDatabaseStore(url: string): Promise<Store> {
  let session: WriteSession | undefined;
  try {
    session = await openWriteSession(url);
    return new DatabaseStore(session, (await currentSchema(session.database)).catalog);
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
    private readonly session: WriteSession,
    private readonly catalog: string,
  ) {}

  table({ schema, table: name }: StoreTarget, columns: readonly NamedType[]): StoredTable {
    const { database } = this.session;

    const table = { catalog: this.catalog, schema, name };
    const existing = this.committed.get(quoteTable(table)) ?? [];
    const { added, arrange } = mergeColumns(
      existing.map(({ given }) => given),
      columns.map((column) => column.name),
    );
    const names = distinctNames(
      [
        ...existing.map((column) => column.name),
        ...added.map((place, index) => columns[place]!.name || `column${existing.length + index + 1}`),
      ],
      (column) => database.foldName(column),
    ).slice(existing.length);
    refuseBadName(database, schema, "Change --schema, or the test's schema.");
    refuseBadName(database, name, 'Give the test another alias.');
    for (const column of names)
      refuseBadName(database, column, `Rename that column of ${name}, or store it in a directory.`);
    const newColumns = added.map((place, index): StoredColumn => {
      const { name: given, type } = columns[place]!;
      return { given, name: names[index]!, typeChooser: new StoredTypeChooser(type) };
    });
    const entry: Entry = { table, columns: [...existing, ...newColumns], unwritten: [] };
    this.entries.add(entry);
    if (existing.length === 0) this.stageOf(entry);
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
    const entries = [...this.entries].filter(({ stage }) => stage !== undefined);
    const run = async (database: LoadableDatabase): Promise<void> => {
      for (const entry of entries) {
        const key = quoteTable(entry.table);
        await (this.committed.has(key) ? addRows : replaceTable)(database, entry);
        this.committed.set(key, entry.columns);
      }
    };
    if (entries.length > 0) this.enqueue(() => this.session.transact({ run, exclusive: true, repeatable: false }));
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
      const stage = { schema: 'pg_temp', name: this.stageOf(entry) };
      this.enqueue(() => this.session.database.load(stage, stageColumns(entry), rows));
    }
    this.buffered = 0;
  }

  private stageOf(entry: Entry): string {
    if (entry.stage !== undefined) return entry.stage;
    const stage = newStage(this.session);
    const definitions = stageColumns(entry).map((column) => `${column} text`);
    this.enqueue(() => this.session.database.execute(`create temporary table ${stage} (${definitions.join(', ')})`));
    entry.stage = stage;
    return stage;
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

function stageColumns({ columns }: Entry): string[] {
  return columns.map((_, index) => `c${index}`);
}

async function replaceTable(database: LoadableDatabase, entry: Entry): Promise<void> {
  for (const column of entry.columns) column.sqlType = column.typeChooser.sqlType(database.maxDecimalDigits);
  await database.catalog.ensureSchema(database, entry.table);
  await database.catalog.dropRelation(database, entry.table);
  await database.execute(`create table ${quoteTable(entry.table)} as ${selectStaged(entry)}`);
}

/** First gives the table any new column, and a wider type to any column whose new values need one. */
async function addRows(database: LoadableDatabase, entry: Entry): Promise<void> {
  const table = quoteTable(entry.table);
  for (const column of entry.columns) {
    const [name, type] = [quoteName(column.name), column.typeChooser.sqlType(database.maxDecimalDigits)];
    if (column.sqlType === undefined) await database.execute(`alter table ${table} add column ${name} ${type}`);
    else if (column.sqlType !== type)
      await database.execute(`alter table ${table} alter column ${name} type ${type} using cast(${name} as ${type})`);
    column.sqlType = type;
  }
  const names = entry.columns.map(({ name }) => quoteName(name));
  await database.execute(`insert into ${table} (${names.join(', ')}) ${selectStaged(entry)}`);
}

function selectStaged(entry: Entry): string {
  const staged = stageColumns(entry);
  const casts = entry.columns.map(({ name, sqlType }, at) => `cast(${staged[at]} as ${sqlType}) as ${quoteName(name)}`);
  return `select ${casts.join(', ')} from ${entry.stage}`;
}
