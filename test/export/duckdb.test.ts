import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spawnExporter } from './support/child.js';
import { describeDatabaseExport, describeDatabaseStore, recordNumbers } from './support/database-behaviour.js';
import { exportRows, invalidRows, scratchFolder } from './support/rows.js';

const newDatabase = async () => `duckdb:${join(scratchFolder(), 'data', 'shop.duckdb')}`;

describeDatabaseExport(newDatabase);
describeDatabaseStore(newDatabase);

test('a schema may have the name of the file', async () => {
  await expect(exportRows(await newDatabase(), invalidRows(1), { schema: 'shop' })).resolves.toBe(1);
  await expect(exportRows(await newDatabase(), invalidRows(1), { schema: 'shop', endless: true })).resolves.toBe(1);
});

test('a run that runs out of space leaves the earlier rows', async () => {
  const url = await newDatabase();
  await exportRows(url, invalidRows(2));
  const job = { destination: url, rows: 10_000, options: { strategy: 'replace' } };
  const { status, stderr } = await spawnExporter(job, 'ulimit -f 100').ended;
  expect(status).toBe(2);
  expect(stderr).toContain("Can't write ATA_INVALID_RECORDS_shop");
  expect(await recordNumbers(url)).toEqual([1, 2]);
});

test('a database that would live in memory only is refused', async () => {
  const path = join(scratchFolder(), 'orders.csv');
  writeFileSync(path, 'id\n1\n');
  for (const url of ['duckdb::memory:', `duckdb:${path}`]) {
    await expect(exportRows(url, invalidRows(1))).rejects.toThrow(/in memory only/);
  }
});
