import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { windowsOf } from '../engine/windows/span.js';
import { refuseOverwrites } from '../export/files/refuse-overwrites.js';
import { GateOutputs } from '../gate/gate-outputs.js';
import { type Suite, type Test, tablesReadBy } from '../rules/suite.js';
import { settingsOf } from './defaults.js';
import { type Assignment, assignInputs, STANDARD_INPUT } from './inputs/assign-inputs.js';
import { TableInputs } from './inputs/table-inputs.js';
import { WindowedInput } from './live/windowed-input.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';
import { FileParent } from './references.js';
import { exportFor, pathsOf, withReadingOptions } from './run-on-files.js';
import { objectionToEndless, refuseTests, tableNamed, testedTables } from './stream-tests.js';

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
  const outputs =
    (options.valid ?? options.invalid) === undefined ? undefined : new GateOutputs(options, paths, timezone);
  const sink = await exportFor(suite, assignment, options);
  const stream = new WindowedInput(inputs, sink, outputs?.outlet(tableNamed(suite, table)), options);
  try {
    const outcome = await stream.run({
      ...{ table, tests, settings, ...windows },
      suite: { ...suite, notices: [...suite.notices, ...assignment.notices, ...idleSettings(tests, options)] },
      skipped: selected.filter((test) => !tests.includes(test)),
      parents: new Map(parentNames.map((name) => [name, new FileParent(inputsOf(name))])),
      gated: outputs !== undefined,
    });
    await outputs?.commit(outcome.summary);
    return { ...outcome, lateNotices: [...stream.lateNotices, ...(outputs?.notices ?? [])] };
  } finally {
    await Promise.allSettled([sink?.abort(), outputs?.release(), inputs.close()]);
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
