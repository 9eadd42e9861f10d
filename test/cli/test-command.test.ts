import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, scratch } from '../support/cli.js';
import { holds, keyedBy, rulesFor } from '../support/rules.js';

const SHOP = resolve('samples/shop');
const related = { relationships: { name: 'has_parent', to: "ref('p')", field: 'id' } };
const twoTables = rulesFor({ id: { data_tests: ['not_null'] }, p_id: { data_tests: [related] } }, {}, [
  { name: 'p', columns: [{ name: 'id', data_tests: ['unique'] }] },
]);
const statuses = ({ summary }) => Object.fromEntries(summary.results.map(({ name, status }) => [name, status]));

describe('inputs', () => {
  const files = { 'rowgate.yml': twoTables, 't.csv': 'id,p_id\n1,1\n2,9\n', 'p.csv': 'id\n1\n', 'other.csv': '"\n' };

  test('a directory gives its tables, and other files stay unopened', () => {
    expect(statuses(scratch(files).test(['.']))).toEqual({
      not_null_t_id: 'pass',
      has_parent: 'fail',
      unique_p_id: 'pass',
    });
  });

  test('given files, the tests of other tables are skipped and a missing parent is an error', () => {
    const folder = scratch(files);
    expect(statuses(folder.test(['t.csv']))).toEqual({
      not_null_t_id: 'pass',
      has_parent: 'error',
      unique_p_id: 'skipped',
    });
    expect(folder.test(['t.csv', '--skip-unrunnable']).status).toBe(0);
  });

  test('given a directory, a missing table is an error', () => {
    const { results } = scratch({ 'rowgate.yml': twoTables, 'data/p.csv': 'id\n1\n' }).test(['data']);
    expect(results.not_null_t_id).toMatchObject({ status: 'error', message: expect.stringContaining("table 't'") });
  });

  test('standard input is the table that no file covers', () => {
    const { rows } = scratch(files).test(['-', 'p.csv'], { input: files['t.csv'] });
    expect(rows).toMatchObject([{ TABLE_PATH: 't', RULE_NAME: 'has_parent', INVALID_VALUE: '9' }]);
  });

  test('parts are matched by column name, and numbered each by itself', () => {
    const rules = rulesFor({ id: { data_type: 'integer', data_tests: ['unique'] }, note: 'text' });
    const folder = scratch({
      'rowgate.yml': rules,
      'a-2.csv': 'id,note\n1,x\n',
      'a-10.csv': 'Note,ID\ny,2\nz,01\n',
      'a-11.csv': 'id\n',
    });
    const { rows } = folder.test(['t=a-*.csv']);
    expect(rows.map((row) => [row.RULE_NAME, row.TABLE_PATH, row.RECORD_NUMBER, row.INVALID_VALUE])).toEqual([
      ['columns_t', 'a-11.csv', null, null],
      ['not_empty_t', 'a-11.csv', null, null],
      ['unique_t_id', 'a-2.csv', 1, '1'],
      ['unique_t_id', 'a-10.csv', 2, '01'],
    ]);
  });

  test('a part that lacks a tested column does not pass', () => {
    const rules = rulesFor({}, { data_tests: [holds('small', 'n < 5')] });
    const { results } = scratch({ 'rowgate.yml': rules, 'a.csv': 'n\n1\n', 'b.csv': 'm\n9\n' }).test([
      'a.csv',
      'b.csv',
    ]);
    expect(results.small).toMatchObject({
      status: 'error',
      message: expect.stringContaining("b.csv has no column 'n'"),
    });
  });

  test.each([
    [['absent.csv'], /absent\.csv: there is no such file/],
    [['other.csv'], /other\.csv fits no table/],
    [['t=none-*.csv'], /No data file matches none-\*\.csv/],
    [['tt=t.csv'], /no table 'tt'/],
    [[], /There is no input/],
    [['.', '--rules', 'broken.yml'], /broken\.yml:\d/],
    [['.', '--select', 'not_nul*x'], /matches no test/],
    [['.', '--attributes', 'pid'], /'pid' is no column/],
    [['.', '--timezone', 'Mars/Base'], /not a time zone/],
    [['.', '--results', 't.csv'], /would overwrite the input t\.csv/],
    [['.', '--threads', '0'], /at least 1/],
  ])('%j is exit 2, with one message, and the earlier export stays', (args, message) => {
    const folder = scratch({ ...files, 'broken.yml': 'models: [\n', 'out/invalid.csv': 'earlier' });
    const { status, stdout, stderr } = folder.run(['test', ...args, '--export', 'out/invalid.csv']);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(readdirSync(folder.path('out'))).toEqual(['invalid.csv']);
    expect(folder.read('out/invalid.csv')).toBe('earlier');
  });
});

