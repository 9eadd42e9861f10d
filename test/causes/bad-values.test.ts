import { expect, onTestFinished, test } from 'vitest';
import { BadValues } from '../../src/causes/bad-values.js';
import { Scratch } from '../../src/engine/spill/scratch.js';
import { explanationsJson, explanationsText } from '../../src/report/explanations.js';
import { explainTests } from '../../src/run/explain-tests.js';
import { scratch } from '../support/cli.js';
import { rulesOf } from './generated-orders.js';

function mostFrequent(values, allowance = 1 << 28) {
  const memory = new Scratch(allowance);
  onTestFinished(() => memory.release());
  const counter = new BadValues(memory);
  for (const value of values) counter.add('test', 'a', value);
  return counter.mostFrequent('test').map(({ value, count }) => [value, count]);
}

function explain(model, name, data, options = {}) {
  const { path } = scratch({ 'rules.yml': rulesOf(model), [name]: data });
  return explainTests({ rules: path('rules.yml'), inputs: [path(name)], ...options });
}

test('among many different values, the counts are exact in any order and any memory', () => {
  const planted = [
    ['line\nbreak', 300],
    ['\ud800', 90],
    [null, 21],
  ];
  const values = [
    ...Array.from({ length: 20_000 }, (_, index) => `once ${index}`),
    ...[...planted, ['too rare to be sure of', 20]].flatMap(([value, count]) => Array(count).fill(value)),
  ];
  const mixed = values.map((_, index) => values[(index * 7919) % values.length]);
  for (const order of [values, values.toReversed(), mixed]) expect(mostFrequent(order)).toEqual(planted);
  expect(mostFrequent(values, 1000)).toEqual(planted);
});

test.each([
  ['ties go by their text', [...'gfedcbag'], [['g', 2], ...[...'abcd'].map((value) => [value, 1])]],
  ['NULL alone is no news', [null, null], []],
  ['a long text is left out', ['x'.repeat(201), 'x'], [['x', 1]]],
])('%s', (_, values, expected) => {
  expect(mostFrequent(values)).toEqual(expected);
});

test('explain lists missing parents and repeated keys, and no masked value', async () => {
  const columns = [
    { name: 'id', data_tests: ['unique'] },
    { name: 'parent', data_tests: [{ relationships: { to: "ref('orders')", field: 'id' } }] },
    { name: 'pin', meta: { rowgate: { mask: true } }, data_tests: ['unique'] },
  ];
  const lines = Array.from({ length: 400 }, (_, at) => `${at % 399},${at % 100 ? 1 : 900 + (at % 300)},secret\n`);
  const run = (options) => explain({ columns }, 'orders.csv', `id,parent,pin\n${lines.join('')}`, options);
  const { results } = await run();
  const text = explanationsText(results, [], false);
  expect(text.match(/Most frequent.*/g)).toEqual([
    'Most frequent bad values of id: 0 (2)',
    'Most frequent bad values of parent: 900 (2), 1000 (1), 1100 (1)',
  ]);
  expect(JSON.parse(explanationsJson(results, [])).results[0].values).toEqual([{ column: 'id', value: '0', count: 2 }]);
  expect(explanationsText((await run({ blockSize: 300, maxMemory: 1 << 20 })).results, [], false)).toBe(text);
});

test("an array's elements count together", async () => {
  const columns = [{ name: 'items[].unit', data_tests: [{ accepted_values: { values: ['kg'] } }] }];
  const record = JSON.stringify({ items: ['lb', 'kg', 'lb'].map((unit) => ({ unit })) });
  const { results } = await explain({ columns }, 'orders.jsonl', `${record}\n${record}\n`);
  expect(results[0].values).toEqual([{ column: 'items[].unit', value: 'lb', count: 4 }]);
});

test('a key of several columns counts whole, unless one is masked', async () => {
  const uniqueBy = (...names) => ({ 'dbt_utils.unique_combination_of_columns': { combination_of_columns: names } });
  const columns = [{ name: 'pin', meta: { rowgate: { mask: true } } }];
  const model = { columns, data_tests: [uniqueBy('shop', 'day'), uniqueBy('shop', 'pin')] };
  const { results } = await explain(
    model,
    'orders.csv',
    `shop,Day,pin\n${'a,1,7\n'.repeat(3)}${'a,,7\n'.repeat(2)}a,2,7\n`,
  );
  expect(results.map(({ values }) => values)).toEqual([
    [
      { column: 'shop, Day', value: '["a","1"]', count: 3 },
      { column: 'shop, Day', value: '["a",null]', count: 2 },
    ],
    [],
  ]);
});
