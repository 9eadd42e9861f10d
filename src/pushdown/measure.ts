import { isStatementError } from '../databases/database.js';
import { renderAsText } from '../sql/render-value.js';
import type { Counts } from '../verdict/threshold.js';
import { notEmptyTest } from './compile/built-in-tests.js';
import { fromJudgedRows } from './compile/result-rows.js';
import { INVALID_RECORDS, RECORDS, scansOf, TableScan } from './compile/table-scan.js';
import type { Plan, PlannedTest } from './plan.js';
import type { SourceDatabase } from './source.js';

export interface TableMeasure {
  readonly scan: TableScan;
  readonly records: number;
  readonly invalidRecords: number;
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

type Figures = ReadonlyMap<string, string | null>;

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
  const counted = new Map<unknown, Figures>();
  const scans = scansOf(plan.tests, source.dialect);
  for (const [number, scan] of scans.entries()) {
    const stage =
      exporting && source.dialect.can.stages && scan.recordTests.length > 0 ? `rowgate_failing_${number}` : undefined;
    if (stage) await source.execute(`CREATE TEMPORARY TABLE ${stage} AS ${scan.failingRecords()}`);
    const figures = await source.figures(stage ? scan.countsFromStage(stage) : scan.counts());
    counted.set(scan.table, figures);
    const [records, invalidRecords] = [Number(figures.get(RECORDS)), Number(figures.get(INVALID_RECORDS))];
    tables.push({ scan, records, invalidRecords, stage });
    const notEmpty =
      records === 0 && !scan.tests.some(({ test }) => test.rule === 'not_empty') && notEmptyTest(scan.table);
    if (notEmpty) await plan.add(notEmpty);
  }
  const tests = new Map<PlannedTest, TestMeasure>();
  for (const test of plan.tests) {
    const scan = scans.find(({ table }) => table === test.table);
    tests.set(test, await measureTest(source, plan, test, scan, counted.get(test.table)));
  }
  return { tables, tests };
}

async function tryAlone(source: SourceDatabase, plan: Plan, test: PlannedTest): Promise<void> {
  const scan = test.scan && new TableScan(test.table!, [test], source.dialect);
  await measureTest(source, plan, test, scan, scan && (await source.figures(scan.counts())));
}

async function measureTest(
  source: SourceDatabase,
  plan: Plan,
  test: PlannedTest,
  scan: TableScan | undefined,
  figures: Figures | undefined,
): Promise<TestMeasure> {
  const { evaluated, failed, results } = scan?.countsOf(test) ?? {};
  const count = (name: string | undefined): number | null => (name === undefined ? null : Number(figures!.get(name)));
  const counts = { evaluatedRecords: count(evaluated), failedRecords: count(failed) };
  if (test.figure.isCount && results !== undefined) {
    const rows = Math.min(count(results)!, test.test.limit ?? Number.POSITIVE_INFINITY);
    return { ...counts, rows, figure: `${rows}` };
  }
  const { dialect } = source;
  // Each result column is computed now, so that an error in one is reported for this test and not for the export.
  const computed = test.scan?.records ? [] : test.results.columns.map(({ name }) => `COUNT(${dialect.quote(name)})`);
  const items = ['COUNT(*)', renderAsText(test.figure, plan.compilation), ...computed];
  const list = items.map((item, index) => `${item} AS rowgate_${index}`).join(', ');
  const [row] = await source.rows(`SELECT ${list} ${fromJudgedRows(test, dialect)}`);
  return { ...counts, rows: Number(row![0]), figure: row![1]! };
}
