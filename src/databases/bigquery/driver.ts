import { messageOf } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import { type ConnectOptions, type Database, DatabaseError, type QueryResult } from '../database.js';
import { openApi } from './api.js';
import { bigqueryCatalog } from './catalog.js';
import { bigquery } from './dialect.js';
import { cellText, columnOf, type Field } from './fields.js';
import { Jobs, type ResultPage } from './jobs.js';
import { parseBigQueryUrl } from './url.js';

/** It starts as a query, and no second statement can follow. */
const PLAINLY_A_QUERY = /^[\s(]*(?:select|with)\b[^;]*$/i;

/** BigQuery has no connections: each statement is a job of its own. */
export async function openBigQuery(url: string, options: ConnectOptions = {}): Promise<Database> {
  const target = parseBigQueryUrl(url);
  const { label } = target;
  const api = await openApi(target);
  const jobs = new Jobs(api, target, options.tag);
  // A wrong project or a missing right would otherwise be reported once for each table.
  await jobs.statementType('SELECT 1').catch((error: unknown) => {
    throw new DatabaseError(`Can't connect to ${label}: ${messageOf(error)}`, true);
  });

  const run = async (sql: string): Promise<ResultPage> => {
    if (options.readOnly && !PLAINLY_A_QUERY.test(sql) && (await jobs.statementType(sql)) !== 'SELECT')
      throw new DatabaseError(`${label} is open read-only, so it takes nothing but a single query`);
    return jobs.run(sql);
  };

  async function* chunks(first: ResultPage, fields: readonly Field[]): AsyncGenerator<TextRow[]> {
    const timezone = options.timezone ?? 'UTC';
    for (let page = first; ; page = await jobs.page(first.jobReference, page.pageToken)) {
      yield (page.rows ?? []).map(({ f }) => fields.map((field, at) => cellText(field, f[at]!, timezone)));
      if (!page.pageToken) return;
    }
  }

  return {
    label,
    dialect: bigquery,
    catalog: bigqueryCatalog(api, jobs, target),
    execute: async (sql) => void (await run(sql)),
    async query(sql): Promise<QueryResult> {
      const first = await run(sql);
      const fields = first.schema?.fields ?? [];
      return { columns: fields.map(columnOf), rows: chunks(first, fields) };
    },
    cancel: () => jobs.cancel(),
    close: () => jobs.cancel(),
  };
}
