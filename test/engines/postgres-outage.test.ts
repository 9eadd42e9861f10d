import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { recordNumbers, TABLE } from '../export/support/database-behaviour.js';
import { exportRows, invalidRows, sequence, startExport } from '../export/support/rows.js';
import { startCommitCutter } from './support/commit-cutter.js';
import { type PostgresServer, startPostgres } from './support/postgres.js';

let server: PostgresServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

const connections = async () =>
  (await server.query("select 1 from pg_stat_activity where application_name = 'rowgate'")).length;

test.each(['fast', 'immediate'] as const)(
  'an endless stream waits out a restart (%s), and writes each row once',
  async (mode) => {
    const url = await server.createDatabase();
    const stream = await startExport(url, { endless: true, bufferBytes: 2 ** 21 });
    let restarted = false;
    const restart = sleep(150)
      .then(() => server.halt(mode))
      .then(() => sleep(300))
      .then(() => server.start())
      .finally(() => {
        restarted = true;
      });
    let sent = 0;
    for (let after = 0; after < 20; after += Number(restarted)) {
      stream.push(invalidRows(200, {}, sent + 1));
      sent += 200;
      await (stream.sink.whenReady() ?? sleep(2));
    }
    await Promise.all([restart, stream.finish()]);
    expect(await recordNumbers(url)).toEqual(sequence(sent));
  },
);

test.each(['answer', 'request'] as const)('a batch whose commit loses its %s is written once', async (loss) => {
  const url = await server.createDatabase();
  const cutter = await startCommitCutter(url);
  const stream = await startExport(cutter.url, { endless: true });
  cutter.losses.push(loss, loss);
  for (const first of [1, 11, 21]) {
    stream.push(invalidRows(10, {}, first));
    await stream.sink.durable();
    expect(await recordNumbers(url)).toEqual(sequence(first + 9));
  }
  await stream.finish();
  expect(cutter.losses).toEqual([]);
});

test('a bounded run whose commit is cut reports what really happened', async () => {
  const url = await server.createDatabase();
  const cutter = await startCommitCutter(url);
  cutter.losses.push('answer', 'request');
  await exportRows(cutter.url, invalidRows(2));
  await expect(exportRows(cutter.url, invalidRows(5), { strategy: 'replace' })).rejects.toThrow(/Can't write/);
  expect(await recordNumbers(url)).toEqual([1, 2]);
});

test('a bounded run that loses its connection publishes nothing', async () => {
  const url = await server.createDatabase();
  await exportRows(url, invalidRows(1));
  const run = await startExport(url);
  run.push(invalidRows(3000));
  await server.halt();
  await server.start();
  run.push(invalidRows(3000));
  await expect(run.finish()).rejects.toThrow(/Can't write ATA_INVALID_RECORDS_shop/);
  expect(await recordNumbers(url)).toEqual([1]);
});

test('a slow table holds the source back, and gets every row', async () => {
  const url = await server.createDatabase();
  await exportRows(url, []);
  await server.query(
    `create function dawdle() returns trigger language plpgsql as 'begin perform pg_sleep(0.15); return null; end';
     create trigger dawdle after insert on ${TABLE} execute function dawdle()`,
    url,
  );
  const stream = await startExport(url, { endless: true, bufferBytes: 2 ** 20 });
  for (const batch of sequence(100, 0)) {
    stream.push(invalidRows(100, {}, batch * 100 + 1));
    await stream.sink.whenReady();
  }
  await stream.finish();
  expect(await recordNumbers(url)).toEqual(sequence(10_000));
});

test('unsubscribing closes the connection, and stops the retries', async () => {
  const url = await server.createDatabase();
  const connected = await startExport(url, { endless: true });
  const retrying = await startExport(url, { endless: true });
  connected.subscription.unsubscribe();
  await vi.waitFor(async () => expect(await connections()).toBe(1), 10_000);

  await server.halt();
  retrying.push(invalidRows(1));
  const durable = expect(retrying.sink.durable()).rejects.toThrow(/closed before/);
  await sleep(100);
  retrying.subscription.unsubscribe();
  await durable;
  await server.start();
  await sleep(1000);
  expect(await connections()).toBe(0);
  expect(await recordNumbers(url)).toEqual([]);
});
