import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runTests } from '../../src/run/run-tests.js';
import { scratch } from '../support/cli.js';
import { holds, keyedBy, rulesFor, uniqueOn } from '../support/rules.js';

const RULES = resolve('bench/workload/schema.yml');
const withoutRun = (text) => text.replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, '');

function workload(rows) {
  const folder = scratch({ 'spill/.keep': '' });
  execFileSync(process.execPath, ['bench/workload/generate.mjs', folder.path('data'), rows, '0.02']);
  return folder;
}

test('threads, memory, block size and WebAssembly change no byte of the output', () => {
  const folder = workload(20_000);
  const environment = { TMPDIR: folder.path('spill') };
  const outputOf = (...flags) => {
    const args = [
      'test',
      'data',
      '--rules',
      RULES,
      '--format',
      'json',
      '--export',
      'out.csv',
      '--store-failures',
      ...flags,
    ];
    const { stdout } = folder.run(args, { env: environment });
    const audit = 'target/analytics_dbt_test__audit';
    const stored = readdirSync(folder.path(audit)).map((name) => folder.read(`${audit}/${name}`));
    return [stdout, folder.read('out.csv'), ...stored].map(withoutRun);
  };
  const plain = outputOf('--threads', '1');
  const planted = JSON.parse(folder.read('data/planted.json'));
  const counts = Object.fromEntries(JSON.parse(plain[0]).results.map((result) => [result.name, result.failed_records]));
  expect(counts).toEqual({ ...planted, key_unique: planted.key_unique * 2 });
  expect(outputOf('--threads', '3', '--block-size', '4k')).toEqual(plain);
  expect(outputOf('--threads', '1', '--max-memory', '64k', '--block-size', '20k')).toEqual(plain);
  expect(outputOf('--threads', '2', '--max-memory', '1MB', '--block-size', '9k')).toEqual(plain);
  folder.write('plain.cjs', 'delete globalThis.WebAssembly;');
  environment.NODE_OPTIONS = '--require ./plain.cjs';
  expect(outputOf('--threads', '1')).toEqual(plain);
  expect(readdirSync(folder.path('spill'))).toEqual(['.keep']);
});

test('grouped and distinct aggregates are the same on any number of threads', () => {
  const folder = workload(30_000);
  const expectation = (name, args) => ({ [`dbt_expectations.expect_column_${name}`]: args });
  const tests = [
    expectation('sum_to_be_between', { max_value: 900, group_by: ['order_id'] }),
    expectation('mean_to_be_between', { max_value: 1, group_by: ['country'] }),
    expectation('distinct_count_to_equal', { value: 1, group_by: ['status'] }),
  ];
  folder.write('rowgate.yml', rulesFor({ unit_price: { data_type: 'numeric(10,2)', data_tests: tests } }));
  const rowsOf = (...flags) => withoutRun(JSON.stringify(folder.test(['data/order_lines.csv', ...flags]).rows));
  const plain = rowsOf('--threads', '1');
  expect(JSON.parse(plain).length).toBeGreaterThan(1000);
  expect(rowsOf('--threads', '3', '--block-size', '2k', '--max-memory', '1MB')).toBe(plain);
});

test('workers start for many blocks, from a pipe too, and not for a few', () => {
  const folder = workload(5000);
  folder.write('spy.cjs', "process.on('worker', () => console.error('worker'));");
  const options = {
    input: readFileSync(folder.path('data/order_lines.csv')),
    env: { NODE_OPTIONS: '--require ./spy.cjs' },
  };
  const run = (...flags) =>
    folder.test(['-', '--rules', RULES, '--skip-unrunnable', '--threads', '2', ...flags], options);
  const [few, many] = [run(), run('--block-size', '1k')];
  expect([few.stderr, many.stderr]).toEqual(['', 'worker\n']);
  expect(withoutRun(JSON.stringify(many.rows))).toBe(withoutRun(JSON.stringify(few.rows)));
});

