import { RowgateError } from '../data/errors.js';
import type { Summary } from '../verdict/summary.js';

/** A run that tested nothing must not look like a pass. */
export function refuseAllSkipped({ results }: Summary): void {
  if (results.some(({ status }) => status !== 'skipped')) return;
  throw new RowgateError('There is no test to run: every one was skipped. Check the inputs and the selection.');
}
