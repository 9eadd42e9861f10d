import { looseName } from '../../data/column-names.js';
import { groupBy } from '../../data/groups.js';
import type { ColumnProfile, ProfileType } from '../../data/profile.js';
import type { Alarm } from '../../rules/shape.js';
import { type Comparison, lastRuns } from './departure.js';

const NUMBERS: readonly ProfileType[] = ['integer', 'decimal', 'float', 'number'];

/** Columns that came, went or changed their type. One that some runs lack anyway, as JSON's fields may, is not missed. */
export function schemaAlarms({ past: all, now }: Comparison): Alarm[] {
  // JSON with no records has no fields.
  const past = all.filter(({ subject }) => subject.columns.length > 0);
  const { name: table, columns } = now.subject;
  if (past.length === 0 || columns.length === 0) return [];
  const sightings = past.flatMap(({ subject, isAccepted }, run) =>
    subject.columns.map((column) => ({ column, run, isAccepted })),
  );
  const earlier = groupBy(sightings, ({ column }) => [looseName(column.name)]);
  const lastAccepted = past.findLastIndex(({ isAccepted }) => isAccepted);
  const alarms = columns.flatMap(({ name: column, type }): Alarm | [] => {
    const seen = earlier.get(looseName(column));
    if (seen === undefined) {
      const explanation = `${table} has a new column, ${column}, which it did not have in ${lastRuns(past.length)}.`;
      return { measure: 'column_added', column, value: type, explanation };
    }
    const typed = seen.filter((each) => isClear(each.column.type));
    const recent = typed.filter(({ run }) => run >= lastAccepted);
    const usual = (recent.length > 0 ? recent : typed).map((each) => each.column.type);
    if (!isClear(type) || usual.length === 0 || usual.some((each) => agree(each!, type))) return [];
    const explanation = `${column} is ${type}; in ${lastRuns(usual.length)} it was ${[...new Set(usual)].join(' or ')}.`;
    return { measure: 'type', column, value: type, explanation };
  });

  const present = new Set(columns.map(({ name }) => looseName(name)));
  for (const [key, seen] of earlier) {
    const [runs, first] = [new Set(seen.map(({ run }) => run)).size, seen[0]!];
    const wasAlwaysThere = (first.run === 0 || first.isAccepted) && runs === past.length - first.run;
    if (present.has(key) || !wasAlwaysThere) continue;
    const explanation = `${table} has lost the column ${first.column.name}, which it had in ${lastRuns(runs)}.`;
    alarms.push({ measure: 'column_removed', column: first.column.name, value: null, explanation });
  }
  return alarms;
}

function isClear(type: ColumnProfile['type']): type is ProfileType {
  return type !== null && type !== 'mixed';
}

function agree(a: ProfileType, b: ProfileType): boolean {
  return a === b || ([a, b].includes('number') && NUMBERS.includes(a) && NUMBERS.includes(b));
}
