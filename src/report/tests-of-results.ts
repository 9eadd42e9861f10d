import { testKey } from '../config/select/suite-nodes.js';
import { groupBy } from '../data/groups.js';
import type { Test } from '../rules/suite.js';
import type { TestResult } from '../verdict/summary.js';

/** The test of each result. Namesakes go by their order, and a built-in check has none. */
export function testsOfResults(results: readonly TestResult[], selected: readonly Test[]): (Test | undefined)[] {
  const namesakes = groupBy(selected, (test) => [testKey(test)]);
  return results.map((result) => namesakes.get(testKey(result))?.shift());
}
