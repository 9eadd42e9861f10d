import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLI, scratch } from '../support/cli.js';
import { inDuckdb } from '../support/duckdb-file.js';

const RULES = `
models:
  - name: orders
    constraints: [{ type: primary_key, columns: [id] }]
    columns:
      - { name: id, data_type: integer, tests: [unique] }
      - { name: email, tests: [{ not_null: { name: has_email } }] }
`;
const TABLE = 'target/analytics_dbt_test__audit/has_email.csv';
const csv = (...records) => `id,email\n${records.map((record) => `${record}\n`).join('')}`;
const folder = (files = {}) => scratch({ 'rowgate.yml': RULES, ...files });

function windows(dir, args, input) {
  const { status, stdout, stderr } = dir.run(['test', '--format', 'json', ...args], { input });
  expect(stderr).toBe('');
  const summaries = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const of = (pattern) =>
    summaries.map(({ results }) => {
      const result = results.findLast(({ name }) => pattern.test(name));
      return result && [result.status, result.known, result.new, result.fixed];
    });
  return { status, summaries, of };
}

function recorded(input, files?) {
  const dir = folder(files);
  expect(dir.run(['baseline', '--output', 'known.jsonl'], { input }).status).toBe(0);
  return dir;
}

describe('--window with --baseline', () => {
  const args = ['--window', '2', '--baseline', 'known.jsonl'];

  it('only warns of a known failure in any window, and calls none fixed', () => {
    const input = csv('1,', '2,b', '3,c', '4,d', '5,', 'x,e');
    const { status, summaries, of } = windows(recorded(input), args, input);
    expect(of(/has_email/)).toEqual([
      ['warn', 1, 0, 0],
      ['pass', 0, 0, 0],
      ['warn', 1, 0, 0],
    ]);
    expect(of(/data_type/)).toEqual([undefined, undefined, ['warn', 1, 0, 0]]);
    expect([status, summaries.flatMap(({ notices }) => notices)]).toEqual([0, []]);
  });

  it('fails the window in which a known failure comes once too often', () => {
    const { status, of } = windows(recorded(csv('1,')), args, csv('1,', '2,b', '1,', '3,c'));
    expect([status, ...of(/has_email/)]).toEqual([1, ['warn', 1, 0, 0], ['fail', 0, 1, 0]]);
  });

  it.each([1, 2, 3])('finds the third record of a key that was known on two, in windows of %i', (size) => {
    const twice = ['1,a', '2,b', '1,a'];
    const dir = recorded(csv(...twice));
    const options = ['--window', `${size}`, '--horizon', '100', '--baseline', 'known.jsonl'];
    expect(windows(dir, options, csv(...twice)).status).toBe(0);
    const { status, summaries } = windows(dir, options, csv(...twice, '1,a'));
    const fresh = summaries.flatMap(({ results }) => results.map((result) => result.new));
    expect([status, fresh.reduce((sum, count) => sum + count)]).toEqual([1, 1]);
  });

  it('counts a missing column once, though every window reports it', () => {
    const input = csv('1,a', '2,b', '3,c');
    const dir = recorded(input, { 'rowgate.yml': `${RULES}      - { name: phone }\n` });
    expect(windows(dir, args, input).of(/columns_orders/)).toEqual([
      ['warn', 1, 0, 0],
      ['warn', 1, 0, 0],
    ]);
  });

  it('does not overwrite the baseline', () => {
    const { status, stderr } = recorded(csv('1,')).run(['test', ...args, '--invalid', 'known.jsonl'], { input: csv() });
    expect([status, stderr]).toEqual([2, expect.stringContaining('would overwrite')]);
  });
});

