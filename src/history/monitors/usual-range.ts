/** One run's figure, on a scale where its noise is about the same at any level. */
export interface Point {
  readonly days: number;
  /** 0 is Sunday. */
  readonly weekday: number;
  readonly value: number;
}

/** Where a figure is expected, and how far from that it may lie. */
export interface Range {
  readonly centre: number;
  readonly width: number;
  /** It allows for the day of the week. */
  readonly isWeekly: boolean;
  readonly grows: boolean;
}

/** Which days share a level: all, weekends apart, or none. */
const RHYTHMS: readonly ((weekday: number) => number)[] = [
  () => 0,
  (weekday) => Number(weekday % 6 === 0),
  (weekday) => weekday,
];
const FEWEST_DEGREES = 3;
/** The assumed spread counts as this many runs. Without it, a few runs would leave room for almost anything. */
const ASSUMED_DEGREES = 2;
/** One run in so many may be set aside. A day of the week comes twice as often, so it never is. */
const RUNS_FOR_AN_OUTLIER = 14;

/**
 * A prediction interval from least squares. Each rhythm is fitted with and without steady growth, and the narrowest
 * wins: Student's t charges a fit for each level that it needs.
 * @param points At least four.
 * @param deviations How rare a false alarm must be, as deviations of the normal distribution.
 * @param assumed A spread that is likely before any run is seen.
 */
export function usualRange(
  points: readonly Point[],
  at: Omit<Point, 'value'>,
  deviations: number,
  assumed: number,
): Range {
  const ranges = RHYTHMS.flatMap((levelOf, rhythm) =>
    [false, true].flatMap((grows) => {
      const fit = fitWithoutOutliers(points, levelOf, grows);
      const predicted = fit?.predict(at);
      if (!fit || !predicted) return [];
      const degrees = fit.degrees + ASSUMED_DEGREES;
      const variance = (fit.degrees * fit.spread ** 2 + ASSUMED_DEGREES * assumed ** 2) / degrees;
      const width = studentT(deviations, degrees) * Math.sqrt(variance * (1 + predicted.leverage));
      return { centre: predicted.centre, width, isWeekly: rhythm > 0, grows };
    }),
  );
  // A fit that is only as good as a simpler one loses, whatever the rounding.
  return ranges.reduce((best, range) => (range.width < best.width - 1e-9 ? range : best));
}

interface Fit {
  readonly residuals: readonly number[];
  readonly spread: number;
  readonly degrees: number;
  /** Undefined for a level that no run had. */
  predict(at: Omit<Point, 'value'>): { centre: number; leverage: number } | undefined;
}

/** A bad run from before the monitor could judge would otherwise widen the range for as long as it is remembered. */
function fitWithoutOutliers(
  points: readonly Point[],
  levelOf: (weekday: number) => number,
  grows: boolean,
): Fit | undefined {
  const whole = fitOf(points, levelOf, grows);
  let [kept, fit, best] = [points, whole, whole];
  for (let left = Math.floor(points.length / RUNS_FOR_AN_OUTLIER); fit && left > 0; left--) {
    const sizes = fit.residuals.map(Math.abs);
    // Among plain noise, no run is this far out.
    if (Math.max(...sizes) <= 2.5 * fit.spread) break;
    kept = kept.toSpliced(sizes.indexOf(Math.max(...sizes)), 1);
    const next = fitOf(kept, levelOf, grows);
    if (next && next.spread < best!.spread / 2) best = next;
    fit = next;
  }
  return best;
}

function fitOf(points: readonly Point[], levelOf: (weekday: number) => number, grows: boolean): Fit | undefined {
  const levels = Array.from({ length: 7 }, () => ({ count: 0, days: 0, value: 0 }));
  for (const { weekday, days, value } of points) {
    const level = levels[levelOf(weekday)]!;
    level.count++;
    level.days += (days - level.days) / level.count;
    level.value += (value - level.value) / level.count;
  }
  let [squares, products] = [0, 0];
  for (const { weekday, days, value } of grows ? points : []) {
    const level = levels[levelOf(weekday)]!;
    squares += (days - level.days) ** 2;
    products += (days - level.days) * (value - level.value);
  }
  const degrees = points.length - levels.filter(({ count }) => count > 0).length - Number(grows);
  if (degrees < FEWEST_DEGREES || (grows && squares === 0)) return undefined;
  const predict: Fit['predict'] = ({ weekday, days }) => {
    const level = levels[levelOf(weekday)]!;
    if (level.count === 0) return undefined;
    const ahead = grows ? (days - level.days) / squares : 0;
    return { centre: level.value + ahead * products, leverage: 1 / level.count + ahead * (days - level.days) };
  };
  const residuals = points.map((point) => point.value - predict(point)!.centre);
  const spread = Math.sqrt(residuals.reduce((sum, residual) => sum + residual ** 2, 0) / degrees);
  return { residuals, spread, degrees, predict };
}

/** The quantile of Student's t that is as rare as this many normal deviations, closely. */
function studentT(deviations: number, degrees: number): number {
  return Math.sqrt(degrees * Math.expm1((deviations ** 2 * (degrees - 1.5)) / (degrees - 1) ** 2));
}
