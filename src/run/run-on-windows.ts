import { catchError, identity as unchanged } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { loadBuilders } from '../engine/checks/build-check.js';
import type { SourceMessage } from '../engine/messages.js';
import { pipeline } from '../engine/pipeline.js';
import { pullMessages } from '../engine/pull.js';
import type { Run } from '../engine/state/run.js';
import { sliceBatch } from '../engine/windows/slice-batch.js';
import { windowsOf } from '../engine/windows/span.js';
import { refuseOverwrites } from '../export/files/refuse-overwrites.js';
import { batchesOf } from '../formats/read-batches.js';
import { type Suite, type Test, tableNamed, tablesReadBy } from '../rules/suite.js';
import type { Status, Summary } from '../verdict/summary.js';
import { acceptedKeysIn } from './accepted/accepted-records.js';
import { settingsOf } from './defaults.js';
import { partOf } from './file-run.js';
import { type Assignment, assignInputs, STANDARD_INPUT } from './inputs/assign-inputs.js';
import { TableInputs } from './inputs/table-inputs.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';
import { outcomeOf } from './outcome.js';
import { referencesOf, withReadingOptions } from './run-on-files.js';
import { Sinks } from './sinks.js';
import type { Stream } from './stream.js';
import { FileParent, loadParents, openWindow } from './stream.js';
import type { StreamBaseline } from './stream-baseline.js';
import { refuseTests, testedTables, whyNotEndless } from './stream-tests.js';
import { failOnAbort, untilDone } from './until-done.js';

const STATUSES: readonly Status[] = ['pass', 'warn', 'fail', 'error'];

/**
 * Runs the tests on an endless input, a window at a time. Returns the outcome of the earliest window with the worst
 * status.
 */
