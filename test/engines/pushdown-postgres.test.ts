import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { runTests } from '../../src/run/run-tests.js';
import { describeContract } from '../contract/contract.js';
import { outcomeOf } from '../pushdown/support/compare.js';
import { inlinesEphemeralModels } from '../pushdown/support/ephemeral-suite.js';
import { keepsEachRecordOnce, ROUNDED_KEYS } from '../pushdown/support/lookup-suite.js';
import { keepsMacrosReading, keepsMaskedValuesFromMacros, runsMacros } from '../pushdown/support/macros-suite.js';
import { matchesPatternsAsStreaming } from '../pushdown/support/patterns-suite.js';
import { SHOP_TABLES, writeShop } from '../pushdown/support/shop.js';
import { connected, createTables, run, scratchFolder } from '../pushdown/support/source.js';
import { takesSqlAsWritten } from '../pushdown/support/written-sql-suite.js';
import { scratch as project } from '../support/cli.js';
import { holds, keyedBy, rulesFor } from '../support/rules.js';
import { startPostgres } from './support/postgres.js';
import { keepsRowsInside } from './support/rows-stay-suite.js';

const scratch = scratchFolder();
let server: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server?.stop());

describeContract({ dialect: 'postgres', url: () => server.url });
matchesPatternsAsStreaming(() => server.url);
keepsRowsInside(() => server.url);
takesSqlAsWritten(() => server.url);
inlinesEphemeralModels(() => server.url);
runsMacros(() => server.url);
keepsMaskedValuesFromMacros(() => server.url);
keepsMacrosReading(
  () => server.url,
  ["select (cast('guarded.counter' as regclass)).nextval", 'select lo_create(0)', 'select guarded.wipe()'],
  ["select pg_read_file('PG_VERSION')", 'select guarded.one()'],
  "create function guarded.one() returns int language sql as 'select 1'",
  "create function guarded.wipe() returns int language sql as 'delete from guarded.t returning 1'",
);
keepsEachRecordOnce(ROUNDED_KEYS, async (_, sql) => {
  const url = await server.createDatabase();
  await server.query(sql, url);
  return url;
});

it("connects through dbt's profile, with its role, and keeps its secrets out of errors", async () => {
  await createTables(server.url, 'profiled', [{ name: 't', columns: [['id', 'integer']], rows: [[1]] }]);
  await server.query(
    'create role tester; grant usage on schema profiled to tester; grant select on profiled.t to tester',
  );
  const login = `host: 127.0.0.1, port: ${server.port}, dbname: postgres, schema: profiled, password: ${server.password}`;
  const { folder } = project({
    'dbt_project.yml': 'name: p\nprofile: p',
    'profiles.yml': `p: {outputs: {default: {type: postgres, ${login}, role: tester, user: "{{ env_var('DBT_ENV_SECRET_USER') }}"}}}`,
    'models/schema.yml': `models: [{name: t, data_tests: [{dbt_utils.expression_is_true: {expression: "current_user = 'tester'"}}]}]`,
  });
  const options = { rules: folder, profilesDir: folder, source: 'dbt' };
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('DBT_ENV_SECRET_USER', 'postgres');
  expect((await runTests(options)).summary.results).toMatchObject([{ status: 'pass', evaluated_records: 1 }]);
  vi.stubEnv('DBT_ENV_SECRET_USER', 'no body');
  const { message } = await runTests(options).catch((error) => error);
  expect(message).toContain('authentication failed for user "*****"');
  expect(message).not.toMatch(new RegExp(`body|${server.password}`));
});

async function shop(schema, project) {
  await createTables(server.url, schema, SHOP_TABLES);
  return { rules: writeShop(join(scratch, schema), project), source: server.url, schema };
}

it('exports the rows that it counted while the table is being written to', async () => {
  const options = await shop('busy', { tests: [holds('positive', 'volume > 0')] });
  let writing = true;
  const writer = connected(server.url, async (database) => {
    for (let seq = 100; writing; seq++) await database.execute(`insert into busy.trades values ('w', ${seq}, -1)`);
  });
  const counted = [];
  for (let turn = 0; turn < 4; turn++) {
    const { summary } = await runTests({ ...options, export: true });
    counted.push([summary.processing_id, `${summary.results[0].failed_records}`]);
  }
  writing = false;
  await writer;
  const rows = 'select "PROCESSING_ID", count(*) from busy."ATA_INVALID_RECORDS_shop" group by 1 order by 2';
  expect(await run(server.url, rows)).toEqual(counted);
  expect(new Set(counted.map(([, count]) => count)).size).toBe(4);
});

