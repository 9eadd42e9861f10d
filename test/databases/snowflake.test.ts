import { generateKeyPairSync } from 'node:crypto';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { readProfile } from '../../src/config/dbt/profiles.js';
import { schemaOfUrl } from '../../src/databases/registry.js';
import { snowflake } from '../../src/databases/snowflake/dialect.js';
import { typeOf } from '../../src/databases/snowflake/rows.js';
import { parseSnowflakeUrl } from '../../src/databases/snowflake/url.js';
import { renderAsText } from '../../src/sql/render-value.js';
import { scratch } from '../support/cli.js';
import { holds } from '../support/rules.js';

afterEach(() => vi.unstubAllEnvs());

const optionsOf = (url: string) => parseSnowflakeUrl(url).options;

it.each([
  ['CustomerId', false, 'CUSTOMERID'],
  ['_a$1', false, '_A$1'],
  ['CustomerId', true, 'CustomerId'],
  ['id', true, 'id'],
  ['"a""b"', false, 'a"b'],
  ['first name', false, 'first name'],
  ['größe', false, 'größe'],
  ['1st', false, '1st'],
])('stores the name %s, with quoting %s, as %s', (name, quoted, stored) => {
  expect(snowflake.storedName(name, quoted)).toBe(stored);
});

it('makes an error of a pattern that it lacks, so that the rest of a script runs', () => {
  const tests = [holds('ahead', "code ~ '^(?!0)'"), holds('whole', "regexp_like(code, '\\\\d+')")];
  const { run } = scratch({ 'rules.yml': JSON.stringify({ models: [{ name: 't', data_tests: tests }] }) });
  const { status, stdout, stderr } = run(['compile', '--dialect', 'snowflake', '--rules', 'rules.yml']);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^rowgate: ahead: .*looking ahead.*\n$/)]);
  // Snowflake's own regexp_like matches whole values, and its strings have escapes.
  expect(stdout).toContain("(NOT (regexp_like(code, '\\\\d+')))");
});

it.each(['object', 'array', 'map'])('tests a column of the type %s through a VARIANT', (name) => {
  const value = { sql: 'x', type: typeOf({ getType: () => name }) };
  expect(renderAsText(value, { dialect: snowflake, timezone: 'UTC' })).toBe('CAST(CAST(x AS VARIANT) AS VARCHAR)');
});

