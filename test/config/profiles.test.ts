import { afterEach, expect, test, vi } from 'vitest';
import { readProfile } from '../../src/config/dbt/profiles.js';
import { runTests } from '../../src/run/run-tests.js';
import { scratch } from '../support/cli.js';
import { inDuckdb } from '../support/duckdb-file.js';

afterEach(() => vi.unstubAllEnvs());

const PROFILES = `
shop:
  target: "{{ env_var('SHOP_TARGET', 'dev') }}"
  outputs:
    dev: {type: duckdb, path: shop.duckdb, schema: built}
    prod:
      type: postgres
      host: 127.0.0.1
      port: "{{ env_var('SHOP_PORT', '5433') | as_number }}"
      user: ann
      pass: "{{ env_var('DBT_ENV_SECRET_PASSWORD') }}"
      dbname: shop
      schema: marts
      role: tester
      threads: 4
    braces: {type: postgres, host: 127.0.0.1, user: ann, password: "a{{b", dbname: shop, schema: marts}
    lake: {type: spark, method: session, host: NA, schema: lake, server_side_parameters: {spark.remote: "sc://127.0.0.1:1"}}
    thrift: {type: spark, method: thrift, host: 127.0.0.1, schema: lake}
    memory: {type: duckdb}
    hidden: {type: duckdb, path: "{{ env_var('DBT_ENV_SECRET_FILE') }}"}
    partial: {type: postgres, host: 127.0.0.1}
    other: {type: oracle}
second:
  outputs:
    default: {type: duckdb, path: second.duckdb}
`;

function project(files = {}) {
  const made = scratch({
    'dbt_project.yml': 'name: shop\nprofile: shop\n',
    'models/schema.yml': 'models:\n- name: orders\n  columns:\n  - {name: id, data_tests: [unique]}\n',
    'profiles.yml': PROFILES,
    ...files,
  });
  vi.stubEnv('HOME', made.path('home'));
  for (const name of ['DBT_TARGET', 'DBT_PROFILE', 'DBT_PROFILES_DIR', 'PGSSLMODE', 'SPARK_REMOTE'])
    vi.stubEnv(name, '');
  return made;
}

test("the source 'dbt' runs in the profile's database and schema", async () => {
  const { folder, path } = project();
  await inDuckdb(path('shop.duckdb'), 'create schema built; create table built.orders as from (values (1), (1)) t(id)');
  const { summary } = await runTests({ rules: folder, source: 'dbt' });
  expect(summary.results).toMatchObject([{ name: 'unique_orders_id', status: 'fail', failures: 1 }]);
});

test('an option comes before a variable, which comes before the files', async () => {
  const { folder, path } = project({
    'home/.dbt/profiles.yml': 'shop: {target: home, outputs: {home: {type: duckdb, path: a.duckdb}}}',
    'ci/profiles.yml': 'shop: {target: ci, outputs: {ci: {type: duckdb, path: a.duckdb}}}',
  });
  const nameOf = async (choice) => (await readProfile(folder, choice)).target.name;
  expect(await nameOf({})).toBe('home');
  vi.stubEnv('DBT_PROFILES_DIR', path('ci'));
  expect(await nameOf({})).toBe('ci');
  const profilesDir = folder;
  expect(await nameOf({ profilesDir })).toBe('dev');
  vi.stubEnv('DBT_PROFILE', 'second');
  expect(await nameOf({ profilesDir })).toBe('default');
  vi.stubEnv('DBT_TARGET', 'lake');
  expect(await nameOf({ profilesDir, profile: 'shop' })).toBe('lake');
  expect(await nameOf({ profilesDir, profile: 'shop', target: 'braces' })).toBe('braces');
});

test('each kind of database makes its URL, and the target holds no password', async () => {
  const { folder } = project();
  vi.stubEnv('DBT_ENV_SECRET_PASSWORD', 'p@ss/w&rd');
  const { url, target } = await readProfile(folder, { target: 'prod' });
  expect(url).toBe('postgres://ann@127.0.0.1:5433/shop?password=p%40ss%2Fw%26rd&options=-c%20role%3Dtester');
  expect(target).toMatchObject({
    type: 'postgres',
    database: 'shop',
    schema: 'marts',
    threads: 4,
    profile_name: 'shop',
  });
  expect(JSON.stringify(target)).not.toContain('p@ss');
  expect((await readProfile(folder, { target: 'braces' })).url).toContain('password=a%7B%7Bb');
  expect((await readProfile(folder, { target: 'lake' })).url).toBe('sc://127.0.0.1:1');
});

test.each([
  [{ target: 'prd' }, /profiles.yml:\d+: 'shop' has no target 'prd'. Did you mean 'prod'/],
  [{ profile: 'absent' }, /has no profile 'absent'. It has shop, second/],
  [{ target: 'prod' }, /profiles.yml:11: .*DBT_ENV_SECRET_PASSWORD is not set/],
  [{ target: 'partial' }, /in the target 'partial', 'user' must be set/],
  [{ target: 'other' }, /can't connect to the type 'oracle'/],
  [{ target: 'memory' }, /'path' must name a database file/],
  [{ target: 'thrift' }, /Spark Connect only/],
  [{ target: 'hidden' }, /Can't open duckdb:\S*\*{5}: there is no such file/],
  [{ profilesDir: 'nowhere' }, /There is no profiles.yml in \S*nowhere/],
  [{ profile: 'shop', source: undefined }, /--profile is about --source dbt/],
])('%j is refused', async (options, message) => {
  const { folder } = project();
  vi.stubEnv('DBT_ENV_SECRET_FILE', 'classified.duckdb');
  await expect(runTests({ rules: folder, source: 'dbt', ...options })).rejects.toThrow(message);
});
