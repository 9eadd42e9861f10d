import { catchError, pipe, identity as unchanged } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { loadBuilders } from '../engine/checks/build-check.js';
import type { Message, SourceMessage } from '../engine/messages.js';
import { pipeline } from '../engine/pipeline.js';
import { acknowledge, pullMessages, waitFor } from '../engine/pull.js';
import { sliceBatch } from '../engine/windows/slice-batch.js';
import { windowsOf } from '../engine/windows/span.js';
import { refuseOverwrites } from '../export/files/refuse-overwrites.js';
import { batchesOf } from '../formats/read-batches.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import type { Status } from '../verdict/summary.js';
import { settingsOf } from './defaults.js';
import { partOf } from './file-run.js';
import { type Assignment, assignInputs, STANDARD_INPUT } from './inputs/assign-inputs.js';
import { TableInputs } from './inputs/table-inputs.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';
import { outcomeOf } from './outcome.js';
import { pace } from './pace.js';
import { exportFor, gateFor, pathsOf, withReadingOptions } from './run-on-files.js';
import type { Stream } from './stream.js';
import { FileParent, loadParents, openWindow } from './stream.js';
import { objectionToEndless, refuseTests, tableNamed, testedTables } from './stream-tests.js';
import { failOnAbort, untilDone } from './until-done.js';

const STATUSES: readonly Status[] = ['pass', 'warn', 'fail', 'error'];

/** Runs the tests on an endless input, a window at a time. The outcome is that of the first of the worst windows. */
export async function runOnWindows(
  rules: Suite,
  selected: readonly Test[],
  options: CommandOptions,
  identity: RunIdentity,
): Promise<RunOutcome> {
  refuseBoundedOptions(options);
  const windows = windowsOf(options);
  const suite = withReadingOptions(rules, options);
  const assignment = await assignInputs(suite, selected, options.inputs ?? [], options.stdin !== undefined);
  for (const problem of assignment.problems.values()) throw new RowgateError(problem);
  const table = streamedTable(assignment);
  const tests = assignment.tests.filter((test) => test.table === table);
  const parentNames = [...assignment.parts.keys()].filter(
    (name) => name !== table && tests.some((test) => tablesReadBy(test).includes(name)),
  );
  refuseTests('An endless stream', tests, objectionToEndless(parentNames, options.skipUnrunnable ?? false));
  const paths = pathsOf(suite, assignment, options);
  refuseOverwrites(paths.inputs, paths.outputs);

  const settings = settingsOf(options, identity);
  const { timezone } = settings.clock;
  const inputsOf = (name: string): TableInputs =>
    new TableInputs(tableNamed(suite, name), assignment.parts.get(name)!, options, timezone);
  const inputs = inputsOf(table);
  const gate = await gateFor(options, paths, timezone);
  const sink = await exportFor(suite, assignment, options);
  const released = new AbortController();
  const skipped = selected.filter((test) => !tests.includes(test));
  const lateNotices: string[] = [];
  let worst: RunOutcome | undefined;

  // What was found before the stream was cut short is still evidence.
  const keepEvidence = async (error: unknown): Promise<never> => {
    await sink?.durable().catch(() => {});
    throw error;
  };
  const conclude = async (outcome: RunOutcome): Promise<void> => {
    const rank = ({ summary }: RunOutcome): number => STATUSES.indexOf(summary.status);
    if (worst === undefined || rank(outcome) > rank(worst)) worst = outcome;
    await options.onWindow?.(outcome);
  };
  try {
    const stream: Stream = {
      ...{ table, tests, ...windows },
      suite: { ...suite, notices: [...suite.notices, ...assignment.notices, ...idleSettings(tests, options)] },
      header: await inputs.header(),
      settings: { ...settings, isGated: gate && (() => true), builders: await loadBuilders(tests) },
      parents: new Map(parentNames.map((name) => [name, new FileParent(inputsOf(name))])),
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
        // An input can tell these only at its end, when the last window may have closed.
        lateNotices.push(...input.notices.slice(notices.length));
      }
    }
    const sinks = pipe(
      sink?.operatorFor<Message>(({ rows }) => rows) ?? unchanged,
      // No record moves on, and no window is reported, before the evidence against it is safe.
      waitFor(({ kind }: Message) => (kind === 'summary' || (gate && kind === 'batch') ? sink?.durable() : undefined)),
      gate?.operator ?? unchanged,
      waitFor((message: Message) =>
        message.kind === 'summary' ? conclude(outcomeOf(message.run, message.summary, skipped)) : undefined,
      ),
      waitFor<Message>(pace([sink], undefined)),
      acknowledge(),
    );
    const messages = pullMessages(read()).pipe(
      pipeline({ ...windows, open: () => openWindow(stream) }),
      failOnAbort(options.signal),
      catchError(keepEvidence),
    );
    await untilDone(messages.pipe(sinks), undefined);
    await gate?.outputs.commit(worst!.summary);
    return { ...worst!, lateNotices: [...lateNotices, ...(gate?.outputs.notices ?? [])] };
  } finally {
    released.abort();
    await Promise.allSettled([sink?.abort(), gate?.outputs.release(), inputs.close()]);
  }
}

function refuseBoundedOptions({ source, baseline, prune, report, store, storeFailures }: RunOptions): void {
  const flags = {
    '--source': source,
    '--baseline': baseline,
    '--prune': prune,
    '--report': report,
    '--store': store,
    '--store-failures': storeFailures,
  };
  const [flag] = Object.entries(flags).find(([, value]) => value) ?? [];
  if (flag)
    throw new RowgateError(`${flag} is for a run that ends, so it can't go with --window. Leave one of them out.`);
}

function idleSettings(tests: readonly Test[], { threads = 1 }: RunOptions): string[] {
  const stores = tests.some(({ storeAs }) => storeAs === 'table' || storeAs === 'view');
  return [
    ...(stores ? ['An endless stream stores no failures. Use --export.'] : []),
    ...(threads > 1 ? ['An endless stream is read on one thread, whatever --threads says.'] : []),
  ];
}

/** The one on standard input, or else the one that has tests. */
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
