import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { looseName } from '../../data/column-names.js';
import type { NamedType } from '../../data/data-type.js';
import { messageOf, RowgateError, TestError } from '../../data/errors.js';
import { readValue } from '../../data/read-value.js';
import type { ParseOptions, TextRow } from '../../data/value.js';
import { Unreadable } from '../../data/value.js';
import { DatabaseError, type QueryResult } from '../../databases/database.js';
import { duckdb } from '../../databases/duckdb/dialect.js';
import type { DuckdbDatabase } from '../../databases/duckdb/driver.js';
import { bind } from '../../expression/bind.js';
import type { Clock } from '../../expression/tree.js';
import { columnsOf, UnknownSql } from '../../expression/tree.js';
import type { QueryPart, QueryShape } from '../../rules/shape.js';
import { type Test, tablesReadBy } from '../../rules/suite.js';
import type { SqlTable } from '../../sql/bind-in-table.js';
import { renderQuery } from '../../sql/render-query.js';
import { type FedBatch, isChosen } from '../checks/feed-check.js';
import type { ColumnUse } from '../staging/column-profile.js';
import { booleansAsText, keyColumns, orderedColumns, stringsBeside } from './column-uses.js';
import { dependsOnThreads, fixOrder } from './fix-order.js';
import { type NeededColumns, neededColumns } from './needed-columns.js';
import { addFunctions } from './postgres-functions.js';
import { unknownTable } from './refused-queries.js';
import { requireOrder } from './require-order.js';
import { openSandbox, threadsWithin } from './sandbox.js';
import { StagedTable } from './staged-table.js';
import { parseSql } from './syntax-tree.js';
import { widenNumerics } from './widen-numerics.js';

const ERRORS_WITHOUT_VALUES = [
  'Binder Error',
  'Catalog Error',
  'Parser Error',
  'Permission Error',
  'Out of Memory Error',
];

const UNKNOWN_FUNCTION = /^Catalog Error: (?:\w+ Function|Type) with name \S+ (?:does not exist|is not in the catalog)/;
const UNKNOWN_TABLE = /^Catalog Error: Table with name "?(.+?)"? does not exist/;

/** What DuckDB takes for each value that an aggregate holds, with room for the table's own pages. */
const HELD_VALUE_BYTES = 32;

export interface QueryEngineOptions {
  readonly clock: Clock;
  readonly memoryBytes: number;
  readonly threads: number;
}

/** Throws a `TestError` that says what to install when DuckDB is missing. */
export async function openQueryEngine({ clock, memoryBytes, threads }: QueryEngineOptions): Promise<QueryEngine> {
  const spillFolder = makeSpillFolder();
  const removeSpills = (): void => rmSync(spillFolder, { recursive: true, force: true });
  try {
    const database = await openSandbox({ timezone: clock.timezone, memoryBytes, spillFolder });
    return new QueryEngine(
      database,
      { clock, memoryBytes, threads: threadsWithin(memoryBytes, threads) },
      removeSpills,
    );
  } catch (error) {
    removeSpills();
    throw error;
  }
}

function makeSpillFolder(): string {
  try {
    return mkdtempSync(join(tmpdir(), 'rowgate-'));
  } catch (error) {
    throw new TestError(`Can't make a folder for DuckDB: ${messageOf(error)}. Point TMPDIR at a writable folder.`);
  }
}

/** The columns that a rule's own SQL needs. Undefined for a user's, which only DuckDB can read. */
export function columnsOfRule(test: Test): NeededColumns | undefined {
  const query = asQuery(test);
  const isUsers = query.shape.template !== undefined || usersSql(query.shape, String) !== undefined;
  return isUsers ? undefined : neededColumns(query, undefined, () => undefined);
}

/** Runs query shapes on the records that it is given. Await each call before the next; a `run` ends the last result. */
export class QueryEngine {
  private readonly tables = new Map<string, StagedTable>();
  private readonly needs = new Map<Test, NeededColumns>();
  private isLoading = false;
  private lastResult: AsyncIterator<readonly TextRow[]> | undefined;

  constructor(
    private readonly database: DuckdbDatabase,
    private readonly options: QueryEngineOptions,
    private readonly removeSpills: () => void,
  ) {}

  /** @param parseOptions How to parse the values of undeclared columns. */
  createTable(
    name: string,
    columns: readonly NamedType[],
    parseOptions: ParseOptions = { timezone: this.options.clock.timezone },
  ): void {
    this.tables.set(name, new StagedTable(this.database, `input_${this.tables.size + 1}`, name, columns, parseOptions));
  }

