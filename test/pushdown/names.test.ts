import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { allRows } from '../../src/databases/database.js';
import { duckdb } from '../../src/databases/duckdb/dialect.js';
import { compileScript } from '../../src/pushdown/script.js';
import { newIdentity } from '../../src/run/defaults.js';
import { sqlSettingsOf } from '../../src/run/sql-settings.js';
import { loadYaml } from '../config/rules-folder.js';
import { holds, keyedBy } from '../support/rules.js';
import { outcomeOf } from './support/compare.js';
import { connected, run, scratchFolder } from './support/source.js';

const url = `duckdb:${join(scratchFolder(), 'names.duckdb')}`;
const rulesWith = (...data_tests) =>
  loadYaml(JSON.stringify({ models: [{ name: 'shop', ...keyedBy('id'), data_tests }, { name: 'owner' }] }));

beforeAll(() =>
  run(
    url,
    'create schema s',
    "create table s.shop as select * from (values (1, 7, {zip: '10', geo: {lat: 91}}), (2, 8, null)) as t(id, owner_id, place)",
    'create table s.owner as select 7 as key',
  ),
);

async function scriptVerdicts(test) {
  const suite = await rulesWith(test);
  const settings = sqlSettingsOf({ schema: 's' }, newIdentity(suite));
  const { statements } = await compileScript(suite, suite.tests, { ...settings, dialect: duckdb, exportName: 'x' });
  const rows = await connected(url, (database) => allRows(database, statements.at(-2)));
  return rows.find(([name]) => name === 'tested')[2];
}

it.each([
  ['its table', { not_null: { name: 'tested', column_name: 'shop' } }],
  [
    'a column of the child',
    { relationships: { name: 'tested', column_name: 'owner_id', to: "ref('owner')", field: 'owner_id' } },
  ],
])("does not pass a script's test on a missing column that is named like %s", async (_, test) => {
  await expect(scriptVerdicts(test)).rejects.toThrow(/shop|owner_id/);
});

it("lets a script's SQL name its table", async () => {
  expect(await scriptVerdicts(holds('tested', 'exists (select 1 from s.owner where key = shop.owner_id)'))).toBe(
    'fail',
  );
});

it("reaches into a source's struct", async () => {
  const rules = await rulesWith(
    { not_null: { name: 'zip', column_name: 'place.zip' } },
    holds('lat', 'Place.geo.lat <= 90'),
  );
  const { rows } = await outcomeOf({ rules, source: url, schema: 's' });
  expect(rows.map((row) => [row.RECORD_ID, row.ATTRIBUTE, row.INVALID_VALUE])).toEqual([
    ['1', 'place.geo.lat', '91'],
    ['2', 'place.zip', null],
  ]);
});