describe('--window with stored failures', () => {
  const args = ['--window', '2', '--store-failures'];
  const json = '{"id":1,"email":null,"a":"x\\n\\"y"}\n{"id":2,"email":"b"}\n{"id":3,"email":null,"b":"z"}\n';

  it('replaces the earlier table, and then adds to it', () => {
    const dir = folder({ [TABLE]: 'earlier\nrun\n' });
    const { summaries } = windows(dir, args, csv('1,a', '2,b', '3,', '4,', '5,e', '6,f', '7,'));
    expect(dir.run(['show', TABLE]).stdout).toBe(csv('3,', '4,', '7,'));
    expect(summaries.map(({ results }) => results.find(({ name }) => name === 'has_email').stored.path)).toEqual(
      Array(4).fill(TABLE),
    );
    expect(readdirSync(dir.path('target/analytics_dbt_test__audit')).filter((name) => name[0] === '.')).toEqual([]);
  });

  it('follows the rules, and stores a view as a table', () => {
    const rules = RULES.replace('has_email', 'has_email, config: { store_failures_as: view }');
    const dir = folder({ 'rowgate.yml': rules, 'orders.csv': csv('1,', '2,') });
    const { summaries } = windows(dir, ['orders.csv', '--window', '1'], undefined);
    expect(dir.read(TABLE)).toBe(csv('1,', '2,'));
    expect(summaries[1].notices).toEqual([expect.stringContaining('stored as a table and not a view')]);
  });

  it('adds the fields that a later window brings', () => {
    const dir = folder();
    windows(dir, args, json);
    expect(dir.read(TABLE)).toBe('id,email,a,b\n1,,"x\n""y",\n3,,,z\n');
  });

  it('adds columns and widens types in a database', async () => {
    const dir = folder();
    const stored = (sql) => inDuckdb(dir.path('audit.duckdb'), `${sql} from analytics_dbt_test__audit.has_email`);
    const inDatabase = [...args, '--store', 'duckdb:audit.duckdb', '--export', 'duckdb:audit.duckdb'];
    windows(dir, inDatabase, json);
    expect(await stored('select *')).toEqual([
      { id: 1, email: null, a: 'x\n"y', b: null },
      { id: 3, email: null, a: null, b: 'z' },
    ]);
    const typed = `${RULES}      - { name: total, data_type: numeric }\n      - { name: day, data_type: date }\n`;
    dir.write('rowgate.yml', typed);
    windows(dir, inDatabase, 'id,email,total,day\n4,,1.5,2025-01-31\n5,e,1,\n6,,2.25,soon\n');
    expect(await stored('select id, total::text as total, day')).toEqual([
      { id: 4, total: '1.50', day: '2025-01-31' },
      { id: 6, total: '2.25', day: 'soon' },
    ]);
  });

  it('has appended the rows in place by the time that their window is reported', async () => {
    const dir = folder();
    const child = spawn(process.execPath, [CLI, 'test', ...args, '--format', 'json'], { cwd: dir.folder });
    onTestFinished(() => void child.kill('SIGKILL'));
    const summaries = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const send = async (text) => {
      child.stdin.write(text);
      await summaries.next();
      return [dir.read(TABLE), statSync(dir.path(TABLE)).ino];
    };
    const [first, inode] = await send(csv('1,', '2,b'));
    expect(first).toBe(csv('1,'));
    expect(await send('3,\n4,d\n')).toEqual([csv('1,', '3,'), inode]);
    rmSync(dir.path(TABLE));
    expect((await send('5,\n6,f\n'))[0]).toBe(csv('5,'));
    dir.write(TABLE, 'another,table\n');
    child.stdin.end('7,\n');
    expect([(await once(child, 'close'))[0], dir.read(TABLE)]).toEqual([2, 'another,table\n']);
  });
});

it.each([
  ['3 once it has exported a row', '1,', 'out/', 3],
  ['2 while it has exported none', '1,a', 'out/', 2],
  ['2 when its export is standard output', '1,', '-', 2],
])('a stream that fails exits %s', (_, record, destination, expected) => {
  const dir = folder({ 'orders/a.csv': csv(record), 'orders/b.csv': '' });
  const { status, stderr } = dir.run(['test', 'orders', '--window', '1', '--export', destination]);
  expect([status, stderr]).toEqual([expected, expect.stringContaining('b.csv is empty')]);
  expect(stderr.includes('Already published: the export')).toBe(expected === 3);
});

it('uses a baseline, a store, a gate and an export at once', () => {
  const dir = recorded(csv('1,', '5,'));
  const sinks = ['--store-failures', '--export', 'out/', '--valid', 'good.csv', '--invalid', 'bad.csv'];
  const args = ['--window', '2', '--baseline', 'known.jsonl', ...sinks];
  const { status, summaries } = windows(dir, args, csv('1,', '2,b', '3,c', '4,d', '5,'));
  expect([status, ...summaries.map((summary) => summary.status)]).toEqual([0, 'warn', 'pass', 'warn']);
  expect([dir.read('good.csv'), dir.read(TABLE)]).toEqual([csv('2,b', '3,c', '4,d'), csv('1,', '5,')]);
  expect(dir.readCsv('bad.csv').map(({ id }) => id)).toEqual(['1', '5']);
  const files = readdirSync(dir.path('out'), { recursive: true }).filter((name) => `${name}`.endsWith('.csv'));
  expect(files.sort().flatMap((name) => dir.readCsv(`out/${name}`).map((row) => row.PROCESSING_ID))).toEqual([
    summaries[0].processing_id,
    summaries[2].processing_id,
  ]);
});
