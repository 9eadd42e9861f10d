import type { ColumnProfile, TableProfile } from '../../data/profile.js';
import { type Point, type Range, usualRange } from './usual-range.js';

/** A run as a monitor sees it. */
export interface Sighted<Subject = TableProfile> extends Omit<Point, 'value'> {
  readonly subject: Subject;
  /** A user has accepted its alarm as a lasting change. */
  readonly isAccepted: boolean;
}

/** A column in one run. */
export interface Counted extends ColumnProfile {
  readonly records: number;
  /** How many are not NULL. */
  readonly values: number;
}

/** What a monitor compares. */
export interface Comparison<Subject = TableProfile> {
  /** Oldest first. */
  readonly past: readonly Sighted<Subject>[];
  readonly now: Sighted<Subject>;
  readonly minRuns: number;
  readonly tolerance: number;
}

/** One run's figure. */
export interface Reading {
  /** As people read it. */
  readonly figure: number;
  /** On the scale of the fit. */
  readonly value: number;
  /** The deviation of `value` that chance alone gives, in a run of this size. */
  readonly noise: number;
}

export interface Measure<Subject> {
  /** Undefined where a run has no such figure. */
  read(subject: Subject): Reading | undefined;
  /** From a value back to its figure. */
  figureOf(value: number): number;
  format(figure: number): string;
  /** How rare a false alarm must be, as deviations of the normal distribution. */
  readonly deviations: number;
  /** A smaller change of the value is never worth an alarm. */
  readonly least: number;
}

export interface Departure {
  /** From the expected value. It is negative for a fall. */
  readonly distance: number;
  readonly figure: number;
  readonly shown: string;
  /** "in the last 28 runs it was 4% to 6%" */
  readonly usual: string;
}

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];
const DAYS_PER_WEEK = WEEKDAYS.length;
const FEWEST_TO_FIT = 4;

/** Undefined if the run's figure is within its usual range, or too few runs have one. */
export function departure<Subject>(comparison: Comparison<Subject>, measure: Measure<Subject>): Departure | undefined {
  const { now, minRuns, tolerance } = comparison;
  const { deviations, least, format } = measure;
  const reading = measure.read(now.subject);
  const points: (Point & Reading & { value: number; isAccepted: boolean })[] = [];
  for (const { subject, days, weekday, isAccepted } of comparison.past) {
    const read = measure.read(subject);
    if (read) points.push({ days, weekday, isAccepted, figure: read.figure, value: read.value, noise: read.noise });
  }
  if (reading === undefined || points.length < minRuns) return undefined;
  // Most figures barely move, and need no fit.
  const floor = Math.max(deviations * reading.noise, least) * tolerance;
  if (points.slice(-DAYS_PER_WEEK).every(({ value }) => Math.abs(reading.value - value) <= floor)) return undefined;

  const rangeFor = (earlier: typeof points, at: Omit<Point, 'value'>, { noise }: Reading): Range => {
    const range = usualRange(earlier, at, deviations, Math.max(noise, least / deviations));
    // A run that is smaller than the earlier ones is noisier than they were.
    const extra = Math.max(0, noise ** 2 - earlier.reduce((sum, each) => sum + each.noise ** 2, 0) / earlier.length);
    const width = Math.max(Math.sqrt(range.width ** 2 + deviations ** 2 * extra), deviations * noise, least);
    return { ...range, width: width * tolerance };
  };
  // An accepted change moves the earlier runs to its level, so that their rhythm and spread still teach.
  let since = 0;
  for (const [place, point] of points.entries()) {
    if (!point.isAccepted || place === 0) continue;
    const earlier = points.slice(0, place);
    const { centre, width } =
      place < FEWEST_TO_FIT ? { centre: earlier.at(-1)!.value, width: least } : rangeFor(earlier, point, point);
    if (Math.abs(point.value - centre) <= width) continue;
    for (const each of earlier) each.value += point.value - centre;
    since = place;
  }

  const { centre, width, isWeekly, grows } = rangeFor(points, now, reading);
  const distance = reading.value - centre;
  // Growth may come with each run, as that of ids does, and not with the time between runs.
  const hasSlowed = grows && !isWeekly && (reading.value - points.at(-1)!.value) * distance <= 0;
  if (Math.abs(distance) <= width || hasSlowed) return undefined;
  const figures = points.slice(since).map(({ figure }) => figure);
  const [low, high] = [Math.min(...figures), Math.max(...figures)];
  const span = [...new Set([format(low), format(high)])].join(' to ');
  const day = isWeekly ? ` on a ${WEEKDAYS[now.weekday]}` : '';
  const isAmongThem = reading.figure >= low && reading.figure <= high;
  const expected = isAmongThem ? `, but about ${format(measure.figureOf(centre))} was expected${day || ' by now'}` : '';
  const usual = `in ${lastRuns(figures.length)} it was ${span}${expected}`;
  return { distance, figure: reading.figure, shown: format(reading.figure), usual };
}

export function lastRuns(count: number): string {
  return count === 1 ? 'the last run' : `the last ${count} runs`;
}

/** What is expected this often is absent by chance once in 22,000 runs. */
export const FEWEST_MISSED = 10;

/** A table has some hundred measures of drift, and all must stay quiet on an ordinary night. */
export const DRIFT_DEVIATIONS = 4.2;

/** A share of some cells. On the arcsine scale, its noise depends only on their number. */
export function shareMeasure<Subject>(
  partOf: (subject: Subject) => readonly [part: number, whole: number] | undefined,
  least: number,
): Measure<Subject> {
  return {
    read(subject) {
      const [part, whole] = partOf(subject) ?? [0, 0];
      if (whole === 0) return undefined;
      const value = Math.asin(Math.sqrt(Math.min(1, (part + 3 / 8) / (whole + 3 / 4))));
      return { figure: part / whole, value, noise: 0.5 / Math.sqrt(whole) };
    },
    figureOf: (value) => Math.sin(Math.max(0, value)) ** 2,
    format: percentText,
    deviations: DRIFT_DEVIATIONS,
    least,
  };
}

/** Only all is 100%, and only none is 0%. */
export function percentText(share: number): string {
  const fromEnd = Math.min(share, 1 - share) * 100;
  const places = fromEnd >= 1 || fromEnd <= 0 ? 0 : Math.min(6, Math.ceil(-Math.log10(fromEnd)));
  return `${Number((share * 100).toFixed(places))}%`;
}

export function countText(count: number): string {
  return Math.round(count).toLocaleString('en-US');
}