describe('a URL', () => {
  it('gives the default of --schema', () => {
    const urls = ['ann@a/d/raw?role=a/b', 'a/d/%22Raw%22', 'a/d?private_key_path=/keys/ann', 'a/d/'];
    expect(urls.map((rest) => schemaOfUrl(`snowflake://${rest}`))).toEqual(['raw', '"Raw"', undefined, undefined]);
  });

  it('names the account, the place and the session', () => {
    const url = 'snowflake://ann%40x.org:p%2Fw@xy1.eu-central-1/Shop/raw?warehouse=small&role=tester&query_tag=a+b';
    expect(parseSnowflakeUrl(url)).toMatchObject({
      label: url.replace(':p%2Fw', ''),
      options: {
        ...{ username: 'ann@x.org', password: 'p/w', account: 'xy1.eu-central-1', database: 'Shop', schema: 'raw' },
        ...{ warehouse: 'small', role: 'tester', queryTag: 'a+b', host: undefined },
      },
    });
    expect(optionsOf('snowflake://ann:p@a-b.snowflakecomputing.com/d').host).toBe('a-b.snowflakecomputing.com');
  });

  it('takes a secret from the environment only if it has none itself', () => {
    vi.stubEnv('SNOWFLAKE_PASSWORD', 'word');
    expect(optionsOf('snowflake://ann@a/d').password).toBe('word');
    vi.stubEnv('SNOWFLAKE_TOKEN', 'chip');
    expect(optionsOf('snowflake://a/d')).toMatchObject({ authenticator: 'programmatic_access_token', token: 'chip' });
    expect(optionsOf('snowflake://a/d?authenticator=OAUTH')).toMatchObject({ authenticator: 'oauth', token: 'chip' });
    expect(optionsOf('snowflake://ann:own@a/d')).not.toHaveProperty('token');
  });

  it('takes a key as PEM or DER, encrypted or not, and shows none', () => {
    const { privateKey } = generateKeyPairSync('ed25519');
    const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
    const locked = { type: 'pkcs8', cipher: 'aes-256-cbc', passphrase: 'hush' };
    const { path } = scratch({ 'key.p8': privateKey.export({ ...locked, format: 'pem' }) });
    const der = (options) => privateKey.export({ ...options, format: 'der' }).toString('base64');
    for (const query of [
      `private_key=${encodeURIComponent(pem)}`,
      `private_key=${der({ type: 'pkcs8' })}`,
      `private_key=${der(locked)}&private_key_passphrase=hush`,
      `private_key_passphrase=hush&private_key_path=${path('key.p8')}`,
    ]) {
      const { options, label } = parseSnowflakeUrl(`snowflake://ann@a/d?${query}`);
      expect(options).toMatchObject({ authenticator: 'snowflake_jwt', privateKey: pem });
      expect(label.replace(/\?private_key_path=.*key\.p8$/, '')).toBe('snowflake://ann@a/d');
    }
    expect(() => optionsOf(`snowflake://ann@a/d?private_key_path=${path('key.p8')}`)).toThrow('If it is encrypted');
  });

  it.each([
    ['ann:hush/up@a/d', 'its form is'],
    ['ann:1/hush@a', 'its form is'],
    ['ann@a/d?password=a#hush', 'its form is'],
    ['ann@a/d?password=%hush', 'its form is'],
    ['ann@a/d?password=a&hush', 'a parameter other than'],
    ['ann:hush@a', 'no database'],
    ['a/d?password=hush', 'no user'],
    ['ann@a/d', 'set SNOWFLAKE_PASSWORD'],
    ['ann:hush@a/d?authenticator=oauth', 'needs a token'],
    ['ann:hush@a/d?authenticator=externalbrowser', 'must be one of'],
    ['ann:hush@a/d?port=x', 'whole number'],
    ['ann@a/d?private_key=hush', "key can't be read"],
    ['ann@a/d?private_key_path=hush', 'ENOENT'],
  ])('is refused as %s, without its secret', (rest, reason) => {
    for (const name of ['SNOWFLAKE_PASSWORD', 'SNOWFLAKE_TOKEN']) vi.stubEnv(name, '');
    expect(() => optionsOf(`snowflake://${rest}`)).toThrow(new RegExp(`^(?!.*hush).*${reason}`));
  });
});

it("reads dbt's profile, and refuses a way of signing in that it lacks", async () => {
  const common = { type: 'snowflake', account: 'org-my_shop', user: 'ann', database: 'shop', schema: 'marts' };
  const outputs = {
    token: { ...common, authenticator: 'jwt', token: 'a&b', warehouse: 'small', role: 'tester' },
    browser: { ...common, authenticator: 'externalbrowser' },
    renewed: { ...common, authenticator: 'oauth', token: 'a', oauth_client_id: 'b' },
  };
  const { folder } = scratch({ 'profiles.yml': JSON.stringify({ shop: { outputs } }) });
  const read = (target: string) => readProfile(folder, { profilesDir: folder, profile: 'shop', target });
  const { url, target } = await read('token');
  expect(optionsOf(url)).toMatchObject({
    account: 'org-my-shop',
    authenticator: 'oauth',
    token: 'a&b',
    role: 'tester',
  });
  expect(target).toMatchObject({ type: 'snowflake', database: 'shop', schema: 'marts', warehouse: 'small' });
  expect(JSON.stringify(target)).not.toContain('a&b');
  await expect(read('browser')).rejects.toThrow('signs in to Snowflake by');
  await expect(read('renewed')).rejects.toThrow('does not renew tokens');
});
