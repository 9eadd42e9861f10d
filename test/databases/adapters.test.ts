import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { connect, DIALECT_NAMES } from '../../src/databases/registry.js';

// No vendor's driver is found, even in a checkout that has one.
vi.mock('node:module', () => ({
  createRequire: () => (name) => {
    throw new Error(`Cannot find module '${name}'`);
  },
}));

const FOLDERS = readdirSync('src/databases').filter((name) => !name.endsWith('.ts'));
const NAME = `(?:${DIALECT_NAMES.join('|')})`;

/** The source outside the databases' own folders, without its comments. */
const SHARED = readdirSync('src', { recursive: true })
  .filter((path) => path.endsWith('.ts') && !/^databases\/(?:\w+\/|registry)|\.generated\./.test(path))
  .map((path) => [path, readFileSync(`src/${path}`, 'utf8').replaceAll(/^\s*(?:\/\/|\/?\*).*/gm, '')]);

const matching = (pattern, except) =>
  SHARED.flatMap(([path, code]) => (!except.test(path) && pattern.test(code) ? path : []));

test('each folder is an adapter that the registry lists', () => {
  const registry = readFileSync('src/databases/registry.ts', 'utf8');
  const isListed = (folder) =>
    existsSync(`src/databases/${folder}/adapter.ts`) && registry.includes(`./${folder}/adapter.js`);
  expect(FOLDERS.filter((folder) => !isListed(folder))).toEqual([]);
});

test("no other code imports from a database's folder, except to run SQL tests on files in DuckDB", () => {
  const others = FOLDERS.filter((folder) => folder !== 'duckdb');
  expect(matching(new RegExp(`'\\.[^']*/(?:${others.join('|')})/`), /^$/)).toEqual([]);
  expect(matching(/'\.[^']*\/duckdb\//, /^engine\/|^run\/list-tests/)).toEqual([]);
});

test("no other code asks which database it has, except to act as one of dbt's adapters", () => {
  const actsAsDbt = /^(?:jinja|config)\/dbt\/|^rules\/target/;
  const asks = new RegExp(
    `['"]${NAME}:?['"]|^\\s*${NAME}:|[/(:|]${NAME}[|)]|dialect\\.name\\s*[=!]=|\\(dialect\\.name\\)`,
    'm',
  );
  expect(matching(asks, actsAsDbt)).toEqual([]);
  expect(matching(asks, /^$/).length).toBeGreaterThan(0);
});

test.each([
  ['databricks://localhost/sql/1.0/warehouses/abc?token=t', '@databricks/sql'],
  ['bigquery://shop?token=t', '@google-cloud/bigquery@8'],
  ['snowflake://ann:p@acme/shop', 'snowflake-sdk'],
])('a missing driver for %s gets the install command', async (url, name) => {
  await expect(connect(url)).rejects.toThrow(`Install it: npm install ${name}`);
});
