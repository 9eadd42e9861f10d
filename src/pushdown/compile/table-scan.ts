import type { SqlDialect } from '../../sql/dialect.js';
import { columnPath } from '../../sql/operand.js';
import { targetOf } from '../../sql/render-query.js';
import type { CompiledTest } from './compiled-test.js';
import { aliasOf, findColumn, RECORD_NUMBER, type SourceTable } from './source-table.js';

/** An aggregate, and the name that it is selected as. */
type Count = readonly [name: string, sql: string];

export const RECORDS = 'rowgate_records';
export const INVALID_RECORDS = 'rowgate_invalid_records';

/** The one pass over a table that all its record tests share. Each record gets a flag for each of them. */
export class TableScan {
  /** The tests that pass or fail each record. */
  readonly recordTests: readonly CompiledTest[];

  constructor(
    readonly table: SourceTable,
    readonly tests: readonly CompiledTest[],
    readonly dialect: SqlDialect,
  ) {
    this.recordTests = tests.filter(({ scan }) => scan?.records);
  }

  /** The name of a column that is 1 for a record that fails the test, and otherwise 0. */
  flag(test: CompiledTest): string {
    return `rowgate_fails_${this.tests.indexOf(test)}`;
  }

  /** The names of a test's counts. Those that it does not have are undefined. */
  countsOf(test: CompiledTest): { evaluated?: string; failed?: string; results?: string } {
    const { scan } = test;
    if (!scan) return {};
    const named = (count: string): string => `rowgate_${count}_${this.tests.indexOf(test)}`;
    const evaluated = scan.evaluated === undefined ? RECORDS : named('evaluated');
    if (!scan.records) return { evaluated };
    return { evaluated, failed: named('failed'), results: named(scan.records.countResults ? 'results' : 'failed') };
  }

  /** The records that fail some test, with their flags and the columns that their evidence needs. */
  failingRecords(): string {
    // The conditions are repeated, since filtering on the flags' names doubles Spark's planning time with each test.
    return `${this.flagged([])}${this.whereAnyFails()}`;
  }

  /** One row, with all the counts. */
  counts(): string {
    const filtered = this.filtersOf(this.tests);
    const marks = filtered.map(([name, condition]) => `${condition} AS ${name}_record`);
    const counts = [...this.tableCounts(filtered.map(([name]) => [name, `${name}_record`])), ...this.failureCounts()];
    return `SELECT ${listOf(counts)} FROM (${this.flagged(marks)}) AS rowgate_flagged`;
  }

  /** Only the number of records that fail some test, which takes a far shorter statement than `counts`. */
  countInvalid(): string {
    return `SELECT COUNT(*) ${this.from()}${this.whereAnyFails()}`;
  }

  /** The query for the number of each failing record, over a copy of the table that has those numbers. */
  failingNumbers(copy: string): string {
    const { table, dialect } = this;
    const numbered = `${copy} AS ${aliasOf(table, dialect)}`;
    return `SELECT ${RECORD_NUMBER} ${this.from(table.unnested?.over(numbered) ?? numbered)}${this.whereAnyFails()}`;
  }

  /** A scan of the same table for some of the tests. */
  of(tests: readonly CompiledTest[]): TableScan {
    return new TableScan(this.table, tests, this.dialect);
  }

  /** Like `counts`, when `failingRecords` is already in a temporary table, so that its joins are not run again. */
  countsFromStage(stage: string): string {
    const derived = this.tests.flatMap((test) => this.derivedCount(test) ?? []);
    const filters = this.filtersOf(this.tests.filter((test) => !this.derivedCount(test)));
    const ofTable = `SELECT ${listOf(this.tableCounts(filters))} FROM ${this.table.records}`;
    return `SELECT ${['*', ...derived].join(', ')} FROM (${ofTable}) AS rowgate_all CROSS JOIN (SELECT ${listOf(this.failureCounts())} FROM ${stage}) AS rowgate_failing`;
  }

  /** Where another test has counted the NULLs that a filter leaves out, the column need not be read again. */
  private derivedCount(test: CompiledTest): string | undefined {
    const column = test.scan?.skipsNullsOf;
    const counter = column && this.recordTests.find(({ scan }) => scan!.records!.failsNullsOf === column);
    return counter ? `${RECORDS} - ${this.countsOf(counter).failed} AS ${this.countsOf(test).evaluated}` : undefined;
  }

