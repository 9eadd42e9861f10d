import { groupBy } from '../data/groups.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { isStatementError } from '../databases/database.js';
import { isMonitor, type Observation, type Observer } from '../rules/monitors.js';
import { type Test, tablesReadBy } from '../rules/suite.js';
import { mayQuoteMasked } from './compile/ephemeral.js';
import { profileTable } from './profile-table.js';
import { type SourceDatabase, shortMessage } from './source.js';
import type { SourceTables } from './source-tables.js';

export interface Observed {
  readonly observations: readonly Observation[];
  /** The tests to run. Each monitor now has its alarms, or else is in `skipped` or broken. */
  readonly tests: readonly Test[];
  readonly skipped: ReadonlyMap<Test, string>;
  readonly notices: readonly string[];
}

/** Profiles each table that the tests read, and has its monitors judge that. */
export async function observeTables(
  source: SourceDatabase,
  { compilation, missing }: SourceTables,
  tests: readonly Test[],
  observe: Observer,
  { startedAt }: RunIdentity,
): Promise<Observed> {
  const observations: Observation[] = [];
  const notices: string[] = [];
  const skipped = new Map<Test, string>();
  const replacements = new Map<Test, Test[]>();
  for (const [name, own] of groupBy(tests, tablesReadBy)) {
    const monitors = own.filter(isMonitor);
    // The monitors of a missing table report it, as its other tests do.
    if (missing.has(name)) continue;
    const table = compilation.tableOf(name);
    try {
      observations.push(
        observe(await profileTable(source, table, compilation), monitors, { startedAt, hasHeader: true }),
      );
    } catch (error) {
      if (!isStatementError(error)) throw error;
      const cause = mayQuoteMasked(table)
        ? 'Its reason is withheld, since it could quote a masked value.'
        : shortMessage(error);
      const reason = `${source.label} refused to profile ${name}, so the history lacks that table. ${cause}`;
      notices.push(reason);
      for (const test of monitors) replacements.set(test, [{ ...test, shape: { kind: 'broken', reason } }]);
      continue;
    }
    for (const [given, judged] of observations.at(-1)!.judged) {
      const answered = judged.map(({ test, ...judgement }) => {
        if ('alarms' in judgement) return { ...test, shape: { ...test.shape, alarms: judgement.alarms } };
        skipped.set(test, judgement.skipped);
        return test;
      });
      replacements.set(given, answered);
    }
  }
  return { observations, notices, skipped, tests: tests.flatMap((test) => replacements.get(test) ?? test) };
}
