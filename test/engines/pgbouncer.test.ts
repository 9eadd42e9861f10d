import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { CLI, scratch } from '../support/cli.js';
import { startPgBouncer } from './support/pgbouncer.js';
import { type PostgresServer, startPostgres } from './support/postgres.js';

let server: PostgresServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

const RULES = 'models: [{ name: orders, columns: [{ name: id, data_tests: [not_null] }] }]';
const SESSION = `select (select json_object_agg(name, setting) from pg_settings where name <> 'application_name') as settings,
  (select count(*) from pg_locks where locktype = 'advisory') as locks,
  (select count(*) from pg_class where relpersistence = 't') as temporary_tables`;

/** With one connection in the pool, the next client gets the very one that the run used. */
async function pooledShop(files = {}) {
  const urls = await startPgBouncer(server, 1);
  await server.query(
    `create schema analytics; create table analytics.orders (id int, day date); create sequence analytics.counter;
     create view analytics.next as select nextval('analytics.counter') as n;
     create view analytics.slow as select 1 as n from pg_sleep(600);
     insert into analytics.orders values (1, '2025-01-31'), (null, '2025-02-01')`,
    urls.direct,
  );
  return { ...urls, ...scratch({ 'rules/schema.yml': RULES, 'orders.csv': 'id,day\n,2025-01-31\n', ...files }) };
}

it('leaves the next client able to write, and lets no test write', async () => {
  const { pooled, test } = await pooledShop({ 'rules/tests/writes.sql': 'select n from analytics.next' });
  await server.query("set extra_float_digits = 0; set intervalstyle = 'iso_8601'", pooled);
  const before = await server.query(SESSION, pooled);
  const { results } = test(['--rules', 'rules', '--source', pooled]);
  expect(results.not_null_orders_id).toMatchObject({ status: 'fail', failures: 1 });
  expect(results.writes).toMatchObject({ status: 'error', message: expect.stringContaining('read-only') });
  expect(await server.query(SESSION, pooled)).toEqual(before);
  expect(await server.query('insert into analytics.orders values (2) returning id', pooled)).toEqual([{ id: 2 }]);
});

it.each([
  ['in the source', (url) => ['--source', url, '--export', '--store-failures'], 'analytics'],
  ['from a file', (url) => ['orders.csv', '--export', url], 'public'],
])('leaves no setting, lock or temporary table after writing %s', async (_, flags, schema) => {
  const { pooled, run } = await pooledShop();
  const before = await server.query(SESSION, pooled);
  for (const _ of [1, 2]) expect(run(['test', '--rules', 'rules', ...flags(pooled)])).toMatchObject({ status: 1 });
  expect(await server.query(SESSION, pooled)).toEqual(before);
  const rows = await server.query(`select count(*) from ${schema}."ATA_INVALID_RECORDS_rules"`, pooled);
  expect(rows).toEqual([{ count: '2' }]);
});

it('stores failures twice through one pooled connection', async () => {
  const { pooled, run } = await pooledShop();
  const before = await server.query(SESSION, pooled);
  for (const _ of [1, 2])
    expect(run(['test', 'orders.csv', '--rules', 'rules', '--store-failures', '--store', pooled]).status).toBe(1);
  expect(await server.query(SESSION, pooled)).toEqual(before);
});

it('cancels its query when the pool has no other connection', async () => {
  const { pooled, direct, folder } = await pooledShop({ 'rules/tests/slow.sql': 'select n from analytics.slow' });
  const command = spawn(process.execPath, [CLI, 'test', '--rules', 'rules', '--source', pooled], { cwd: folder });
  onTestFinished(() => void command.kill('SIGKILL'));
  const sleepers = () => server.query("select 1 from pg_stat_activity where wait_event = 'PgSleep'", direct);
  await vi.waitFor(async () => expect(await sleepers()).toHaveLength(1), { timeout: 30_000 });
  const exited = once(command, 'exit');
  command.kill('SIGINT');
  await vi.waitFor(async () => expect(await sleepers()).toEqual([]), { timeout: 30_000 });
  expect((await exited)[0]).toBe(130);
});
