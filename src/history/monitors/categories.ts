import { addTo } from '../../data/groups.js';
import { FREQUENT_SHARE, type FrequentValue } from '../../data/profile.js';
import type { Alarm } from '../../rules/shape.js';
import {
  type Comparison,
  type Counted,
  departure,
  FEWEST_MISSED,
  lastRuns,
  percentText,
  shareMeasure,
} from './departure.js';

/** One or two records of a new value may be a rare one that the history has yet to meet. */
const FEWEST_NEW = 3;
/** On the arcsine scale: from 2% to 6%, or from 50% to 60%. */
const LEAST_SHARE_CHANGE = 0.1;
const MOST_NAMED = 3;
/** More different numbers than this are codes only if those that every run has make up this share of each. */
const [FEW_NUMBERS, STEADY_SHARE] = [20, 0.9];

/** A value in one earlier run. */
interface Sighting {
  readonly count: number;
  readonly share: number;
  readonly isAccepted: boolean;
}

/** Values that are new or have vanished, or else the one whose share has moved most. */
export function categoryAlarms(given: Comparison<Counted>): Alarm[] {
  const past = given.past.filter(({ subject }) => hasCategories(subject));
  if (!hasCategories(given.now.subject) || past.length < given.minRuns) return [];
  const comparison = { ...given, past };
  const earlier = new Map<string, Sighting[]>();
  for (const { subject, isAccepted } of past)
    for (const { value, count } of subject.frequent!)
      addTo(earlier, value, { count, share: count / subject.values, isAccepted });
  const alarms = areMeasurements(comparison, earlier)
    ? []
    : [...newValues(comparison, earlier), ...vanishedValues(comparison, earlier)];
  return alarms.length > 0 ? alarms : movedShare(comparison, earlier);
}

/** Each night brings a new date. */
function hasCategories({ frequent, values, earliest, type }: Counted): boolean {
  return frequent !== undefined && values > 0 && earliest === undefined && type !== null;
}

function listsAll({ frequent, values }: Counted): boolean {
  return frequent!.reduce((sum, { count }) => sum + count, 0) === values;
}

type Earlier = ReadonlyMap<string, readonly Sighting[]>;

/** Temperatures may be as few as codes are, but a new one is no news. */
function areMeasurements({ past, now }: Comparison<Counted>, earlier: Earlier): boolean {
  const { numbers, type } = now.subject;
  // Whole numbers that now have fractions are news all the same.
  if (numbers === undefined || earlier.size <= FEW_NUMBERS || type !== past.at(-1)!.subject.type) return false;
  const steady = [...earlier.values()].filter((seen) => seen.length === past.length);
  return past.some((_, run) => steady.reduce((sum, seen) => sum + seen[run]!.share, 0) < STEADY_SHARE);
}

function newValues({ past, now, tolerance }: Comparison<Counted>, earlier: Earlier): Alarm[] {
  if (!past.every(({ subject }) => listsAll(subject))) return [];
  const { name: column, frequent, values } = now.subject;
  // Where values come and go, a new one must be well beyond those that were seen only once.
  const passing = [...earlier.values()].flatMap(([first, ...more]) =>
    more.length > 0 || first!.isAccepted ? [] : first!,
  );
  const largest = Math.max(...past.map(({ subject }) => subject.values));
  const usual = passing.reduce((most, { count }) => Math.max(most, count), 1) * Math.max(1, values / largest);
  const found = frequent!.filter(({ value, count }) => !earlier.has(value) && count >= FEWEST_NEW * usual * tolerance);
  if (found.length === 0) return [];
  const share = percentText(found.reduce((sum, { count }) => sum + count, 0) / values);
  const [noun, pronoun] = found.length === 1 ? ['a new value', 'it'] : ['new values', 'they'];
  const explanation = `${column} has ${noun}, ${listed(found)}, in ${share} of its values; in ${lastRuns(past.length)} ${pronoun} never occurred.`;
  return [{ measure: 'new_value', column, value: found[0]!.value, explanation }];
}

