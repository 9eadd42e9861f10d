import { matchColumn } from '../data/column-names.js';
import { type NamedType, TEXT } from '../data/data-type.js';
import { levelOf } from '../data/element-path.js';
import { groupBy } from '../data/groups.js';
import type { TableProfile } from '../data/profile.js';
import type { Alarm, MonitorShape } from './shape.js';
import { type BuiltInConfig, DEFAULT_THRESHOLDS, type Table, type Test } from './suite.js';

export type Monitor = Test & { readonly shape: MonitorShape };

export function isMonitor(test: Test): test is Monitor {
  return test.shape.kind === 'monitor';
}

export interface MonitorSettings extends BuiltInConfig {
  readonly volume?: boolean | undefined;
  readonly schema?: boolean | undefined;
  readonly drift?: boolean | undefined;
  /** Columns that get no drift monitor. */
  readonly ignore?: readonly string[] | undefined;
  readonly minRuns?: number | undefined;
  readonly maxRuns?: number | undefined;
  readonly tolerance?: number | undefined;
}

/** A week of nightly runs, and eight weeks. */
const [MIN_RUNS, MAX_RUNS] = [7, 56];

/** A table's monitors. `drift_<table>` stands for those of the columns that only the input can name. */
export function monitorsOf(
  table: Table,
  settings: MonitorSettings,
  written: Pick<Test, 'location' | 'tags'>,
): Monitor[] {
  const { volume = true, schema = true, drift = true, ignore = [], tolerance = 1, ...rest } = settings;
  const { minRuns = MIN_RUNS, maxRuns = MAX_RUNS, ...thresholds } = rest;
  const monitor = (watches: MonitorShape['watches']): Monitor => ({
    ...{ ...DEFAULT_THRESHOLDS, severity: 'warn', ...thresholds, ...written },
    ...{ name: `${watches}_${table.name}`, alias: `${watches}_${table.name}`, rule: watches, table: table.name },
    shape: { kind: 'monitor', watches, except: ignore, minRuns, maxRuns: Math.max(minRuns, maxRuns), tolerance },
  });
  const declared = table.columns.map(({ name }) => name).filter((name) => levelOf(name) === '');
  return [
    ...(volume ? [monitor('volume')] : []),
    ...(schema ? [monitor('schema')] : []),
    ...(drift ? withOwnMonitors(monitor('drift'), declared) : []),
  ];
}

export function standsForOthers(test: Test): test is Monitor {
  return isMonitor(test) && test.shape.watches === 'drift' && test.shape.column === undefined;
}

/** The drift monitors of those columns that `others` stands for. */
export function driftMonitors(others: Monitor, columns: readonly string[]): Monitor[] {
  return columns
    .filter((column) => matchColumn(column, others.shape.except).length === 0)
    .map((column) => {
      const name = `${others.name}_${column}`;
      return { ...others, name, alias: name, shape: { ...others.shape, except: [], column } };
    });
}

/** The monitors of some columns, and then `others`, which no longer stands for them. */
function withOwnMonitors(others: Monitor, columns: readonly string[]): Monitor[] {
  const except = [...others.shape.except, ...columns];
  return [...driftMonitors(others, columns), { ...others, shape: { ...others.shape, except } }];
}

/** Lets a selection name the drift monitor of a column that the rules don't declare. */
export function withNamedMonitors(tests: readonly Test[], words: readonly string[]): Test[] {
  const standIns = tests.filter(standsForOthers).sort((a, b) => b.name.length - a.name.length);
  const unknown = [...new Set(words)].filter((word) => !/[*?[]/.test(word) && !tests.some(({ name }) => name === word));
  // The longest name wins, since `drift_orders_lines_id` is more likely about the table orders_lines.
  const named = groupBy(unknown, (word) => standIns.filter(({ name }) => word.startsWith(`${name}_`)).slice(0, 1));
  return tests.flatMap((test) => {
    const columns = standsForOthers(test) && named.get(test)?.map((word) => word.slice(test.name.length + 1));
    return columns ? withOwnMonitors(test, columns) : test;
  });
}

/** What a monitor made of a run: its alarms, or why it was skipped. */
export type Judgement = { readonly alarms: readonly Alarm[] } | { readonly skipped: string };

export type Judged = Judgement & { readonly test: Monitor };

/** A table's profile, and what each of its monitors made of that. */
export interface Observation {
  readonly profile: TableProfile;
  /** By selected test. `drift_<table>` has one for each column that it stands for, and any other has itself. */
  readonly judged: ReadonlyMap<Test, readonly Judged[]>;
  /** The table's other monitors. They report nothing, but must not learn from a run that they would have refused. */
  readonly unselected: readonly Judged[];
}

/** Compares a table's profile with its history. Without a header, as in JSON, its columns are those that some record had. */
export type Observer = (
  profile: TableProfile,
  selected: readonly Monitor[],
  run: { readonly startedAt: Date; readonly hasHeader: boolean },
) => Observation;

export const NEEDS_HISTORY = 'Monitors were skipped, since they learn from earlier runs. Keep those with --history.';

/** A monitor has one result row for each alarm. */
export const ALARM_COLUMNS: readonly NamedType[] = ['measure', 'value', 'explanation'].map((name) => ({
  name,
  type: TEXT,
}));

export function alarmRow({ measure, value, explanation }: Alarm): (string | null)[] {
  return [measure, value, explanation];
}

const MOST_TOLD = 5;

/** The alarms, for a test's message. */
export function alarmsText(alarms: readonly Alarm[]): string {
  const more = alarms.length > MOST_TOLD ? [`And ${alarms.length - MOST_TOLD} more.`] : [];
  return [...alarms.slice(0, MOST_TOLD).map(({ explanation }) => explanation), ...more].join('\n');
}
