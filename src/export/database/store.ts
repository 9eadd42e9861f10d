import type { NamedType } from '../../data/data-type.js';
import { RowgateError } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import type { LoadableDatabase, TableName, WriteSession } from '../../databases/database.js';
import { quoteName, quoteTable } from '../../databases/database.js';
import type { Store, StoredTable, StoreTarget } from '../destination.js';
import { distinctNames } from '../distinct-names.js';
import { type Publication, publish } from '../publication.js';
import { asWriteError, currentSchema, newStage, openWriteSession, refuseBadName } from './connection.js';
import { StoredTypeChooser } from './stored-type.js';

/** One limit for all the tables together, so that memory does not grow with their number. */
const BUFFER_CHARACTERS = 2 ** 20;

/** A test's rows wait as text in a temporary table until the commit. */
interface Entry {
  readonly table: TableName;
  readonly stage: string;
  readonly columns: readonly string[];
  readonly typeChoosers: readonly StoredTypeChooser[];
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

    const names = distinctNames(
      columns.map((column, index) => column.name || `column${index + 1}`),
      (column) => database.foldName(column),
    );
    refuseBadName(database, schema, "Change --schema, or the test's schema.");
    refuseBadName(database, name, 'Give the test another alias.');
    for (const column of names)
      refuseBadName(database, column, `Rename that column of ${name}, or store it in a directory.`);
    const entry: Entry = {
      table: { catalog: this.catalog, schema, name },
      stage: newStage(this.session),
      columns: names,
      typeChoosers: columns.map(({ type }) => new StoredTypeChooser(type)),
      unwritten: [],
    };
    this.entries.add(entry);
    const definitions = stageColumns(entry).map((column) => `${column} text`);
    this.enqueue(() => database.execute(`create temporary table ${entry.stage} (${definitions.join(', ')})`));
    return {
      location: { kind: 'table', schema, table: name },
      write: (rows) => this.buffer(entry, rows),
      discard: () => void this.entries.delete(entry),
    };
  }

  view({ table }: StoreTarget): never {
    throw new RowgateError(
      `${table} can't be a view in ${this.session.database.label}, which does not hold its input.`,
    );
  }

  room(): Promise<void> | undefined {
    return this.waiting > 0 ? this.work : undefined;
  }

  commit(publication?: Publication): Promise<void> {
    this.flush();
    return publish(
      { name: 'the stored failures', commit: () => this.replaceTables(), abort: () => this.abort() },
      publication,
    );
  }

  private async replaceTables(): Promise<void> {
    const run = async (database: LoadableDatabase): Promise<void> => {
      for (const entry of this.entries) await replaceTable(database, entry);
    };
    this.enqueue(() => this.session.transact({ run, exclusive: true, repeatable: false }));
    await this.work;
    await this.session.close();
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
        entry.typeChoosers[index]!.add(cell);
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
      this.enqueue(() =>
        this.session.database.load({ schema: 'pg_temp', name: entry.stage }, stageColumns(entry), rows),
      );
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

function stageColumns({ columns }: Entry): string[] {
  return columns.map((_, index) => `c${index}`);
}

async function replaceTable(database: LoadableDatabase, entry: Entry): Promise<void> {
  const casts = stageColumns(entry).map(
    (column, index) =>
      `cast(${column} as ${entry.typeChoosers[index]!.sqlType(database.maxDecimalDigits)}) as ${quoteName(entry.columns[index]!)}`,
  );
  await database.catalog.ensureSchema(database, entry.table);
  await database.catalog.dropRelation(database, entry.table);
  await database.execute(`create table ${quoteTable(entry.table)} as select ${casts.join(', ')} from ${entry.stage}`);
}
