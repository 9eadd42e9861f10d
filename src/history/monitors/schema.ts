import { looseName } from '../../data/column-names.js';
import { groupBy } from '../../data/groups.js';
import type { ColumnProfile, ProfileType } from '../../data/profile.js';
import type { Alarm } from '../../rules/shape.js';
import { type Comparison, FEWEST_MISSED, lastRuns } from './departure.js';

const NUMBERS: readonly ProfileType[] = ['integer', 'decimal', 'float', 'number'];
const DATES: readonly ProfileType[] = ['date', 'timestamp'];

/** A column that only working days have is never in so many nightly runs on end. */
const RUNS_TO_SETTLE = 7;

/** Columns that came, went or changed their type. One that some runs lack anyway, as JSON's fields may, is not missed. */
export function schemaAlarms({ past: all, now }: Comparison, hasHeader: boolean): Alarm[] {
  // JSON with no records has no fields.
  const past = all.filter(({ subject }) => subject.columns.length > 0);
  const { name: table, columns } = now.subject;
  if (past.length === 0 || columns.length === 0) return [];
  const sightings = past.flatMap(({ subject }, run) => subject.columns.map((column) => ({ column, run })));
  const earlier = groupBy(sightings, ({ column }) => [looseName(column.name)]);
  const lastAccepted = past.findLastIndex(({ isAccepted }) => isAccepted);
  /** If a run of this size was sure to have the column: in how many runs on end it had been. Otherwise 0. */
  const settledRuns = (seen: typeof sightings, records: number): number => {
    const runs = [...new Set(seen.map(({ run }) => run))];
    const streak = runs.filter((run, place) => runs.at(-1)! - run === runs.length - 1 - place);
    const first = streak[0]!;
    if (first > 0 && !past[first]!.isAccepted && streak.length < RUNS_TO_SETTLE) return 0;
    const total = (of: (each: (typeof seen)[number]) => number): number =>
      seen.reduce((sum, each) => sum + of(each), 0);
    const share = 1 - total(({ column }) => column.nulls) / total(({ run }) => past[run]!.subject.records);
    // A field that has never had a value was there as a written null.
    const isSparse = !hasHeader && share > 0 && share < 1 && share * records < FEWEST_MISSED;
    return isSparse ? 0 : streak.length;
  };
  const alarms = columns.flatMap(({ name: column, type }): Alarm | [] => {
    const seen = earlier.get(looseName(column));
    const goneSince = seen ? seen.at(-1)!.run + 1 : 0;
    // One whose loss was accepted is new again.
    if (seen === undefined || (past[goneSince]?.isAccepted && settledRuns(seen, past[goneSince].subject.records) > 0)) {
      const explanation = `${table} has a new column, ${column}, which it did not have in ${lastRuns(past.length - goneSince)}.`;
      return { measure: 'column_added', column, value: type, explanation };
    }
    const typed = seen.filter((each) => isClear(each.column.type));
    const recent = typed.filter(({ run }) => run >= lastAccepted);
    const usual = (recent.length > 0 ? recent : typed).map((each) => each.column.type);
    const isRetyped = isClear(type) && usual.length > 0 && !usual.some((each) => agree(each!, type));
    // Drift counts the values that are not numbers, but not those that are not dates.
    const hasLostDates = type === 'mixed' && seen.every((each) => DATES.includes(each.column.type!));
    if (!isRetyped && !hasLostDates) return [];
    const explanation = `${column} is ${type}; in ${lastRuns(usual.length)} it was ${[...new Set(usual)].join(' or ')}.`;
    return { measure: 'type', column, value: type, explanation };
  });

  const present = new Set(columns.map(({ name }) => looseName(name)));
  for (const [key, seen] of earlier) {
    const { column, run } = seen.at(-1)!;
    const runs = present.has(key) || run < past.length - 1 ? 0 : settledRuns(seen, now.subject.records);
    if (runs === 0) continue;
    const explanation = `${table} has lost the column ${column.name}, which it had in ${lastRuns(runs)}.`;
    alarms.push({ measure: 'column_removed', column: column.name, value: null, explanation });
  }
  return alarms;
}

function isClear(type: ColumnProfile['type']): type is ProfileType {
  return type !== null && type !== 'mixed';
}

function agree(a: ProfileType, b: ProfileType): boolean {
  return a === b || ([a, b].includes('number') && NUMBERS.includes(a) && NUMBERS.includes(b));
}