test('a disk that takes no spill is a clear error', () => {
  const folder = workload(60_000);
  const { status, stderr } = folder.run(['test', 'data', '--rules', RULES, '--max-memory', '64k'], {
    env: { TMPDIR: folder.path('none') },
  });
  expect(status).toBe(2);
  expect(stderr).toMatch(/Can't spill to .*none.*TMPDIR/);
});

test('on any data, batch size and memory change no result, and keys are counted as a plain loop counts them', async () => {
  const self = { relationships: { name: 'self', to: "ref('t')", field: 'n' } };
  const known = {
    accepted_values: { name: 'known', values: ['a'], config: { fail_calc: 'sum(n_records * n_records)' } },
  };
  const rules = rulesFor(
    {
      n: 'bigint',
      d: { data_type: 'numeric', data_tests: [self] },
      s: { data_tests: [known, { unique: { name: 'once' } }] },
    },
    { ...keyedBy('n', 's'), data_tests: [uniqueOn('pair', 'n', 's'), holds('ratio', '10 / n < d')] },
  );
  const folder = scratch({ 'rowgate.yml': rules });
  const record = fc.tuple(
    fc.constantFrom('', '0', '1', '2', '02', '9007199254740993', '9007199254740992', 'x'),
    fc.constantFrom('', '1', '1.0', '2.50', '9007199254740993.00', '0.000000000001'),
    fc.constantFrom('', 'a', 'A', 'abcd', 'abcde', '"a\nb"', 'é'),
  );
  const outcomeOf = async (options) => {
    const exported = folder.path('out.csv');
    const { summary } = await runTests({
      rules: folder.path('rowgate.yml'),
      inputs: [folder.path('t.csv')],
      export: exported,
      threads: 1,
      ...options,
    });
    return { results: summary.results, tables: summary.tables, rows: withoutRun(folder.read('out.csv')) };
  };
  const property = fc.asyncProperty(
    fc.array(record, { maxLength: 60, size: 'max' }),
    fc.integer({ min: 1, max: 120 }),
    async (records, blockSize) => {
      folder.write('t.csv', `n,d,s,last\n${records.map((cells) => `${cells.join()},.\n`).join('')}`);
      const whole = await outcomeOf({});
      expect(await outcomeOf({ blockSize, maxMemory: 1 })).toEqual(whole);

      const keys = records.filter(([n]) => n !== 'x').map(([n, , s]) => `${n && BigInt(n)}|${s}`);
      const repeated = keys.filter((key) => keys.indexOf(key) !== keys.lastIndexOf(key));
      const parents = new Set(records.map(([n]) => n.replace(/^0(?=\d)/, '')));
      const orphans = records.filter(([, d]) => d !== '' && !parents.has(d.replace(/\.0+$/, '')));
      const byName = Object.fromEntries(whole.results.map((result) => [result.name, result]));
      expect(byName.pair).toMatchObject({ failures: new Set(repeated).size, failed_records: repeated.length });
      expect(byName.self.failed_records).toBe(orphans.length);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 40 });
});

test.each([[['not_null']], [['not_null', 'unique']]])(
  "a JSON record gains no field from its batch's others (%j)",
  (tests) => {
    const records = [
      { note: 'a', at: { x: 1 } },
      { Note: 'b', 'at.x': 2 },
    ];
    const folder = scratch({
      'rowgate.yml': JSON.stringify({
        version: 2,
        models: [{ name: 't', columns: [{ name: 'id', data_tests: tests }] }],
      }),
      't.jsonl': `${records.map((record) => `${JSON.stringify(record)}\n`).join('')}{"id":1}\n`,
    });
    folder.run(['test', 't.jsonl', '--invalid', 'invalid.csv', '--store-failures']);
    for (const file of ['invalid.csv', 'target/analytics_dbt_test__audit/not_null_t_id.csv']) {
      expect(folder.readCsv(file)).toMatchObject([
        { note: 'a', Note: '', 'at.x': '' },
        { note: '', Note: 'b', 'at.x': '2' },
      ]);
    }
  },
);

test.each(['1KB', '1MB'])('a SQL test finds a JSON field under each spelling, in blocks of %s', (size) => {
  const spellings = ['unit price', 'unit_price', 'Unit_Price'];
  const lines = Array.from({ length: 301 }, (_, at) => `{"${spellings[Math.floor(at / 101)]}":${at}}\n`);
  const medianOf = (column_name, at) => ({
    'dbt_expectations.expect_column_median_to_be_between': { name: `m${at}`, arguments: { column_name, max_value: 0 } },
  });
  const folder = scratch({
    'rowgate.yml': JSON.stringify({ version: 2, models: [{ name: 't', data_tests: spellings.map(medianOf) }] }),
    't.jsonl': lines.join(''),
  });
  const { rows } = folder.test(['t.jsonl', '--block-size', size]);
  expect(rows.map((row) => Number(row.INVALID_VALUE))).toEqual([150, 150, 150]);
});
