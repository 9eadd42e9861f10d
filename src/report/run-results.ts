import type { RunIdentity } from '../data/invalid-row.js';
import type { TestResult } from '../verdict/summary.js';
import { jsonText } from './terminal-text.js';

/** A result, with the id of its node in dbt's manifest. */
export interface NodeResult {
  readonly id: string;
  readonly result: TestResult;
}

/** The release of dbt whose format and results these follow. */
const DBT_VERSION = '1.11.7';

/** dbt's words for a source's freshness. */
const FRESHNESS_STATUS = { pass: 'pass', warn: 'warn', fail: 'error', error: 'runtime error', skipped: 'skipped' };

/** dbt's run_results.json, version 6. Tests share their scans, so none has a time of its own. */
export function runResultsText(results: readonly NodeResult[], identity: RunIdentity, args: object): string {
  const [started, ended] = [identity.startedAt, new Date()];
  const timing = [{ name: 'execute', started_at: timeText(started), completed_at: timeText(ended) }];
  return jsonText({
    metadata: {
      dbt_schema_version: 'https://schemas.getdbt.com/dbt/run-results/v6.json',
      dbt_version: DBT_VERSION,
      generated_at: timeText(ended),
      invocation_id: identity.processingId,
      invocation_started_at: timeText(started),
      env: {},
    },
    results: results.map(({ id, result }) => ({
      status: id.startsWith('source.') ? FRESHNESS_STATUS[result.status] : result.status,
      timing: result.status === 'skipped' ? [] : timing,
      thread_id: 'main',
      execution_time: 0,
      adapter_response: {},
      message: messageOf(result),
      failures: failuresOf(result),
      unique_id: id,
      compiled: null,
      compiled_code: null,
      relation_name: null,
    })),
    elapsed_time: (ended.getTime() - started.getTime()) / 1000,
    args: { which: 'test', ...args },
  });
}

/** With microseconds, as dbt writes it. */
function timeText(time: Date): string {
  return time.toISOString().replace('Z', '000Z');
}

/** As in dbt, a pass has none. The format has no room for a fraction, which is rounded away from 0. */
function failuresOf({ status, failures }: TestResult): number | null {
  if (failures === null || !Number.isFinite(failures)) return null;
  return status === 'pass' ? 0 : Math.sign(failures) * Math.ceil(Math.abs(failures));
}

function messageOf({ status, message }: TestResult): string | null {
  return status === 'pass' ? null : message;
}
