import { RowgateError } from '../data/errors.js';
import { NEEDS_HISTORY } from '../rules/monitors.js';
import type { Summary } from '../verdict/summary.js';

/**
 * A run that tested nothing must not look like a pass. One whose monitors are still learning must go on, or they never
 * would.
 */
export function refuseAllSkipped({ results, notices }: Summary, isLearning = false): void {
  if (isLearning || results.some(({ status }) => status !== 'skipped')) return;
  const remedy = notices.includes(NEEDS_HISTORY) ? NEEDS_HISTORY : 'Check the inputs and the selection.';
  throw new RowgateError(`There is no test to run: every one was skipped. ${remedy}`);
}
