import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { starterRules } from '../../src/authoring/init/starter-rules.js';
import { runTests } from '../../src/run/run-tests.js';
import { csvOf } from '../causes/generated-orders.js';
import { scratch } from '../support/cli.js';

const times = (count, record) => Array.from({ length: count }, (_, index) => record(index));
const cycle = (values, index) => values[index % values.length];
const word = (index) => `${cycle('bcdfg', index)}o${cycle('klmnprs', index)}${'ata'.repeat(1 + (index % 3))}`;

/** Drafts rules from tables of records. `run` gives the status of each test that other records do not pass. */
async function init(tables, options = {}) {
  const folder = scratch();
  const write = (given) =>
    Object.entries(given).map(([name, records]) => {
      folder.write(`${name}.csv`, csvOf(records));
      return folder.path(`${name}.csv`);
    });
  const text = await starterRules({ ...options, inputs: write(tables) });
  folder.write('rules.yml', text);
  const run = async (given) => {
    const { summary } = await runTests({ rules: folder.path('rules.yml'), inputs: write(given), threads: 1 });
    const unsound = summary.results.filter(({ status }) => status !== 'pass');
    return Object.fromEntries(unsound.map(({ name, status }) => [name, status]));
  };
  const tests = parse(text)
    .models.flatMap(({ columns }) => columns.flatMap(({ data_tests = [] }) => data_tests))
    .flatMap((entry) => (typeof entry === 'string' ? [] : Object.values(entry)));
  const named = (prefix) =>
    Object.fromEntries(
      tests
        .filter(({ name }) => name.startsWith(prefix))
        .map(({ name, arguments: args, config }) => [name.slice(prefix.length), { ...args, ...config }]),
    );
  return { text, run, named, own: await run(tables) };
}

test('only a set that is evidently closed gets a list', async () => {
  const records = times(420, (index) => ({
    status: cycle(['placed', 'shipped', 'returned'], index),
    status_label: cycle(['New', 'On its way', 'Sent back'], index),
    sorted: word(Math.floor(index / 70)),
    drifting: word(Math.floor(index / 100) + (index % 2)),
    long_tail: index % 20 === 0 ? word(index / 20) : cycle(['web', 'shop'], index),
    constant: 'EUR',
    urgent: index < 400 ? 'no' : 'yes',
    one_rare: index === 7 ? 'pigeon' : cycle(['post', 'courier', 'van', 'bike'], index),
    clinic: word(index % 7),
    phone: 5_550_100 + (index % 7),
    district: cycle(['north', 'north', 'south', 'south', 'east', 'east', 'west'], index),
    owner_name: cycle(['Ash', 'Birch', 'Cedar', 'Elm', 'Fir'], index),
    // Nothing in these names says that they describe a thing.
    ...{ firma: word(index % 11), ulice: word((index % 11) + 11), mesto: word((index % 11) + 22) },
  }));
  const { named, own, run } = await init({ t: records }, { blockSize: 4096 });
  expect(named('accepted_values_t_')).toEqual({
    status: { values: ['placed', 'returned', 'shipped'] },
    status_label: { values: ['New', 'On its way', 'Sent back'] },
    urgent: { values: ['no', 'yes'] },
    one_rare: { values: ['bike', 'courier', 'pigeon', 'post', 'van'], error_if: '> 2%' },
  });
  expect(own).toEqual({});
  Object.assign(records[0], { status: 'lost', one_rare: 'drone', clinic: 'New', phone: 5_559_999 });
  expect(await run({ t: records })).toEqual({ accepted_values_t_status: 'fail', accepted_values_t_one_rare: 'warn' });
});

test('a set stays closed when the column that it depends on seldom has a new value', async () => {
  const records = times(500, (index) => {
    const step = word(index % 20);
    return { step, site_step: `${index >= 100 && index < 115 ? 'far' : 'near'} ${step}` };
  });
  expect(Object.keys((await init({ t: records })).named('accepted_values_t_'))).toEqual(['step']);
});

