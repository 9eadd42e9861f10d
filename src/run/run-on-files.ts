import { type MonoTypeOperatorFunction, pipe, identity as unchanged } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import type { Message } from '../engine/messages.js';
import { acknowledge, waitFor } from '../engine/pull.js';
import type { Run } from '../engine/state/run.js';
import type { RunSettings } from '../engine/state/settings.js';
import type { ExportSink, Store } from '../export/destination.js';
import { type Paths, refuseOverwrites } from '../export/files/refuse-overwrites.js';
import type { GateOutputs } from '../gate/gate-outputs.js';
import { bareTable, type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import { settingsOf } from './defaults.js';
import { FileRun } from './file-run.js';
import { type Assignment, assignInputs } from './inputs/assign-inputs.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';
import { outcomeOf } from './outcome.js';
import { pace } from './pace.js';
import { refuseAllSkipped } from './refuse-all-skipped.js';
import { replacedRows } from './replaced-rows.js';
import { refuseSharedAliases, StoredFailuresPlan, storageOf } from './stored-failures.js';
import { testedTables } from './stream-tests.js';
import { untilDone } from './until-done.js';

const DEFAULT_STORE = 'target';

/** Runs the tests in this process. Its outputs are left waiting in `options.publication`. */
export async function runOnFiles(
  rules: Suite,
  tests: readonly Test[],
  options: CommandOptions & Pick<RunSettings, 'track'>,
  identity: RunIdentity,
): Promise<RunOutcome> {
  const suite = withReadingOptions(rules, options);
  const assignment = await assignInputs(suite, tests, options.inputs ?? [], options.stdin !== undefined);
  const paths = pathsOf(suite, assignment, options);
  refuseOverwrites(paths.inputs, paths.outputs);

  const settings = settingsOf(options, identity);
  const gate = await gateFor(options, paths, settings.clock.timezone);
  const files = new FileRun(suite, assignment, options, settings.clock.timezone);
  const { analysis, signal } = options;
  let sink: ExportSink | undefined;
  let store: Store | undefined;
  try {
    sink = await exportFor(suite, assignment, options);
    store = await storeFor(assignment.tests, options);
    const lasts = (table: string): boolean => files.inputs.get(table)?.lasting ?? false;
    const stored = store && new StoredFailuresPlan(store, suite, { parts: assignment.parts, lasts }, options);
    const messages = await files.start({
      ...settings,
      wantsInvalidRows: settings.wantsInvalidRows || analysis?.wantsInvalidRows === true,
      capturesRecords: analysis !== undefined,
      isGated: gate?.outputs.gatedAmong(testedTables(assignment.tests)),
      storeFor: stored?.storeFor,
      track: options.track,
    });

    let outcome!: RunOutcome;
    const conclude = async (run: Run, summary: Summary): Promise<void> => {
      const ran = new Set(assignment.tests);
      refuseAllSkipped(summary);
      outcome = outcomeOf(
        run,
        stored?.addViews(summary, run.reported()) ?? summary,
        tests.filter((test) => !ran.has(test)),
      );
      // Before the export, since stored failures are replaced: if only they are published, a retry doubles nothing.
      await store?.commit(options.publication);
    };
    const sinks = pipe(
      sink?.operatorFor<Message>(({ rows }) => rows) ?? unchanged,
      gate?.operator ?? unchanged,
      analysis?.operator(pace([], signal)) ?? unchanged,
      waitFor((message: Message) => (message.kind === 'summary' ? conclude(message.run, message.summary) : undefined)),
      waitFor<Message>(pace([sink, store], signal)),
      acknowledge(),
    );
    await untilDone(messages.pipe(sinks), signal);

    const { summary } = outcome;
    await gate?.outputs.commit(summary);
    return { ...outcome, summary: { ...summary, notices: [...summary.notices, ...(gate?.outputs.notices ?? [])] } };
  } catch (error) {
    await Promise.allSettled([sink?.abort(), store?.abort()]);
    throw error;
  } finally {
    await gate?.outputs.release();
    await files.release();
  }
}

/** The gate's outputs, and the sink that writes to them. Undefined if none was asked for. */
export async function gateFor(
  options: CommandOptions,
  paths: Paths,
  timezone: string,
): Promise<{ outputs: GateOutputs; operator: MonoTypeOperatorFunction<Message> } | undefined> {
  if ((options.valid ?? options.invalid) === undefined) return undefined;
  const outputs = new (await import('../gate/gate-outputs.js')).GateOutputs(options, paths, timezone);
  return {
    outputs,
    operator: (await import('../gate/split-records.js')).splitRecords(outputs, pace([], options.signal)),
  };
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
