import { RowgateError } from '../data/errors.js';
import type { RunIdentity } from '../data/invalid-row.js';
import { readValue } from '../data/read-value.js';
import { Moment } from '../data/value.js';
import { type Span, windowsOf } from '../engine/windows/span.js';
import { RunHistory } from '../history/run-history.js';
import { openHistoryStore } from '../history/stores/open-store.js';
import { MOST_RUNS } from '../report/html/trend.js';
import { isMonitor } from '../rules/monitors.js';
import type { Suite } from '../rules/suite.js';
import { clockOf } from './defaults.js';
import type { RunOptions } from './options.js';

/** Nothing is read until it is loaded. */
export async function openHistory(suite: Suite, options: RunOptions, identity: RunIdentity): Promise<RunHistory> {
  const { history, asOf, schema, report } = options;
  if (typeof history !== 'string') throw new RowgateError('--history needs a directory or a database URL.');
  const { timezone } = clockOf(identity, options.timezone);
  const { window } = windowsOf(options);
  if (window && asOf !== undefined)
    throw new RowgateError("Each window has its own time, so --as-of can't go with --window. Leave one of them out.");
  return new RunHistory(await openHistoryStore(history, schema), {
    configurationId: identity.configurationId,
    asOf: asOf === undefined ? undefined : timeOf(asOf, timezone),
    timezone,
    monitors: suite.tests.filter(isMonitor),
    shownRuns: report === undefined ? 0 : MOST_RUNS,
    whyNoVolume: (startedAt) => window && whyNoVolume(window, startedAt),
  });
}

function timeOf(asOf: string | Date, timezone: string): number {
  // Only this form means the same day to everyone.
  const isIso = typeof asOf === 'string' && /^\d{4}-\d\d-\d\d/.test(asOf);
  const read = isIso ? readValue(asOf, { kind: 'instant' }, { timezone }) : undefined;
  const time =
    read instanceof Moment ? Number(read.micros / 1000n) : asOf instanceof Date ? asOf.getTime() : Number.NaN;
  const year = new Date(time).getUTCFullYear();
  if (year >= 1 && year <= 9999) return time;
  throw new RowgateError(
    `--as-of must be a date or a time, such as 2025-03-02 or 2025-03-02T06:00:00Z, and not '${asOf}'.`,
  );
}

function whyNoVolume({ unit, amount }: Span, startedAt: Date): string | undefined {
  if (unit === 'records') return 'A window of so many records has no volume of its own.';
  return Date.now() - startedAt.getTime() < amount * 0.95 ? 'The input ended before this window did.' : undefined;
}
