import { from, lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { gateRecords, loadRules, recordChecker, runTests, type Summary, validate } from '../../src/index.js';
import { scratch } from '../support/cli.js';

const upTo = (length: number): number[] => Array.from({ length }, (_, place) => place);
const PLACES = upTo(3000);
const FAILING = [0, 1234, PLACES.length - 1];

const rulesOf = (columns: object[]): string => JSON.stringify({ models: [{ name: 't', columns }] });
const csvOf = (records: object[]): string =>
  [Object.keys(records[0]!), ...records.map(Object.values)].map((cells) => `${cells.join()}\n`).join('');

/** The first record is valid. Each of the others fails one test: `test_<n>`, for each n of FAILING. */
const CASES = {
  '10,000 tests on one column': {
    count: 10_000,
    columns: [
      {
        name: 'n',
        data_type: 'integer',
        tests: upTo(10_000).map((n) => ({
          'dbt_utils.expression_is_true': { name: `test_${n}`, expression: `<> ${n}` },
        })),
      },
    ],
    records: [-1, ...FAILING].map((n) => ({ n })),
  },
  '3,000 tested columns': {
    count: PLACES.length,
    columns: PLACES.map((n) => ({ name: `c${n}`, data_type: 'integer', tests: [{ not_null: { name: `test_${n}` } }] })),
    records: [-1, ...FAILING].map((gap) => Object.fromEntries(PLACES.map((n) => [`c${n}`, n === gap ? null : n]))),
  },
};
const FAILED = FAILING.map((n) => `test_${n}`);

function expectVerdicts({ status, results }: Summary, count: number): void {
  expect([status, results.length]).toEqual(['fail', count]);
  expect(results.filter((result) => result.status !== 'pass').map(({ name, failures }) => [name, failures])).toEqual(
    FAILED.map((name) => [name, 1]),
  );
}

describe.each(Object.entries(CASES))('%s', (_, { count, columns, records }) => {
  const project = () => scratch({ 'rules.yml': rulesOf(columns), 't.csv': csvOf(records) });

  it('get their verdicts from the command', () => {
    const { status, summary, rows } = project().test(['t.csv', '--rules', 'rules.yml']);
    expect(status).toBe(1);
    expectVerdicts(summary, count);
    expect(rows.map((row) => row.RULE_NAME)).toEqual(FAILED);
  });

  it('split the records in the gate', () => {
    const { run, readCsv } = project();
    const { status, stdout } = run('test t.csv --rules rules.yml --valid - --invalid invalid.csv'.split(' '));
    expect([status, stdout]).toEqual([1, csvOf(records.slice(0, 1))]);
    expect(readCsv('invalid.csv').flatMap((row) => JSON.parse(row.RULE_NAMES))).toEqual(FAILED);
  });

  it('get their verdicts from the library', async () => {
    const { path } = project();
    const rules = await loadRules(path('rules.yml'));
    expectVerdicts((await runTests({ rules, inputs: [path('t.csv')] })).summary, count);

    const summaries: Summary[] = [];
    const check = validate(rules, { onResult: (summary) => void summaries.push(summary) });
    const rows = await lastValueFrom(from<object[]>(records).pipe(check, toArray()));
    expect(rows.map((row) => row.RULE_NAME)).toEqual(FAILED);
    expectVerdicts(summaries[0]!, count);

    const gated: boolean[] = [];
    for await (const { valid } of gateRecords<object>(rules, records)) gated.push(valid);
    expect(gated).toEqual([true, false, false, false]);
    const checker = recordChecker(rules);
    expect(records.map((record) => checker(record).valid)).toEqual(gated);
  });
});

it('gives 3,000 tested fields of JSON Lines their verdicts', () => {
  const { count, columns, records } = CASES['3,000 tested columns'];
  const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
  expectVerdicts(scratch({ 'rowgate.yml': rulesOf(columns), 't.jsonl': lines }).test(['t.jsonl']).summary, count);
});

it('runs the rules that init writes for 500 columns', () => {
  const records = [1, 2, 3].map((row) => Object.fromEntries(PLACES.slice(0, 500).map((n) => [`c${n}`, row + n])));
  const { run, write, test } = scratch({ 't.csv': csvOf(records) });
  write('rules.yml', run(['init', 't.csv']).stdout);
  write('t.csv', csvOf([...records, { ...records[0], c0: 4, c499: null }]));
  const { status, results } = test(['t.csv', '--rules', 'rules.yml']);
  expect([status, results.not_null_t_c499.failures, results.not_null_t_c498.failures]).toEqual([1, 1, 0]);
});

it('tests a JSON Schema of 3,000 properties', () => {
  const { records } = CASES['3,000 tested columns'];
  const properties = Object.fromEntries(PLACES.map((n) => [`c${n}`, { maximum: n === 77 ? 0 : n }]));
  const schema = JSON.stringify({ type: 'object', required: Object.keys(properties), properties });
  const { test } = scratch({ 't.json': schema, 't.csv': csvOf(records) });
  const { results } = test(['t.csv', '--rules', 't.json']).summary;
  expect(results.filter(({ status }) => status !== 'pass').map(({ name, failures }) => [name, failures])).toEqual([
    ...FAILING.map((n) => [`required_t_c${n}`, 1]),
    ['maximum_t_c77', 4],
  ]);
});
