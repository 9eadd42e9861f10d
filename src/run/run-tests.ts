import { defaultRulesPath, loadRules } from '../config/load-rules.js';
import { applySelection } from '../config/select-tests.js';
import { RowgateError } from '../data/errors.js';
import { compileDateFormat } from '../data/parse/date-format.js';
import { Publication } from '../export/publication.js';
import { isTypeCheckPlaceholder, typeCheckPlaceholders } from '../rules/built-in-checks.js';
import type { Suite, Test } from '../rules/suite.js';
import type { Target } from '../rules/target.js';
import { newIdentity, withProjectFlags } from './defaults.js';
import { type CommandOptions, RUN_OPTIONS, type RunOptions, type RunOutcome } from './options.js';
import { emptyOutcome } from './outcome.js';
import { refuseAllSkipped } from './refuse-all-skipped.js';
import { refuseBadSettings, refuseStrayOptions, refuseUnusedOptions, refuseUrlsAsFiles } from './refuse-options.js';
import { runOnFiles } from './run-on-files.js';
import { DBT_SOURCE, refuseUnusedProfile, targetOf, withoutEnvSecrets, withProfile, withUrlSchema } from './target.js';
import { leavingOutUnreadable } from './unreadable-tables.js';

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
  return options.source === DBT_SOURCE ? withProfile(options, runForTarget) : runForTarget(withUrlSchema(options));
}

async function runForTarget(options: CommandOptions, profiled?: Target): Promise<RunOutcome> {
  // A gate without a test would hold back, or let through, every record.
  const passesRecords = (options.valid ?? options.invalid ?? options.window) !== undefined;
  const { suite, tests } = await selectedTests(options, options.source !== undefined, profiled, !passesRecords);
  options.onRules?.({ ...suite, tests });
  const identity = newIdentity(suite);
  let run = async (given: CommandOptions): Promise<RunOutcome> => {
    if (tests.length === 0) return emptyOutcome(suite, identity);
    const outcome = await (await runnerFor(given))(suite, tests, withProjectFlags(given, suite), identity);
    refuseAllSkipped(outcome.summary, given.runHistory?.hasMonitored);
    return profiled ? withoutEnvSecrets(outcome) : outcome;
  };
  if (options.runResults !== undefined)
    run = (await import('./with-run-results.js')).withRunResults(run, options.runResults, suite, tests, identity);
  const { report, history } = options;
  const runHistory =
    history === undefined ? undefined : await (await import('./open-history.js')).openHistory(suite, options, identity);
  if (report === undefined) return leavingOutUnreadable({ ...options, runHistory }, run);
  const { withReport } = await import('./with-report.js');
  return leavingOutUnreadable({ ...options, runHistory }, (given) =>
    withReport(report, given, { suite, tests }, identity, run),
  );
}

async function runnerFor(options: RunOptions): Promise<typeof runOnFiles> {
  const { baseline, prune, source, window, horizon, valid, invalid } = options;
  if (source !== undefined && (valid ?? invalid) !== undefined) {
    throw new RowgateError(
      "--valid and --invalid split files and streams, so they can't go with --source. Use --export.",
    );
  }
  if (source !== undefined && (options.accepted ?? options.rejectedKeys) !== undefined)
    throw new RowgateError(
      "--accepted and --rejected-keys are about records that arrive, so they can't go with --source.",
    );
  if (source !== undefined && options.references !== undefined)
    throw new RowgateError(
      "The option 'references' can't go with 'source', where the parent tables are the database's own.",
    );
  if ((window ?? horizon) !== undefined) return (await import('./run-on-windows.js')).runOnWindows;
  if (baseline !== undefined || prune) return (await import('./run-on-baseline.js')).runOnBaseline;
  return source === undefined ? runOnFiles : (await import('./run-in-source.js')).runInSource;
}

/** @param allowsNone A selection by state, such as `state:modified`, may leave no test. Any other is then refused. */
export async function selectedTests(
  options: RunOptions,
  inDatabase = options.source !== undefined,
  target = targetOf(options),
  allowsNone = false,
): Promise<{ suite: Suite; tests: Test[] }> {
  refuseUrlsAsFiles(options);
  // Otherwise a bad format would show only at the first date, or never.
  if (options.reading?.dateFormat !== undefined) compileDateFormat(options.reading.dateFormat);
  const { rules = defaultRulesPath('.'), limits, vars, freshness } = options;
  if (freshness && typeof rules !== 'string')
    throw new RowgateError("These rules are already loaded. Give the option 'freshness' to loadRules instead.");
  const loaded = typeof rules === 'string' ? await loadRules(rules, { limits, vars, target, freshness }) : rules;
  const { tests: selected, isByState, notices } = applySelection(loaded, options);
  const suite = { ...loaded, notices };
  const tests = inDatabase ? selected.filter((test) => !isTypeCheckPlaceholder(test)) : selected;
  if (tests.length > 0 || (allowsNone && isByState)) return { suite, tests };
  if (selected.length > 0)
    throw new RowgateError(
      "There is no test to run: a database's columns have their types, so data_type is not checked.",
    );
  const chooser =
    (options.select ?? options.exclude) === undefined ? 'the selector leaves' : '--select and --exclude leave';
  const hasTests = suite.tests.length + typeCheckPlaceholders(suite).length > 0;
  const cause = hasTests ? `${chooser} none.` : `${suite.path ?? suite.name} has no enabled tests.`;
  throw new RowgateError([`There is no test to run: ${cause}`, ...notices].join('\n  '));
}
