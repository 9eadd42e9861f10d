import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { allRows } from '../../src/databases/database.js';
import { connect } from '../../src/databases/registry.js';
import { runTests } from '../../src/run/run-tests.js';
import { describeContract } from '../contract/contract.js';
import { exportRows, invalidRows, startExport } from '../export/support/rows.js';
import { connected, createTables, run } from '../pushdown/support/source.js';
import { CLI, scratch } from '../support/cli.js';
import { holds } from '../support/rules.js';
import { PASSWORD, type SnowflakeStandIn, startSnowflake, TOKEN } from './support/snowflake/server.js';

let server: SnowflakeStandIn;

beforeAll(async () => {
  server = await startSnowflake();
});

afterAll(() => server?.stop());

// The conformance projects have a file of their own, so that they run beside this one.
describeContract({ dialect: 'snowflake', url: () => server.url(), projects: [] });

describe('signing in', () => {
  it('takes a token or a key pair, and tags the session', async () => {
    const key = server.privateKey.export({ type: 'pkcs8', format: 'der' }).toString('base64');
    const tag = { configurationId: 'shop', processingId: 'p1' };
    for (const credentials of [
      `token=${TOKEN}`,
      `token=${TOKEN}&authenticator=oauth`,
      `private_key=${key}&role=tester`,
    ])
      await connected(server.url(credentials), async () => {}, { tag });
    const logins = server.logins.slice(-3);
    expect(logins.map((login) => login.AUTHENTICATOR)).toEqual(['PROGRAMMATIC_ACCESS_TOKEN', 'OAUTH', 'SNOWFLAKE_JWT']);
    expect(logins[2]).toMatchObject({
      roleName: 'tester',
      ACCOUNT_NAME: 'acme-test',
      CLIENT_ENVIRONMENT: { PLATFORM: ['disabled'] },
    });
    expect(JSON.parse(logins[2].SESSION_PARAMETERS.QUERY_TAG)).toEqual({
      app: 'rowgate',
      configuration_id: 'shop',
      processing_id: 'p1',
    });
  });

  it('says what is wrong, shows no secret that is echoed, and leaves no session', async () => {
    const before = server.openSessions();
    await expect(connect(server.url('password=hush'))).rejects.toThrow(/^Can't connect(?!.*hush).*credentials: \*\*\*/);
    await expect(connect(server.url().replace('small', 'absent'))).rejects.toThrow('there is no warehouse');
    await expect(connect(server.url().replace('shop', 'absent'))).rejects.toThrow('the database does not exist');
    expect(server.openSessions()).toBe(before);
  });
});

describe('a fault on the way', () => {
  const runIds = async (schema) =>
    (await run(server.url(), `select processing_id from ${schema}.ata_invalid_records_shop`)).flat();

  it('does not double the rows of an INSERT whose answer is lost', async () => {
    server.loseAnswerTo = /^INSERT INTO .*ATA_INVALID/;
    await exportRows(server.url(), invalidRows(1, { PROCESSING_ID: 'once' }), { schema: 'lost' });
    const sent = server.requests.filter(({ sql }) => sql.startsWith('INSERT INTO "SHOP"."LOST"."ATA_'));
    expect(sent).toEqual([sent[0], sent[0]]);
    expect(await runIds('lost')).toEqual(['once']);
  });

  it('signs in again when the session of a long run has expired', async () => {
    const exporting = await startExport(server.url(), { schema: 'expired' });
    server.expireSessions();
    exporting.push(invalidRows(1, { PROCESSING_ID: 'late' }));
    await exporting.finish();
    expect(await runIds('expired')).toEqual(['late']);
  });

  it('refuses a result that lacks a row', async () => {
    const { alterChunk } = server;
    onTestFinished(() => void Object.assign(server, { alterChunk }));
    server.alterChunk = (rows) => rows.slice(0, rows.lastIndexOf(',['));
    await expect(run(server.url(), 'select seq8() from table(generator(rowcount => 200))')).rejects.toThrow(
      "199 of a result's 200 rows",
    );
  });
});

it('computes with times of day and intervals as a stream does', async () => {
  const expressions = {
    'extract(day from later - moment) = 2 and extract(hour from later - moment) = 3': 'pass',
    'extract(minute from moment - later) = -4 and extract(second from later - moment) = 5.5': 'pass',
    "clock + interval '90 minutes' = time '00:30:01.25' and extract(second from clock) = 1.25": 'pass',
    "day + clock = timestamp '2024-03-03 23:00:01.25' and clock::text = '23:00:01.25'": 'pass',
    "date_trunc('week', day) = timestamp '2024-02-26' and moment + (later - moment) / 7 > moment": 'pass',
    // Snowflake's own cast would take the number for seconds since 1970.
    'word::date is not null': 'fail',
  };
  const cells = {
    moment: ['timestamp', '2024-03-01 00:00:00'],
    later: ['timestamp', '2024-03-03 03:04:05.5'],
    day: ['date', '2024-03-03'],
    clock: ['time', '23:00:01.25'],
    word: ['text', '20240303'],
  };
  const columns = Object.entries(cells).map(([name, [type]]) => [name, type]);
  await createTables(server.url(), 'times', [
    { name: 't', columns, rows: [Object.values(cells).map(([, text]) => text)] },
  ]);
  const tests = Object.keys(expressions).map((expression, at) => holds(`e${at}`, expression));
  const { path } = scratch({ 'rules.yml': JSON.stringify({ models: [{ name: 't', data_tests: tests }] }) });
  const { summary } = await runTests({ rules: path('rules.yml'), source: server.url(), schema: 'times' });
  expect(summary.results.map(({ status }) => status)).toEqual(Object.values(expressions));
});

it("follows dbt's rule for names, through a profile and in a script, and leaves no log", async () => {
  const notNull = (name, more = {}) => ({ name, data_tests: ['not_null'], ...more });
  const { port } = Object.fromEntries(new URL(server.url()).searchParams);
  const output = {
    type: 'snowflake',
    account: 'acme',
    user: 'ann',
    password: PASSWORD,
    database: 'shop',
    schema: 'Marts',
  };
  const { folder, run: command } = scratch({
    'profiles.yml': JSON.stringify({
      shop: { outputs: { default: { ...output, warehouse: 'small', host: '127.0.0.1', port, protocol: 'http' } } },
    }),
    'dbt_project.yml': 'name: shop\nprofile: shop\nquoting: {identifier: true}\n',
    'models/schema.yml': JSON.stringify({
      models: [
        {
          name: 'Orders',
          columns: [
            { name: 'CustomerId', data_tests: [{ unique: { name: 'once', config: { store_failures: true } } }] },
            notNull('id', { quote: true }),
          ],
          data_tests: [holds('both', 'id is null or "note" <> Remark')],
        },
      ],
      sources: [
        { name: 'Raw', tables: [{ name: 'Plain', columns: [notNull('Code')] }] },
        {
          name: 'Kept',
          quoting: { schema: true, identifier: true, column: true },
          tables: [{ name: 'Exact', columns: [notNull('Code')] }],
        },
      ],
    }),
  });
  await connected(server.url(), async (database) => {
    for (const schema of ['marts', 'raw', '"Kept"']) await database.execute(`create schema ${schema}`);
    await database.execute(`create table marts."Orders" as select 7 as CustomerId, null::int as "id", 1 as id, 'a' as "note", 'a' as remark
      union all select 7, 1, null, 'a', 'a'`);
    await database.execute('create table raw.plain as select null::int as code');
    await database.execute('create table "Kept"."Exact" as select null::int as "Code", 1 as code');
  });
  const exported = () =>
    run(
      server.url(),
      'select table_path, attribute, count(*) from marts.ata_invalid_records_shop group by 1, 2 order by 1, 2',
    );

  // The server runs in this process, so the command must not block it.
  const args = [CLI, 'test', '--source', 'dbt', '--export', '--store', '--format', 'json'];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [...args, '--profiles-dir', folder], {
    cwd: folder,
  }).catch((failed) => failed);
  expect(
    JSON.parse(stdout).results.map(({ failures }) => failures),
    stderr,
  ).toEqual([1, 1, 1, 1, 1]);
  expect(readdirSync(folder).sort()).toEqual(['dbt_project.yml', 'models', 'profiles.yml']);
  const direct = await exported();
  expect(direct).toEqual([
    ['SHOP.Kept.Exact', 'Code', '1'],
    ['SHOP.MARTS.Orders', 'CustomerId', '2'],
    ['SHOP.MARTS.Orders', 'ID', '1'],
    ['SHOP.MARTS.Orders', 'id', '1'],
    ['SHOP.RAW.PLAIN', 'Code', '1'],
  ]);
  const stored = () =>
    connected(server.url(), (database) =>
      allRows(database, 'select unique_field, n_records from marts_dbt_test__audit."once"'),
    );
  expect(await stored()).toEqual([['7', '2']]);

  const script = command(['compile', '--dialect', 'snowflake', '--schema', 'Marts', '--exclude', 'both']).stdout;
  await connected(server.url(), async (database) => {
    await database.execute('drop schema marts_dbt_test__audit cascade');
    await database.execute('delete from marts.ata_invalid_records_shop');
    for (const statement of script.replace(/;\n$/, '').split(';\n\n')) await database.execute(statement);
  });
  expect(await exported()).toEqual(direct.filter(([, attribute]) => attribute !== 'ID'));
  expect(await stored()).toEqual([['7', '2']]);
});
