import { isStatementError } from '../databases/database.js';
import { renderAsText } from '../sql/render-value.js';
import { fitsStatement, splitToFit } from '../sql/statement-size.js';
import type { Counts } from '../verdict/threshold.js';
import { notEmptyTest } from './compile/built-in-tests.js';
import type { CompiledTest } from './compile/compiled-test.js';
import { fromJudgedRows, judgedColumns } from './compile/result-rows.js';
import { numberedRecords, RECORD_NUMBER, type SourceTable } from './compile/source-table.js';
import { INVALID_RECORDS, RECORDS, scansOf, TableScan } from './compile/table-scan.js';
import type { Plan, PlannedTest } from './plan.js';
import type { SourceDatabase } from './source.js';

export interface TableMeasure {
  readonly scan: TableScan;
  readonly records: number;
  readonly invalidRecords: number;
  /** More records may be invalid: no one statement could hold all the tests that failed. */
  readonly isLowerBound?: boolean;
  /** The temporary table that holds its failing records. */
  readonly stage: string | undefined;
}

export interface TestMeasure extends Counts {
  /** How many result rows `fail_calc` saw. */
  readonly rows: number;
  readonly figure: string | null;
}

export interface Measures {
  readonly tables: readonly TableMeasure[];
  readonly tests: ReadonlyMap<PlannedTest, TestMeasure>;
}

/** A scan, and its one row. */
interface Counted {
  readonly scan: TableScan;
  readonly figures: ReadonlyMap<string, string | null>;
}

/**
 * Measures every test in one transaction, and leaves it open so that the export sees the same snapshot. If one test's
 * SQL fails, the transaction is lost: each test is then tried alone, and those that work are measured again.
 */
export async function measureTests(source: SourceDatabase, plan: Plan, exporting: boolean): Promise<Measures> {
  for (;;) {
    await source.transaction('begin');
    try {
      return await measure(source, plan, exporting);
    } catch (error) {
      if (!isStatementError(error)) throw error;
      await source.transaction('ROLLBACK');
      const known = plan.errors.size;
      for (const test of plan.tests)
        await tryAlone(source, plan, test).catch((refusal: unknown) => plan.refused(test.test, refusal));
      if (plan.errors.size === known) throw error;
    }
  }
}

async function measure(source: SourceDatabase, plan: Plan, exporting: boolean): Promise<Measures> {
  const tables: TableMeasure[] = [];
  const counted = new Map<CompiledTest, Counted>();
  const scans = scansOf(plan.tests, source.dialect);
  for (const [number, scan] of scans.entries()) {
    const stage =
      exporting && source.dialect.can.stages && scan.recordTests.length > 0 ? `rowgate_failing_${number}` : undefined;
    if (stage) await source.execute(`CREATE TEMPORARY TABLE ${stage} AS ${scan.failingRecords()}`);
    const parts = stage
      ? [{ scan, figures: await source.figures(scan.countsFromStage(stage)) }]
      : await countInParts(source, scan);
    for (const part of parts) for (const test of part.scan.tests) counted.set(test, part);
    const records = Number(parts[0]!.figures.get(RECORDS));
    tables.push({ scan, records, stage, ...(await countInvalid(source, parts)) });
    const notEmpty =
      records === 0 &&
      !scan.table.unnested &&
      !scan.tests.some(({ test }) => test.rule === 'not_empty') &&
      notEmptyTest(scan.table);
    const added = notEmpty && (await plan.add(notEmpty));
    if (added) counted.set(added, parts[0]!);
  }
  const tests = new Map<PlannedTest, TestMeasure>();
  for (const test of plan.tests) tests.set(test, await measureTest(source, plan, test, counted.get(test)));
  const failing = tables.filter(({ invalidRecords }) => invalidRecords > 0).map(({ scan }) => scan);
  for (const [place, measured] of tables.entries()) {
    const { table } = measured.scan;
    const own = failing.filter((scan) => (scan.table.unnested?.table ?? scan.table) === table);
    if (own.some((scan) => scan.table.unnested))
      tables[place] = { ...measured, invalidRecords: await countAcrossScans(source, table, own) };
  }
  return { tables, tests };
}

