import { messageOf, RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { readExportHistory } from '../export/export-history.js';
import type { RuleCount } from '../export/rule-count.js';
import { FailureAnalysis } from '../report/failure-analysis.js';
import { reportPage } from '../report/html/page.js';
import { titlesOf } from '../report/html/titles.js';
import { MOST_RUNS } from '../report/html/trend.js';
import type { Suite, Test } from '../rules/suite.js';
import type { CommandOptions, RunOptions, RunOutcome } from './options.js';

/** Does a run, and writes its report to `path`. A path that can't be written is refused before the run starts. */
export async function withReport(
  path: string,
  options: CommandOptions,
  { suite, tests }: { suite: Suite; tests: readonly Test[] },
  identity: RunIdentity,
  run: (options: CommandOptions) => Promise<RunOutcome>,
): Promise<RunOutcome> {
  if (path === '-' || path === '') throw new RowgateError('--report needs a file, such as report.html.');
  const file = options.publication.openFile(path);
  const { history, notices } = options.runHistory ? { history: [], notices: [] } : await earlierRuns(options, identity);
  const analysis = new FailureAnalysis(true);
  const outcome = await run({ ...options, analysis, otherOutputs: [...(options.otherOutputs ?? []), path] });
  const summary = { ...outcome.summary, notices: [...outcome.summary.notices, ...notices] };
  const inSource = options.source !== undefined;
  const titles = titlesOf(summary.results, suite, tests);
  const reported = analysis.join(summary.results).map((test, place) => ({ ...test, title: titles[place] }));
  const { runHistory } = options;
  const runs =
    runHistory &&
    new Map(summary.tables.map(({ name }) => [name, runHistory.runsOf(name).slice(0, MOST_RUNS).reverse()]));
  file.write(reportPage({ identity, summary, tests: reported, history, runs, inSource }));
  await file.commit();
  return outcome;
}

/** Reads the earlier runs before this one replaces or prunes them. If they can't be read, the report has no trend. */
async function earlierRuns(
  options: RunOptions,
  { configurationId }: RunIdentity,
): Promise<{ history: RuleCount[]; notices: string[] }> {
  const destination = options.export === true ? options.source : options.export;
  if (typeof destination !== 'string') return { history: [], notices: [] };
  const { exportName: name = configurationId, schema } = options;
  try {
    return { history: await readExportHistory(destination, { name, configurationId, schema }), notices: [] };
  } catch (error) {
    if (!(error instanceof RowgateError)) throw error;
    return { history: [], notices: [`There is no trend, since the earlier runs can't be read. ${messageOf(error)}`] };
  }
}
