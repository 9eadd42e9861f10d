import { TestError } from '../data/errors.js';
import { formatValue } from '../data/format-value.js';
import type { Value } from '../data/value.js';
import { refuseTooDeep } from '../expression/parse.js';
import { isNumeric, type Numeric, parseDecimal, toFloat } from '../expression/values/numbers.js';
import { DEFAULT_THRESHOLDS, type Thresholds } from '../rules/suite.js';
import { type JudgedTest, looseThresholdNotices, pitfallNotices, skippedErrorNotices } from './notices.js';
import type { Status } from './summary.js';
import { type Counts, type Threshold, thresholdOf, thresholdSql } from './threshold.js';

/** A test's status, with the figure that decided it. */
export interface Verdict {
  readonly status: Status;
  readonly failures: number | null;
  readonly message: string | null;
  readonly notices: readonly string[];
}

/** Throws a `TestError` if either is not a comparison. With `severity: warn`, `errorIf` is undefined. */
export function readThresholds(thresholds: Thresholds): { warnIf: Threshold; errorIf: Threshold | undefined } {
  const errorIf = thresholdOf('error_if', thresholds.errorIf);
  return {
    warnIf: thresholdOf('warn_if', thresholds.warnIf),
    errorIf: thresholds.severity === 'error' ? errorIf : undefined,
  };
}

/**
 * Applies the limit on expression depth. Every loader of rules must call it, since a run parses thresholds without a
 * limit.
 */
export function refuseDeepThresholds({ warnIf, errorIf, failCalc }: Partial<Thresholds>, maxDepth?: number): void {
  if (warnIf && warnIf !== DEFAULT_THRESHOLDS.warnIf) refuseTooDeep(thresholdSql(warnIf), maxDepth);
  if (errorIf && errorIf !== DEFAULT_THRESHOLDS.errorIf) refuseTooDeep(thresholdSql(errorIf), maxDepth);
  if (failCalc && failCalc !== DEFAULT_THRESHOLDS.failCalc) refuseTooDeep(failCalc, maxDepth);
}

/** Compares the figure with the thresholds. If either can't be evaluated, the status is `error`. */
export function decide(test: JudgedTest, figure: Value, counts: Counts, warnError: boolean): Verdict {
  try {
    const { warnIf, errorIf } = readThresholds(test);
    const number = checkedFigure(figure, test, counts);
    const met = [errorIf, warnIf].find((threshold) => threshold?.holds(number, counts));
    const status = met === undefined ? 'pass' : met === errorIf || warnError ? 'fail' : 'warn';
    const message = met === undefined ? null : describe(met, number, counts, warnError);
    const pitfalls = [...pitfallNotices(test, warnIf, errorIf, counts), ...skippedErrorNotices(test, number, counts)];
    const failures = toFloat(number);
    // A pitfall can make the figure too low, so calibrating to it is not suggested then.
    return {
      status,
      failures,
      message,
      notices: pitfalls.length > 0 ? pitfalls : looseThresholdNotices(errorIf, failures),
    };
  } catch (error) {
    if (error instanceof TestError) return undecided(error.message);
    throw error;
  }
}

export function undecided(message: string): Verdict {
  return { status: 'error', failures: null, message, notices: [] };
}

function checkedFigure(figure: Value, { failCalc, limit }: Thresholds, { failedRecords }: Counts): Numeric {
  if (figure === null && (!failedRecords || limit === 0)) return 0n;
  const number = typeof figure === 'string' ? (parseDecimal(figure) ?? null) : figure;
  if (isNumeric(number) && Number.isFinite(toFloat(number))) return number;
  throw new TestError(notAFigure(failCalc, figure));
}

export function notAFigure(failCalc: string, figure: Value): string {
  return figure === null
    ? `fail_calc "${failCalc}" is NULL although rows failed. Say what that means with coalesce.`
    : `fail_calc "${failCalc}" is ${formatValue(figure, 'UTC')}, which is not a finite number.`;
}

function describe(met: Threshold, figure: Numeric, counts: Counts, warnError: boolean): string {
  const got = met.isPercentage
    ? `${counts.failedRecords} of ${counts.evaluatedRecords} records failed`
    : `Got ${figure} result${toFloat(figure) === 1 ? '' : 's'}`;
  if (met.key === 'error_if') return `${got}, configured to fail if ${met.text}`;
  return `${got}, configured to warn if ${met.text}${warnError ? ', and warnings count as failures' : ''}`;
}
