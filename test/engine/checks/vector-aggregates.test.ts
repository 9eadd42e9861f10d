import fc from 'fast-check';
import { expect, it } from 'vitest';
import { valueKey } from '../../../src/data/compare-values.js';
import { formatValue } from '../../../src/data/format-value.js';
import { RowExpression } from '../../../src/engine/checks/row-expression.js';
import { recordIdTemplate } from '../../../src/engine/evidence/record-id.js';
import { fillTemplate } from '../../../src/engine/evidence/template.js';
import { Records } from '../../../src/engine/records/records.js';
import { TableLayout } from '../../../src/engine/records/table-layout.js';
import { accumulatorFor } from '../../../src/expression/aggregates/accumulator-for.js';
import { splitAggregates } from '../../../src/expression/aggregates/split-aggregates.js';
import { bind, bindCondition } from '../../../src/expression/bind.js';
import { compileEvaluator } from '../../../src/expression/evaluate.js';
import { parseExpression } from '../../../src/expression/parse.js';
import { RowFault } from '../../../src/expression/tree.js';
import { objectBatch } from '../../../src/formats/objects/object-batch.js';
import { bareTable } from '../../../src/rules/suite.js';
import { scopeOf } from '../../expression/evaluating.js';
import { run } from './aggregating.js';

const NUMERALS = ['1.5', '1.50', '-2', '-2.000', '0', '7', '0.125', '12.25'];
const ODD_NUMERALS = [' 1.500', '15e-1', '-20e-1', '9007199254740991', '0.0000000000001', '123456789012345678901.5'];

/** By declaration: the cells that the kernels take, and some that they don't, or that overflow a state. */
const COLUMNS = {
  'g integer': [Array.from({ length: 24 }, (_, group) => String(group)), []],
  'i bigint': [
    ['0', '1', '-3', '7', '536870912'],
    ['9007199254740991', '-9007199254740990', '9223372036854775807'],
  ],
  'm numeric(30,2)': [NUMERALS, ODD_NUMERALS],
  'n numeric': [NUMERALS, ODD_NUMERALS],
  'f float': [
    ['0.1', '0.2', '0.3', '-0', '7', '1e-7', '-12.34'],
    ['1e55', '-1e55', '3.3e-50', '1.1e25', '1.7e-25', '1e308', '5e-324', 'NaN', '-Infinity'],
  ],
  'b boolean': [['true', 'false'], []],
  'd date': [['2024-02-29', '1969-12-31', '1970-01-01'], ['9999-12-31']],
  'z timestamptz': [['2024-03-01T00:00:00Z', '2024-03-01 01:00:00.5'], ['9999-12-31 23:59:59.999999Z']],
  'c time': [['00:00', '23:59:59.25'], []],
  'v interval': [['1 month', '30 days', '1 hour'], []],
  't text': [
    ['', 'a', 'ab', 'abcd', 'é', '\ufffd', '😀'],
    ['\ud83d', '0a1b2c3d-0000-4000-8000-00000000000f'],
  ],
  u: [NUMERALS, [...ODD_NUMERALS, 'many']],
  w: [
    ['2024-03-01', '2024-03-01 00:00', '2024-03-02T10:00:00', '2023-01-01'],
    ['2024-02-29T23:00:00Z', '2024-03-02T09:00:00Z', '1 Jan 2023', '08:40'],
  ],
};
const NAMES = Object.keys(COLUMNS).map((declaration) => declaration[0]);
const scope = scopeOf(Object.keys(COLUMNS));
const { timezone } = scope.clock;

function sample(length, seed, oddShare) {
  const cell = ([usual, odd]) =>
    fc.oneof(
      { arbitrary: fc.constantFrom(null, ...usual), weight: 100 - oddShare },
      { arbitrary: fc.constantFrom(null, ...odd), weight: oddShare },
    );
  const cells = Object.values(COLUMNS).map((values, place) => [NAMES[place], cell(values)]);
  return fc
    .sample(fc.noBias(fc.record(Object.fromEntries(cells))), { seed, numRuns: length })
    .map((record) => ({ ...record }));
}

/** What the exact evaluator and the accumulators give, one record at a time: each failing group's id, keys and figure. */
function expected(objects, { measure, groupBy, check = 'false', table, test }) {
  const plan = { table: { ...bareTable('orders'), ...table }, scope, maskKey: 'key' };
  const records = new Records(objectBatch(objects, scope.clock), new TableLayout(plan));
  const keys = groupBy.map((sql) => new RowExpression(bind(parseExpression(sql), scope), plan));
  const typed = bind(parseExpression(measure), scope);
  const { aggregates, finishers } = splitAggregates([typed], scope.clock);
  const measures = { ...scope, columns: [{ name: 'm0', type: typed.type }] };
  const holds = compileEvaluator(bindCondition(parseExpression(check), measures), scope.clock);
  const members = new Map();
  for (const row of objects.keys()) {
    const key = JSON.stringify(keys.map((each) => valueKey(each.value(records, row))));
    members.set(key, [...(members.get(key) ?? []), row]);
  }
  const resultOf = (aggregate, rows) => {
    const accumulator = accumulatorFor(aggregate, { timezone });
    const argument = aggregate.arg && new RowExpression(aggregate.arg, plan);
    const values = rows.map((row) => (argument ? argument.value(records, row) : true));
    for (const value of values) if (value instanceof RowFault) throw value;
    const all = values.filter((value) => value !== null);
    const present = aggregate.distinct ? [...new Map(all.map((value) => [valueKey(value), value])).values()] : all;
    return accumulator.finish(present.reduce((state, value) => accumulator.add(state, value), accumulator.empty()));
  };
  const failures = [...members.values()].flatMap((rows) => {
    const name = [
      fillTemplate(recordIdTemplate(plan), records, rows[0]),
      ...keys.map((key) => key.text(records, rows[0])),
    ];
    let value = null;
    try {
      const results = aggregates.map((aggregate) => resultOf(aggregate, rows));
      value = finishers[0]((place) => results[place]);
      const truth = holds(() => value);
      if (truth === true || (truth === null && !test?.nullFails)) return [];
    } catch (thrown) {
      if (!(thrown instanceof RowFault)) throw thrown;
    }
    return [[...name, formatValue(value, timezone)]];
  });
  records.release();
  return failures;
}

