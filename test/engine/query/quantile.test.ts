import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { UNTYPED } from '../../../src/data/data-type.js';
import { parseDataType } from '../../../src/data/type-names.js';
import { openQueryEngine } from '../../../src/engine/query/query-engine.js';
import { numberLiteral } from '../../../src/expression/build.js';
import { MEDIAN, quantileBetween } from '../../../src/rules/dbt-expectations/quantile.js';
import { fedBatch, OPTIONS, recordsOf, rowsOf } from './support.js';

const engine = await openQueryEngine(OPTIONS);
afterAll(() => engine.close());

const cents = fc.integer({ min: -300, max: 300 }).map((units) => `${units / 100}`);
const floats = fc.oneof(
  { arbitrary: fc.double({ min: -1e9, max: 1e9 }), weight: 9 },
  fc.constantFrom(Number.NaN, 1 / 0, -1 / 0, 0),
);
const KINDS = [
  ['integer', fc.integer({ min: -3, max: 9 }).map(String)],
  ['bigint', fc.bigInt(-(2n ** 55n), 2n ** 55n).map(String)],
  ['numeric(12,2)', cents],
  ['double precision', floats.map(String)],
  [undefined, cents],
];
const fractions = fc.oneof(
  fc.constant(MEDIAN),
  fc.constantFrom('0', '1', '0.5', '0.07', '0.99', '1e-1', '0.333333333333333').map(numberLiteral),
  fc.nat(1000).map((thousandths) => numberLiteral(`${thousandths / 1000}`)),
);

let tables = 0;

async function quantileOf(type, rows, fraction, groups) {
  const table = `table_${tables++}`;
  const columns = [
    { name: 'x', type: type ? parseDataType(type) : UNTYPED },
    { name: 'g', type: UNTYPED },
  ];
  engine.createTable(table, columns);
  if (rows.length > 0) await engine.append(table, fedBatch(recordsOf(columns, rows)));
  // Nothing is within these bounds, so every figure shows.
  const args = { column_name: 'x', min_value: '1', max_value: '0', group_by: groups };
  return { table, shape: quantileBetween(args, table, fraction, 'figure') };
}

it.each(KINDS)('the quick query gives the quantiles of %s that the ranks give', async (type, cell) => {
  const row = fc.tuple(fc.option(cell), fc.option(fc.constantFrom(...'aaaabbcdefgh')));
  const rowLists = fc.array(row, { maxLength: 120, size: 'max' });
  const property = fc.asyncProperty(rowLists, fractions, fc.constantFrom([], ['g'], ['g']), async (...given) => {
    const { table, shape } = await quantileOf(type, ...given);
    const resultOf = async (parts) => {
      const test = { table, shape: { ...shape, parts, inMemory: undefined } };
      return [(await engine.run(test)).columns, await rowsOf(engine, test)];
    };
    expect(await resultOf(shape.inMemory)).toEqual(await resultOf(shape.parts));
  });
  await fc.assert(property, { seed: 13, numRuns: Number(process.env.RUNS ?? 8) });
});

it('falls back on the ranks when the quick query fails', async () => {
  const { table, shape } = await quantileOf('integer', [['1'], ['4']], MEDIAN, []);
  const inMemory = ["select error('Out of memory')"];
  expect(await rowsOf(engine, { table, shape: { ...shape, inMemory } })).toEqual([['2.5']]);
});
