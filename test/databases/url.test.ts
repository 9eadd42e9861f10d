import { expect, test } from 'vitest';
import { isDatabaseUrl, withoutSecrets } from '../../src/databases/url.js';

test.each([
  ['postgres://me:secret@host:5432/db', 'postgres://me@host:5432/db'],
  ['postgres://me:se@c/r#e?t@host/db', 'postgres://me@host/db'],
  ['postgres://me@corp:secret@host/db', 'postgres://me@corp@host/db'],
  ['postgres://:secret@host/db', 'postgres://@host/db'],
  ['postgres://host:5432/db?password=se@cret&sslmode=require', 'postgres://host:5432/db?sslmode=require'],
  ['postgres://host/db?user=me&PASSWORD=secret&sslpassword=secret', 'postgres://host/db?user=me'],
  ['postgres://me@host:5432/db', 'postgres://me@host:5432/db'],
  ['sc://host:443/;token=secret;use_ssl=true', 'sc://host:443/;use_ssl=true'],
  ['sc://host/;x-access-key=secret;user_id=me;X-Auth=secret;token.v2=secret;cookie=a=b', 'sc://host/;user_id=me'],
  ['duckdb:data/a@b.duckdb', 'duckdb:data/a@b.duckdb'],
])('%s is shown as %s', (url, shown) => {
  expect(withoutSecrets(url)).toBe(shown);
});

test('a URL is told from a path', () => {
  expect(['duckdb:x', 'postgresql://h/d', 'sc://h:1', 'mysql://h'].filter(isDatabaseUrl)).toHaveLength(4);
  expect(['out.csv', 'target/a:b', 'C:\\out', 'C://out', '-'].filter(isDatabaseUrl)).toEqual([]);
});
