import type { NumberProfile } from '../../data/profile.js';
import type { Alarm } from '../../rules/shape.js';
import { categoryAlarms } from './categories.js';
import {
  type Comparison,
  type Counted,
  countText,
  DRIFT_DEVIATIONS,
  departure,
  type Measure,
  shareMeasure,
} from './departure.js';

/** On the arcsine scale: from 0% to 0.4%, from 5% to 8%, or from 50% to 56%. */
const LEAST_SHARE_CHANGE = 0.06;
const LEAST_DISTINCT_CHANGE = 0.35;
/** A smaller one goes unreported where the numbers themselves vary by more. */
const [LEAST_SIZE_CHANGE, PLAIN_SIZE_CHANGE] = [0.05, 0.2];

export function driftAlarms(comparison: Comparison<Counted>): Alarm[] {
  const { name: column, numbers } = comparison.now.subject;
  const alarm = (measure: string, how: Measure<Counted>, sentence: (shown: string) => string): Alarm[] => {
    const found = departure(comparison, how);
    if (found === undefined) return [];
    const value = String(Number(found.figure.toPrecision(6)));
    return [{ measure, column, value, explanation: `${sentence(found.shown)}; ${found.usual}.` }];
  };
  const share = (partOf: Parameters<typeof shareMeasure<Counted>>[0]): Measure<Counted> =>
    shareMeasure(partOf, LEAST_SHARE_CHANGE);
  const ofNumbers = (part: 'zeros' | 'negatives'): Measure<Counted> =>
    share(({ numbers: each }) => each && [each[part], each.count]);

  const ofValues = [
    ...(numbers
      ? alarm('typical_size', typicalSize(numbers), (shown) => `The typical size of ${column} is ${shown}`)
      : []),
    ...alarm('zero_share', ofNumbers('zeros'), (shown) => `${column} is 0 in ${shown} of its numbers`),
    ...alarm('negative_share', ofNumbers('negatives'), (shown) => `${column} is negative in ${shown} of its numbers`),
    ...alarm(
      'non_number_share',
      share(({ numbers: each, values }) => each && [values - each.count, values]),
      (shown) => `${column} is not a number in ${shown} of its values`,
    ),
  ];
  // A change of unit replaces every category too, which would only repeat the news.
  if (ofValues.length === 0) ofValues.push(...categoryAlarms(comparison));
  if (ofValues.length === 0) ofValues.push(...distinctAlarms(comparison));
  const nulls = share(({ nulls: count, records }) => [count, records]);
  return [...alarm('null_share', nulls, (shown) => `${column} is NULL in ${shown} of records`), ...ofValues];
}

/** The geometric mean. A change of unit moves its logarithm by a constant, and a few wild values hardly move it. */
function typicalSize(now: NumberProfile): Measure<Counted> {
  const spreadOf = (numbers: NumberProfile): number => Math.log(numbers.geometric_deviation ?? 1);
  return {
    read({ numbers }) {
      if (!numbers?.geometric_mean) return undefined;
      const noise = spreadOf(numbers) / Math.sqrt(numbers.count - numbers.zeros);
      return { figure: numbers.geometric_mean, value: Math.log(numbers.geometric_mean), noise };
    },
    figureOf: Math.exp,
    format: (figure) => figure.toLocaleString('en-US', { maximumSignificantDigits: 3 }),
    deviations: DRIFT_DEVIATIONS,
    least: Math.min(Math.max(spreadOf(now) / 2, LEAST_SIZE_CHANGE), PLAIN_SIZE_CHANGE),
  };
}

/** More records have more keys but no more categories, so both the count and its share of the values must have moved. */
function distinctAlarms(comparison: Comparison<Counted>): Alarm[] {
  const measure = (isShare: boolean): Measure<Counted> => ({
    read: ({ distinct, values }) =>
      distinct === 0
        ? undefined
        : { figure: distinct, value: Math.log(distinct / (isShare ? values : 1)), noise: 0.5 / Math.sqrt(distinct) },
    figureOf: Math.exp,
    format: countText,
    deviations: DRIFT_DEVIATIONS,
    least: LEAST_DISTINCT_CHANGE,
  });
  const count = departure(comparison, measure(false));
  if (count === undefined || !(count.distance * (departure(comparison, measure(true))?.distance ?? 0) > 0)) return [];
  const { name: column, distinct } = comparison.now.subject;
  const explanation = `The number of different values in ${column} is ${count.shown}; ${count.usual}.`;
  return [{ measure: 'distinct', column, value: String(distinct), explanation }];
}
