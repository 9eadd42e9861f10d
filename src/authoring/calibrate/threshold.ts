import { DEFAULT_THRESHOLDS, type Test } from '../../rules/suite.js';
import type { TestResult } from '../../verdict/summary.js';

/** A new `error_if`, or the reason why none can be proposed. Undefined when the current one already fits. */
export type Proposal = { readonly to: string } | { readonly reason: string } | undefined;

const UPPER_BOUND = /^\s*(>=?)(\s*)(-?\d+(?:\.\d+)?)\s*(%?)\s*$/;
const ANY_FAILURE = /^\s*(?:!=|<>)\s*0\s*$/;
/** A double holds this many digits exactly. */
const EXACT_DIGITS = 15;

/** @param isSet Whether the rules set `error_if` themselves. Loosening such a threshold needs `raise`. */
export function proposeThreshold(
  test: Test,
  results: readonly TestResult[],
  { isSet, raise }: { isSet: boolean; raise: boolean },
): Proposal {
  const [, operator, space, bound, percent] =
    UPPER_BOUND.exec(ANY_FAILURE.test(test.errorIf) ? '> 0' : test.errorIf) ?? [];
  if (bound === undefined) return { reason: `its error_if (${test.errorIf}) is not an upper bound such as "> 10"` };
  const figures = results.flatMap((result) => (percent ? percentage(result) : result.failures) ?? []);
  if (figures.length === 0) return { reason: 'no run measured it' };
  const worst = figures.reduce((a, b) => Math.max(a, b));
  const isCount = !percent && test.failCalc === DEFAULT_THRESHOLDS.failCalc;
  const wasHigher = operator === '>' ? worst > Number(bound) : worst >= Number(bound);
  const tolerated = operator === '>=' && isCount ? Math.ceil(Number(bound)) - 1 : Number(bound);
  if (!wasHigher && worst === tolerated) return undefined;
  if (test.severity === 'warn') return { reason: 'its severity is warn, so error_if is never read' };
  if (worst < 0) return { reason: `its figure (${worst}) is negative, so an upper bound does not fit it` };
  if (isCount && test.limit !== undefined && worst >= test.limit) {
    return { reason: `its figure is capped by limit: ${test.limit}, so it could never fail again` };
  }
  const figure = `${formatFigure(worst)}${percent}`;
  if (wasHigher && isSet && !raise) {
    return {
      reason: `it measured ${figure}, which its error_if (${test.errorIf}) does not tolerate; --raise would allow that`,
    };
  }
  return { to: `>${space}${figure}` };
}

/** Rounded up to three significant digits, so that the measured run does not fail. */
function percentage({ failed_records: failed, evaluated_records: evaluated }: TestResult): number | null {
  if (failed === null || !evaluated) return null;
  if (failed === 0) return 0;
  const decimals = Math.max(0, 2 - Math.floor(Math.log10((100 * failed) / evaluated)));
  const scaled = (BigInt(failed) * 100n * 10n ** BigInt(decimals) + BigInt(evaluated - 1)) / BigInt(evaluated);
  return Number(`${scaled}e-${decimals}`);
}

/**
 * Formats a figure for a threshold. If a double may have rounded it down, it is rounded up, so that the run still
 * passes.
 */
function formatFigure(figure: number): string {
  const plain = (maximumSignificantDigits: number, value: number): string =>
    value.toLocaleString('en-US', { useGrouping: false, maximumSignificantDigits });
  if (Number.isSafeInteger(figure)) return String(figure);
  const exact = plain(EXACT_DIGITS, figure);
  return Number(exact) === figure ? exact : plain(EXACT_DIGITS - 3, figure * (1 + 10 ** (4 - EXACT_DIGITS)));
}
