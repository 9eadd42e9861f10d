import { beforeEach, expect, test, vi } from 'vitest';
import { readProfile } from '../../src/config/dbt/profiles.js';
import { parseDatabricksUrl } from '../../src/databases/databricks/url.js';
import { connect, typeOfUrl } from '../../src/databases/registry.js';
import { parseSparkUrl } from '../../src/databases/spark/url.js';
import { withoutSecrets } from '../../src/databases/url.js';
import { scratch } from '../support/cli.js';

const WAREHOUSE = 'databricks://localhost/sql/1.0/warehouses/abc';

beforeEach(() => {
  for (const name of ['DATABRICKS_TOKEN', 'DATABRICKS_CLIENT_ID', 'DATABRICKS_CLIENT_SECRET']) vi.stubEnv(name, '');
});

function profile(dev) {
  const profiles = JSON.stringify({ shop: { target: 'dev', outputs: { dev: { schema: 'marts', ...dev } } } });
  const { folder } = scratch({ 'dbt_project.yml': 'name: shop\nprofile: shop\n', 'profiles.yml': profiles });
  return readProfile(folder, { profilesDir: folder });
}

test("the URL's credentials come before the environment's, and are not shown", () => {
  vi.stubEnv('DATABRICKS_TOKEN', 'other');
  const url = `${WAREHOUSE}?client_id=a&client_secret=b+c`;
  expect(parseDatabricksUrl(url).credentials).toEqual({ clientId: 'a', clientSecret: 'b+c' });
  expect(parseDatabricksUrl(WAREHOUSE).credentials).toEqual({ token: 'other' });
  expect(withoutSecrets(url)).toBe(`${WAREHOUSE}?client_id=a`);
});

test.each([
  ['databricks://token:s3cret@localhost/sql/1.0/warehouses/abc', "can't be read"],
  ['databricks://localhost/s3cret', "can't be read"],
  [`${WAREHOUSE}?s3cret`, 'unknown parameter'],
  [`${WAREHOUSE}?token=s3cret%0Ax`, 'line break'],
  [`${WAREHOUSE}?token=t&deadline=s3cret`, 'number of seconds'],
  [WAREHOUSE, 'DATABRICKS_TOKEN'],
])('%s is refused unquoted', async (url, reason) => {
  const { message } = await connect(url).catch((error) => error);
  expect([message.includes(reason), message.includes('s3cret')]).toEqual([true, false]);
});

test("a Spark Connect URL with Databricks' headers is Databricks", () => {
  expect(['sc://h/;x-databricks-cluster-id=1', 'sc://h', 'iomete://h'].map(typeOfUrl)).toEqual([
    'databricks',
    'spark',
    'iomete',
  ]);
});

test('a profile gives a URL, and a target without its token', async () => {
  const dev = { type: 'databricks', host: 'localhost', http_path: 'sql/1.0/warehouses/abc?o=7' };
  const { url, target } = await profile({ ...dev, token: 's3cret' });
  expect(url).toBe(`${WAREHOUSE}?catalog=hive_metastore&o=7&token=s3cret`);
  expect(target).toMatchObject({ type: 'databricks', database: 'hive_metastore', schema: 'marts' });
  expect(JSON.stringify(target)).not.toContain('s3cret');
  await expect(profile({ ...dev, auth_type: 'oauth' })).rejects.toThrow('through a browser');
});

test.each(['sc://localhost:443', 'sc://localhost:443/;use_ssl=true;'])(
  'an IOMETE profile adds its token and catalog to %s',
  async (remote) => {
    vi.stubEnv('SPARK_REMOTE', remote);
    const target = parseSparkUrl((await profile({ type: 'iomete', token: 'a;b', catalog: 'lake' })).url);
    expect([target.label, target.catalog, await target.token()]).toEqual(['iomete://localhost:443', 'lake', 'a;b']);
  },
);
