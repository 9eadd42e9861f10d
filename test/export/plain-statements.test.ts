// Writing to a database that has only plain statements. DuckDB plays one, with faults put in.
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { PartlyPublished } from '../../src/data/errors.js';
import { DatabaseError } from '../../src/databases/database.js';
import { column, recordNumbers, TABLE } from './support/database-behaviour.js';
import { exportRows, invalidRows, scratchFolder, sequence, startExport } from './support/rows.js';

const LIMIT = 4000;
let url: string;
let sent: string[];
const SESSION_MS = 3_600_000;
/** It is given each statement, and what runs it. */
let intercept: (sql: string, execute: () => Promise<void>) => Promise<void>;
let onCancel: (() => void) | undefined;

vi.mock('../../src/databases/registry.js', async (original) => {
  const registry = await original();
  const connect = async (to, options) => {
    const inner = await registry.connect(to, options);
    const expiry = Date.now() + SESSION_MS;
    const inSession = async (send) => {
      if (Date.now() > expiry) throw new DatabaseError('the session has expired', true);
      return send();
    };
    return {
      dialect: { ...inner.dialect, can: { ...inner.dialect.can, transactions: 'none', statementBytes: LIMIT } },
      catalog: inner.catalog,
      label: inner.label,
      execute: (sql) => inSession(() => sent.push(sql) && intercept(sql, () => inner.execute(sql))),
      query: (sql) => inSession(() => inner.query(sql)),
      cancel: () => inner.cancel().then(onCancel),
      close: () => inner.close(),
    };
  };
  return { ...registry, connect };
});

beforeEach(() => {
  [url, sent, intercept] = [`duckdb:${join(scratchFolder(), 'plain.duckdb')}`, [], (_, execute) => execute()];
});

const PUBLISH = /^INSERT INTO \S*ATA_/;
const tables = () => column(url, 'select table_name from information_schema.tables');

/** The connection is lost once, at the first statement that matches. */
function lose(pattern: RegExp, what: 'request' | 'answer') {
  let isLost = false;
  intercept = async (sql, execute) => {
    if (isLost || !pattern.test(sql)) return execute();
    isLost = true;
    if (what === 'answer') await execute();
    throw new DatabaseError('the connection was lost', true);
  };
}

test('each statement keeps within the limit, in bytes, and the stage is dropped', async () => {
  await exportRows(url, invalidRows(40, { INVALID_VALUE: '東'.repeat(200) }));
  expect(Math.max(...sent.map((sql) => Buffer.byteLength(sql)))).toBeLessThanOrEqual(LIMIT);
  expect([await recordNumbers(url), await tables()]).toEqual([sequence(40), ['ATA_INVALID_RECORDS_shop']]);
});

test('a row that no statement can hold is an error that names the limit, and leaves nothing', async () => {
  const rows = [...invalidRows(1), ...invalidRows(1, { INVALID_VALUE: 'x'.repeat(LIMIT) })];
  await expect(exportRows(url, rows)).rejects.toThrow(/one row has 4,\d+ bytes, and duckdb takes at most 4,000/);
  expect(await tables()).toEqual([]);
});

test.each([
  [/^INSERT INTO \S*rowgate_stage/, 'request'],
  [/^INSERT INTO \S*rowgate_stage/, 'answer'],
  [/^CREATE TABLE/, 'answer'],
  [PUBLISH, 'answer'],
])('each row is written once when %s loses its %s', async (pattern, what) => {
  lose(pattern, what);
  await exportRows(url, [...invalidRows(3), ...invalidRows(1)]);
  expect([await recordNumbers(url), await tables()]).toEqual([[1, 1, 2, 3], ['ATA_INVALID_RECORDS_shop']]);
});

test("an endless stream's earlier rows are not taken for a batch that was lost", async () => {
  const stream = await startExport(url, { endless: true });
  stream.push(invalidRows(2));
  await stream.sink.durable();
  lose(PUBLISH, 'request');
  stream.push(invalidRows(1, {}, 3));
  expect((await stream.outcome).message).toContain('may still arrive');
  expect(await recordNumbers(url)).toEqual([1, 2]);
});

test('a long run with no rows to add still replaces, though its session has expired', async () => {
  await exportRows(url, invalidRows(2));
  const run = await startExport(url, { strategy: 'replace' });
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + 2 * SESSION_MS);
  await run.finish();
  expect(await recordNumbers(url)).toEqual([]);
});

test('a run that is stopped cancels its statement, and drops its stage', async () => {
  const run = await startExport(url, { endless: true });
  intercept = (sql, execute) =>
    PUBLISH.test(sql)
      ? new Promise((_, reject) => {
          onCancel = () => reject(new DatabaseError('the statement was cancelled'));
          run.subscription.unsubscribe();
        })
      : execute();
  run.push(invalidRows(1));
  await expect.poll(() => sent.at(-1), { timeout: 30_000 }).toMatch(/^DROP TABLE/);
  await run.sink.abort();
  expect([await recordNumbers(url), await tables()]).toEqual([[], ['ATA_INVALID_RECORDS_shop']]);
});

test('two runs that replace at once do not remove each other', async () => {
  const run = (id) => exportRows(url, invalidRows(1, { PROCESSING_ID: id }), { strategy: 'replace' });
  await run('earlier');
  intercept = async (sql, execute) => {
    if (!PUBLISH.test(sql)) return execute();
    intercept = (_, plain) => plain();
    await run('second');
    await execute();
  };
  await run('first');
  expect(await column(url, `select "PROCESSING_ID" from ${TABLE} order by 1`)).toEqual(['first', 'second']);
});

test.each([
  ['INSERT is refused', PUBLISH, false, ['earlier']],
  ['DELETE is refused', /^DELETE/, true, ['earlier', 'new']],
])('when its %s, a run says whether its rows stand', async (_, pattern, isPartial, runs) => {
  await exportRows(url, invalidRows(1, { PROCESSING_ID: 'earlier' }));
  intercept = (sql, execute) => (pattern.test(sql) ? Promise.reject(new DatabaseError('not allowed')) : execute());
  const error = await exportRows(url, invalidRows(1, { PROCESSING_ID: 'new' }), { strategy: 'replace' }).catch(
    (thrown) => thrown,
  );
  expect([error.message.includes('not allowed'), error instanceof PartlyPublished]).toEqual([true, isPartial]);
  expect(await column(url, `select "PROCESSING_ID" from ${TABLE} order by 1`)).toEqual(runs);
});
