import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { UNTYPED } from '../../../src/data/data-type.js';
import { parseDataType } from '../../../src/data/type-names.js';
import { openQueryEngine } from '../../../src/engine/query/query-engine.js';
import { DBT_UTILS_RULES } from '../../../src/rules/dbt-utils.js';
import { fedBatch, OPTIONS, recordsOf, rowsOf } from './support.js';

const engine = await openQueryEngine(OPTIONS);
afterAll(() => engine.close());

const rule = DBT_UTILS_RULES.find(({ name }) => name === 'dbt_utils.sequential_values');
let tables = 0;

async function sequenceOf(type, batches, args = {}) {
  const table = `table_${tables++}`;
  const columns = [{ name: 'x', type: type ? parseDataType(type) : UNTYPED }];
  engine.createTable(table, columns);
  for (const cells of batches) {
    const rows = cells.map((cell) => [cell]);
    await engine.append(table, fedBatch(recordsOf(columns, rows)));
  }
  return { table, shape: rule.shape({ column_name: 'x', ...args }, table) };
}

const small = fc.integer({ min: -3, max: 30 });

it.each([
  ['bigint', small.map(String), {}],
  [
    'double precision',
    fc.oneof(
      small.map((halves) => `${halves / 2}`),
      fc.constant('NaN'),
    ),
    { interval: '0.5' },
  ],
  ['date', small.map((day) => new Date(day * 864e5).toISOString().slice(0, 10)), { datepart: 'day' }],
  [undefined, small.map(String), { interval: '2' }],
])('the quick query gives the gaps in %s that the sorted window gives', async (type, cell, args) => {
  const property = fc.asyncProperty(fc.array(fc.option(cell), { minLength: 5, maxLength: 40 }), async (cells) => {
    const { table, shape } = await sequenceOf(type, [cells], args);
    const resultOf = (parts) => rowsOf(engine, { table, shape: { ...shape, parts, inMemory: undefined } });
    expect(await resultOf(shape.inMemory)).toEqual(await resultOf(shape.parts));
  });
  await fc.assert(property, { seed: 13, numRuns: 5 });
});

it('keeps the order when several threads have sorted the rows', async () => {
  const [length, batchCount] = [50_000, 6];
  const shuffled = (row) => (row * 7919) % (length * batchCount);
  const batches = Array.from({ length: batchCount }, (_, batch) =>
    Array.from({ length }, (_, row) => shuffled(batch * length + row))
      .filter((value) => value !== 200_000)
      .map(String),
  );
  expect(await rowsOf(engine, await sequenceOf('integer', batches))).toEqual([['200001', '199999']]);
});
