import { TestError } from '../../data/errors.js';
import { parseDecimal } from '../../expression/values/numbers.js';
import type { TestResult } from '../../verdict/summary.js';
import { Threshold } from '../../verdict/threshold.js';
import { grouped } from '../terminal-text.js';
import { along, html, type Markup } from './markup.js';

const NUMBER = /(-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*(%?)/gi;
const MOST_BOUNDS = 8;
/** The scale's left margin, which shows the colour of the verdict at zero. */
const INSET = 0.05;
/** The share of the scale that lies beyond its greatest value. */
const HEADROOM = 0.08;
/** Numbers that are closer than this share of the width are not both labelled. */
const LABEL_GAP = 0.12;
const THOUSANDS = ['', 'k', 'M', 'B', 'T'];

/** The greatest count that a test's scale should show. */
export function reachOf({ failures, evaluated_records: evaluated }: TestResult): number {
  return Math.max(Number.isSafeInteger(failures) ? failures! : 0, evaluated ?? 0);
}

/**
 * A test's figure on a scale that is coloured by the verdict which each figure would get. A percentage counts records
 * and not `fail_calc`, so where the two differ, each kind of threshold has a scale of its own.
 * @param reach Where the scale ends. A report gives every test the same, so that their dots can be compared.
 */
export function gauges(result: TestResult, reach = reachOf(result)): Markup[] {
  const { failures, failed_records: records, severity, warn_if, error_if } = result;
  if (failures === null) return [];
  try {
    const all = [
      ...(severity === 'error' ? [new Threshold('error_if', error_if)] : []),
      new Threshold('warn_if', warn_if),
    ];
    if (records === null || records === failures) return [gauge(failures, all, result, reach)];
    return [false, true].flatMap((isPercentage) => {
      const own = all.filter((threshold) => threshold.isPercentage === isPercentage);
      return own.length === 0 ? [] : [gauge(isPercentage ? records : failures, own, result, reach)];
    });
  } catch (error) {
    // A threshold may fail to evaluate at other points of the scale. Then no gauge is drawn.
    if (error instanceof TestError) return [];
    throw error;
  }
}

function gauge(
  figure: number,
  thresholds: readonly Threshold[],
  { evaluated_records }: TestResult,
  reach: number,
): Markup {
  const bounds = boundsOf(thresholds, evaluated_records ?? 0);
  // Counts get a logarithmic scale, on which 6 and 1,000 lie apart even among millions of records.
  const isCount = Number.isSafeInteger(figure) && Math.min(figure, ...bounds) >= 0;
  const [least, most] = [Math.min(0, figure, ...bounds), Math.max(figure, ...bounds, isCount ? reach : 0)];
  const distance = (value: number): number => (isCount ? Math.log1p(value) : value - least);
  const place = (value: number): number => INSET + (distance(value) / (distance(most) || 1)) * (1 - INSET - HEADROOM);
  const verdictAt = (value: number): string => {
    const counts = { failedRecords: Math.max(0, Math.ceil(value)), evaluatedRecords: evaluated_records };
    const met = thresholds.find((each) => each.holds(parseDecimal(value.toFixed(9)) ?? value, counts));
    return met === undefined ? 'pass' : met.key === 'error_if' ? 'fail' : 'warn';
  };
  const own = verdictAt(figure);
  const zone = (from: number, to: number, value: number): Markup => {
    const verdict = verdictAt(value);
    return html`<rect class="${verdict}${verdict === own && ' met'}" x="${along(from)}" width="${along(to - from)}" y="6" height="6"/>`;
  };

  const starts = [...new Set([least, ...bounds])];
  const zones = starts.map((from, index) => {
    const to = starts[index + 1];
    return to === undefined ? zone(place(from), 1, from + 1) : zone(place(from), place(to), (from + to) / 2);
  });
  // `in (1, 2)` holds at its bounds and nowhere between them.
  const points = bounds.map((bound) => zone(place(bound) - 0.004, place(bound) + 0.004, bound));
  const taken: number[] = [];
  const label = (value: number, text: string, kind: string): Markup | undefined => {
    if (taken.some((other) => Math.abs(place(value) - other) < LABEL_GAP)) return undefined;
    taken.push(place(value));
    return html`<text class="${kind}" x="${along(place(value))}" y="27">${text}</text>`;
  };
  const powers = Array.from({ length: isCount ? THOUSANDS.length * 3 : 0 }, (_, power) => power);
  const labels = [
    ...bounds.map((bound) => label(bound, grouped(Number(bound.toPrecision(12))), 'bound')),
    ...powers
      .filter((power) => power > 0 && 10 ** power <= most)
      .map((power) => label(10 ** power, `${10 ** (power % 3)}${THOUSANDS[Math.floor(power / 3)]}`, 'tick')),
  ];
  const description = `${grouped(figure)} against ${thresholds.map(({ key, text }) => `${key} ${text}`).join(', ')}`;
  return html`<svg class="gauge" role="img" aria-label="${description}">${zone(0, INSET, least)}${zones}${points}${labels}<circle cx="${along(place(figure))}" cy="9" r="6"/></svg>`;
}

function boundsOf(thresholds: readonly Threshold[], evaluated: number): number[] {
  const numbers = thresholds
    .flatMap(({ text }) => [...text.matchAll(NUMBER)])
    .map(([, number, percent]) => (percent ? (Number(number) * evaluated) / 100 : Number(number)));
  return [...new Set(numbers.filter(Number.isFinite))].sort((a, b) => a - b).slice(0, MOST_BOUNDS);
}
