import { matchColumn } from '../../data/column-names.js';
import type { TableProfile } from '../../data/profile.js';
import { instantToLocal } from '../../data/time-zone.js';
import type { Judgement, Monitor } from '../../rules/monitors.js';
import { isNamed, type PastRun, teaches } from '../past-runs.js';
import type { Comparison, Counted, Sighted } from './departure.js';
import { driftAlarms } from './drift.js';
import { schemaAlarms } from './schema.js';
import { volumeAlarms } from './volume.js';

const MILLISECONDS_PER_DAY = 86_400_000;

/** A table's profile, and the runs that it is compared with. */
export interface Occasion {
  readonly profile: TableProfile;
  readonly hasHeader: boolean;
  readonly time: number;
  /** It decides the day of the week. */
  readonly timezone: string;
  /** Newest first. */
  readonly past: readonly PastRun[];
}

/** Gives the function that judges each of the table's monitors. */
export function monitorJudge({ profile, hasHeader, time, timezone, past }: Occasion): (monitor: Monitor) => Judgement {
  const dayOf = (at: number): Pick<Sighted, 'days' | 'weekday'> => ({
    days: (at - time) / MILLISECONDS_PER_DAY,
    weekday: new Date(Number(instantToLocal(BigInt(at) * 1000n, timezone) / 1000n)).getUTCDay(),
  });
  const days = past.map((run) => dayOf(run.time));
  const today = dayOf(time);

  return ({ name, shape: { watches, column, minRuns, maxRuns, tolerance } }) => {
    const judge = <Subject>(
      subjectOf: (table: TableProfile) => Subject | undefined,
      alarmsOf: (comparison: Comparison<Subject>) => Extract<Judgement, { alarms: unknown }>['alarms'],
    ): Judgement => {
      const sighted = past.flatMap((run, place) => {
        const isAccepted = isNamed(name, run.table.accepted);
        // A run that is repeated must not be compared with itself, unless that is what a user has accepted.
        const subject = teaches(run, name) && (run.time < time || isAccepted) ? subjectOf(run.table) : undefined;
        return subject === undefined ? [] : { ...days[place]!, subject, isAccepted };
      });
      const lacking = minRuns - sighted.length;
      if (lacking > 0)
        return {
          skipped: `It needs ${lacking} more run${lacking === 1 ? '' : 's'} of history, and has ${sighted.length}.`,
        };
      const now = { ...today, subject: subjectOf(profile)!, isAccepted: false };
      return { alarms: alarmsOf({ past: sighted.slice(0, maxRuns).reverse(), now, minRuns, tolerance }) };
    };
    if (watches === 'volume') return judge((table) => (table.is_cut ? undefined : table), volumeAlarms);
    if (watches === 'schema')
      return judge(
        (table) => table,
        (comparison) => schemaAlarms(comparison, hasHeader),
      );
    if (profile.records === 0) return { skipped: `${profile.name} has no records.` };
    if (countedIn(profile, column!) === undefined) return { skipped: `${profile.name} has no column '${column}'.` };
    return judge((table) => countedIn(table, column!), driftAlarms);
  };
}

function countedIn({ columns, records }: TableProfile, name: string): Counted | undefined {
  const column = columns[matchColumn(name, columns)[0] ?? -1];
  return column && records > 0 ? Object.assign({ records, values: records - column.nulls }, column) : undefined;
}
