import type { Status, TestResult } from './summary.js';

const WORST_FIRST = ['error', 'fail', 'warn'] as const;

/** The worst status. Skipped tests have no say. */
export function overallStatus(results: readonly Pick<TestResult, 'status'>[]): Status {
  return WORST_FIRST.find((worst) => results.some(({ status }) => status === worst)) ?? 'pass';
}