describe('outputs', () => {
  test('the sample warns, and --warn-error fails it', () => {
    const folder = scratch();
    const { status, stdout } = folder.run(['test', SHOP, '--rules', SHOP, '--results', 'results.json']);
    expect(status).toBe(0);
    expect(stdout).toMatch(/WARN +status_known +1 failure of 10[\s\S]*line 4.*only in letter case/);
    expect(JSON.parse(folder.read('results.json')).results.at(-1)).toMatchObject({
      name: 'revenue_reconciles',
      failures: 0.5,
    });
    expect(folder.run(['test', SHOP, '--rules', SHOP, '--warn-error']).status).toBe(1);
  });

  test('an invalid row has every column', () => {
    const meta = { rowgate: { score: 7, explanation: '{paid} is over {total} {not a column}' } };
    const rules = rulesFor(
      { n: 'integer' },
      { ...keyedBy('k', 'n'), data_tests: [holds('within', 'paid <= total', { meta })] },
    );
    const folder = scratch({ 'checks.yml': rules, 't.csv': 'k,n,paid,total,note\nx,010,12.50,9,\n' });
    const { rows, summary } = folder.test(['t.csv', '--rules', 'checks.yml', '--attributes', 'note']);
    expect(rows).toEqual([
      {
        TABLE_PATH: 't.csv',
        PROCESSING_TIME: expect.stringMatching(/^\d{4}-/),
        PROCESSING_ID: summary.processing_id,
        CONFIGURATION_ID: 'checks',
        RECORD_ID: '{"k":"x","n":10}',
        RULE_NAME: 'within',
        ATTRIBUTE: 'paid',
        INVALID_VALUE: '12.50',
        SCORE: 7,
        EXPLANATION: '12.50 is over 9 {not a column}',
        ADDITIONAL_ATTRIBUTES: '{"note":null,"total":"9"}',
        TABLE_NAME: 't',
        SEVERITY: 'error',
        RECORD_NUMBER: 1,
        LINE_NUMBER: 2,
      },
    ]);
  });

  test('with the export on standard output, the summary goes to standard error', () => {
    const { stdout, stderr } = scratch().run([
      'test',
      SHOP,
      '--rules',
      SHOP,
      '--select',
      'status_known',
      '--export',
      '-',
    ]);
    expect(stdout).toMatch(/^TABLE_PATH,.*\n.*status_known.*\n$/);
    expect(stderr).toContain('WARN: 1 warned');
  });

  test('a closed pipe ends the run quietly, and not with status 0', () => {
    const rules = rulesFor({}, { data_tests: [holds('never', 'n < 0', { severity: 'warn' })] });
    const { folder } = scratch({ 'rowgate.yml': rules, 't.csv': `n\n${'1\n'.repeat(200_000)}` });
    const script = 'set -o pipefail; "$0" "$1" test t.csv --export - | head -n 1 >/dev/null';
    const { status, stderr } = spawnSync('bash', ['-c', script, process.execPath, CLI], {
      cwd: folder,
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([2, '']);
  });

  test('streaming rules never load DuckDB, and SQL tests do', () => {
    const folder = scratch({
      'spy.cjs': 'const { dlopen } = process; process.dlopen = (...args) => (console.error(args[1]), dlopen(...args));',
    });
    const loaded = (...args) =>
      folder.run(['test', SHOP, '--rules', SHOP, ...args], { env: { NODE_OPTIONS: '--require ./spy.cjs' } }).stderr;
    expect(loaded('--exclude', 'revenue_reconciles')).toBe('');
    expect(loaded()).toContain('duckdb');
  });
});

describe('stored failures', () => {
  const rules = rulesFor({
    n: { data_tests: [{ not_null: { name: 'present', config: { store_failures_as: 'view' } } }] },
  });
  const stored = 'target/analytics_dbt_test__audit/present';

  test('a view shows the input as it is now', () => {
    const folder = scratch({ 'rowgate.yml': rules, 't.csv': 'id,n\n1,\n' });
    folder.run(['test', 't.csv']);
    folder.write('t.csv', 'id,n\n1,5\n2,\n');
    expect(folder.run(['show', `${stored}.view.json`]).stdout).toBe('id,n\n2,\n');
  });

  test('from a pipe it is a table, with every field of JSON records', () => {
    const folder = scratch({ 'rowgate.yml': rules });
    const { summary } = folder.test([], { input: '{"n":1}\n{"id":2}\n{"extra":[1],"id":3}\n' });
    expect(summary.notices.join()).toContain("a stream can't be read again");
    expect(existsSync(folder.path(`${stored}.view.json`))).toBe(false);
    expect(folder.run(['show', `${stored}.csv`]).stdout).toBe('n,id,extra\n,2,\n,3,[1]\n');
  });
});

test('a masked value appears in no output, and masked keys stay apart', () => {
  const mask = { rowgate: { mask: true } };
  const tests = [
    'unique',
    { accepted_values: { values: ['SECRETa'] } },
    { relationships: { to: "ref('t')", field: 'note' } },
  ];
  const folder = scratch({
    'schema.yml': rulesFor(
      { id: { meta: mask, data_tests: tests }, pin: { data_type: 'integer', meta: mask } },
      {
        ...keyedBy('id'),
        data_tests: [
          holds('cast', 'id::integer > 0', { meta: { rowgate: { explanation: '{id}' } } }),
          holds('low', 'pin < 1'),
        ],
      },
    ),
    'tests/all.sql': "select id as anything, pin from {{ ref('t') }}",
    't.csv': 'id,pin,note\nsecreta,987654,x\nsecreta,secretb,y\nsecretc,987654,z\nsecretd\n',
  });
  const args = ['.', '--rules', '.', '--store-failures', '--attributes', 'id,pin'];
  const { rows, summary } = folder.test(args);
  const audit = 'target/analytics_dbt_test__audit';
  const tables = readdirSync(folder.path(audit)).map((name) => folder.read(`${audit}/${name}`));
  expect(tables).toHaveLength(6);
  expect(JSON.stringify([rows, summary, tables, folder.run(['test', ...args]).stdout])).not.toMatch(
    /secret[a-d]|987654/,
  );
  const [first, second, third] = rows.filter((row) => row.RULE_NAME === 'cast').map((row) => row.RECORD_ID);
  expect([first === second, first === third]).toEqual([true, false]);
});
