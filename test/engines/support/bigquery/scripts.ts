import { bigquery } from '../../../../src/databases/bigquery/dialect.js';
import { allRows } from '../../../../src/databases/database.js';
import { compileScript } from '../../../../src/pushdown/script.js';
import { newIdentity } from '../../../../src/run/defaults.js';
import { sqlSettingsOf } from '../../../../src/run/sql-settings.js';
import { connected, run } from '../../../pushdown/support/source.js';

/** The export table's rows, as far as `verdictsOf` reads them. */
export async function exportedRows(url, schema, name) {
  const rows = await run(url, `select RULE_NAME, RECORD_ID from ${schema}.ATA_INVALID_RECORDS_${name}`);
  return rows.map(([RULE_NAME, RECORD_ID]) => ({ RULE_NAME, RECORD_ID }));
}

/** Runs what `rowgate compile` prints as one job, and gives its verdicts and its export in the form of a run's. */
export async function runScript(url, suite, options) {
  const settings = sqlSettingsOf({ timezone: 'UTC', ...options }, newIdentity(suite));
  const script = await compileScript(suite, suite.tests, { ...settings, dialect: bigquery, exportName: 'script' });
  const verdicts = await connected(url, (database) => allRows(database, script.statements.join(';\n')));
  const results = verdicts
    .filter(([name, , status]) => !name.startsWith('not_empty_') || status !== 'pass')
    .map(([name, , status, ...counts]) => {
      const [failures, failed_records, evaluated_records] = counts.map((count) => count && Number(count));
      return { name, status, failures, failed_records, evaluated_records };
    });
  return { summary: { results }, rows: await exportedRows(url, options.schema, 'script'), broken: script.broken };
}
