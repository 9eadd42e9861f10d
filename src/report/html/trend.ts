import type { PastRun } from '../../history/past-runs.js';
import type { TestResult } from '../../verdict/summary.js';
import type { Report, ReportedTest } from './report.js';

export const MOST_RUNS = 30;

export interface TrendPoint {
  readonly time: Date;
  readonly rows: number;
  /** With a history: how the test ended, or for a volume, whether it raised an alarm. */
  readonly status?: TestResult['status'] | undefined;
}

/** A test's figure in each of the history's runs that had it, clean ones included. Undefined if only this one did. */
export function figureTrend({ name, table }: TestResult, { runs }: Report): TrendPoint[] | undefined {
  const points = (runs?.get(table ?? '') ?? []).flatMap(({ time, results }) => {
    const { failures = null, status } = results.find((result) => result.name === name) ?? {};
    return failures === null ? [] : { time: new Date(time), rows: failures, status };
  });
  return points.length > 1 ? points : undefined;
}

export function volumeTrend(runs: readonly PastRun[]): TrendPoint[] {
  return runs.map(({ time, table, results }) => ({
    time: new Date(time),
    rows: table.records,
    status: results.find(({ name, failures }) => failures && name === `volume_${table.name}`)?.status,
  }));
}

/**
 * Each test's count of invalid rows in the latest runs and then in this one, keyed by name as in the export table. A
 * test has a trend only if there are earlier runs, and it has rows in some run.
 */
export function trendsOf({ history, tests, identity }: Report): Map<string, TrendPoint[]> {
  const runs = new Map<string, { time: Date; rows: Map<string, number> }>();
  for (const { processingId, time, rule, rows } of history) {
    if (Number.isNaN(time.getTime())) continue;
    if (!runs.has(processingId)) runs.set(processingId, { time, rows: new Map() });
    runs.get(processingId)!.rows.set(rule, rows);
  }
  if (runs.size === 0) return new Map();
  const now = new Map<string, number>();
  for (const test of tests.filter(({ result }) => result.failures !== null)) {
    now.set(test.result.name, (now.get(test.result.name) ?? 0) + rowsOf(test));
  }
  const shown = [...runs.values(), { time: identity.startedAt, rows: now }].slice(-MOST_RUNS);
  const trends = [...now.keys()].map((name): [string, TrendPoint[]] => [
    name,
    shown.map(({ time, rows }) => ({ time, rows: rows.get(name) ?? 0 })),
  ]);
  return new Map(trends.filter(([, points]) => points.some(({ rows }) => rows > 0)));
}

/** The invalid rows of a test in this run. Where it ran in a database, its counts stand in for them. */
function rowsOf({ result, sample }: ReportedTest): number {
  return sample?.total ?? result.failed_records ?? result.failures ?? 0;
}
