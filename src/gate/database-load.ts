import { isDeepStrictEqual } from 'node:util';
import { matchColumn } from '../data/column-names.js';
import { compareValues } from '../data/compare-values.js';
import { type DataType, DECIMAL, type NamedType, TEXT } from '../data/data-type.js';
import { RowgateError } from '../data/errors.js';
import type { PackedColumn } from '../data/packed-column.js';
import { readValue } from '../data/read-value.js';
import { type TextRow, Unreadable, type Value } from '../data/value.js';
import type { CatalogColumn, Database, SchemaName, TableName } from '../databases/database.js';
import { declarationOf } from '../engine/records/table-layout.js';
import type { TypedRecords } from '../engine/typed/typed-check.js';
import { asWriteError, connectToWrite, homeSchema, refuseBadName, writesTo } from '../export/database/connection.js';
import { openStaging } from '../export/database/open-staging.js';
import { type Stage, type Staging, stageColumns } from '../export/database/staging.js';
import type { Publication } from '../export/publication.js';
import { bufferOf } from '../formats/columnar/byte-values.js';
import type { Notify } from '../formats/copier.js';
import type { Table } from '../rules/suite.js';
import type { SqlDialect } from '../sql/dialect.js';
import { qualify } from '../sql/qualify.js';
import { fixedType } from './typed-layout.js';
import type { ValidOutput } from './valid-writer.js';

/** Rows wait in memory until they are worth a statement. */
const BUFFERED_CELLS = 2 ** 16;
const STANDARD = { timezone: 'UTC' };

/** A column of the table, and the place in the typed records of what it gets. */
interface Target extends CatalogColumn {
  readonly place: number;
  /** Its type is not the one that the values were read as, so it may not hold them. */
  readonly mayAlter: boolean;
}

interface LoadedTable {
  readonly name: TableName;
  readonly targets: readonly Target[];
  exists: boolean;
  stage: Stage | undefined;
  unwritten: TextRow[];
}

/** Adds a run's valid records to a database's tables of the same names, all in one transaction. It must be closed. */
export class DatabaseLoad {
  /** Parents come first, as foreign keys need. */
  private readonly tables: LoadedTable[] = [];
  private isWaiting = false;

  private constructor(
    private readonly staging: Staging,
    private readonly home: SchemaName,
  ) {}

  static async open(url: string, schema: string | undefined): Promise<DatabaseLoad> {
    let staging: Staging | undefined;
    try {
      staging = await openStaging(() => connectToWrite(url, undefined));
      return new DatabaseLoad(staging, await homeSchema(staging.database, schema, 'the valid records'));
    } catch (error) {
      await staging?.close();
      throw asWriteError(error, 'the valid records');
    }
  }

  /** A table that is not there is made when the records are published. */
  async table(rules: Table, columns: readonly NamedType[], notify: Notify): Promise<ValidOutput<TypedRecords>> {
    const { database } = this.staging;
    const name = { ...this.home, name: database.dialect.storedName(rules.name) };
    const path = `${name.schema}.${name.name} in ${database.label}`;
    refuseBadName(database, name.name, 'table', 'Rename the table in the rules.');
    const existing = await this.explained(database.catalog.describeTable(database, name));
    const exists = existing.length > 0;
    const stored = exists ? existing : columns.map((column) => newColumn(column, database));
    const targets = targetsIn(stored, columns, (absent) => {
      if (declarationOf(rules, absent))
        throw new RowgateError(`${path} has no column '${absent}'. Add it to the table.`, {
          code: 'DESTINATION_FAILED',
        });
      notify(`${path} has no column '${absent}', so that column was left out.`);
    });
    const needed = stored.find((column) => column.needsValue && !targets.some(({ name }) => name === column.name));
    if (needed)
      throw new RowgateError(`${path} needs a value for '${needed.name}'. Give that column a default.`, {
        code: 'DESTINATION_FAILED',
      });
    const table: LoadedTable = { name, targets, exists, stage: undefined, unwritten: [] };
    this.tables.push(table);
    return {
      path,
      begin: () => undefined,
      write: ({ columns: cells }, rows) => {
        const texts = targets.map((target) => textsFor(target, cells![target.place]!, rows, path));
        for (let at = 0; at < rows.length; at++) table.unwritten.push(texts.map((column) => column[at]!));
        return table.unwritten.length * targets.length < BUFFERED_CELLS ? undefined : this.stage(table);
      },
      flush: () => this.stage(table),
      commit: () => this.stage(table),
      abort: async () => {},
    };
  }

