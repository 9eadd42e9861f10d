import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { allRows } from '../../src/databases/database.js';
import { runTests } from '../../src/run/run-tests.js';
import { describeContract } from '../contract/contract.js';
import { CASE_NAMES, MACRO_CASE_NAMES } from '../pushdown/support/compare.js';
import { SHOP_TABLES, writeShop } from '../pushdown/support/shop.js';
import { connected, createTables, run, scratchFolder } from '../pushdown/support/source.js';
import { holds } from '../support/rules.js';
import { failure } from './support/bigquery/datasets.js';
import { startBigQuery } from './support/bigquery/server.js';

let server: Awaited<ReturnType<typeof startBigQuery>>;
beforeAll(async () => {
  server = await startBigQuery();
});
afterAll(() => server?.stop());

/** Tests of the projects with macros, whose own SQL BigQuery refuses. */
const IN_POSTGRES_SQL = new RegExp(
  [
    // A cast to `text`.
    '^(?:(?:not_null|unique)_(?:parts|makers)_|override_with_where)',
    // A name in double quotes, and a column called `nulls`.
    'Card_No|^no_nulls_',
    // A quote that is doubled.
    '^(?:jinja_text|jinja_collections|query_results)$',
    // WHERE without FROM, two set operators with no brackets, and a DATETIME compared with a TIMESTAMP.
    '^(?:named_like_|cross_database_sets|cross_database_dates)',
  ].join('|'),
);

describeContract({
  dialect: 'bigquery',
  url: () => server.url,
  // bigquery-sql.test.ts runs them all as scripts.
  projects: process.env.WHOLE_CONTRACT ? [...CASE_NAMES, ...MACRO_CASE_NAMES] : ['core-builtins', 'singular-xp'],
  choose: (suite) => ({ ...suite, tests: suite.tests.filter(({ name }) => !IN_POSTGRES_SQL.test(name)) }),
});

