import { readFileSync } from 'node:fs';
import { messageOf, RowgateError } from '../../data/errors.js';
import { refuseUrlAsPath } from '../../databases/url.js';
import type { Summary, TestResult } from '../../verdict/summary.js';

const VERSION: Summary['version'] = 1;

/** Reads what `rowgate test --results` wrote. Only what calibration uses is checked. */
export function readResults(path: string): Summary {
  refuseUrlAsPath(path, 'Name a file that rowgate test --results wrote.');
  const summary = parsed(path);
  if (typeof summary?.version === 'number' && summary.version > VERSION) {
    throw new RowgateError(
      `${path} holds results of version ${summary.version}, and this rowgate reads version ${VERSION}. Upgrade rowgate.`,
    );
  }
  if (summary?.version === VERSION && Array.isArray(summary.results) && summary.results.every(isResult)) {
    return summary as Summary;
  }
  throw new RowgateError(`${path} is not the summary of a run. Save one with rowgate test --results FILE.`);
}

function parsed(path: string): Partial<Summary> | null {
  try {
    return JSON.parse(readFileSync(path, 'utf8').trim());
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw new RowgateError(`Can't read the results ${path}: ${messageOf(error)}.`);
  }
}

function isResult(result: Partial<TestResult> | null): boolean {
  const isCount = (count: unknown): boolean =>
    count === null || (Number.isSafeInteger(count) && (count as number) >= 0);
  return (
    typeof result?.name === 'string' &&
    (result.failures === null || Number.isFinite(result.failures)) &&
    isCount(result.failed_records) &&
    isCount(result.evaluated_records)
  );
}
