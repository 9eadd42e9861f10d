import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { TEXT } from '../../src/data/data-type.js';
import { connect } from '../../src/databases/registry.js';
import { openExport } from '../../src/export/open-export.js';
import { openStore } from '../../src/export/open-store.js';
import { testDriver } from '../databases/support/driver-behaviour.js';
import {
  describeDatabaseExport,
  describeDatabaseStore,
  recordNumbers,
  TABLE,
} from '../export/support/database-behaviour.js';
import { exportRows, invalidRows, OPTIONS } from '../export/support/rows.js';
import { type PostgresServer, startPostgres } from './support/postgres.js';
import { meansWhatLibpqDoes } from './support/postgres-tls.js';

let server: PostgresServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

describe('the driver', () => testDriver(() => server.createDatabase()));
describeDatabaseExport(() => server.createDatabase());
describeDatabaseStore(() => server.createDatabase());

test('a name that PostgreSQL would cut is an error', async () => {
  const url = await server.createDatabase();
  await expect(openExport(url, { ...OPTIONS, name: 'é'.repeat(22) })).rejects.toThrow(
    /too long for PostgreSQL: 64 bytes/,
  );
  await expect(exportRows(url, [], { name: 'x'.repeat(43) })).resolves.toBe(0);
  const store = await openStore(url, { escapeFormulas: true });
  expect(() => store.table({ schema: 'a', table: 'x'.repeat(64) }, [{ name: 'id', type: TEXT }])).toThrow(/too long/);
  await store.abort();
});

test('no label or error holds a password', async () => {
  const host = `127.0.0.1:${server.port}`;
  for (const url of [server.url, `postgres://postgres@${host}/postgres?password=${server.password}`]) {
    const database = await connect(url);
    await database.close();
    expect(database.label).toBe(`postgres://postgres@${host}/postgres`);
  }
  for (const password of ['wrong-s3cret', 's3c@ret', '1/s3cret', 's3c#ret', 's3c?ret', 's3c%ret']) {
    const error = await openExport(`postgres://postgres:${password}@${host}/postgres`, OPTIONS).catch((each) => each);
    expect(error.message).toContain(`Can't connect to postgres://postgres@${host}/postgres: `);
    expect(`${error.stack} ${error.cause?.stack}`).not.toContain('s3c');
  }
});

test('a role that may only insert can append, and is refused a replace before any row', async () => {
  const url = await server.createDatabase();
  await exportRows(url, []);
  await server.query(`create role loader login password 'loader'; grant insert on ${TABLE} to loader`, url);
  const loader = url.replace(`postgres:${server.password}`, 'loader:loader');
  await exportRows(loader, invalidRows(1));
  await exportRows(loader, invalidRows(1, {}, 2), { endless: true });
  await expect(openExport(loader, { ...OPTIONS, strategy: 'replace' })).rejects.toThrow(/permission denied/);
  expect(await recordNumbers(url)).toEqual([1, 2]);
});

describe('TLS', () => meansWhatLibpqDoes(() => server));
