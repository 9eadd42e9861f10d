import { expect, it } from 'vitest';
import { readProfile } from '../../src/config/dbt/profiles.js';
import { parseDataType } from '../../src/data/type-names.js';
import { bigquery } from '../../src/databases/bigquery/dialect.js';
import { parseBigQueryUrl } from '../../src/databases/bigquery/url.js';
import { dialectFor } from '../../src/databases/registry.js';
import { withoutSecrets } from '../../src/databases/url.js';
import { rulesFolder } from '../config/rules-folder.js';

const KEY = { type: 'service_account', private_key: 'hunter2+/=\nend' };

it('reads a URL, and keeps its secrets out of what is shown', () => {
  const url = `bigquery://example.com:shop/marts?keyfile_json=${JSON.stringify(KEY)}&location=EU`;
  expect(parseBigQueryUrl(url)).toMatchObject({
    project: 'example.com:shop',
    dataset: 'marts',
    location: 'EU',
    key: KEY,
  });
  expect(withoutSecrets(url)).toBe('bigquery://example.com:shop/marts?location=EU');
});

it.each([
  ['bigquery://', 'the form bigquery://PROJECT'],
  ['bigquery://ann:hunter2@shop', 'the form bigquery://PROJECT'],
  ['bigquery://shop?tokn=hunter2', 'none of location, keyfile'],
  ['bigquery://shop?token=', 'token is empty'],
  ['bigquery://shop?token=hunter2%', 'Write it as %25'],
  ['bigquery://shop?token=hunter2%0A', 'token must be an access token'],
  ['bigquery://shop?token=hunter2&keyfile=key.json', 'give only one of'],
  ['bigquery://shop?keyfile_json=hunter2', 'must hold a key in JSON'],
  ['bigquery://shop?keyfile_json=null', 'must hold a key in JSON'],
  ['bigquery://shop?maximum_bytes_billed=1GB', 'must be a whole number'],
  ['bigquery://shop?token=hunter2&api_endpoint=http://rowgate.test', 'must be an https:// address'],
])('refuses %s', (url, cause) => {
  expect(() => parseBigQueryUrl(url)).toThrow(cause);
  expect(() => parseBigQueryUrl(url)).not.toThrow('hunter2');
});

async function fromProfile(settings) {
  const output = { type: 'bigquery', project: 'shop', dataset: 'marts', ...settings };
  const folder = rulesFolder({ 'profiles.yml': JSON.stringify({ shop: { outputs: { default: output } } }) });
  const { url, target } = await readProfile(folder, { profile: 'shop', profilesDir: folder, target: 'default' });
  expect(target).toMatchObject({ type: 'bigquery', database: 'shop', schema: 'marts' });
  expect(JSON.stringify([target, withoutSecrets(url)])).not.toContain('hunter2');
  const { key, token } = parseBigQueryUrl(url);
  return key ?? token;
}

const USER = { refresh_token: 'hunter2', client_id: 'me', client_secret: 'hunter2' };

it.each([
  [{ method: 'oauth' }, undefined],
  [{ method: 'oauth-secrets', token: 'hunter2' }, 'hunter2'],
  [
    { method: 'oauth-secrets', ...USER },
    { type: 'authorized_user', ...USER },
  ],
  [{ method: 'service-account-json', keyfile_json: { ...KEY, private_key: 'hunter2+/=\\nend' } }, KEY],
  [{ method: 'service-account-json', keyfile_json: btoa(JSON.stringify(KEY)) }, KEY],
])("takes a profile's credentials: %j", async (settings, credentials) => {
  expect(await fromProfile(settings)).toEqual(credentials);
});

it.each([
  [{ method: 'external-oauth-wif' }, "'method' must be one of oauth, service-account"],
  [{ method: 'service-account' }, 'keyfile'],
  [{ method: 'oauth', impersonate_service_account: 'other' }, '--impersonate-service-account'],
])('refuses the profile %j', async (settings, cause) => {
  await expect(fromProfile(settings)).rejects.toThrow(cause);
});

it("gives a type's name the meaning that it has in the warehouse", () => {
  const meanings = (dialect) =>
    ['TIMESTAMP', 'int', 'datetime'].map((name) => parseDataType(name, dialectFor(dialect).ownTypes));
  const [instant, timestamp] = [{ kind: 'instant' }, { kind: 'timestamp' }];
  expect(meanings('bigquery')).toEqual([instant, { kind: 'integer', bits: 64 }, timestamp]);
  expect(meanings('databricks')).toEqual([instant, { kind: 'integer', bits: 32 }, timestamp]);
  expect(meanings('snowflake')).toEqual([timestamp, { kind: 'integer' }, timestamp]);
  expect(meanings('postgres')).toEqual([timestamp, { kind: 'integer', bits: 32 }, timestamp]);
});

it('gives a stored column a name that BigQuery takes', () => {
  expect(['lower(a.b)', 'größe #1', '_table_x'].map(bigquery.columnName)).toEqual([
    'lower_a_b_',
    'größe #1',
    'c_table_x',
  ]);
});
