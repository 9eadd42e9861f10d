import { BaselineComparer, BaselineRecorder } from '../baseline/tracker.js';
import { selectTests } from '../config/select-tests.js';
import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { refuseOverwrites } from '../export/files/refuse-overwrites.js';
import type { WaitingFile } from '../export/publication.js';
import type { Suite, Test } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import { baselineMemory, newIdentity } from './defaults.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';
import { runOnFiles } from './run-on-files.js';
import { withoutStorage } from './stored-failures.js';

/** Runs the tests against `options.baseline`, and prunes it if asked. */
export async function runOnBaseline(
  suite: Suite,
  tests: readonly Test[],
  options: CommandOptions,
  identity: RunIdentity,
): Promise<RunOutcome> {
  const { baseline: path, prune, otherOutputs = [] } = options;
  if (path === undefined)
    throw new RowgateError('--prune drops the fixed failures from a baseline. Name it with --baseline.');
  refuseSource(options);
  refuseOverwrites([path], [...(typeof options.export === 'string' ? [options.export] : []), ...otherOutputs]);
  const comparer = new BaselineComparer(suite.tests, path, {
    memory: baselineMemory(options),
    maskKey: options.maskKey,
    prune,
  });
  try {
    const file = prune ? options.publication.openFile(path) : undefined;
    const outcome = await runOnFiles(suite, tests, { ...options, track: comparer.startRun() }, identity);
    const { summary } = outcome;
    const fixed = summary.results.reduce((sum, result) => sum + (result.fixed ?? 0), 0);
    const notices = [...summary.notices, ...comparer.strayNotices(summary.tables)];
    if (fixed > 0) {
      if (file) await write(file, comparer.prunedText());
      const failures = `${fixed} fixed failure${fixed === 1 ? '' : 's'}`;
      notices.push(
        file
          ? `Dropped ${failures} from ${path}.`
          : `${path} still lists ${failures}, which could return unnoticed. --prune drops the fixed.`,
      );
    }
    return { ...outcome, summary: { ...summary, notices } };
  } finally {
    comparer.release();
  }
}

/** Records the run's failures in `path`, unless a test can't run: its failures would be unknown, and not absent. */
export async function recordBaseline(rules: Suite, options: CommandOptions, path: string): Promise<Summary> {
  refuseSource(options);
  const suite = withoutStorage(rules);
  const tests = selectTests(suite, options);
  const recorder = new BaselineRecorder(suite.tests, { memory: baselineMemory(options), maskKey: options.maskKey });
  try {
    const file = options.publication.openFile(path);
    const recording = { ...options, otherOutputs: [path], track: recorder.startRun() };
    const { summary } = await runOnFiles(suite, tests, recording, newIdentity(suite));
    if (summary.status !== 'error') await write(file, recorder.text());
    return summary;
  } finally {
    recorder.release();
  }
}

function refuseSource({ source }: RunOptions): void {
  if (source === undefined) return;
  throw new RowgateError(
    "A baseline can't be used with --source: it needs every failing row, and those stay in the database. Test an extract of the table instead.",
  );
}

async function write(file: WaitingFile, chunks: Iterable<string>): Promise<void> {
  for (const text of chunks) file.write(text);
  await file.commit();
}