test.each([
  [['placed', 'shipped'], 'shiped', 'shipped'],
  [['yes', 'no'], 'yex', 'yes'],
  [['Y', 'N'], 'n', 'N'],
  [['in stock', 'sold'], 'In_Stock ', 'in stock'],
  [['tier1', 'tier2'], 'tier3'],
  [['type a', 'other'], 'type b'],
  [['LAX', 'LAS'], 'LAW'],
  [['A', 'B'], 'A-'],
])('among %j, a rare %j', async (common, rare, meant) => {
  const records = times(120, (id) => ({ id, v: id % 70 === 7 ? rare : cycle(common, id) }));
  const { text, named, own } = await init({ t: records });
  expect(/# (.*) may be a misspelling of '(.*)'/.exec(text)?.slice(1)).toEqual(
    meant && [`'${rare}' (2 records)`, meant],
  );
  expect(named('accepted_values_t_').v.values.includes(rare)).toBe(!meant);
  expect(own).toEqual(meant ? { accepted_values_t_v: 'warn' } : {});
});

test('open sets get patterns, lengths and bounds, which the next file passes and faults do not', async () => {
  const record = (index) => ({
    id: `ORD-${index + 700}`,
    zip: index === 5 ? 'n/a' : 10_000 + index,
    Share: index % 4 === 0 ? null : `${index % 90}.5%`,
    email: `${word(index)}@example.com`,
    hash: (BigInt(index + 99) ** 23n).toString(16).slice(0, 32),
    note: index % 50 === 0 ? null : word(index),
    amount: ((index * 77) % 200) + 0.5,
    weight: index % 30 === 0 ? 'n.a.' : `${index} kg`,
    odometer: index ** 3,
    windfall: index === 9 ? 900 : 1 + (index % 7),
    temperature: (index * 11) % 30,
  });
  const { named, own, run } = await init({ t: times(200, record) });
  expect(named('pattern_t_')).toEqual({
    id: { regex: '^ORD-[0-9]+$' },
    zip: { regex: '^[0-9]{5}$', warn_if: '> 3%', error_if: '> 3%' },
    share: { regex: '^[0-9]+[.][0-9]+%$', row_condition: '"Share" is not null' },
    weight: { regex: '^([0-9]+ kg|n[.]a[.])$' },
    email: { regex: '^[^@ ]+@[^@ ]+[.][^@ ]+$' },
  });
  expect(named('length_t_')).toEqual({ hash: { value: 32 }, note: { max_value: 50 } });
  expect(named('accepted_range_t_')).toEqual({
    amount: { min_value: 0, max_value: 2000 },
    odometer: { min_value: 0 },
    windfall: { min_value: 0 },
    temperature: { min_value: -500, max_value: 500 },
  });
  expect(named('not_null_t_')).toEqual({ note: { warn_if: '> 7%', error_if: '> 7%' } });
  const next = times(200, (index) => record(index + 200));
  expect([own, await run({ t: next })]).toEqual([{}, {}]);
  Object.assign(next[1], { id: 'ORD-x', Share: '5', email: 'nobody', hash: 'abc', amount: 20_150 });
  for (const each of next.slice(0, 20)) each.note = null;
  expect(Object.keys(await run({ t: next })).sort()).toEqual([
    ...['accepted_range_t_amount', 'length_t_hash', 'not_null_t_note'],
    ...['pattern_t_email', 'pattern_t_id', 'pattern_t_share'],
  ]);
});

test('a pattern from a few values only warns at first', async () => {
  const records = times(40, (id) => ({ id, part: `P-${id}` }));
  const { run } = await init({ t: records });
  records[0].part = 'Q7';
  expect(await run({ t: records })).toEqual({ pattern_t_part: 'warn' });
  for (const each of records.slice(0, 10)) each.part = 'Q7';
  expect(await run({ t: records })).toEqual({ pattern_t_part: 'fail' });
});

