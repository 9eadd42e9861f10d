import { expect, test } from 'vitest';
import { randomFrom } from '../../bench/monitors/nights.js';
import { runTests } from '../../src/index.js';
import { query } from '../support/query.js';
import { csv, nightly } from './support.js';

const rulesWith = (columns, meta = '') =>
  `models: [{ name: t, meta: { rowgate: { monitors: true, ${meta} } }, columns: [${columns}] }]`;

async function profileOf(rules, text, options = {}, file = 't.csv') {
  const folder = nightly(rules);
  await folder.load(0, text, options, file);
  return Object.fromEntries(folder.records()[0].tables[0].columns.map(({ name, ...column }) => [name, column]));
}

test('a profile has the counts, the frequent values and the quantiles of each column', async () => {
  const text = csv('n,price,kind,day,zip,none', 100, (at) =>
    [at + 1, at < 10 ? '' : `${(at % 3) - 1}.50`, at % 4 ? 'a' : 'b', `2025-01-${10 + (at % 5)}`, '007', ''].join(),
  );
  const { n, price, kind, day, zip, none } = await profileOf(
    rulesWith("{ name: price, data_type: 'numeric(5,2)' }"),
    text,
  );
  expect(n).toMatchObject({ type: 'integer', nulls: 0, distinct: 100, frequent: [] });
  expect(n.numbers.quantiles).toEqual({ min: 1, p5: 5, p25: 25, p50: 50, p75: 75, p95: 95, max: 100 });
  expect(n.numbers.geometric_mean).toBeCloseTo(37.99, 1);
  expect(price).toMatchObject({ type: 'decimal', nulls: 10, distinct: 3, numbers: { negatives: 30, zeros: 0 } });
  expect(price.frequent).toEqual(['-1.50', '0.50', '1.50'].map((value) => ({ value, count: 30 })));
  expect(kind).toEqual({
    type: 'text',
    nulls: 0,
    distinct: 2,
    frequent: [
      { value: 'a', count: 75 },
      { value: 'b', count: 25 },
    ],
  });
  expect(day).toMatchObject({ type: 'date', earliest: '2025-01-10', latest: '2025-01-14' });
  expect(zip.frequent).toEqual([{ value: '007', count: 100 }]);
  expect(none).toEqual({ type: null, nulls: 100, distinct: 0, frequent: [] });
});

test('the sketches come close to the true figures, for numbers and for text', async () => {
  const sizes = [300, 2000, 9000, 12_000, 30_000];
  const columns = sizes.flatMap((size) => [`n${size}`, `t${size}`]);
  const text = csv([...columns, 'filler'].join(), 60_000, (at) =>
    [...sizes.flatMap((size) => [at % size, `id-${at % size}`]), at % 10 === 3 ? 'n/a' : `x${at}`].join(),
  );
  const profile = await profileOf(rulesWith(sizes.map((size) => `{ name: n${size}, data_type: int }`)), text);
  for (const name of columns) expect(Math.abs(profile[name].distinct / name.slice(1) - 1)).toBeLessThan(0.05);
  expect(profile.n30000.numbers.quantiles.p75 / 22_500).toBeCloseTo(0.99, 1);
  expect(profile.filler.frequent).toEqual([{ value: 'n/a', count: expect.closeTo(6050, -2) }]);
});

test('no thread count or block size changes a profile', async () => {
  const random = randomFrom(7);
  const rare = (odd, usual) => (random() < 0.005 ? odd : usual);
  const text = csv('long;scaled;free;amount;skewed;sorted;at;flag', 6000, (at) =>
    [
      at < 3000 ? rare('x', `90071992547409${at}`) : rare('9007199254740993', at % 7),
      at % 2000 < 300 ? `${at % 9},5000` : rare('1,500', `${at % 9},50`),
      at < 4000 ? `${at % 400},5` : `${at % 400},50001`,
      at < 500 ? `1.${100 + at},25` : rare('2.000', at % 300),
      Math.floor(random() ** 6 * 900),
      `v${at < 5850 ? Math.floor(at / 15) : 'last'}`,
      rare('soon', at < 3000 ? `2025-01-${10 + (at % 20)}` : '2025-02-01 10:00:00'),
      rare('', at % 3 ? 'yes' : 't'),
    ].join(';'),
  );
  const declared =
    "{ name: long, data_type: bigint }, { name: scaled, data_type: 'numeric(9,2)' }, { name: free, data_type: numeric }, { name: flag, data_type: boolean }";
  const rules = rulesWith(declared, "decimal: ',', thousands: '.'");
  const whole = await profileOf(rules, text);
  expect(whole.scaled.distinct).toBe(9);
  expect(whole.amount.numbers.count).toBe(6000);
  expect(whole.sorted.frequent.map(({ value }) => value)).toEqual(['vlast']);
  for (const blockSize of [900, 20_000, 90_000]) expect(await profileOf(rules, text, { blockSize })).toEqual(whole);

  const folder = nightly(rules);
  folder.write('t.csv', text);
  folder.run(['test', 't.csv', '--rules', 'rules.yml', '--history', 'history', '--threads', '3', '--block-size', '8k']);
  expect(folder.records()[0].tables[0].columns.map(({ name, ...column }) => column)).toEqual(Object.values(whole));
});