  /** The columns that a test must be fed. Its tables must have been created. */
  async neededColumns(test: Test): Promise<NeededColumns> {
    const known = this.needs.get(test);
    if (known) return known;
    const query = asQuery(test);
    const sql = usersSql(query.shape, (name) => this.table(name).relation);
    const tableIn = (schema: string): string | undefined =>
      tablesReadBy(test).find((name) => this.table(name).schema === schema);
    const needs = neededColumns(query, sql === undefined ? undefined : await parseSql(this.database, sql), tableIn);
    this.needs.set(test, needs);
    return needs;
  }

  async append(name: string, batch: FedBatch): Promise<void> {
    // DuckDB copies the rows of a small transaction again when it commits, and takes over those of a large one.
    if (!this.isLoading) await holding(name, this.database.execute('BEGIN'));
    this.isLoading = true;
    await holding(name, this.table(name).append(batch));
  }

  /**
   * Gives every result row. `limit` is the caller's to apply: the rows that it keeps come first.
   * @param masked A table that it reads has a masked column, so no error may quote a value.
   */
  async run(test: Test, masked = false): Promise<QueryResult> {
    try {
      // A test that failed before reading its rows must release the connection for the next.
      await this.lastResult?.return?.();
      await this.endLoading();
      const query = asQuery(test);
      const render = await this.prepare(query, await this.neededColumns(test));
      const start = async (parts: readonly QueryPart[]): Promise<QueryResult> => {
        const sql = await fixOrder(this.database, widenNumerics(render(parts)), test.limit !== undefined);
        const { columns, rows } = await this.database.query(sql);
        const chunks = rows[Symbol.asyncIterator]();
        this.lastResult = chunks;
        return { columns, rows: resume(await chunks.next(), chunks, masked) };
      };
      const { parts, inMemory } = query.shape;
      if (!inMemory || this.table(test.table!).length * HELD_VALUE_BYTES > this.options.memoryBytes)
        return await start(parts);
      // Many groups may still not fit. Any other error comes again, in the same words whatever the memory.
      return await start(inMemory).catch((error: unknown) => {
        if (error instanceof DatabaseError) return start(parts);
        throw error;
      });
    } catch (error) {
      throw asTestError(error, masked);
    }
  }

  /** A table's columns, with the types that a query sees. Its records must all have been appended. */
  columnsOf(name: string): NamedType[] {
    return this.table(name).typedColumns(() => 'other');
  }

  /** Stops a running query too. */
  async close(): Promise<void> {
    await this.database.close().finally(this.removeSpills);
  }

  private async endLoading(): Promise<void> {
    if (!this.isLoading) return;
    this.isLoading = false;
    for (const [name, table] of this.tables) await holding(name, table.store());
    await holding([...this.tables.keys()].join(', '), this.database.execute('COMMIT'));
  }