/** A record counts once, however many of its elements fail and in whichever scans. */
async function countAcrossScans(
  source: SourceDatabase,
  table: SourceTable,
  scans: readonly TableScan[],
): Promise<number> {
  const numbers = scans.map((scan) => scan.failingNumbers('rowgate_numbered')).join('\nUNION ALL ');
  const copy = `WITH rowgate_numbered AS MATERIALIZED (${numberedRecords(table)})`;
  const [row] = await source.rows(
    `${copy} SELECT COUNT(DISTINCT ${RECORD_NUMBER}) FROM (${numbers}) AS rowgate_failing`,
  );
  return Number(row![0]);
}

/** One scan, unless its statement would be too long for the database. */
async function countInParts(source: SourceDatabase, whole: TableScan): Promise<Counted[]> {
  const parts: Counted[] = [];
  for (const tests of splitToFit(whole.tests, (some) => whole.of(some).counts(), source.dialect)) {
    const scan = whole.of(tests);
    parts.push({ scan, figures: await source.figures(scan.counts()) });
  }
  return parts;
}

/** A record may fail tests in several parts, so their counts can't be added. */
async function countInvalid(
  source: SourceDatabase,
  parts: readonly Counted[],
): Promise<Pick<TableMeasure, 'invalidRecords' | 'isLowerBound'>> {
  const counts = parts.map(({ figures }) => Number(figures.get(INVALID_RECORDS)));
  const invalidRecords = Math.max(...counts);
  if (counts.filter((count) => count > 0).length < 2) return { invalidRecords };
  const failed = parts.flatMap(({ scan, figures }) =>
    scan.recordTests.filter((test) => figures.get(scan.countsOf(test).failed!) !== '0'),
  );
  const sql = parts[0]!.scan.of(failed).countInvalid();
  if (!fitsStatement(sql, source.dialect)) return { invalidRecords, isLowerBound: true };
  return { invalidRecords: Number((await source.rows(sql))[0]![0]) };
}

async function tryAlone(source: SourceDatabase, plan: Plan, test: PlannedTest): Promise<void> {
  const scan = test.scan && new TableScan(test.table!, [test], source.dialect);
  await measureTest(source, plan, test, scan && { scan, figures: await source.figures(scan.counts()) });
}

async function measureTest(
  source: SourceDatabase,
  plan: Plan,
  test: PlannedTest,
  counted: Counted | undefined,
): Promise<TestMeasure> {
  const { scan, figures } = counted ?? {};
  const { evaluated, failed, results } = scan?.countsOf(test) ?? {};
  const count = (name: string | undefined): number | null => (name === undefined ? null : Number(figures!.get(name)));
  const counts = { evaluatedRecords: test.table ? count(evaluated) : 0, failedRecords: count(failed) };
  if (test.figure.isCount && results !== undefined) {
    const rows = Math.min(count(results)!, test.test.limit ?? Number.POSITIVE_INFINITY);
    return { ...counts, rows, figure: `${rows}` };
  }
  const { dialect } = source;
  // Each result column is computed now, so that an error in one is reported for this test and not for the export.
  const computed = test.scan?.records
    ? []
    : judgedColumns(test, dialect).map(({ name }) => `COUNT(${dialect.quote(name)})`);
  const items = ['COUNT(*)', renderAsText(test.figure, plan.compilation), ...computed];
  const list = items.map((item, index) => `${item} AS rowgate_${index}`).join(', ');
  const [row] = await source.rows(`SELECT ${list} ${fromJudgedRows(test, dialect)}`);
  return { ...counts, rows: Number(row![0]), figure: row![1]! };
}