  /** Leaves the records to be published with the run's other outputs. */
  commit(publication: Publication): void {
    const close = (): Promise<void> => this.staging.close();
    this.isWaiting = true;
    publication.add({ name: 'the valid records', commit: () => this.publish().finally(close), abort: close });
  }

  /** Moves the records so far into their tables. */
  async publish(): Promise<void> {
    for (const table of this.tables) await this.stage(table);
    const due = this.tables.filter(({ exists, stage }) => stage || !exists);
    const addAll = async (database: Database): Promise<void> => {
      if (due.some(({ exists }) => !exists)) await database.catalog.ensureSchema(database, this.home);
      const write = writesTo(database.dialect);
      for (const table of due)
        for (const sql of statementsFor(table, database.dialect)) await write(() => database.execute(sql));
    };
    if (due.length > 0) await this.explained(this.staging.publish(addAll));
    for (const table of due) Object.assign(table, { exists: true, stage: undefined });
  }

  /** Drops whatever is neither published nor waiting to be. */
  async close(): Promise<void> {
    if (!this.isWaiting) await this.staging.close();
  }

  private async stage(table: LoadedTable): Promise<void> {
    if (table.unwritten.length === 0) return;
    table.stage ??= this.staging.stage(table.name, table.targets.length);
    await this.explained(table.stage.load(table.unwritten.splice(0)));
  }

  private explained<T>(work: Promise<T>): Promise<T> {
    return work.catch((error: unknown) => {
      throw asWriteError(error, `the valid records in ${this.staging.database.label}`);
    });
  }
}

function newColumn({ name, type: own }: NamedType, database: Database): CatalogColumn {
  const { dialect } = database;
  refuseBadName(database, name, 'column', 'Rename that column, or make the table without it.');
  const wanted =
    own.kind === 'untyped' ? TEXT : own.kind === 'decimal' && dialect.can.anyDecimal ? own : fixedType(own);
  // Few databases have an integer of one byte.
  const held: DataType = wanted.kind === 'integer' && wanted.bits === 8 ? { kind: 'integer', bits: 16 } : wanted;
  const type = dialect.storedType(held) === undefined ? TEXT : held;
  return { name: dialect.storedName(name), type, sqlType: dialect.storedType(type)!, needsValue: false };
}

function targetsIn(
  stored: readonly CatalogColumn[],
  columns: readonly NamedType[],
  onAbsent: (name: string) => void,
): Target[] {
  return columns.flatMap(({ name, type }, place) => {
    const column = stored[matchColumn(name, stored)[0] ?? -1];
    if (column === undefined) onAbsent(name);
    const mayAlter = !isDeepStrictEqual(column?.type, type) && !isDeepStrictEqual(column?.type, TEXT);
    return column ? [{ ...column, place, mayAlter }] : [];
  });
}

function textsFor(target: Target, column: PackedColumn, rows: readonly number[], path: string): (string | null)[] {
  const { offsets, picks } = column;
  const bytes = bufferOf(column.bytes);
  return rows.map((row) => {
    const pick = picks[row]!;
    const text = pick < 0 ? null : bytes.toString('utf8', offsets![pick], offsets![pick + 1]);
    if (text === null || !target.mayAlter || !target.type || holds(target.type, text)) return text;
    throw new RowgateError(
      `Can't write ${path}: its column '${target.name}' is ${target.sqlType}, which can't hold a valid record's value as it is. Declare that type in the rules, or change the column.`,
      { code: 'DESTINATION_FAILED' },
    );
  });
}

/** A database's cast would round a number, cut a text short, or guess at a date. */
function holds(type: DataType, text: string): boolean {
  const value = readValue(text, type, STANDARD);
  if (value instanceof Unreadable) return false;
  const isExact = type.kind === 'integer' || type.kind === 'decimal';
  return !isExact || compareValues(value!, readValue(text, DECIMAL, STANDARD) as NonNullable<Value>) === 0;
}

function statementsFor({ name, targets, exists, stage }: LoadedTable, dialect: SqlDialect): string[] {
  const table = qualify(name, name.name, dialect);
  const names = targets.map((target) => dialect.quote(target.name));
  const definitions = targets.map(({ sqlType }, at) => `${names[at]} ${sqlType}`);
  const values = stageColumns(targets.length).map((text, at) => dialect.fromText(text, targets[at]!.sqlType));
  return [
    ...(exists ? [] : [`CREATE TABLE IF NOT EXISTS ${table} (${definitions.join(', ')})`]),
    ...(stage ? [`INSERT INTO ${table} (${names.join(', ')}) SELECT ${values.join(', ')} FROM ${stage.from}`] : []),
  ];
}