  /** Makes the test's views, and gives what writes its SQL. An undeclared column's type depends on what that SQL does. */
  private async prepare(
    test: Test & { shape: QueryShape },
    needs: NeededColumns,
  ): Promise<(parts: readonly QueryPart[]) => string> {
    const { shape } = test;
    const tables = new Map<string, SqlTable>();
    const describe = (name: string, useOf: (column: string) => ColumnUse): SqlTable => {
      const table = this.table(name);
      const scope = { table: name, columns: table.typedColumns(useOf), open: false, clock: this.options.clock };
      tables.set(name, { sql: table.relation, scope });
      return tables.get(name)!;
    };
    const render = (parts: readonly QueryPart[]): string =>
      renderQuery({ ...test, shape: { ...shape, parts } }, duckdb, (name) => tables.get(name)!);
    const neededIn = (name: string) => (column: string) => isChosen(column, needs.get(name)!);
    for (const name of tablesReadBy(test)) {
      await holding(name, this.table(name).store());
      describe(name, () => 'other');
    }
    const parsed = await parseSql(this.database, render(shape.parts));
    const isUsers = usersSql(shape, String) !== undefined;
    if (isUsers) await addFunctions(this.database, parsed);
    const ordered = orderedColumns(parsed, isUsers);
    if (this.options.threads > 1) {
      const hasFloats = [...tables].some(([name, { scope }]) =>
        scope.columns.some((column) => column.type.kind === 'float' && neededIn(name)(column.name)),
      );
      // A quantile adds up only two values, which gives the same in either order.
      const isSerial = !shape.inMemory && dependsOnThreads(parsed, hasFloats, isUsers);
      await this.database.execute(`SET threads = ${isSerial ? 1 : this.options.threads}`);
    }
    const sorts = (shape.sorts ?? []).map((sort) => bind(sort, tables.get(test.table!)!.scope));
    const sorted = sorts.filter(({ type }) => type.kind === 'untyped').flatMap(columnsOf);
    const keys = keyColumns(shape, tables);
    for (const column of sorts.flatMap(columnsOf)) keys.delete(looseName(column));
    // A key that is text in one table must be text in the other, or equal values would be formatted differently and not
    // match.
    const written = [...tables.keys()].flatMap((name) =>
      this.table(name).columnsKeptAsWritten().filter(neededIn(name)).map(looseName),
    );
    const texts = new Set([...written.filter((column) => keys.has(column)), ...booleansAsText(test, tables)]);
    const strings = isUsers ? stringsBeside(parsed) : undefined;

    for (const name of tablesReadBy(test)) {
      // `zip <> 'unknown'` shows that a column is text, though all its values spell numbers.
      const asText = tables
        .get(name)!
        .scope.columns.filter(({ name: column, type }) =>
          strings
            ?.get(column.toLowerCase())
            ?.some((text) => readValue(text, { kind: type.kind }, this.options.clock) instanceof Unreadable),
        );
      const isSorted = (column: string): boolean => name === test.table && sorted.includes(column);
      const useOf = (column: string): ColumnUse => {
        if (isSorted(column) || ordered.all.has(column.toLowerCase())) return 'order';
        return texts.has(looseName(column)) || asText.some((each) => each.name === column) ? 'text' : 'other';
      };
      const { sql: relation, scope } = describe(name, useOf);
      await this.table(name).publish(neededIn(name), useOf);
      for (const { name: column, type } of scope.columns) {
        if (type.kind !== 'untyped' || useOf(column) !== 'order' || !neededIn(name)(column)) continue;
        const isGuarded = !isSorted(column) && !ordered.unguarded.has(column.toLowerCase());
        await requireOrder(
          this.database,
          { name: column, relation, parseOptions: this.table(name).parseOptions },
          isGuarded,
        );
      }
    }
    return render;
  }

  private table(name: string): StagedTable {
    const table = this.tables.get(name);
    if (table === undefined) throw new TestError(`there is no input for the table ${name}`);
    return table;
  }
}

function asQuery(test: Test): Test & { shape: QueryShape } {
  const { shape } = test;
  if (shape.kind !== 'query') throw new Error(`${test.name} is not a query`);
  return { ...test, shape };
}

/** The SQL without the test's `where`, if the user wrote it. Undefined for a rule's own. */
function usersSql({ parts }: QueryShape, relationOf: (table: string) => string): string | undefined {
  const pieces = parts.map((part) =>
    typeof part === 'string' ? part : 'table' in part ? relationOf(part.table) : undefined,
  );
  return pieces.includes(undefined) ? undefined : pieces.join('');
}

async function holding(table: string, storing: Promise<void>): Promise<void> {
  try {
    await storing;
  } catch (error) {
    if (!(error instanceof DatabaseError)) throw error;
    const remedy = `Check the free space in ${tmpdir()}, or raise --max-memory.`;
    throw new RowgateError(`Can't hold ${table} for its SQL tests: ${error.message}. ${remedy}`, {
      code: 'ENVIRONMENT_FAILED',
    });
  }
}

/** Leaves off DuckDB's list of every overload, and its excerpt, which is of SQL that the user did not write. */
function asTestError(error: unknown, masked: boolean): unknown {
  if (!(error instanceof DatabaseError)) return error;
  const kind = /^[A-Za-z ]+ Error/.exec(error.message)?.[0] ?? 'Error';
  if (masked && !ERRORS_WITHOUT_VALUES.includes(kind)) {
    return new TestError(`${kind} in DuckDB. Its message is withheld, since it may quote a masked value.`);
  }
  const table = UNKNOWN_TABLE.exec(error.message)?.[1];
  // DuckDB would suggest a table that is staged for another test.
  if (table !== undefined) return new TestError(unknownTable(table));
  return new (UNKNOWN_FUNCTION.test(error.message) ? UnknownSql : TestError)(
    error.message.replace(/\s*\n\s*(?:LINE \d+|Candidate functions):.*/s, '').replaceAll(/\s*\n\s*/g, ' '),
  );
}

async function* resume<Chunk>(
  first: IteratorResult<Chunk>,
  rest: AsyncIterator<Chunk>,
  masked: boolean,
): AsyncGenerator<Chunk> {
  try {
    for (let next = first; !next.done; next = await rest.next()) yield next.value;
  } catch (error) {
    throw asTestError(error, masked);
  } finally {
    await rest.return?.();
  }
}
