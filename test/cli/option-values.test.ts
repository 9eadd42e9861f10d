import { readdirSync } from 'node:fs';
import { EMPTY, lastValueFrom } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { exportTo, loadRules, runTests, validate } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const FILES = {
  'rowgate.yml': `models:
  - name: orders
    columns: [{ name: id, data_tests: [not_null, { relationships: { to: "ref('secret')", field: id } }] }]`,
  'orders.csv': 'id\n1\n',
  'secret.csv': 'id\n1\n',
};
const INPUTS = ['orders.csv', 'secret.csv'];
const KEYWORDS = 'host=localhost password=hunter2';
// Each is refused before any connection is made.
const URL = 'postgres://ann:hunter2@127.0.0.1/shop?sslmode=disable';
const CONNECTION_STRINGS = [
  KEYWORDS,
  "password = 'hunter2 hunter2' host = localhost",
  'Server=localhost;Uid=ann;Pwd={hunter2;hunter2}',
  'jdbc:oracle:thin:ann/hunter2@localhost',
  'ann:hunter2@localhost/shop',
  'postgres:/ann:hunter2@localhost/shop',
  `DATABASE_URL=${URL}`,
  ` ${URL}`,
  `duckdb:${URL}`,
  'postgres://127.0.0.1/shop password=hunter2',
];

function expectRefusal(args) {
  const { run, folder } = scratch(FILES);
  const { status, stdout, stderr } = run(args);
  expect(stdout + stderr).not.toMatch(/hunter2|Internal error/);
  expect(status).toBe(2);
  expect(readdirSync(folder).sort()).toEqual(Object.keys(FILES).sort());
}

describe('a connection string is never printed, and never becomes a path', () => {
  it.each(CONNECTION_STRINGS)('%s', (text) => {
    expectRefusal(['test', ...INPUTS, '--export', text]);
    expectRefusal(['test', '--source', text]);
  });

  it.each([KEYWORDS, URL])('%s, wherever only a path can go', (text) => {
    for (const flag of ['--valid', '--invalid', '--results', '--report', '--baseline', '--rules', '--threads'])
      expectRefusal(['test', ...INPUTS, flag, text]);
    for (const args of [
      ['test', text],
      ['test', `orders=${text}`],
      ['test', `--exprot=${text}`],
      ['show', text],
      ['init', text],
      ['baseline', ...INPUTS, '--output', text],
      ['calibrate', '--from', text],
      [text],
    ])
      expectRefusal(args);
  });

  it('as a store', () => expectRefusal(['test', ...INPUTS, '--store-failures', '--store', KEYWORDS]));

  it('in the library', async () => {
    const { path } = scratch(FILES);
    const rules = await loadRules(path('rowgate.yml'));
    const inputs = INPUTS.map(path);
    for (const attempt of [
      () => runTests({ rules, inputs, export: KEYWORDS }),
      () => runTests({ rules, source: KEYWORDS }),
      () => lastValueFrom(EMPTY.pipe(exportTo(KEYWORDS, { rules }))),
      async () => validate(rules, { references: { secret: URL } }),
      () => loadRules(URL),
    ]) {
      const error = await attempt().catch((each) => each);
      expect(error.name).toBe('RowgateError');
      expect(error.stack).not.toContain('hunter2');
    }
  });

  it('and paths that look a little like one are still paths', () => {
    const { run, path } = scratch(FILES);
    expect(run(['test', 'orders.csv', 'secret=secret.csv', '--export', 'host=web1/day=3/']).status).toBe(0);
    expect(readdirSync(path('host=web1/day=3'))).toEqual(['ATA_INVALID_RECORDS_rowgate']);
  });
});

describe('sizes and numbers', () => {
  const RULES = 'models: [{ name: t, columns: [{ name: id, data_tests: [not_null] }] }]';
  const HUGE = [
    ...['--block-size', '--max-memory', '--max-record-size', '--max-rules-size'].flatMap((flag) => [flag, '2TB']),
    ...['--threads', '--max-columns', '--max-json-depth', '--max-expression-depth'].flatMap((flag) => [
      flag,
      `${2 ** 32}`,
    ]),
  ];

  it.each([
    ['t.csv', 'id,a\n1,x\n,y\n'],
    ['t.jsonl', '{"id":1}\n{"id":null}\n'],
    ['t.json', '[{"id":1},{"id":null}]'],
  ])('a huge setting changes no result for %s', (name, content) => {
    const { test } = scratch({ 'rowgate.yml': RULES, [name]: content });
    for (const flags of [['--block-size', '2GB'], HUGE])
      expect(test([name, ...flags])).toMatchObject({ status: 1, rows: [{ RECORD_NUMBER: 2 }] });
  });

  it.each(['--skip-rows', '--keep', '--threads'])('%s refuses a number that would be rounded', (flag) => {
    const { status, stderr } = scratch().run(['test', flag, '9'.repeat(23)]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('too large')]);
  });

  it.each([
    [{ maxMemory: '1GB' }, "'maxMemory' must be a number"],
    [{ blockSize: Number.NaN }, "'blockSize' must be a number"],
    [{ limits: { recordBytes: '1MB' } }, "'recordBytes' must be a number"],
    [{ limits: { colums: 1 } }, "Did you mean 'columns'?"],
    [{ reading: { skipRows: -1 } }, "'skipRows' must be a number"],
    [{ reading: { nulValues: ['NA'] } }, "Did you mean 'nullValues'?"],
    [{ reading: { nullValues: 'NA' } }, 'must be an array'],
  ])('runTests refuses %j', async (options, message) => {
    const { path } = scratch({ 'rowgate.yml': RULES, 't.csv': 'id\nNA\n' });
    await expect(runTests({ rules: path('rowgate.yml'), inputs: [path('t.csv')], ...options })).rejects.toThrow(
      message,
    );
  });

  it('a stream refuses a buffer size that is no number', async () => {
    const rules = await loadRules(scratch({ 'rowgate.yml': RULES }).path('rowgate.yml'));
    expect(() => validate(rules, { bufferSize: '10k' })).toThrow('must be a number');
    expect(() => exportTo(() => {}, { bufferBytes: '1GB' })).toThrow('must be a number');
  });
});