export async function runOnWindows(
  rules: Suite,
  selected: readonly Test[],
  options: CommandOptions,
  identity: RunIdentity,
): Promise<RunOutcome> {
  refuseBoundedOptions(options);
  const windows = windowsOf(options);
  const given = withReadingOptions(rules, options);
  const references = await referencesOf(given, options);
  const suite = references?.rules ?? given;
  const assignment = await assignInputs(suite, selected, options.inputs ?? [], options.stdin !== undefined);
  for (const problem of assignment.problems.values()) throw new RowgateError(problem);
  const table = streamedTable(assignment);
  const tests = assignment.tests.filter((test) => test.table === table);
  const parentNames = [...assignment.parts.keys()].filter(
    (name) => name !== table && tests.some((test) => tablesReadBy(test).includes(name)),
  );
  const settings = settingsOf(options, identity);
  const { timezone } = settings.clock;
  const referenced = new Map(references?.parentsOf(table, tests, timezone));
  refuseTests(
    'An endless stream',
    tests,
    whyNotEndless([...parentNames, ...referenced.keys()], options.skipUnrunnable ?? false),
  );
  const sinks = new Sinks(suite, assignment, options);
  const paths = sinks.paths();
  refuseOverwrites(paths.inputs, paths.outputs);

  const inputsOf = (name: string): TableInputs =>
    new TableInputs(tableNamed(suite, name), assignment.parts.get(name)!, options, timezone);
  const inputs = inputsOf(table);
  const released = new AbortController();
  const skipped = selected.filter((test) => !tests.includes(test));
  const lateNotices: string[] = [];
  let baseline: StreamBaseline | undefined;
  let worst: RunOutcome | undefined;

  const keepEvidence = async (error: unknown): Promise<never> => {
    await sinks.keepEvidence();
    throw error;
  };
  const conclude = async (run: Run, counted: Summary): Promise<void> => {
    const notices = [...counted.notices, ...(baseline?.strayNotices(counted.tables) ?? [])];
    const outcome = outcomeOf(run, { ...counted, notices }, skipped);
    const rank = ({ summary }: RunOutcome): number => STATUSES.indexOf(summary.status);
    if (worst === undefined || rank(outcome) > rank(worst)) worst = outcome;
    await options.onWindow?.(outcome);
  };
  try {
    if (options.baseline !== undefined)
      baseline = new (await import('./stream-baseline.js')).StreamBaseline(rules, options.baseline, options);
    await sinks.open(tests, timezone, () => false);
    const { gate, storeFor } = sinks;
    const stream: Stream = {
      ...{ table, tests, ...windows },
      suite: { ...suite, notices: [...suite.notices, ...assignment.notices, ...ignoredSettings(options)] },
      header: await inputs.header(),
      settings: {
        ...settings,
        ...gate?.settings,
        storeFor,
        isGated: gate && (() => true),
        observe: options.runHistory?.observe,
        builders: await loadBuilders(tests, gate?.settings.typedLayout !== undefined, options.runHistory !== undefined),
      },
      accepted: options.accepted === undefined ? undefined : acceptedKeysIn(options.accepted, tests, options, settings),
      parents: new Map([...parentNames.map((name) => [name, new FileParent(inputsOf(name))] as const), ...referenced]),
    };
    async function* read(): AsyncGenerator<SourceMessage> {
      await loadParents(stream, released.signal);
      for await (const input of inputs.parts()) {
        const notices = [...input.notices];
        yield { kind: 'part', table, part: partOf(input), input, notices };
        for await (const batch of batchesOf(input)) {
          yield {
            kind: 'records',
            table,
            records: { length: batch.length, cut: (from, to) => sliceBatch(batch, from, to) },
          };
        }
        // Some notices come only at the end of an input, when the last window may already have ended.
        lateNotices.push(...input.notices.slice(notices.length));
      }
    }
    const open = (): Run => openWindow({ ...stream, settings: { ...stream.settings, track: baseline?.nextWindow() } });
    const messages = pullMessages(read()).pipe(
      pipeline({ ...windows, open }),
      baseline && windows.horizon ? baseline.countEarlierRecords() : unchanged,
      failOnAbort(options.signal),
      catchError(keepEvidence),
    );
    await untilDone(messages.pipe(sinks.operator(conclude)), undefined);
    await gate?.commit(worst!.summary);
    return { ...worst!, lateNotices: [...lateNotices, ...(gate?.notices ?? [])] };
  } finally {
    released.abort();
    baseline?.release();
    await Promise.allSettled([sinks.abort(), sinks.gate?.release(), inputs.close()]);
    // A signal is how an endless stream is stopped, and its reason stays the run's error.
    if (sinks.gate?.hasLoaded && !options.signal?.aborted) options.publication.notePublished('the valid records');
    if (sinks.hasCommittedRows && !options.signal?.aborted) options.publication.notePublished('the export');
  }
}

function refuseBoundedOptions({ source, prune, report }: RunOptions): void {
  const flags = { '--source': source, '--prune': prune, '--report': report };
  const [flag] = Object.entries(flags).find(([, value]) => value) ?? [];
  if (flag)
    throw new RowgateError(`${flag} is for a run that ends, so it can't go with --window. Leave one of them out.`);
}

function ignoredSettings({ threads = 1 }: RunOptions): string[] {
  return threads > 1 ? ['An endless stream is read on one thread, whatever --threads says.'] : [];
}

/** The table on standard input, or else the only table that has tests. */
function streamedTable({ parts, tests }: Assignment): string {
  const tested = testedTables(tests).filter((name) => parts.has(name));
  const piped = tested.find((name) => parts.get(name)!.includes(STANDARD_INPUT));
  if (piped !== undefined || tested.length === 1) return piped ?? tested[0]!;
  if (tested.length === 0)
    throw new RowgateError('There is no test to run: none of the selected tests is about the inputs given.');
  throw new RowgateError(
    `--window follows one table, and several have tests (${tested.join(', ')}). Pipe that one in, as in ${tested.at(-1)}=-.`,
  );
}