  private flagged(marks: readonly string[]): string {
    const parts = this.recordTests.map(({ scan }) => scan!.records!);
    const named = [
      ...new Set(parts.flatMap(({ reads }) => reads.map((name) => this.holderOf(name)))),
      ...parts.flatMap(({ join }) => join?.columns ?? []),
    ];
    // Without a catalog, no one can tell which words of a user's SQL are columns.
    const readsAny = this.table.withoutCatalog && this.recordTests.some(({ hasWrittenSql }) => hasWrittenSql);
    const items = [
      ...(readsAny ? ['*'] : named),
      ...this.recordTests.map(
        (test, index) => `CASE WHEN ${parts[index]!.fails} THEN 1 ELSE 0 END AS ${this.flag(test)}`,
      ),
      ...marks,
    ];
    return `\nSELECT ${items.join(',\n  ') || '1 AS rowgate_one'}\n${this.from()}`;
  }

  private from(records = this.table.records): string {
    const joins = this.recordTests.flatMap(({ scan }) => scan!.records!.join?.sql ?? []);
    return `FROM ${[records, ...joins].join('\n')}\n`;
  }

  private whereAnyFails(): string {
    return `WHERE ${this.recordTests.map(({ scan }) => scan!.records!.fails).join('\n  OR ')}`;
  }

  /** The column itself, or the struct that it is a field of. */
  private holderOf(name: string): string {
    const { table, dialect } = this;
    return dialect.quote(columnPath(findColumn(table, name) ?? { name }, targetOf(table, dialect))[0]!);
  }

  private anyFlag(): string {
    return this.recordTests.map((test) => `${this.flag(test)} = 1`).join(' OR ') || 'FALSE';
  }

  private filtersOf(tests: readonly CompiledTest[]): Count[] {
    return tests.flatMap((test) =>
      test.scan?.evaluated ? [[this.countsOf(test).evaluated!, test.scan.evaluated]] : [],
    );
  }

  private tableCounts(filters: readonly Count[]): Count[] {
    return [[RECORDS, 'COUNT(*)'], ...filters.map(([name, condition]): Count => [name, countWhere(condition)])];
  }

  private failureCounts(): Count[] {
    const counts = this.recordTests.flatMap((test): Count[] => {
      const { failed, results } = this.countsOf(test);
      const fails = `${this.flag(test)} = 1`;
      const ofResults = test.scan!.records!.countResults?.(fails);
      return [[failed!, countWhere(fails)], ...(ofResults ? [[results!, ofResults] as const] : [])];
    });
    return [[INVALID_RECORDS, countWhere(this.anyFlag())], ...counts];
  }
}

/** One scan for each table that is tested, and one for each way in which its tests unnest it. */
export function scansOf(tests: readonly CompiledTest[], dialect: SqlDialect): TableScan[] {
  const tables = [...new Set(tests.flatMap(({ table }) => (table ? [table.unnested?.table ?? table, table] : [])))];
  return tables.map(
    (table) =>
      new TableScan(
        table,
        tests.filter((test) => test.table === table),
        dialect,
      ),
  );
}

function countWhere(condition: string): string {
  return `COUNT(CASE WHEN ${condition} THEN 1 END)`;
}

function listOf(counts: readonly Count[]): string {
  return counts.map(([name, sql]) => `${sql} AS ${name}`).join(',\n  ');
}

/** Repeats each row once for each test, so that several tests' values can come from one pass over it. */
export function crossJoinTests(count: number, dialect: SqlDialect): string {
  if (dialect.numbers) return `CROSS JOIN ${dialect.numbers(count, 'rowgate_test')}`;
  const numbers = Array.from(
    { length: count },
    (_, number) => `SELECT ${number}${number === 0 ? ' AS rowgate_test' : ''}`,
  );
  return `CROSS JOIN (${numbers.join(' UNION ALL ')}) AS rowgate_tests`;
}

/** The value that belongs to the row's test. */
export function byTest(values: readonly string[]): string {
  if (new Set(values).size === 1) return values[0]!;
  return `CASE rowgate_test${values.map((value, number) => `\n    WHEN ${number} THEN ${value}`).join('')} END`;
}
