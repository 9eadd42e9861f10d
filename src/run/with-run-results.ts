import { suiteNodes } from '../config/select/suite-nodes.js';
import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { type NodeResult, runResultsText } from '../report/run-results.js';
import { testsOfResults } from '../report/tests-of-results.js';
import { FRESHNESS_RULE } from '../rules/freshness.js';
import type { Suite, Test } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import type { CommandOptions, RunOutcome } from './options.js';

type Runner = (options: CommandOptions) => Promise<RunOutcome>;

/** Makes a run also write dbt's run_results.json. A path that can't be written is refused before it starts. */
export function withRunResults(
  run: Runner,
  path: string,
  suite: Suite,
  tests: readonly Test[],
  identity: RunIdentity,
): Runner {
  return async (options) => {
    if (path === '-' || path === '')
      throw new RowgateError('--run-results needs a file, such as target/run_results.json.');
    if ((options.window ?? options.horizon) !== undefined)
      throw new RowgateError(
        "run_results.json describes one run, so it can't go with --window. Use each window's JSON summary.",
      );
    const file = options.publication.openFile(path);
    const outcome = await run({ ...options, otherOutputs: [...(options.otherOutputs ?? []), path] });
    const { select = [], exclude = [], selector, target } = options;
    const args = { select: [select].flat(), exclude: [exclude].flat(), selector, target };
    file.write(runResultsText(nodeResults(outcome.summary, suite, tests), identity, args));
    await file.commit();
    return outcome;
  };
}

function nodeResults({ results }: Summary, suite: Suite, selected: readonly Test[]): NodeResult[] {
  const { ofTests, madeUp } = suiteNodes(suite, suite.tests);
  const tests = testsOfResults(results, selected);
  return results.flatMap((result, place) => {
    const test = tests[place];
    const node = test && ofTests.get(test);
    if (node && test.rule === FRESHNESS_RULE) return { id: node.dependsOn[0]!, result };
    // A tool that joins these to the manifest trips on a check that dbt lacks. It is listed only if it failed the run.
    const isListed = !suite.graph?.isDbt || (node && !madeUp.has(node)) || ['fail', 'error'].includes(result.status);
    return isListed ? { id: node?.id ?? `test.${suite.name}.${result.name}`, result } : [];
  });
}
