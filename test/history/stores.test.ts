import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runTests } from '../../src/index.js';
import { CLI } from '../support/cli.js';
import { query } from '../support/query.js';
import { csv, MONITORED, nightly } from './support.js';

const TESTED = MONITORED.replace('} }]', '}, columns: [{ name: a, data_tests: [not_null] }] }]');
const night = (number) =>
  csv('a,b', number === 29 ? 20 : 200, (at) => `${number === 5 && at < 3 ? '' : at},${at % 2 ? 'x' : '<i>\x1b[2J'}`);

test('rowgate history prints the runs and the latest profile, and the report draws them, clean ones too', async () => {
  const folder = nightly(TESTED);
  await folder.learn(29, night);
  await folder.load(29, night(29), { report: folder.path('report.html') });
  const { stdout } = folder.run(['history', 'history', '--last', '25']);
  expect(stdout).toMatch(/^FAIL {3}2025-01-11 00:00 UTC {2}t 200 records\n {7}not_null_t_a: fail, 3 failures\nPASS/);
  expect(stdout).toContain('volume_t: The number of records in t is 20; in the last 29 runs it was 200.');
  expect(stdout).toMatch(/b +text +0% +2 +'<i>\\u001b\[2J' 50%, 'x' 50%/);
  expect(JSON.parse(folder.run(['history', 'history', '--format', 'json']).stdout)).toEqual({
    version: 1,
    runs: folder.records(),
  });
  expect(folder.run(['history', 'elsewhere'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('holds no history'),
  });

  const page = folder.read('report.html');
  expect(page).toContain(`Oldest first: ${'200, '.repeat(29)}20"`);
  expect(page).toContain(`Oldest first: 0, 0, 0, 0, 0, 3${', 0'.repeat(24)}"`);
});

test('a run that is killed, or that fails, leaves the history as it was', async () => {
  const folder = nightly(TESTED);
  await folder.learn(2, night);
  const before = folder.records();
  const child = spawn(process.execPath, [CLI, 'test', 't=-', '--rules', 'rules.yml', '--history', 'history'], {
    cwd: folder.folder,
  });
  // More than a pipe holds, so the run has begun to read once this is written.
  await new Promise((resolve) =>
    child.stdin.write(
      csv('a,b', 200_000, (at) => `${at},x`),
      resolve,
    ),
  );
  child.kill('SIGKILL');
  await once(child, 'exit');
  const failing = folder.load(2, night(2), { signal: AbortSignal.abort() });
  await expect(failing).rejects.toThrow();
  // The record is complete here, and is dropped with the run's other outputs.
  const late = folder.run(['test', 't.csv', '--rules', 'rules.yml', '--history', 'history'], {
    stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
  });
  expect(late.status).toBe(2);
  expect(folder.records()).toEqual(before);
  await folder.load(2, night(2));
  expect(readdirSync(folder.options.history)).toHaveLength(3);
});

test.each([
  ['{"format":', 'it is not JSON. Repair or remove it'],
  ['{"format":"rowgate_history","version":2}', 'version 2 of the format. Upgrade rowgate'],
  [(text) => text.replace('"records":200', '"records":"many"'), 'at /tables/0/records'],
])('a damaged record stops the run, and is named: %s', async (damage, message) => {
  const folder = nightly(TESTED);
  await folder.learn(1, night);
  const file = `history/${readdirSync(folder.options.history)[0]}`;
  folder.write(file, typeof damage === 'string' ? damage : damage(folder.read(file)));
  await expect(folder.load(1, night(1))).rejects.toMatchObject({
    message: expect.stringContaining(message),
    file: folder.path(file),
  });
});

test('two sets of rules share a directory, and a file is no history', async () => {
  const folder = nightly(TESTED);
  await folder.learn(2, night);
  folder.write('other/other.yml', TESTED);
  expect(
    (await folder.load(2, night(2), { rules: folder.path('other/other.yml') })).results.volume_t.message,
  ).toContain('has 0');
  await expect(folder.load(2, night(2), { history: folder.path('t.csv') })).rejects.toThrow('is a file');
});

test('the database under test can hold its own export and history', async () => {
  const folder = nightly(MONITORED.replace('true', '{ min_runs: 4 }'));
  const file = folder.path('db.duckdb');
  const options = { ...folder.options, source: `duckdb:${file}`, history: `duckdb:${file}` };
  await query(file, 'create schema analytics; create table analytics.t as from range(500)');
  for (const day of [1, 2, 3, 4]) await runTests({ ...options, asOf: `2025-01-0${day}` });
  await query(file, 'delete from analytics.t where range % 2 = 0');
  await runTests({ ...options, asOf: '2025-01-05', export: true });
  expect(await query(file, 'select rule_name, invalid_value from analytics.ATA_INVALID_RECORDS_rules')).toEqual([
    ['volume_t', '250'],
  ]);
  expect(folder.run(['history', options.history, '--accept']).stdout).toContain('volume_t (accepted)');
  expect((await runTests({ ...options, asOf: '2025-01-06' })).summary.status).toBe('pass');
  expect(folder.run(['history', 'duckdb:none.duckdb']).status).toBe(2);
  expect(existsSync(folder.path('none.duckdb'))).toBe(false);
});