test('CSV, JSON Lines, Parquet and a database give one profile', async () => {
  const types = {
    id: 'bigint',
    price: 'numeric(9,2)',
    ratio: 'double',
    kind: 'text',
    day: 'date',
    at: 'timestamp',
    ok: 'boolean',
  };
  const folder = nightly(
    rulesWith(Object.entries(types).map(([name, type]) => `{ name: ${name}, data_type: '${type}' }`)),
  );
  const file = folder.path('db.duckdb');
  await query(
    file,
    `create schema analytics; create table analytics.t as select i as id, ((i % 50 - 8) * 1.25)::numeric(9,2) as price,
       (2 ** (i % 40 - 20))::double as ratio, nullif('k' || i % 5, 'k0') as kind, date '2025-01-01' + (i % 9)::int as day,
       timestamp '2025-01-01' + to_minutes(i) as "at", i % 3 = 0 as ok from range(240) as numbers(i);
     ${['csv', 'jsonl', 'parquet'].map((format) => `copy analytics.t to '${folder.path(`t.${format}`)}'`).join(';')}`,
  );
  for (const format of ['csv', 'jsonl', 'parquet'])
    await runTests({ ...folder.options, inputs: [folder.path(`t.${format}`)] });
  await runTests({ ...folder.options, source: `duckdb:${file}` });
  const [first, ...others] = folder.records().map(({ tables }) => tables[0].columns);
  expect(first.map(({ distinct }) => distinct)).toEqual([240, 50, 40, 4, 9, 240, 2]);
  expect(others).toEqual([first, first, first]);
});

test('a history holds nothing of a masked column but its counts', async () => {
  const masked = (name, more = '') => `{ name: ${name}, ${more} meta: { rowgate: { mask: true } } }`;
  const folder = nightly(rulesWith([masked('pin', 'data_type: int,'), masked('born'), masked('card.number')]));
  const line = JSON.stringify({ PIN: 7391, born: '1971-03-04', card: { number: 'secret' }, open: 'plain' });
  await folder.load(0, `${line}\n`.repeat(20), {}, 't.jsonl');
  const [{ tables }] = folder.records();
  expect(tables[0].columns[0]).toEqual({ name: 'pin', type: 'integer', nulls: 0, distinct: 1 });
  expect(JSON.stringify(tables)).toContain('plain');
  expect(JSON.stringify(tables)).not.toMatch(/7391|1971|secret/);
});

test("JSON's fields are profiled wherever they turn up, and however they are spelled", async () => {
  const text = csv('{"b":1}', 400, (at) => (at < 390 ? '{"b":2}' : `{"${at % 2 ? 'Late' : 'late'}":"x"}`));
  const whole = await profileOf(
    rulesWith('{ name: gone, meta: { rowgate: { optional: true } } }'),
    text,
    {},
    't.jsonl',
  );
  expect(Object.entries(whole).map(([name, { nulls }]) => [name, nulls])).toEqual([
    ['b', 10],
    ['Late', 391],
  ]);
  expect(await profileOf(rulesWith(''), text, { blockSize: 20 }, 't.jsonl')).toEqual(whole);
});

test('an undeclared number may lack its leading zero, or be a negative zero', async () => {
  const { n } = await profileOf(rulesWith(''), 'n\n.5\n-.25\n-0.0\n1.5\n2.5\n-\n');
  expect(n).toMatchObject({ type: 'decimal', numbers: { count: 5, zeros: 1, negatives: 1 } });
});

test('a JSON key that reads like a computed column is a field like any other', async () => {
  const profile = await profileOf(rulesWith(''), '{"array_sum(q)":1}\n'.repeat(5), {}, 't.jsonl');
  expect(profile['array_sum(q)']).toMatchObject({ type: 'integer', frequent: [{ value: '1', count: 5 }] });
});

test('the folder that gives a masked column its value is not named', async () => {
  const folder = nightly(rulesWith('{ name: ssn, meta: { rowgate: { mask: true } } }'));
  await folder.load(0, 'a\n1\n', { inputs: [`t=${folder.path('lake')}`] }, 'lake/day=1/SSN=secret/part.csv');
  expect(folder.records()[0].tables[0].inputs).toEqual([folder.path('lake/day=1/SSN=***/part.csv')]);
});
