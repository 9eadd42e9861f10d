import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allRows, importDriver } from '../../src/databases/database.js';
import { openDuckdb } from '../../src/databases/duckdb/driver.js';
import { connect } from '../../src/databases/registry.js';
import { scratchFolder } from '../export/support/rows.js';
import { testDriver } from './support/driver-behaviour.js';

testDriver(async () => `duckdb:${join(scratchFolder(), 'test.duckdb')}`);

test('an in-memory database takes settings, and downloads no extension', async () => {
  const database = await openDuckdb(':memory:', { settings: { threads: '1' } });
  const settings = "select current_setting('threads'), current_setting('autoinstall_known_extensions')";
  expect(await allRows(database, settings)).toEqual([['1', 'false']]);
  await database.close();
});

test('nanoseconds are kept', async () => {
  const database = await openDuckdb(':memory:');
  const time = '2025-01-31 10:00:00.123456789';
  expect(await allRows(database, `select '${time}'::timestamp_ns`)).toEqual([[time]]);
  await database.close();
});

test('reading a file that is not there does not make one', async () => {
  const path = join(scratchFolder(), 'absent.duckdb');
  await expect(connect(`duckdb:${path}`, { readOnly: true })).rejects.toThrow(/there is no such file/);
  expect(existsSync(path)).toBe(false);
});

test('a missing driver says what to install', async () => {
  const absent = 'rowgate-absent-driver';
  await expect(importDriver('Example', absent, () => import(absent))).rejects.toThrow(`npm install ${absent}`);
});