test('a column with some NULLs warns when it has mostly NULLs', async () => {
  const records = (isNull) => times(100, (id) => ({ id, size: isNull(id % 10) ? null : id % 7 }));
  const { run } = await init({ t: records((digit) => digit === 0) });
  expect(await run({ t: records((digit) => digit < 3) })).toEqual({});
  expect(await run({ t: records((digit) => digit > 0) })).toEqual({ mostly_filled_t_size: 'warn' });
});

const day = (index) => new Date(index * 86_400_000).toISOString().slice(0, 10);

test.each([
  ['an id', 'fail', (index) => ({ size: 1.5, order_id: index })],
  ['a symbol and a date', 'fail', (index) => ({ symbol: cycle('AB', index), day: day(index >> 1) })],
  ['a moment', 'warn', (index) => ({ at: `${day(index)} 10:00`, size: 1.5 })],
  ['a later column of text', 'warn', (index) => ({ size: 1.5, title: word(index) })],
  ['the whole record', 'warn', (index) => ({ width: index + 0.5, height: 1.5 })],
])('a repeat of %s gives %s', async (_, status, record) => {
  const records = times(100, record);
  const { run } = await init({ t: records });
  expect(Object.values(await run({ t: [...records, records[0]] }))).toEqual([status]);
});

test('any text passes the pattern or length that was made from it', async () => {
  const marks = [...' /:.,%+#()@$-_*\\\'"\n', 'é', '😀', '{{', 'ab', 'X', 'n/a'].map((mark) => () => mark);
  const part = fc.constantFrom(
    String,
    (index) => `${index}`.padStart(3, '0'),
    (index) => cycle('ABCDEFGHIJK', index),
    word,
  );
  const shape = fc.array(fc.oneof(part, fc.constantFrom(...marks)), { minLength: 1, maxLength: 4 });
  const column = fc.array(shape, { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.array(column, { minLength: 10, maxLength: 10 }), async (columns) => {
      const cell = (shapes, index) =>
        cycle(shapes, index)
          .map((each) => each(index))
          .join('');
      const records = times(110, (index) =>
        Object.fromEntries(columns.map((shapes, place) => [`c${place}`, index === place ? null : cell(shapes, index)])),
      );
      const { own, text } = await init({ t: records });
      expect(own, text).toEqual({});
    }),
    { seed: 1, numRuns: 20 },
  );
});

test('relationships are proposed from names or from text values, and orphans warn', async () => {
  const tables = {
    orders: times(3000, (id) => ({
      id,
      customer_id: id === 2999 ? 999 : id % 9 === 0 ? null : id % 40,
      quantity: id % 5,
      origin: word(id % 8),
      category_id: 50 + (id % 5),
    })),
    customers: times(40, (id) => ({ id })),
    categories: times(5, (id) => ({ id })),
    ports: times(10, (index) => ({ Code: word(index) })),
  };
  const { named, own, run } = await init(tables, { maxMemory: 2 ** 20, blockSize: 4096 });
  expect(named('relationships_')).toEqual({
    orders_customer_id: { to: "ref('customers')", field: 'id', error_if: '> 1%' },
    orders_origin: { to: "ref('ports')", field: '"Code"' },
  });
  expect(own).toEqual({ relationships_orders_customer_id: 'warn' });
  expect(await run({ ...tables, customers: tables.customers.slice(5), ports: tables.ports.slice(1) })).toEqual({
    relationships_orders_customer_id: 'fail',
    relationships_orders_origin: 'fail',
  });
});

test.each(['disasters', 'seattle-weather', 'stocks'])(
  'rules from the first half of %s pass the second',
  async (name) => {
    const records = parseCsv(readFileSync(resolve(`node_modules/vega-datasets/data/${name}.csv`)), { columns: true });
    const { run } = await init({ t: records.slice(0, records.length >> 1) });
    expect(await run({ t: records.slice(records.length >> 1) })).toEqual({});
  },
);
