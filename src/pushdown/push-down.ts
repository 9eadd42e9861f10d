import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import type { Publication } from '../export/publication.js';
import { isMonitor, type Observation, type Observer } from '../rules/monitors.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import { missingColumnsTest } from './compile/built-in-tests.js';
import type { CompiledTest } from './compile/compiled-test.js';
import { type RowSource, recordRows, wholeTableRows } from './compile/invalid-rows.js';
import { type Measures, measureTests } from './measure.js';
import { observeTables } from './observe-tables.js';
import { Outcomes } from './outcomes.js';
import { type Destinations, openExportOutput, openStoreOutput } from './outputs/open-outputs.js';
import type { ExportOutput, StoreOutput } from './outputs/output.js';
import { Plan } from './plan.js';
import { type SqlSettings, storeTargetOf } from './settings.js';
import { SourceDatabase } from './source.js';
import { readSourceTables, type SourceTables } from './source-tables.js';

export interface PushdownOptions extends SqlSettings, Destinations {
  readonly url: string;
  readonly publication: Publication;
  readonly identity: RunIdentity;
  readonly signal: AbortSignal | undefined;
  /** With a history: each table is profiled, and this judges its monitors. */
  readonly observe: Observer | undefined;
}

/** Runs the tests inside a database. Only counts come back, unless a destination lies outside it. */
export async function pushDown(
  suite: Suite,
  given: readonly Test[],
  options: PushdownOptions,
): Promise<{ summary: Summary; observations: readonly Observation[] }> {
  const { publication, observe } = options;
  const readOnly = options.export !== true && options.store !== true;
  const source = await SourceDatabase.open(
    options.url,
    { readOnly, timezone: options.clock.timezone, tag: options.identity },
    options.signal,
  );
  let exported: ExportOutput | undefined;
  let store: StoreOutput | undefined;
  try {
    if (!readOnly && (await source.catalog.isInMemory?.(source))) {
      throw new RowgateError(
        `Can't write to ${source.label}: it is no database file, so the rows would be held in memory only.`,
      );
    }
    const sourceTables = await readSourceTables(source, suite, given.flatMap(tablesReadBy), options);
    exported = await openExportOutput(source, sourceTables, options, options.identity);
    store = await openStoreOutput(source, sourceTables, options);

    const observed = observe && (await observeTables(source, sourceTables, given, observe, options.identity));
    const tests = observed?.tests ?? given;
    const plan = new Plan(source, sourceTables.compilation, (test) => ({
      ...options.identity,
      catalog: sourceTables.home.catalog,
      keepsRows: exported !== undefined || options.storageOf(test) !== undefined,
    }));
    const outcomes = new Outcomes(plan, tests, options);
    for (const test of tests) {
      const target = storeTargetOf(test, options);
      const reason = options.skipUnrunnable ? whyUnrunnable(test, sourceTables.missing) : undefined;
      if (isMonitor(test) && (!observed || observed.skipped.has(test)))
        outcomes.skipMonitor(test, observed?.skipped.get(test));
      else if (reason !== undefined) outcomes.skip(test, reason);
      else await plan.add(test, () => target && store?.check?.(target));
    }
    for (const name of new Set(tests.flatMap(({ table }) => table ?? []))) {
      const lacking = !sourceTables.missing.has(name) && missingColumnsTest(sourceTables.compilation.tableOf(name));
      if (lacking) await plan.add(lacking);
    }

    const measures = await measureTests(source, plan, exported !== undefined);
    outcomes.judge(measures);
    await outcomes.store(store);
    await store?.commit?.(publication);
    const canWait = source.dialect.can.transactions === 'all';
    if (!canWait && options.store === true) publication.notePublished('the stored failures');
    await exported?.write(rowSourcesOf(measures, plan));
    if (!canWait && options.export === true) publication.notePublished('the export');
    const summary = outcomes.summary(measures, options.identity);
    const commit = async (): Promise<void> => {
      await source.transaction('COMMIT');
      // What is committed stands, even if closing fails.
      await source.close().catch(() => {});
    };
    if (readOnly || !canWait) await commit();
    else publication.add({ name: `the rows in ${source.label}`, commit, abort: () => source.close() });
    const notices = [...summary.notices, ...plan.notices, ...(observed?.notices ?? [])];
    return { summary: { ...summary, notices }, observations: observed?.observations ?? [] };
  } catch (error) {
    await Promise.allSettled([exported?.abort?.(), store?.abort?.()]);
    await source.close();
    throw error;
  }
}

/** Why `skipUnrunnable` may skip a test: it needs a macro, or its parent table is absent. */
function whyUnrunnable(test: Test, missing: SourceTables['missing']): string | undefined {
  if (test.shape.kind === 'broken' && test.shape.needsMacro) return test.shape.reason;
  const absent = tablesReadBy(test).find((name) => missing.has(name));
  return absent !== undefined && (absent !== test.table || test.shape.kind === 'query')
    ? missing.get(absent)
    : undefined;
}

/** The sources of invalid rows. Tables and tests that had no failures are left out, so they are not read again. */
function rowSourcesOf({ tables, tests }: Measures, { compilation }: Plan): RowSource[] {
  const failed = new Set<CompiledTest>([...tests].flatMap(([test, { failedRecords }]) => (failedRecords ? test : [])));
  const ofRecords = tables
    .filter(({ scan }) => scan.recordTests.some((test) => failed.has(test)))
    .map(({ scan, stage }) => recordRows(stage ? scan : scan.of(scan.tests.filter((test) => failed.has(test))), stage));
  const whole = [...tests].filter(([test, { rows }]) => !test.scan?.records && (rows > 0 || test.test.limit === 0));
  return [...ofRecords, ...whole.map(([test]) => wholeTableRows(test, compilation))];
}
