import type { ExportColumn } from '../../data/invalid-row.js';
import { type ExportTable, insertRows } from '../../export/database/export-table.js';
import type { SqlDialect } from '../../sql/dialect.js';
import { cast, type SqlTarget } from '../../sql/operand.js';
import { splitToFit } from '../../sql/statement-size.js';
import { textOrNull } from './cells.js';
import type { CompiledTest } from './compiled-test.js';
import { fromExportedRows } from './result-rows.js';
import { pathText, type SourceTable } from './source-table.js';
import type { TableScan } from './table-scan.js';
import { byTest, crossJoinTests } from './table-scan.js';

/** Where some tests' invalid rows come from. */
export interface RowSource {
  readonly tests: readonly CompiledTest[];
  /** FROM, and what follows it. With several tests, `rowgate_test` says which a row is of. */
  readonly from: string;
  /** The same rows as one source for each test. Set when scanning them once per test is cheaper than a cross join. */
  readonly apart?: readonly RowSource[] | undefined;
  /** The rows of only some of the tests. */
  narrow?(tests: readonly CompiledTest[]): RowSource;
}

/** The run's own columns, in SQL. */
export interface RunIdentitySql {
  readonly processingId: string;
  readonly startedAt: string;
  readonly configurationId: string;
}

/** @param stage A table that already holds the scan's failing records. */
export function recordRows(scan: TableScan, stage?: string): RowSource {
  const tests = scan.recordTests;
  const failing = stage ?? `(${scan.failingRecords()}) AS rowgate_failing`;
  return {
    tests,
    from: `FROM ${failing}\n${crossJoinTests(tests.length, scan.dialect)}\nWHERE ${byTest(tests.map((test) => scan.flag(test)))} = 1`,
    apart: stage
      ? tests.map((test) => ({ tests: [test], from: `FROM ${stage} WHERE ${scan.flag(test)} = 1` }))
      : undefined,
    narrow: (some) => recordRows(scan.of(some)),
  };
}

/** The sources for each statement. There is one, unless it would be too long for the database. */
export function splitSources(
  sources: readonly RowSource[],
  statementOf: (part: readonly RowSource[]) => string,
  dialect: SqlDialect,
): (readonly RowSource[])[] {
  const narrowed = (tests: readonly CompiledTest[]): RowSource[] =>
    sources.flatMap((source) => {
      const own = source.tests.filter((test) => tests.includes(test));
      return own.length === 0 ? [] : own.length === source.tests.length ? source : source.narrow!(own);
    });
  const tests = sources.flatMap((source) => source.tests);
  return tests.length === 0 ? [] : splitToFit(tests, (some) => statementOf(narrowed(some)), dialect).map(narrowed);
}

export function wholeTableRows(test: CompiledTest, { dialect }: SqlTarget): RowSource {
  return { tests: [test], from: fromExportedRows(test, dialect) };
}

export function insertInvalidRows(
  table: ExportTable,
  sources: readonly RowSource[],
  identity: RunIdentitySql,
  target: SqlTarget,
): string {
  const rows = sources
    .flatMap((source) => source.apart ?? source)
    .map((source) => {
      const values = exportValues(source, identity, target);
      return { value: ({ name }: ExportColumn) => values[name], from: source.from };
    });
  return insertRows(table, rows, target.dialect);
}

/** Each of the export's columns, over a source's rows. */
function exportValues(
  { tests }: RowSource,
  identity: RunIdentitySql,
  target: SqlTarget,
): Record<ExportColumn['name'], string> {
  const { dialect } = target;
  const each = (value: (test: CompiledTest) => string): string => byTest(tests.map(value));
  const noPlace = cast('NULL', { kind: 'integer', bits: 64 }, target);
  return {
    TABLE_PATH: each(({ table }) => tablePath(table, target)),
    PROCESSING_TIME: identity.startedAt,
    PROCESSING_ID: identity.processingId,
    CONFIGURATION_ID: identity.configurationId,
    RECORD_ID: each(({ invalidRow }) => invalidRow.recordId),
    RULE_NAME: each(({ test }) => dialect.text(test.name)),
    ATTRIBUTE: each(({ invalidRow }) => invalidRow.attribute),
    INVALID_VALUE: each(({ invalidRow }) => invalidRow.value),
    SCORE: each(({ test }) => cast(`${test.score ?? 'NULL'}`, { kind: 'integer', bits: 32 }, target)),
    EXPLANATION: each(({ invalidRow }) => invalidRow.explanation),
    ADDITIONAL_ATTRIBUTES: each(({ invalidRow }) => invalidRow.attributes),
    TABLE_NAME: each(({ test }) => textOrNull(test.table, target)),
    SEVERITY: each(({ test }) => dialect.text(test.severity)),
    RECORD_NUMBER: noPlace,
    LINE_NUMBER: noPlace,
  };
}

function tablePath(table: SourceTable | undefined, target: SqlTarget): string {
  if (!table || table.path.catalog !== undefined) return textOrNull(table && pathText(table.path), target);
  return `(${target.dialect.currentCatalog} || ${target.dialect.text(`.${pathText(table.path)}`)})`;
}
