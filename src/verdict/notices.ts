import { TestError } from '../data/errors.js';
import type { Numeric } from '../expression/values/numbers.js';
import { DEFAULT_THRESHOLDS, type Test, type Thresholds } from '../rules/suite.js';
import { type Counts, type Threshold, thresholdOf } from './threshold.js';

/** A test's thresholds, and its filters if it has any. */
export type JudgedTest = Thresholds & Partial<Pick<Test, 'where' | 'shape'>>;

/** Figures up to this are tried one by one, to see whether a threshold can be met under a limit. */
const FIGURES_TRIED = 1000;

/** Notices for settings whose meaning in dbt is seldom what their author meant. */
export function pitfallNotices(
  test: JudgedTest,
  warnIf: Threshold,
  errorIf: Threshold | undefined,
  counts: Counts,
): string[] {
  const notices: string[] = [];
  const toleratesOne = warnIf.isPercentage || !warnIf.holds(1n, counts);
  if (errorIf?.text === DEFAULT_THRESHOLDS.errorIf && toleratesOne) {
    notices.push(
      `warn_if is "${warnIf.text}", but error_if is still "${errorIf.text}" and is read first, so any failure fails the test. Set error_if too, or severity: warn.`,
    );
  }
  const deciding = errorIf ?? warnIf;
  if (isOutOfReach(deciding, test, counts)) {
    notices.push(
      `limit: ${test.limit} caps the figure, so ${deciding.key} "${deciding.text}" can never hold. Raise the limit, or remove it.`,
    );
  }
  const hasCondition = test.shape !== undefined && 'filter' in test.shape && test.shape.filter !== undefined;
  if ((test.where !== undefined || hasCondition) && counts.evaluatedRecords === 0) {
    notices.push(
      `${test.where ? 'where' : 'its condition'} leaves no records, so nothing was tested. Check the filter.`,
    );
  }
  const check = test.shape?.kind === 'row' ? test.shape.check : undefined;
  if (check?.kind === 'literal' && check.type === 'boolean' && check.text === 'true')
    notices.push('it has no bound or condition, so no record can fail it. Check its arguments.');
  return notices;
}

/** A notice for an `error_if` that holds but is ignored because the severity is `warn`. */
export function skippedErrorNotices(test: JudgedTest, figure: Numeric, counts: Counts): string[] {
  if (test.severity !== 'warn' || test.errorIf === DEFAULT_THRESHOLDS.errorIf) return [];
  try {
    if (!thresholdOf('error_if', test.errorIf).holds(figure, counts)) return [];
  } catch (error) {
    if (error instanceof TestError) return [];
    throw error;
  }
  return [
    `error_if "${test.errorIf}" holds, but severity: warn skips it. For it to fail the test, set severity: error.`,
  ];
}

/** A notice for an `error_if` that tolerates more failures than there are, since it would hide new ones. */
export function looseThresholdNotices(errorIf: Threshold | undefined, figure: number): string[] {
  const [, orEqual, bound] = /^\s*>(=?)\s*(\d+(?:\.\d+)?)\s*$/.exec(errorIf?.text ?? '') ?? [];
  const tolerated = Number(bound) - (orEqual ? 1 : 0);
  return figure >= 0 && figure < tolerated
    ? [`The figure, ${figure}, is below the tolerance of error_if "${errorIf?.text}". rowgate calibrate can lower it.`]
    : [];
}

function isOutOfReach(threshold: Threshold, { limit, failCalc }: Thresholds, counts: Counts): boolean {
  const countsRows = failCalc.replaceAll(/\s/g, '').toLowerCase() === DEFAULT_THRESHOLDS.failCalc;
  if (limit === undefined || !countsRows || threshold.isPercentage) return false;
  const written = threshold.text.match(/\d+/g)?.flatMap((bound) => [Number(bound), Number(bound) + 1]) ?? [];
  const figures = [...Array(Math.min(limit, FIGURES_TRIED)).keys(), limit, ...written];
  return !figures.some((figure) => figure <= limit && threshold.holds(BigInt(figure), counts));
}
