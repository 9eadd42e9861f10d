import { matchColumn } from '../data/column-names.js';
import { groupBy } from '../data/groups.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { Publication } from '../export/publication.js';
import {
  alarmsText,
  driftMonitors,
  type Judged,
  type Monitor,
  type Observation,
  type Observer,
  standsForOthers,
} from '../rules/monitors.js';
import { type Test, tablesReadBy } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import { monitorJudge } from './monitors/judge.js';
import { isNamed, type PastRun, PastRuns } from './past-runs.js';
import { HISTORY_FORMAT, type RecordedResult, type RunRecord, type TableRecord } from './run-record.js';
import type { HistoryStore } from './stores/history-store.js';

export interface HistorySettings {
  readonly configurationId: string;
  /** In milliseconds. Default: when each run starts. */
  readonly asOf: number | undefined;
  readonly timezone: string;
  /** All that the rules have, selected or not. */
  readonly monitors: readonly Monitor[];
  /** How many earlier runs a report will draw. */
  readonly shownRuns: number;
  /** Why a run that started then has no volume to compare. */
  whyNoVolume(startedAt: Date): string | undefined;
}

/** The history of one set of rules, as a run or a stream of windows uses it: it judges their monitors, and records them. */
export class RunHistory {
  /** Some monitor has seen its table, even if it had too little history to judge it. */
  hasMonitored = false;
  private readonly tables = new Map<string, PastRuns>();
  private readonly monitors: ReadonlyMap<string | null, readonly Monitor[]>;
  private lastTime = 0;

  constructor(
    private readonly store: HistoryStore,
    private readonly settings: HistorySettings,
  ) {
    this.monitors = groupBy(settings.monitors, ({ table }) => [table]);
  }

  /** Reads as far back as the tests need. */
  async load(tests: readonly Test[]): Promise<void> {
    const { configurationId, asOf = Date.now(), shownRuns } = this.settings;
    await this.store.prepare();
    this.tables.clear();
    for (const name of new Set(tests.flatMap(tablesReadBy))) {
      const wanted = (this.monitors.get(name) ?? []).reduce(
        (most, { shape }) => Math.max(most, shape.maxRuns),
        shownRuns,
      );
      // One of them may be an earlier attempt at this run.
      if (wanted > 0) this.tables.set(name, new PastRuns(wanted + 1));
    }
    const open = new Set(this.tables.keys());
    for await (const record of this.store.read(configurationId)) {
      for (const run of Date.parse(record.as_of) <= asOf ? pastRunsIn(record) : []) {
        const { name } = run.table;
        if (open.has(name)) this.tables.get(name)!.addEarlier(run);
        if (this.tables.get(name)?.isComplete) open.delete(name);
      }
      if (open.size === 0) break;
    }
  }

  /** Newest first. After `record`, that run is the first. */
  runsOf(table: string): readonly PastRun[] {
    return this.tables.get(table)?.runs ?? [];
  }

  readonly observe: Observer = (profile, selected, { startedAt, hasHeader }) => {
    const { timezone, whyNoVolume } = this.settings;
    const time = this.timeOf(startedAt);
    const judge = monitorJudge({ profile, hasHeader, time, timezone, past: this.runsOf(profile.name) });
    const noVolume = whyNoVolume(startedAt);
    const judged = (test: Monitor): Judged =>
      test.shape.watches === 'volume' && noVolume !== undefined
        ? { skipped: noVolume, test }
        : { ...judge(test), test };
    const names = profile.columns.map(({ name }) => name);
    const expanded = (test: Monitor): Monitor[] => (standsForOthers(test) ? driftMonitors(test, names) : [test]);
    this.hasMonitored ||= selected.some(
      ({ shape: { column } }) => column === undefined || matchColumn(column, profile.columns).length > 0,
    );
    const selectedNames = new Set(selected.flatMap(expanded).map(({ name }) => name));
    const others = (this.monitors.get(profile.name) ?? []).flatMap(expanded);
    return {
      profile: noVolume === undefined ? profile : { ...profile, is_cut: true },
      judged: new Map(selected.map((test) => [test, expanded(test).map(judged)])),
      unselected: others.filter(({ name }) => !selectedNames.has(name)).map(judged),
    };
  };

  /** @param publication Without one, the record is published now. */
  async record(
    summary: Summary,
    observations: readonly Observation[],
    { startedAt }: RunIdentity,
    publication: Publication | undefined,
  ): Promise<void> {
    const { configurationId } = this.settings;
    const time = this.timeOf(startedAt);
    this.lastTime = time;
    // Two tables' monitors may share a name, as those of orders.lines_id and orders_lines.id do.
    const told = new Map<string, string>();
    const keyOf = ({ table, name }: Pick<Test, 'table' | 'name'>): string => JSON.stringify([table, name]);
    const tables = observations.map(({ profile, judged, unselected }): TableRecord => {
      const { name, columns, ...counts } = profile;
      const alarms = [...judged.values(), unselected].flat().flatMap((each) => {
        if (!('alarms' in each) || each.alarms.length === 0) return [];
        told.set(keyOf(each.test), alarmsText(each.alarms));
        return each.test.name;
      });
      // This record takes the place of an earlier attempt's, and must not undo what was accepted there.
      const attempt = this.runsOf(name).find((run) => run.time === time)?.table;
      return {
        ...{ name, ...counts },
        invalid_records: summary.tables.find((table) => table.name === name)?.invalid_records ?? null,
        alarms,
        accepted: attempt?.accepted.filter((monitor) => !isNamed(monitor, alarms)) ?? [],
        columns,
      };
    });
    // So that accepting such an alarm can tell what it was.
    const unreported = observations
      .flatMap(({ unselected }) => unselected)
      .filter(({ test }) => told.has(keyOf(test)))
      .map(({ test: { name, table } }) => ({
        name,
        table,
        status: 'skipped' as const,
        failures: null,
        failed_records: null,
      }));
    const results = [...summary.results, ...unreported].map(
      ({ name, table, status, failures, failed_records }): RecordedResult => ({
        ...{ name, table, status, failures, failed_records },
        ...(told.has(keyOf({ table, name })) && { message: told.get(keyOf({ table, name }))! }),
      }),
    );
    const record: RunRecord = {
      ...{
        format: HISTORY_FORMAT,
        version: 1,
        configuration_id: configurationId,
        processing_id: summary.processing_id,
      },
      ...{
        as_of: new Date(time).toISOString(),
        recorded_at: new Date().toISOString(),
        status: summary.status,
        tables,
        results,
      },
    };
    const add = (waiting: Publication): Promise<void> => this.store.add(record, waiting);
    await (publication ? add(publication) : Publication.after(add));
    for (const run of pastRunsIn(record)) {
      const past = this.tables.get(run.table.name);
      if (past) this.tables.set(run.table.name, past.withLater(run));
    }
  }

  /** A window that starts in the same millisecond as the last one must not take its place. */
  private timeOf(startedAt: Date): number {
    return this.settings.asOf ?? Math.max(startedAt.getTime(), this.lastTime + 1);
  }
}

function pastRunsIn({ as_of: asOf, tables, results }: RunRecord): PastRun[] {
  const byTable = groupBy(results, ({ table }) => [table]);
  return tables.map((table) => ({ time: Date.parse(asOf), table, results: byTable.get(table.name) ?? [] }));
}