async function expectExact(objects, options, sizes = [3, 50, 1000]) {
  const exact = expected(objects, options);
  for (const size of sizes) {
    const { rows, evidence } = await run(objects, { ...options, measures: [options.measure], scope, size });
    const found = rows.map((row, place) => [evidence[place].recordId, ...row]);
    expect(found, `${JSON.stringify(options)} in batches of ${size}`).toEqual(exact);
  }
  return exact;
}

const SAMPLES = [0, 3, 40].map((oddShare) => sample(200, oddShare, oddShare));
const NUMBERS = ['i', 'm', 'n', 'f', 'u', 'n * m', 'i / 4.0', 'case when b then f else 0 end'];
const over = (names, args) => names.flatMap((name) => args.map((arg) => `${name}(${arg})`));

it.each([
  ...over(['sum', 'avg', 'stddev_samp'], NUMBERS),
  ...over(
    ['sum', 'avg'],
    NUMBERS.map((number) => `distinct ${number}`),
  ),
  ...over(['min', 'max'], [...NAMES, 'n + m', 'coalesce(u, w)', 'lower(t)']),
  ...over(['count'], ['*', ...NAMES, '1 / i', ...NAMES.map((name) => `distinct ${name}`)]),
  ...['bool_and(b)', 'bool_or(i > 1)', 'stddev(distinct n)', 'max(w) filter (where b)'],
])('gives %s exactly', async (measure) => {
  for (const objects of SAMPLES)
    for (const groupBy of [[], ['g']]) expect(await expectExact(objects, { measure, groupBy })).not.toEqual([]);
});

it.each([...NAMES.map((name) => [name]), ['t', 'n', 'f', 'u'], ['d', 'm', 'v'], ['z', 'i', 'b', 'c']])(
  'names each group by %s as its first record does',
  async (...groupBy) => {
    for (const objects of SAMPLES) {
      const table = {
        primaryKey: groupBy.toReversed(),
        columns: [
          { name: 'g', mask: true },
          { name: 'b', mask: true },
        ],
      };
      expect(await expectExact(objects, { measure: 'count(distinct t)', groupBy, table })).not.toEqual([]);
    }
  },
);

it.each([
  ...over(['sum', 'avg', 'stddev_samp', 'min', 'max'], ['i', 'm', 'n', 'f', 'u']),
  ...['count(t)', 'count(t) * 1.0 / nullif(count(*), 0)', 'round(avg(n), 2)', 'sum(f) / min(i)', 'sum(m) - sum(u)'],
])('passes no group that %s fails, however near the limit', async (measure) => {
  for (const objects of SAMPLES) {
    const options = { measure, groupBy: ['g'] };
    const figures = expected(objects, options).map((row) => row.at(-1));
    const limits = figures.filter((figure) => /^-?[\d.]+$/.test(figure)).slice(0, 4);
    for (const [place, limit] of limits.entries()) {
      const checks = [`m0 < ${limit}`, `m0 > ${limit}`, `m0 <> ${limit}`];
      const test = { nullFails: place % 2 === 0 };
      for (const check of checks) expect(await expectExact(objects, { ...options, check, test }, [50])).not.toEqual([]);
    }
  }
});

it.each([
  ['max(d)', "m0 >= '1970-01-01'"],
  ['min(w)', "m0 > '2023-06-01'"],
  ['max(t)', "m0 > 'b'"],
  ['bool_and(b)', 'm0'],
  ['1 / min(i)', 'true'],
])('judges %s by %s as the evaluator does', async (measure, check) => {
  for (const objects of SAMPLES)
    expect(await expectExact(objects, { measure, check, groupBy: ['g', 'c'] })).not.toEqual([]);
});

it('keeps exact states, faults and names when groups spill', async () => {
  const objects = sample(3000, 9, 10);
  const options = { groupBy: ['g', 'n', '7 / i', 'v'], measures: ['sum(u)', 'max(t)', 'stddev_samp(f)'], scope };
  const [spilt, held] = [await run(objects, { ...options, size: 400, allowance: 0 }), await run(objects, options)];
  expect([spilt.files > 0, held.files]).toEqual([true, 0]);
  expect(spilt.evidence).toEqual(held.evidence);
});
