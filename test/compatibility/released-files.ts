import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scratch } from '../support/cli.js';

const FIXTURES = join(import.meta.dirname, 'fixtures');

export const AUDIT = 'analytics_dbt_test__audit';
export const STORED_TESTS = readdirSync(join(FIXTURES, 'v1/tables', AUDIT)).map((name) => name.replace('.csv', ''));
/** How many rows each fixture of the export holds. */
export const EXPORTED_ROWS = 16;

/** A scratch folder with the shop, and in `v1` what the first release wrote of it. `again` tests the shop anew. */
export function releasedFiles() {
  const folder = scratch();
  cpSync(FIXTURES, folder.folder, { recursive: true });
  const run = (args) => folder.run(args, { env: { ROWGATE_MASK_KEY: 'compatibility', TZ: 'UTC' } });
  const again = (...flags) => {
    const { status, stderr } = run(['test', 'shop', '--rules', 'shop', ...flags]);
    expect(status, stderr).toBe(1);
  };
  return { ...folder, run, again };
}

/** Export rows without what belongs to one run, or may be reworded. */
export function lasting(rows) {
  return rows.map(({ PROCESSING_ID, PROCESSING_TIME, EXPLANATION, ...rest }) => JSON.stringify(rest)).sort();
}

/** `after` holds every row of `before` untouched, and the same failures once more from a new run. */
export function expectAppended(before, after) {
  const isOld = (row) => row.PROCESSING_ID === before[0].PROCESSING_ID;
  expect(before).toHaveLength(EXPORTED_ROWS);
  expect(after.filter(isOld)).toEqual(before);
  expect(lasting(after.filter((row) => !isOld(row)))).toEqual(lasting(before));
}

/** @param query Gives the rows of some SQL in the database, which holds the released export and stored failures. */
export async function expectDatabaseKept({ again }, url, query) {
  const exported = () => query('select * from "ATA_INVALID_RECORDS_shop" order by "RULE_NAME", "RECORD_NUMBER"');
  const stored = async () => {
    const tables = [];
    for (const name of STORED_TESTS) tables.push(await query(`select * from ${AUDIT}.${name} as t order by t`));
    return tables;
  };
  const [rows, tables] = [await exported(), await stored()];
  await query(`insert into ${AUDIT}.refunds values (0, 0)`);
  again('--export', url, '--store', url, '--vars', 'stored_as: table');
  expectAppended(rows, await exported());
  expect(await stored()).toEqual(tables);

  again('--export', url, '--write-strategy', 'replace');
  const replaced = await exported();
  expect(lasting(replaced)).toEqual(lasting(rows));
  expect(replaced[0].PROCESSING_ID).not.toBe(rows[0].PROCESSING_ID);
}
