import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DuckDBInstance } from '@duckdb/node-api';
import { from, lastValueFrom, map, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { defineRules, exportTo, notNull, runTests, validate } from '../../src/index.js';
import { CLI, scratch } from '../support/cli.js';

const RULES = `
models:
  - name: t
    columns:
      - { name: id, data_type: integer, tests: [{ unique: { config: { severity: warn } } }] }
      - { name: kind, tests: [{ accepted_values: { values: [a], config: { severity: warn } } }] }
`;

const records = (count: number): string =>
  `id,kind\n${Array.from({ length: count }, (_, id) => `${id},a\n`).join('')}0,žluťoučký kůň\n`;
const MANY = 200_000;

const OUTPUTS = {
  export: 'out/export.csv',
  store: 'out/store',
  report: 'out/report.html',
  valid: 'out/valid.csv',
  invalid: 'out/invalid.csv',
};

/** A run that passes, and has something to publish over the outputs of an earlier one. */
function project(count = 10) {
  const place = scratch({
    'rules.yml': RULES,
    't.csv': records(count),
    'out/valid.csv': 'earlier',
    'out/report.html': 'earlier',
    'library.mjs': `
      import { runTests } from '${pathToFileURL(resolve('dist/library/index.js'))}';
      process.exitCode = 99;
      await runTests(JSON.parse(process.argv[2])).then(() => process.exit(0), (error) => {
        console.error(error.message);
        process.exit(2);
      });`,
  });
  const published = () =>
    Object.fromEntries(
      readdirSync(place.path('out'), { recursive: true, encoding: 'utf8' })
        .filter((name) => statSync(place.path(join('out', name))).isFile())
        .map((name) => [name, place.read(join('out', name))]),
    );
  /** Runs the command, or the library in a process of its own. */
  const run = (caller: string, given: object, fault?: object) => {
    const options = { rules: 'rules.yml', storeFailures: true, ...OUTPUTS, ...given };
    const flags = Object.entries(options).flatMap(([name, value]) => {
      const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
      return value === undefined ? [] : value === true ? [flag] : [flag, `${value}`];
    });
    const args =
      caller === 'command'
        ? [CLI, 'test', 't.csv', '--results', 'out/results.json', ...flags]
        : ['library.mjs', JSON.stringify({ ...options, inputs: ['t.csv'] })];
    const { status, stderr } = spawnSync(process.execPath, args, {
      cwd: place.folder,
      encoding: 'utf8',
      timeout: 100_000,
      env: { ...process.env, ...(fault && faultEnv(fault, place.path('mark'))) },
    });
    const happened = existsSync(place.path('mark'));
    rmSync(place.path('mark'), { force: true });
    return { status, stderr, happened };
  };
  return { ...place, command: place.run, published, run };
}

function faultEnv(fault: object, mark: string) {
  const preload = JSON.stringify(resolve('test/support/fault.cjs'));
  return { NODE_OPTIONS: `--require ${preload}`, FAULT: JSON.stringify({ ...fault, mark }) };
}

const THREADED = { threads: 2, blockSize: 16_384, valid: undefined, invalid: undefined };

const STAGES: [string, object, object?, number?][] = [
  ['reading the rules', { at: 'read', file: 'rules.yml' }],
  ['reading the header', { at: 'read', file: 't.csv' }],
  ['reading the records', { at: 'read', file: 't.csv', nth: 12 }, { blockSize: 16_384, threads: 1 }, MANY],
  ['scanning', { at: 'wasm', nth: 50 }, { blockSize: 16_384, threads: 1 }, MANY],
  ['decoding a value', { at: 'decode', text: 'žluťoučký kůň' }, { threads: 1 }, MANY],
  ['spilling keys', { at: 'spill' }, { maxMemory: 1, threads: 1 }, MANY * 3],
  ['sending a block to a worker', { at: 'message' }, THREADED, MANY],
  ['starting a worker', { at: 'start', inWorker: true }, THREADED, MANY],
  ['scanning in a worker', { at: 'wasm', inWorker: true }, THREADED, MANY],
  ["sending a worker's findings", { at: 'message', inWorker: true }, THREADED, MANY],
  ['a worker that exits', { at: 'message', inWorker: true, does: 'exit' }, THREADED, MANY],
];

describe.each(['command', 'library'])('the %s fails, and publishes nothing,', (caller) => {
  it.each(STAGES)('after a fault in %s', (_, fault, options = {}, count) => {
    const { run, published } = project(count);
    const before = published();
    const { status, stderr, happened } = run(caller, options, fault);
    expect({ happened, status }).toEqual({ happened: true, status: 2 });
    expect(stderr).toMatch(/injected fault|worker thread ended/);
    expect(published()).toEqual(before);
  });
});

describe.each([
  ['command', 'an appended file', { writeStrategy: 'append' }],
  ['library', 'a directory that is pruned', { export: 'out/export/', writeStrategy: 'replace' }],
])('the %s, exporting to %s,', (caller, _, options) => {
  it.each(['write', 'sync', 'rename'])('publishes nothing if any one %s fails', (at) => {
    const { run, published, write } = project();
    expect(run(caller, options).status).toBe(0);
    write('t.csv', records(11));
    const before = published();
    for (let nth = 1; ; nth++) {
      const { status, stderr, happened } = run(caller, options, { at, nth });
      if (!happened) {
        expect([status, nth > Object.keys(OUTPUTS).length]).toEqual([0, true]);
        break;
      }
      expect([nth, status, stderr]).toEqual([nth, 2, expect.stringContaining('injected fault')]);
      expect(published()).toEqual(before);
    }
    expect(published()['valid.csv']).toBe(records(11));
  });
});

describe('the command exits 2, and publishes nothing,', () => {
  it.each([
    ['when it fails to print the summary', { at: 'print' }, 'injected fault'],
    ['on an error that nothing catches', { at: 'read', file: 't.csv', does: 'throw later' }, 'injected fault'],
    ['when the input shrinks', { at: 'read', file: 't.csv', nth: 12, does: 'shrink' }, 't.csv changed while'],
  ])('%s', (_, fault, message) => {
    const { run, published } = project(MANY);
    const before = published();
    // Each thread counts its own reads, so only with one is the twelfth sure to come.
    const { status, stderr, happened } = run('command', { blockSize: 16_384, threads: 1 }, fault);
    expect({ happened, status }).toEqual({ happened: true, status: 2 });
    expect(stderr).toContain(message);
    expect(published()).toEqual(before);
  });

  it.each([
    ['when a step never ends', { at: 'sync', does: 'hang' }],
    ['when something ends the process half way', { at: 'read', file: 't.csv', does: 'exit' }],
  ])('%s', (_, fault) => {
    const { run, published } = project();
    const stderr = expect.stringContaining('stopped before its end');
    expect(run('command', {}, fault)).toEqual({ status: 2, happened: true, stderr });
    // As after a kill, hidden working files are left for the next run to remove.
    expect(published()).toMatchObject({ 'valid.csv': 'earlier' });
    expect(published()).not.toHaveProperty(['export.csv']);
  });

  it('when a file on standard input shrinks', () => {
    const { command, path } = project(MANY);
    const input = openSync(path('t.csv'), 'r');
    const { status, stderr } = command(['test', '-', '--rules', 'rules.yml', '--export', 'export.csv'], {
      stdio: [input, 'pipe', 'pipe'],
      env: faultEnv({ at: 'read', file: 't.csv', nth: 2, does: 'shrink' }, path('mark')),
    });
    closeSync(input);
    expect([status, existsSync(path('export.csv'))]).toEqual([2, false]);
    expect(stderr).toContain('standard input changed while it was read');
  });

  it.runIf(existsSync('/dev/full')).each(['invalid', 'valid', 'export'])('with --%s /dev/full', (output) => {
    const { run, published } = project();
    const before = published();
    const { status, stderr } = run('command', { [output]: '/dev/full' });
    expect([status, stderr]).toEqual([2, expect.stringContaining('the disk is full')]);
    expect(published()).toEqual(before);
  });

  it.each([
    'test t.csv --export out/export.csv --valid out/valid.csv --store-failures --store out/store --results out/r.json',
    'baseline t.csv --output out/known.jsonl',
  ])('when the reader of its output has gone: %s', async (line) => {
    const { folder, published } = project();
    const before = published();
    expect(await withClosedOutput(folder, line)).toBe(2);
    expect(published()).toEqual(before);
  });

  it.each([
    'test t.csv --export duckdb:shop.duckdb --store-failures --store duckdb:shop.duckdb',
    'test --source duckdb:shop.duckdb --schema main --export --store-failures',
  ])('in a database either: %s', async (line) => {
    const { folder, path, command } = project();
    await query(path('shop.duckdb'), "create table t as select 1 as id, 'žluťoučký kůň' as kind");
    const tables = () => query(path('shop.duckdb'), 'select table_name from information_schema.tables');
    expect(await withClosedOutput(folder, line)).toBe(2);
    expect(await tables()).toEqual([['t']]);
    expect(command([...line.split(' '), '--rules', 'rules.yml']).status).toBe(0);
    expect(await tables()).toHaveLength(4);
  });
});

async function withClosedOutput(folder: string, line: string): Promise<number> {
  const child = spawn(process.execPath, [CLI, ...line.split(' '), '--rules', 'rules.yml'], { cwd: folder });
  child.stdout.destroy();
  return (await once(child, 'exit'))[0];
}

async function query(file: string, sql: string) {
  const instance = await DuckDBInstance.create(file);
  const connection = await instance.connect();
  const rows = (await connection.runAndReadAll(sql)).getRows();
  connection.closeSync();
  instance.closeSync();
  return rows;
}

it('exits 3, and says what stands, when a file fails after a database has committed', () => {
  const { run, published } = project();
  const before = published();
  const { status, stderr } = run('command', { export: 'duckdb:shop.duckdb' }, { at: 'rename', nth: 2 });
  expect([status, stderr]).toEqual([3, expect.stringContaining('Already published: the export.')]);
  expect(published()).toEqual(before);
});

it("aborts the caller's own export, and does not commit it, when another output fails", async () => {
  const { path } = project();
  const calls: string[] = [];
  const writer = { write() {}, commit: () => calls.push('commit'), abort: () => calls.push('abort') };
  const onProgress = () => rmSync(path('out'), { recursive: true, force: true });
  const options = { rules: path('rules.yml'), inputs: [path('t.csv')], report: path('out/report.html') };
  await expect(runTests({ ...options, export: writer, onProgress })).rejects.toThrow("Can't write");
  expect(calls).toEqual(['abort']);
});

it('gives the subscriber an error that is thrown inside exportTo, and publishes nothing', async () => {
  const { path, write } = scratch();
  write('export.csv', 'earlier');
  const rules = defineRules({ table: 't', tests: [notNull('id')] });
  const unreadable = {
    get EXPLANATION(): string {
      throw new Error('injected fault');
    },
  };
  const rows = from([{ id: null }]).pipe(
    validate(rules),
    map((row) => Object.defineProperties({ ...row }, Object.getOwnPropertyDescriptors(unreadable))),
    exportTo(path('export.csv')),
    toArray(),
  );
  await expect(lastValueFrom(rows)).rejects.toThrow('injected fault');
  expect(readFileSync(path('export.csv'), 'utf8')).toBe('earlier');
});
