import { defaultRulesPath, loadRules } from '../config/load-rules.js';
import { selectTests } from '../config/select-tests.js';
import { RowgateError } from '../data/errors.js';
import { compileDateFormat } from '../data/parse/date-format.js';
import { Publication } from '../export/publication.js';
import { isTypeCheckPlaceholder } from '../rules/built-in-checks.js';
import type { Suite, Test } from '../rules/suite.js';
import type { Target } from '../rules/target.js';
import { newIdentity } from './defaults.js';
import { type CommandOptions, RUN_OPTIONS, type RunOptions, type RunOutcome } from './options.js';
import { refuseAllSkipped } from './refuse-all-skipped.js';
import { refuseBadSettings, refuseStrayOptions, refuseUnusedOptions, refuseUrlsAsFiles } from './refuse-options.js';
import { runOnFiles } from './run-on-files.js';
import { DBT_SOURCE, refuseUnusedProfile, targetOf, withoutEnvSecrets, withProfile } from './target.js';

/**
 * Does all that `rowgate test` does. A failing test is in the summary; the promise rejects, with a `RowgateError`,
 * only when the run can't start or finish.
 *
 * @example
 * const { summary } = await runTests({ rules: 'schema.yml', inputs: ['orders.csv'], export: 'invalid.csv' });
 */
export async function runTests(options: RunOptions): Promise<RunOutcome> {
  refuseStrayOptions(options, RUN_OPTIONS);
  refuseBadSettings(options);
  return Publication.after((publication) => runCommand({ ...options, publication }), options.signal);
}

/** As `runTests`, for options that a command has parsed, among flags of its own. */
export async function runCommand(options: CommandOptions): Promise<RunOutcome> {
  refuseUnusedOptions(options);
  refuseUnusedProfile(options);
  return options.source === DBT_SOURCE ? withProfile(options, runForTarget) : runForTarget(options);
}

async function runForTarget(options: CommandOptions, profiled?: Target): Promise<RunOutcome> {
  const { suite, tests } = await selectedTests(options, options.source !== undefined, profiled);
  const identity = newIdentity(suite);
  const run = async (given: CommandOptions): Promise<RunOutcome> => {
    const outcome = await (await runnerFor(given))(suite, tests, given, identity);
    refuseAllSkipped(outcome.summary);
    return profiled ? withoutEnvSecrets(outcome) : outcome;
  };
  if (options.report === undefined) return run(options);
  return (await import('./with-report.js')).withReport(options.report, options, identity, run);
}

async function runnerFor(options: RunOptions): Promise<typeof runOnFiles> {
  const { baseline, prune, source, window, horizon, valid, invalid } = options;
  if (source !== undefined && (valid ?? invalid) !== undefined) {
    throw new RowgateError(
      "--valid and --invalid split files and streams, so they can't go with --source. Use --export.",
    );
  }
  if ((window ?? horizon) !== undefined) return (await import('./run-on-windows.js')).runOnWindows;
  if (baseline !== undefined || prune) return (await import('./run-on-baseline.js')).runOnBaseline;
  return source === undefined ? runOnFiles : (await import('./run-in-source.js')).runInSource;
}

export async function selectedTests(
  options: RunOptions,
  inDatabase = options.source !== undefined,
  target = targetOf(options),
): Promise<{ suite: Suite; tests: Test[] }> {
  refuseUrlsAsFiles(options);
  // Otherwise a bad format would show only at the first date, or never.
  if (options.reading?.dateFormat !== undefined) compileDateFormat(options.reading.dateFormat);
  const { rules = defaultRulesPath('.'), limits, vars } = options;
  const suite =
    typeof rules === 'string' ? await loadRules(rules, { limits, vars, target, manifest: inDatabase }) : rules;
  const selected = selectTests(suite, options);
  const tests = inDatabase ? selected.filter((test) => !isTypeCheckPlaceholder(test)) : selected;
  if (tests.length > 0) return { suite, tests };
  if (selected.length > 0)
    throw new RowgateError(
      "There is no test to run: a database's columns have their types, so data_type is not checked.",
    );
  const cause =
    selectTests(suite, {}).length > 0
      ? '--select and --exclude leave none'
      : `${suite.path ?? suite.name} has no enabled tests`;
  throw new RowgateError(`There is no test to run: ${cause}.`);
}