it('needs only the right to read, and lets no singular test write', async () => {
  const options = await shop('reading', {
    tests: [holds('positive', 'volume > 0')],
    singular: { writes: 'select n from reading.next' },
  });
  await run(
    server.url,
    'create sequence reading.counter',
    "create view reading.next as select nextval('reading.counter') as n",
    "create role reader login password 'reading'",
    'grant pg_read_all_data to reader',
    'grant all on reading.counter to reader',
  );
  const source = server.url.replace(`postgres:${server.password}`, 'reader:reading');
  const { summary } = await runTests({ ...options, source, export: join(scratch, 'reading.csv') });
  expect(summary.results).toMatchObject([
    { status: 'fail' },
    { status: 'error', message: expect.stringContaining('read-only') },
  ]);
  await expect(runTests({ ...options, source, export: true })).rejects.toThrow(
    /Can't write reading.ATA.*permission denied/,
  );
});

it('takes the key from the catalog, tests its own types as text, and fills a jsonb column', async () => {
  await run(
    server.url,
    'create schema native',
    "create type native.mood as enum ('glad', 'sad')",
    'create table native.trades (id uuid primary key, mood native.mood, tags int[], doc json)',
    `insert into native.trades values ('00000000-0000-4000-8000-00000000000a', 'sad', '{1}', '{}')`,
  );
  const tests = [
    { accepted_values: { column_name: 'mood', values: ['glad', 'cross'] } },
    { unique: { column_name: 'doc' } },
  ];
  const options = {
    rules: writeShop(join(scratch, 'native'), { tests }),
    source: server.url,
    schema: 'native',
    export: true,
  };
  await runTests(options);
  const table = 'native."ATA_INVALID_RECORDS_shop"';
  await run(server.url, `alter table ${table} alter "ADDITIONAL_ATTRIBUTES" type jsonb using null`);
  await runTests({ ...options, writeStrategy: 'replace', attributes: ['tags'] });
  expect(
    await run(server.url, `select "RECORD_ID", "TABLE_PATH", "ADDITIONAL_ATTRIBUTES" ->> 'tags' from ${table}`),
  ).toEqual([['00000000-0000-4000-8000-00000000000a', 'postgres.native.trades', '{1}']]);
});

it('makes a test whose stored name would be cut an error', async () => {
  const options = await shop('lengthy', { tests: [holds('n'.repeat(64), 'volume > 0'), holds('short', 'volume > 0')] });
  const { summary } = await runTests({ ...options, storeFailures: true });
  expect(summary.results).toMatchObject([
    { status: 'error', message: expect.stringContaining('too long') },
    { stored: { table: 'short' } },
  ]);
});

it('fails a numeric NaN on a range, and keeps its JSON valid', async () => {
  const options = await shop('not_a_number', { tests: [holds('positive', 'volume > 0')] });
  await run(server.url, "update not_a_number.trades set volume = 'NaN' where seq = 11");
  const { rows } = await outcomeOf({ ...options, attributes: ['volume'] });
  expect(rows).toMatchObject([
    { ADDITIONAL_ATTRIBUTES: '{"volume":"NaN"}', EXPLANATION: expect.stringContaining('not a finite') },
  ]);
});

it('tests the elements of arrays', async () => {
  await server.query(`create schema listed; create table listed.t (id int, n numeric(5,2)[], tags text[], doc jsonb);
    insert into listed.t values (1, '{1.5,0,null}', '{a,B,a}', '[1]'), (2, '[5:6]={4,2}', '{}', null), (3, null, '{B}', null)`);
  const data_tests = [
    holds('positive', 'n[] > 0'),
    holds('sum', 'array_sum(n) < 6 and array_length(tags) >= 0'),
    holds('fault', 'array_max(1 / n[]) > 0'),
    holds('least', "array_min(tags) = 'a'"),
    holds('own', 'array_length(tags, 1) < 3'),
    { unique: { name: 'within', column_name: 'tags[]', within: 'record' } },
    { unique: { name: 'across', column_name: 'tags[]', config: { where: "tags[] <> 'a'" } } },
    { relationships: { name: 'known', column_name: 'n[]', to: "ref('t')", field: 'id' } },
    holds('json', 'doc[] > 0'),
  ];
  const { folder } = project({ 'rules.yml': rulesFor({}, { ...keyedBy('id'), data_tests }) });
  const { rows, summary } = await outcomeOf({ rules: folder, source: server.url, schema: 'listed' });
  expect(rows.map((row) => `${row.RULE_NAME} ${row.RECORD_ID} ${row.ATTRIBUTE}`).sort()).toEqual([
    'across 1 tags[1]',
    'across 3 tags[0]',
    'fault 1 array_max(1 / n[])',
    'known 1 n[0]',
    'known 1 n[1]',
    'known 2 n[0]',
    'least 1 array_min(tags)',
    'least 3 array_min(tags)',
    'own 1 tags',
    'positive 1 n[1]',
    'sum 2 array_sum(n)',
    'within 1 tags[0]',
    'within 1 tags[2]',
  ]);
  expect(summary.results.at(-1)).toMatchObject({ status: 'error', message: expect.stringContaining('no array type') });
  expect(summary.tables).toEqual([{ name: 't', records: 3, invalid_records: 3 }]);
});