function vanishedValues({ past, now, tolerance }: Comparison<Counted>, earlier: Earlier): Alarm[] {
  if (!listsAll(now.subject)) return [];
  const { name: column, frequent, values } = now.subject;
  const present = new Set(frequent!.map(({ value }) => value));
  const found = [...earlier].flatMap(([value, seen]) => {
    const shares = seen.map(({ share }) => share).sort((a, b) => a - b);
    const [low, middle, high] = [shares[0]!, shares[shares.length >> 1]!, shares.at(-1)!];
    const isExpected = middle * values >= FEWEST_MISSED * tolerance && low * values >= FEWEST_NEW;
    return !present.has(value) && seen.length === past.length && isExpected ? { value, low, high } : [];
  });
  const [first] = found.sort((a, b) => b.high - a.high);
  if (first === undefined) return [];
  const span = [...new Set([percentText(first.low), percentText(first.high)])].join(' to ');
  const subject = found.length === 1 ? 'it' : listed([first]);
  const explanation = `${column} is never ${listed(found, 'or')}; in ${lastRuns(past.length)} ${subject} was ${span} of its values.`;
  return [{ measure: 'vanished_value', column, value: first.value, explanation }];
}

/** A value that most runs lack has no range of its own, and is compared with the largest such value of each run. */
function movedShare(comparison: Comparison<Counted>, earlier: Earlier): Alarm[] {
  const { past, now } = comparison;
  const { name: column, frequent, values } = now.subject;
  const isRegular = (value: string): boolean => (earlier.get(value)?.length ?? 0) * 2 >= past.length;
  // Below this a value may have gone unlisted, and is too rare to matter.
  const atLeastFrequent = (count: number, { values: all }: Counted): [number, number] => [
    Math.max(count, Math.min(all, Math.max(all * FREQUENT_SHARE, 2))),
    all,
  ];
  const countOf = (value: string, run: Counted): number =>
    run.frequent!.find((each) => each.value === value)?.count ?? 0;
  const irregular = (run: Counted): FrequentValue | undefined => run.frequent!.find(({ value }) => !isRegular(value));
  const watched = new Set([
    ...frequent!.filter(({ count }) => count > values * FREQUENT_SHARE).map(({ value }) => value),
    ...[...earlier].filter(([, seen]) => seen.at(-1)!.share > FREQUENT_SHARE).map(([value]) => value),
  ]);
  const moved = [...watched].flatMap((value) => {
    if (!isRegular(value) && value !== irregular(now.subject)?.value) return [];
    const read = (run: Counted): number => (isRegular(value) ? countOf(value, run) : (irregular(run)?.count ?? 0));
    const found = departure(
      comparison,
      shareMeasure((run) => atLeastFrequent(read(run), run), LEAST_SHARE_CHANGE),
    );
    return found && (isRegular(value) || found.distance > 0) ? { value, found } : [];
  });
  // A rise names the cause, where a fall may only have made room for it.
  const [most] = moved.sort((a, b) => b.found.distance - a.found.distance);
  if (most === undefined) return [];
  const { value, found } = most;
  const isListed = countOf(value, now.subject) > 0 || listsAll(now.subject);
  const shown = isListed ? percentText(countOf(value, now.subject) / values) : `under ${found.shown}`;
  const shares = earlier.get(value)?.map(({ share }) => share) ?? [];
  const high = percentText(Math.max(FREQUENT_SHARE, ...shares));
  const isAlwaysFrequent = shares.length === past.length && Math.min(...shares) >= FREQUENT_SHARE;
  const usual =
    isAlwaysFrequent || (isRegular(value) && found.distance < 0)
      ? found.usual
      : `in ${lastRuns(past.length)} it was at most ${high}`;
  return [
    {
      measure: 'value_share',
      column,
      value,
      explanation: `${column} is ${listed([most])} in ${shown} of its values; ${usual}.`,
    },
  ];
}

function listed(found: readonly { readonly value: string }[], conjunction = 'and'): string {
  const names = found.slice(0, MOST_NAMED).map(({ value }) => `'${value}'`);
  if (found.length > MOST_NAMED) names.push(`${found.length - MOST_NAMED} more`);
  return names.length === 1 ? names[0]! : `${names.slice(0, -1).join(', ')} ${conjunction} ${names.at(-1)}`;
}
