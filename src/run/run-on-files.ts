import { concatWith, defer, ignoreElements, identity as unchanged } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import type { ValidationSettings } from '../engine/state/settings.js';
import type { ExportSink, Store } from '../export/destination.js';
import { type Paths, refuseOverwrites } from '../export/files/refuse-overwrites.js';
import { bareTable, type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import { settingsOf } from './defaults.js';
import { type Assignment, assignInputs } from './inputs/assign-inputs.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';
import { outcomeOf } from './outcome.js';
import { pace } from './pace.js';
import { refuseAllSkipped } from './refuse-all-skipped.js';
import { replacedRows } from './replaced-rows.js';
import type { WatchedOptions } from './run-watcher.js';
import { refuseSharedAliases, StoredFailuresPlan, storageOf } from './stored-failures.js';
import { StreamingRun } from './streaming-run.js';
import { untilDone } from './until-done.js';

const DEFAULT_STORE = 'target';

/** Runs the tests in this process. Its outputs are left waiting in `options.publication`. */
export async function runOnFiles(
  rules: Suite,
  tests: readonly Test[],
  options: WatchedOptions & Pick<ValidationSettings, 'track'>,
  identity: RunIdentity,
): Promise<RunOutcome> {
  const suite = withReadingOptions(rules, options);
  const assignment = await assignInputs(suite, tests, options.inputs ?? [], options.stdin !== undefined);
  const paths = pathsOf(suite, assignment, options);
  refuseOverwrites(paths.inputs, paths.outputs);

  const settings = settingsOf(options, identity);
  const gates = (options.valid ?? options.invalid) === undefined ? undefined : await import('../gate/index.js');
  const outputs = gates && new gates.GateOutputs(options, paths, settings.clock.timezone);
  const run = new StreamingRun(suite, assignment, options, settings);
  let sink: ExportSink | undefined;
  let store: Store | undefined;
  try {
    sink = await exportFor(suite, assignment, options);
    store = await storeFor(assignment.tests, options);
    const lasts = (table: string): boolean => run.inputs.get(table)?.lasting ?? false;
    const stored = store && new StoredFailuresPlan(store, suite, { parts: assignment.parts, lasts }, options);
    const wantsInvalidRows = settings.wantsInvalidRows || options.watcher?.wantsInvalidRows === true;
    const validation = await run.start({
      ...settings,
      wantsInvalidRows,
      storeFor: stored?.storeFor,
      track: options.track,
    });
    options.watcher?.watch(validation);
    const gate = outputs && new gates.FileGate(outputs, validation, assignment.tests);

    let summary!: Summary;
    const conclude = defer(async () => {
      await gate?.finish(pace([], options.signal));
      await options.watcher?.finish(validation, pace([], options.signal));
      summary = stored?.addViews(validation.summary(), validation.reported()) ?? validation.summary();
      refuseAllSkipped(summary);
      // Before the export, since stored failures are replaced: if only they are published, a retry doubles nothing.
      await store?.commit(options.publication);
    });
    const rows = run.invalidRows(validation, pace([sink, store], options.signal), gate?.tapOf);
    await untilDone(
      rows.pipe(concatWith(conclude.pipe(ignoreElements())), sink?.operator ?? unchanged),
      options.signal,
    );
    await outputs?.commit(summary);
    const ran = new Set(assignment.tests);
    const notices = [...summary.notices, ...(outputs?.notices ?? [])];
    return outcomeOf(
      validation,
      { ...summary, notices },
      tests.filter((test) => !ran.has(test)),
    );
  } catch (error) {
    await Promise.allSettled([sink?.abort(), store?.abort()]);
    throw error;
  } finally {
    await outputs?.release();
    await run.release();
  }
}

/** The files that a run reads, and those that it writes besides the gate's. */
export function pathsOf({ path }: Suite, { parts }: Assignment, options: CommandOptions): Paths {
  return {
    inputs: [...[...parts.values()].flat(), ...[path, options.baseline].filter((file) => file !== undefined)],
    outputs: [...(typeof options.export === 'string' ? [options.export] : []), ...(options.otherOutputs ?? [])],
  };
}

export function withReadingOptions(suite: Suite, { reading }: RunOptions): Suite {
  const undeclared = new Set(suite.tests.flatMap(tablesReadBy));
  for (const { name } of suite.tables) undeclared.delete(name);
  const given = Object.fromEntries(Object.entries(reading ?? {}).filter(([, value]) => value !== undefined));
  const tables = [...suite.tables, ...[...undeclared].map(bareTable)];
  return { ...suite, tables: tables.map((table) => ({ ...table, reading: { ...table.reading, ...given } })) };
}

export async function exportFor(
  suite: Suite,
  { tests, parts }: Assignment,
  options: CommandOptions,
): Promise<ExportSink | undefined> {
  if (options.export === undefined) return undefined;
  if (options.export === true)
    throw new RowgateError('--export needs a destination, such as invalid.csv, unless there is a --source.');
  const { openExport } = await import('../export/open-export.js');
  return openExport(options.export, {
    name: options.exportName ?? suite.name,
    configurationId: suite.name,
    ...replacedRows(suite, tests, (table) => parts.has(table)),
    strategy: options.writeStrategy,
    keep: options.keep,
    endless: options.window !== undefined,
    publication: options.window === undefined ? options.publication : undefined,
    schema: options.schema,
    escapeFormulas: options.escapeFormulas ?? true,
  });
}

async function storeFor(tests: readonly Test[], options: RunOptions): Promise<Store | undefined> {
  if (!tests.some((test) => storageOf(test, options))) return undefined;
  refuseSharedAliases(tests, options);
  const { openStore } = await import('../export/open-store.js');
  const destination = typeof options.store === 'string' ? options.store : DEFAULT_STORE;
  return openStore(destination, { escapeFormulas: options.escapeFormulas ?? true });
}
