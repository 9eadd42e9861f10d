import { Publication } from '../export/publication.js';
import type { ExplainedResult } from '../report/explanations.js';
import { FailureAnalysis } from '../report/failure-analysis.js';
import { newIdentity } from './defaults.js';
import type { RunOptions } from './options.js';
import { runOnFiles } from './run-on-files.js';
import { selectedTests } from './run-tests.js';

export interface Explanations {
  /** The tests that did not pass, or that tolerate some failing records. */
  readonly results: readonly ExplainedResult[];
  readonly notices: readonly string[];
}

/** Runs the tests without storing anything, and finds what the failing records of each have in common. */
export async function explainTests(options: RunOptions): Promise<Explanations> {
  const { suite, tests } = await selectedTests(options);
  const unstored = tests.map((test) => ({ ...test, storeAs: 'ephemeral' as const }));
  const analysis = new FailureAnalysis(false);
  const { summary } = await Publication.after(
    (publication) => runOnFiles(suite, unstored, { ...options, publication, analysis }, newIdentity(suite)),
    options.signal,
  );
  const results = analysis
    .join(summary.results)
    .filter(({ result: { status, failed_records } }) => failed_records || (status !== 'pass' && status !== 'skipped'))
    .map(({ result, explanation, values }) => ({
      failing: result.failed_records ?? 0,
      causes: [],
      files: [],
      runs: [],
      ...explanation,
      values,
      result,
    }));
  return { results, notices: summary.notices };
}
