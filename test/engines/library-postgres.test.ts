import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createService } from '../../samples/ingestion-service/service.js';
import { type PostgresServer, startPostgres } from './support/postgres.js';

let server: PostgresServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

test('the sample service holds a request through a crash of PostgreSQL, and exports each rejection once', async () => {
  const app = await createService({ destination: server.url, load: () => {} });
  const post = async (id) => {
    const payload = JSON.stringify({
      id,
      customer: { email: null },
      items: [{ sku: 'A', qty: 1, price: 1 }],
      total: 1,
    });
    return (
      await app.inject({ method: 'POST', url: '/orders', headers: { 'content-type': 'application/jsonl' }, payload })
    ).json();
  };
  const exported = async () =>
    (await server.query('select "RECORD_ID" from "ATA_INVALID_RECORDS_orders" order by 1')).map((row) => row.RECORD_ID);

  expect(await post(1)).toMatchObject({ accepted: 0, rejected: 1 });
  expect(await exported()).toEqual(['1']);
  await server.halt('immediate');
  const waiting = post(2);
  await server.start();
  expect(await waiting).toMatchObject({ rejected: 1 });
  expect(await exported()).toEqual(['1', '2']);

  await app.close();
  await vi.waitFor(async () =>
    expect(await server.query("select 1 from pg_stat_activity where application_name = 'rowgate'")).toEqual([]),
  );
});
