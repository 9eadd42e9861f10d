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
const HEADROOM = 1.25;
/** Bounds that are closer than this share of the width are not both labelled. */
const LABEL_GAP = 0.12;

/**
 * A test's figure on a scale that is coloured by the verdict which each figure would get. A percentage counts records
 * and not `fail_calc`, so where the two differ, each kind of threshold has a scale of its own.
 */
export function gauges(result: TestResult): Markup[] {
  const { failures, failed_records: records, severity, warn_if, error_if } = result;
  if (failures === null) return [];
  try {
    const all = [
      ...(severity === 'error' ? [new Threshold('error_if', error_if)] : []),
      new Threshold('warn_if', warn_if),
    ];
    if (records === null || records === failures) return [gauge(failures, all, result)];
    return [false, true].flatMap((isPercentage) => {
      const own = all.filter((threshold) => threshold.isPercentage === isPercentage);
      return own.length === 0 ? [] : [gauge(isPercentage ? records : failures, own, result)];
    });
  } catch (error) {
    // A threshold may fail to evaluate at other points of the scale. Then no gauge is drawn.
    if (error instanceof TestError) return [];
    throw error;
  }
}

function gauge(figure: number, thresholds: readonly Threshold[], { evaluated_records }: TestResult): Markup {
  const bounds = boundsOf(thresholds, evaluated_records ?? 0);
  const [least, most] = [Math.min(0, figure, ...bounds), Math.max(figure, ...bounds)];
  const span = (most - least || 1) * HEADROOM;
  const place = (value: number): number => INSET + ((value - least) / span) * (1 - INSET);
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

  const edges = [...new Set([least, ...bounds, least + span])];
  const zones = edges.slice(1).map((to, index) => zone(place(edges[index]!), place(to), (edges[index]! + to) / 2));
  // `in (1, 2)` holds at its bounds and nowhere between them.
  const points = bounds.map((bound) => zone(place(bound) - 0.004, place(bound) + 0.004, bound));
  let labelled = -1;
  const labels = bounds.map((bound) => {
    if (place(bound) - labelled < LABEL_GAP) return undefined;
    labelled = place(bound);
    return html`<text x="${along(labelled)}" y="27">${grouped(Number(bound.toPrecision(12)))}</text>`;
  });
  const description = `${grouped(figure)} against ${thresholds.map(({ key, text }) => `${key} ${text}`).join(', ')}`;
  return html`<svg class="gauge" role="img" aria-label="${description}">${zone(0, INSET, least)}${zones}${points}${labels}<circle cx="${along(place(figure))}" cy="9" r="6"/></svg>`;
}

function boundsOf(thresholds: readonly Threshold[], evaluated: number): number[] {
  const numbers = thresholds
    .flatMap(({ text }) => [...text.matchAll(NUMBER)])
    .map(([, number, percent]) => (percent ? (Number(number) * evaluated) / 100 : Number(number)));
  return [...new Set(numbers.filter(Number.isFinite))].sort((a, b) => a - b).slice(0, MOST_BOUNDS);
}