describe('the driver', () => {
  const scratch = scratchFolder();

  it("exports the rows of a user's query that leaves a column unnamed", async () => {
    await createTables(server.url, 'unnamed', SHOP_TABLES.slice(0, 1));
    const rules = writeShop(join(scratch, 'unnamed'), { tests: [] });
    mkdirSync(join(rules, 'tests'), { recursive: true });
    writeFileSync(join(rules, 'tests/many.sql'), "select count(*), 'x' as label from {{ ref('trades') }}");
    const { summary } = await runTests({
      rules,
      source: server.url,
      schema: 'unnamed',
      select: ['many'],
      export: true,
    });
    expect(summary.results).toMatchObject([{ name: 'many', status: 'fail', failures: 1 }]);
  });
  const urlWith = (parameters, project = server.project) =>
    `bigquery://${project}?api_endpoint=${server.endpoint}&${parameters}`;
  const shop = (name) => writeShop(join(scratch, name), { tests: [holds('positive', 'volume > 0')] });
  const messageOf = (work) =>
    work.then(
      () => 'no error',
      (error) => inspect(error, { depth: 5 }),
    );
  afterEach(() => {
    vi.unstubAllEnvs();
    Object.assign(server.faults, { beforeJob: undefined, dropsAnswer: undefined });
  });

  it('signs in with a key file, a key, or the application default credentials', async () => {
    const [key, path] = [JSON.stringify(server.serviceAccount), join(scratch, 'key.json')];
    writeFileSync(path, key);
    for (const parameters of [`keyfile=${path}`, `keyfile_json=${encodeURIComponent(key)}`, `keyfile_json=${key}`])
      expect(await run(urlWith(parameters), 'select 1')).toEqual([['1']]);
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', path);
    expect(await run(urlWith(''), 'select 2')).toEqual([['2']]);
  });

  it('says why it could not sign in, and shows no secret', async () => {
    const damaged = join(scratch, 'damaged.json');
    writeFileSync(damaged, '{"private_key": hunter2}');
    const badKey = JSON.stringify({ ...server.serviceAccount, private_key: 'hunter2' });
    const test = (parameters) => messageOf(runTests({ rules: shop('secrets'), source: urlWith(parameters) }));
    vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', damaged);
    for (const [parameters, cause] of [
      ['token=hunter2', "Can't connect to bigquery://stand-in: Request had invalid authentication credentials"],
      [`keyfile_json=${badKey}`, "Can't sign in to bigquery://stand-in"],
      [`keyfile=${damaged}`, 'keyfile must hold a key in JSON'],
      [`keyfile=${badKey}`, 'For the key itself, use keyfile_json'],
      ['', 'gcloud auth application-default login'],
    ]) {
      const message = await test(parameters);
      expect(message).toContain(cause);
      expect(message).not.toContain('hunter2');
    }
  });

  it("works through a profile, in the data's location and at another project's expense, with labels", async () => {
    await createTables(`${server.url}&location=asia-east1`, 'far', SHOP_TABLES);
    const rules = shop('profile');
    const output = {
      type: 'bigquery',
      method: 'service-account-json',
      keyfile_json: server.serviceAccount,
      project: server.project,
      dataset: 'far',
      execution_project: 'payer',
      maximum_bytes_billed: 1000,
      api_endpoint: server.endpoint,
    };
    writeFileSync(join(rules, 'profiles.yml'), JSON.stringify({ shop: { target: 'prod', outputs: { prod: output } } }));
    const earlier = server.jobs().length;
    const options = { profile: 'shop', profilesDir: rules, export: true, storeFailures: true };
    const { summary } = await runTests({ rules, source: 'dbt', ...options });
    const settings = server
      .jobs()
      .slice(earlier)
      .map(({ jobReference, configuration }) => [
        jobReference.projectId,
        jobReference.location,
        configuration.query.maximumBytesBilled,
        configuration.labels,
      ]);
    const labels = { app: 'rowgate', configuration_id: 'shop', processing_id: summary.processing_id };
    expect(new Set(settings.map((each) => JSON.stringify(each)))).toEqual(
      new Set([JSON.stringify(['payer', 'asia-east1', '1000', labels])]),
    );
    expect(await run(server.url, 'select seq from far_dbt_test__audit.positive')).toEqual([['11']]);
    expect(await run(server.url, 'select TABLE_PATH from far.ATA_INVALID_RECORDS_shop')).toEqual([
      ['stand-in.far.trades'],
    ]);
    const { clustering } = server.datasets.tables.get('stand-in.far.ATA_INVALID_RECORDS_shop');
    expect(clustering).toEqual(['CONFIGURATION_ID', 'PROCESSING_TIME', 'TABLE_PATH', 'RULE_NAME']);
  });

  it('writes once when a job is throttled, and when the answer to its request is lost', async () => {
    await run(`${server.url}&location=us-west2`, 'create schema once', 'create table once.t (n int64)');
    const seen = { jobs: 0, requests: 0 };
    server.faults.beforeJob = (sql) => {
      if (sql.startsWith('insert') && ++seen.jobs === 1) throw failure('rateLimitExceeded', 'Too many table updates.');
    };
    server.faults.dropsAnswer = ({ method }, answer) =>
      method === 'POST' && seen.jobs === 2 && !answer.error && ++seen.requests === 1;
    expect(await run(server.url, 'insert into once.t values (1)', 'select n from once.t')).toEqual([['1']]);
    expect(seen.jobs).toBe(2);
    expect(seen.requests).toBeGreaterThan(0);
  });

  it('gives up on a request that is never answered', () =>
    connected(server.url, async (database) => {
      vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
      server.faults.dropsAnswer = () => new Promise(() => vi.advanceTimersByTime(180_000));
      const stalled = database.execute('select 1').finally(() => vi.useRealTimers());
      await expect(stalled).rejects.toMatchObject({
        connectionLost: true,
        message: expect.stringContaining('no answer in 180'),
      });
    }));

  it('only reads when it is opened to', async () => {
    await run(server.url, 'create schema guarded', 'create table guarded.t as select 1 as n');
    await connected(
      server.url,
      async (database) => {
        for (const sql of ['drop table guarded.t', 'select 1; drop table guarded.t'])
          await expect(database.execute(sql)).rejects.toThrow('read-only');
        expect(await allRows(database, "select n, ';' from guarded.t")).toEqual([['1', ';']]);
      },
      { readOnly: true },
    );
  });

  it("leaves the driver's placeholder in a user's text, and reads bytes and intervals", async () => {
    const values = "'{{projectId}}', b'\\xff\\x00', interval '-1-2 3 -4:5:6.5' year to second, -1e-7";
    expect(await run(server.url, `select ${values}`)).toEqual([
      ['{{projectId}}', '\\xff00', '-1 years -2 mons 3 days -04:05:06.5', '-1e-7'],
    ]);
  });

  it('splits tests that are too long for one statement', async () => {
    await createTables(server.url, 'long', SHOP_TABLES);
    const values = (seq) => [`${seq}`, 'x'.repeat(150_000)];
    const tests = [1, 2, 3, 10].map((seq) => ({
      accepted_values: { name: `is_${seq}`, column_name: 'note', values: values(seq) },
    }));
    const earlier = server.jobs().length;
    const rules = writeShop(join(scratch, 'long'), { tests });
    const { summary } = await runTests({ rules, source: server.url.replace('?', '/long?'), export: true });
    expect(summary.results.map(({ failed_records }) => failed_records)).toEqual([2, 2, 2, 2]);
    expect(await run(server.url, 'select count(*) from long.ATA_INVALID_RECORDS_shop')).toEqual([['8']]);
    const sent = server
      .jobs()
      .slice(earlier)
      .map(({ configuration }) => configuration.query.query);
    expect(sent.filter((sql) => sql.startsWith('INSERT')).length).toBeGreaterThan(1);
  });
});
