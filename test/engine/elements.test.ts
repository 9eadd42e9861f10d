import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { Field, Float64, Int32, List, Struct, Table, tableToIPC, Utf8, vectorFromArray } from 'apache-arrow';
import { from, lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import * as rowgate from '../../src/index.js';
import { scratch } from '../support/cli.js';
import { holds, keyedBy, rulesFor } from '../support/rules.js';
import { seededBelow } from '../support/seeded.js';

const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const named = (name, test, args = {}) => ({ [test]: { name, ...args } });

/** Runs the rules on some files, in this process. */
async function run(files, options = {}, place = scratch(files)) {
  const { summary } = await rowgate.runTests({
    rules: place.path('rules.yml'),
    inputs: Object.keys(files).flatMap((name) => (name === 'rules.yml' ? [] : place.path(name))),
    export: place.path('out/invalid.jsonl'),
    threads: 1,
    ...options,
  });
  const rows = readFileSync(place.path('out/invalid.jsonl'), 'utf8').split('\n').filter(Boolean).map(JSON.parse);
  const results = Object.fromEntries(summary.results.map((result) => [result.name, result]));
  return { summary, results, rows, place };
}

const brief = (rows) => rows.map((row) => `${row.RULE_NAME} ${row.RECORD_ID} ${row.ATTRIBUTE}`);

describe("against DuckDB's unnest", () => {
  const SKUS = ['a', 'b', 'c', 'd "quoted"', 'é', 'A'];
  function orders(seed, count) {
    const below = seededBelow(seed);
    const maybe = (value) => (below(12) === 0 ? null : value);
    const list = (most, make) => maybe(Array.from({ length: below(most + 1) }, () => maybe(make())));
    return Array.from({ length: count }, (_, id) => ({
      id,
      total: below(20_000) / 100,
      tags: list(3, () => SKUS[below(SKUS.length)]),
      items: list(4, () => ({
        sku: maybe(SKUS[below(SKUS.length)]),
        serial: below(count * 20),
        qty: maybe(below(12) - 1),
        price: maybe(below(3000) / 100),
        parts: list(2, () => ({ weight: maybe(below(10)) })),
      })),
    }));
  }
  const rules = (isTyped) => {
    const column = (type, ...data_tests) => ({ ...(isTyped && { data_type: type }), data_tests });
    const columns = {
      id: 'integer',
      total: column('numeric(10,2)'),
      'tags[]': column('text', named('tag', 'accepted_values', { values: ['a', 'b', 'é'] })),
      'items[].sku': column(
        'text',
        named('sku', 'not_null'),
        named('repeated', 'unique', { within: 'record' }),
        named('product', 'relationships', { to: "ref('products')", field: 'code' }),
      ),
      'items[].serial': column('integer', named('serial', 'unique')),
      'items[].qty': column('integer', named('qty', 'dbt_utils.accepted_range', { min_value: 1, max_value: 9 })),
      'items[].price': column('numeric(10,2)'),
      'items[].parts[].weight': column('integer', holds('weight', '<= items[].qty', { where: 'total > 50' })),
    };
    const data_tests = [
      holds('sum', 'total >= array_sum(items[].qty * items[].price)'),
      holds('length', 'array_length(items) between 1 and 3'),
      holds('spread', 'array_max(items[].price) - array_min(items[].price) < 20'),
      holds('all_parts', 'id >= 0 and array_sum(items[].parts[].weight) < 25'),
      holds('own_parts', 'items[].qty > array_sum(items[].parts[].weight)'),
    ];
    return rulesFor(columns, { ...keyedBy('id'), data_tests }, [{ name: 'products' }]);
  };
  const failing = (name, table, attribute, condition) =>
    `select '${name} ' || id || ' ' || ${attribute} from ${table} where ${condition}`;
  const ofItem = (name, field, condition) => failing(name, 'item', `'items[' || i || '].${field}'`, condition);
  const ofRecord = (name, attribute, condition) => failing(name, 't', `'${attribute}'`, condition);
  const EXPECTED = `with
    tag as (select id, unnest(tags) tag, generate_subscripts(tags, 1) - 1 i from t),
    item as (select id, total, i, e.* from (select *, unnest(items) e, generate_subscripts(items, 1) - 1 i from t)),
    part as (select *, unnest(parts).weight weight, generate_subscripts(parts, 1) - 1 j from item)
    ${[
      failing('tag', 'tag', "'tags[' || i || ']'", "tag not in ('a', 'b', 'é')"),
      ofItem('sku', 'sku', 'sku is null'),
      ofItem('repeated', 'sku', 'sku is not null qualify count(*) over (partition by id, sku) > 1'),
      ofItem('product', 'sku', "sku not in ('a', 'b', 'c', 'é')"),
      ofItem('serial', 'serial', 'serial is not null qualify count(*) over (partition by serial) > 1'),
      ofItem('qty', 'qty', 'qty not between 1 and 9'),
      failing('weight', 'part', "'items[' || i || '].parts[' || j || '].weight'", 'weight > qty and total > 50'),
      ofRecord('sum', 'total', 'total < (select sum(qty * price) from item where item.id = t.id)'),
      ofRecord('length', 'array_length(items)', 'len(items) not between 1 and 3'),
      ofRecord(
        'spread',
        'array_max(items[].price)',
        '(select max(price) - min(price) from item where item.id = t.id) >= 20',
      ),
      ofRecord('all_parts', 'id', '(select sum(weight) from part where part.id = t.id) >= 25'),
      ofItem('own_parts', 'qty', 'qty <= (select sum(weight) from part where part.id = item.id and part.i = item.i)'),
    ].join(' union all ')}`;
  const COLUMNS = `{id: 'integer', total: 'decimal(10,2)', tags: 'text[]',
    items: 'struct(sku text, serial int, qty int, price decimal(10,2), parts struct(weight int)[])[]'}`;
  function arrowOf(records) {
    const list = (type) => new List(new Field('item', type, true));
    const struct = (fields) => new Struct(Object.entries(fields).map(([name, type]) => new Field(name, type, true)));
    const [int, float, text] = [new Int32(), new Float64(), new Utf8()];
    const item = struct({ sku: text, serial: int, qty: int, price: float, parts: list(struct({ weight: int })) });
    const types = Object.entries({ id: int, total: float, tags: list(text), items: list(item) });
    const vectors = types.map(([name, type]) => [
      name,
      vectorFromArray(
        records.map((each) => each[name]),
        type,
      ),
    ]);
    return tableToIPC(new Table(Object.fromEntries(vectors)));
  }
  const PRODUCTS = 'code\na\nb\nc\né\n';

  it.each([1, 2])('finds the same elements in every format, with seed %i', async (seed) => {
    const records = orders(seed, 300);
    const files = { 'rules.yml': rules(seed % 2 === 0), 'products.csv': PRODUCTS };
    const place = scratch({ ...files, 't.jsonl': lines(records), 't.json': JSON.stringify(records, null, 1) });
    place.write('t.arrow', arrowOf(records));
    const duckdb = await (await DuckDBInstance.create()).connect();
    await duckdb.run(`create table t as from read_json('${place.path('t.jsonl')}', columns = ${COLUMNS});
      copy t to '${place.path('t.parquet')}';
      copy (select id, total, to_json(tags) tags, to_json(items) items from t) to '${place.path('t.csv')}'`);
    const expected = (await duckdb.runAndReadAll(EXPECTED)).getRows().flat().sort();
    expect(new Set(expected.map((row) => row.split(' ')[0])).size).toBe(12);

    const { rows: first } = await run({ ...files, 't.jsonl': '' }, {}, place);
    expect(brief(first).sort()).toEqual(expected);
    for (const [name, blockSize] of [['t.jsonl', 900], ['t.json'], ['t.parquet', 4000], ['t.arrow'], ['t.csv', 2000]]) {
      const { rows } = await run({ ...files, [name]: '' }, { blockSize }, place);
      expect(brief(rows), name).toEqual(brief(first));
    }
    const references = { products: ['a', 'b', 'c', 'é'].map((code) => ({ code })) };
    const check = rowgate.validate(await rowgate.loadRules(place.path('rules.yml')), { table: 't', references });
    expect(brief(await lastValueFrom(from(records).pipe(check, toArray()))).sort()).toEqual(expected);
  });

  it('gives one export on any number of threads', () => {
    const place = scratch({ 'rules.yml': rules(true), 'products.csv': PRODUCTS, 't.jsonl': lines(orders(5, 3000)) });
    const rowsOn = (threads) =>
      place
        .test(['t.jsonl', 'products.csv', '--rules', 'rules.yml', '--threads', threads, '--block-size', '8000'])
        .rows.map(({ PROCESSING_TIME, PROCESSING_ID, ...row }) => row);
    expect(rowsOn('3')).toEqual(rowsOn('1'));
  });
});

const QTY = { 'items[].qty': { data_type: 'integer', data_tests: [holds('qty', '> 0')] } };

it('tells each bad element at its record and line', async () => {
  const records = [
    { id: 7, items: [] },
    { id: 8, items: [{ qty: 1 }, { qty: 'two' }, { qty: 0 }] },
    { id: 9, items: { qty: 0 } },
    { id: 10, items: '[{"qty":0}]' },
  ];
  const { rows, results, summary } = await run({
    'rules.yml': rulesFor(QTY, keyedBy('id')),
    't.jsonl': lines(records),
  });
  expect(rows.map((row) => [row.RECORD_ID, row.LINE_NUMBER, row.ATTRIBUTE, row.INVALID_VALUE])).toEqual([
    ['8', 2, 'items[1].qty', 'two'],
    ['8', 2, 'items[2].qty', '0'],
    ['9', 3, 'items', '{"qty":0}'],
    ['10', 4, 'items', '[{"qty":0}]'],
  ]);
  expect(rows[1].EXPLANATION).toMatch(/^items\[2\]\.qty '0' /);
  expect(rows[2].EXPLANATION).toBe(`items '{"qty":0}' is not an array.`);
  expect(results.qty).toMatchObject({ failed_records: 1, evaluated_records: 2 });
  expect(summary.tables[0]).toMatchObject({ records: 4, invalid_records: 3 });
});

it('takes more elements in a record than a batch holds', async () => {
  const codes = Array.from({ length: 140_000 }, (_, at) => (at === 139_999 ? 5 : at));
  const data_tests = [named('all', 'unique'), named('own', 'unique', { within: 'record' }), holds('low', '<> 70000')];
  const { rows } = await run({
    'rules.yml': rulesFor({ 'codes[]': { data_tests } }, { data_tests: [holds('length', 'array_length(codes) < 3')] }),
    't.jsonl': lines([{ codes: [-1, 9] }, { codes }]),
  });
  expect(rows.map((row) => `${row.RULE_NAME} ${row.RECORD_NUMBER} ${row.ATTRIBUTE}`).sort()).toEqual([
    'all 1 codes[1]',
    'all 2 codes[139999]',
    'all 2 codes[5]',
    'all 2 codes[9]',
    'length 2 array_length(codes)',
    'low 2 codes[70000]',
    'own 2 codes[139999]',
    'own 2 codes[5]',
  ]);
});

it.each([
  ['items[].qtty > 0', "field 'items[].qtty'. Did you mean 'items[].qty'"],
  ['itms[].qty > 0', "field 'itms'. Did you mean 'items'"],
  ['array_sum(items[].prts[].n) > 0', "field 'items[].prts'"],
  ['items[].qty > tags[]', 'different arrays'],
  ['array_sum(id + 1) > 0', "takes an array's elements"],
])('%s is an error, and no pass', async (expression, message) => {
  const { results } = await run({
    'rules.yml': rulesFor({}, { data_tests: [holds('test', expression)] }),
    't.jsonl': lines([{ id: 1, items: [{ qty: 1 }], tags: [1] }]),
  });
  expect(results.test).toMatchObject({ status: 'error', message: expect.stringContaining(message) });
});

it.each([
  ['array_sum(a) = 0.3', [0.1, 0.2], 0],
  ['array_sum(a) = 18014398509481985', ['9007199254740993', '9007199254740992'], 0],
  ['array_sum(a) > 0', [1, 'x'], 1],
  ['array_sum(1 / a[]) > 0', [1, 0], 1],
  ['array_sum(a) is null', [], 0],
  ["array_max(a) = '2025-02-01'", ['2025-01-31', '2025-02-01'], 0],
  ['array_min(a) < 10', [9, 100], 0],
  ['a[][] < array_max(a[][])', [[1, 2], [3], [4, 4]], 4],
])('%s on %j fails %i times', async (expression, a, failures) => {
  const { results } = await run({
    'rules.yml': rulesFor({}, { data_tests: [holds('test', expression)] }),
    't.jsonl': lines([{ a }]),
  });
  expect(results.test.failures).toBe(failures);
});

it('shows nothing of a masked element, its array or its sum', async () => {
  const columns = { 'cards[].pin': { meta: { rowgate: { mask: true } }, data_tests: [holds('pin', '< 0')] } };
  const data_tests = [holds('sum', 'array_max(cards[].pin) < 0'), holds('whole', 'cards is null')];
  const { rows } = await run({
    'rules.yml': rulesFor(columns, { data_tests }),
    't.jsonl': lines([{ cards: [{ pin: 987_654 }] }]),
  });
  expect(rows.map(({ INVALID_VALUE }) => INVALID_VALUE)).toEqual(['***', '***', '***']);
  expect(JSON.stringify(rows)).not.toContain('987654');
});

it('holds back a record for an element, or for the parent that an element refers to', async () => {
  const columns = {
    'items[].sku': {
      data_tests: [named('known', 'relationships', { to: "ref('p')", field: 'variants[].sku' }), 'unique'],
    },
  };
  const parent = { name: 'p', columns: [{ name: 'name', data_tests: ['not_null'] }] };
  const order = (...skus) => ({ items: skus.map((sku) => ({ sku })) });
  const files = {
    'rules.yml': rulesFor(columns, {}, [parent]),
    'p.jsonl': lines([
      { name: 'x', variants: order(1, 2, 4, 5).items },
      { name: null, variants: order(3).items },
    ]),
    't.jsonl': lines([order(1, 2), order(3), order(4, 2), order(9), order(5)]),
  };
  const place = scratch(files);
  await run(files, { valid: `${place.path('valid')}/`, allowPartial: true }, place);
  expect(place.read('valid/t.jsonl')).toBe(lines([order(1, 2), order(5)]));
});

it('finds an element that refers to a later record of its own table', async () => {
  const columns = { 'friends[]': { data_tests: [named('known', 'relationships', { to: "ref('t')", field: 'id' })] } };
  const records = [
    { id: 1, friends: [3] },
    { id: 2, friends: [] },
    { id: 3, friends: [1, 4] },
  ];
  const { rows } = await run(
    { 'rules.yml': rulesFor(columns, keyedBy('id')), 't.jsonl': lines(records) },
    { blockSize: 30 },
  );
  expect(rows).toMatchObject([{ RECORD_ID: '3', RECORD_NUMBER: 3, LINE_NUMBER: 3, ATTRIBUTE: 'friends[1]' }]);
});

it('still reads a header that has brackets as a plain column', async () => {
  const { rows } = await run({
    'rules.yml': rulesFor({ 'tags[]': { data_tests: ['not_null'] } }),
    't.csv': 'id,tags[]\n1,a\n2,\n',
  });
  expect(rows).toMatchObject([{ ATTRIBUTE: 'tags[]', RECORD_NUMBER: 2 }]);
});

it('says that a test which runs as SQL has no elements', async () => {
  const median = named('test', 'dbt_expectations.expect_column_median_to_be_between', { min_value: 5 });
  const { results } = await run({
    'rules.yml': rulesFor({ 'a[]': { data_tests: [median] } }),
    't.jsonl': '{"a":[1]}\n',
  });
  expect(results.test).toMatchObject({ status: 'error', message: expect.stringContaining('reaches into an array') });
});

it('answers questions about the columns for a path too', async () => {
  const ask = (name, test, args) => named(name, `dbt_expectations.expect_${test}`, args);
  const isOf = (name, column_type) => ask(name, 'column_values_to_be_of_type', { column_type });
  const columns = {
    'items[].qty': { data_type: 'integer', data_tests: [isOf('declared', 'date'), ask('has', 'column_to_exist')] },
    'items[].sku': { data_tests: [isOf('inferred', 'integer')] },
    'items[].nope': { data_tests: [ask('lacks', 'column_to_exist')] },
  };
  const data_tests = [ask('unwanted', 'table_columns_to_not_contain_set', { column_list: ['items[].sku'] })];
  const { rows, results } = await run({
    'rules.yml': rulesFor(columns, { data_tests }),
    't.jsonl': lines([{ items: [{ qty: 1, sku: 1 }, {}] }, { items: [{ sku: 2 }, { sku: 'x' }] }]),
  });
  expect(results.has.status).toBe('pass');
  expect(rows.map((row) => `${row.RULE_NAME} ${row.RECORD_NUMBER} ${row.ATTRIBUTE}`).sort()).toEqual([
    'declared null items[].qty',
    'inferred 2 items[1].sku',
    'lacks null items[].nope',
    'unwanted null items[].sku',
  ]);
});

it.each([
  [{}, keyedBy('items[].sku'), 'must identify a whole record'],
  [{ 'items[].sku': { meta: { rowgate: { aliases: ['code'] } } } }, {}, 'only a top-level field'],
])('refuses a path where it would be passed over: %j %j', async (columns, table, message) => {
  const files = { 'rules.yml': rulesFor({ ...QTY, ...columns }, table), 't.jsonl': '{"items":[{"qty":1}]}\n' };
  await expect(run(files)).rejects.toThrow(message);
});

it("shows an element's attributes only in rows about that element", async () => {
  const table = { meta: { rowgate: { additional_attributes: ['items[].sku'] } }, data_tests: [holds('id', 'id > 1')] };
  const { rows } = await run({
    'rules.yml': rulesFor(QTY, table),
    't.jsonl': lines([{ id: 1, items: [{ qty: 0, sku: 'a' }] }]),
  });
  expect(Object.fromEntries(rows.map((row) => [row.RULE_NAME, row.ADDITIONAL_ATTRIBUTES]))).toEqual({
    id: null,
    qty: '{"items[].sku":"a"}',
  });
});

it.each(['cards[].pin', 'cards.pin'])("lists a JSON Schema's bad elements, but not what %s masks", async (name) => {
  const properties = { pin: { maximum: 0 }, n: { maximum: 0 } };
  const json_schema = { properties: { cards: { items: { properties } } } };
  const table = { meta: { rowgate: { json_schema } }, data_tests: [holds('pin', 'cards[].pin < 0')] };
  const record = { cards: [{ pin: 987_654, n: 1 }, { n: 0 }, { pin: 987_654, n: 2 }, { n: 3 }] };
  const { rows } = await run({
    'rules.yml': rulesFor({ [name]: { meta: { rowgate: { mask: true } } } }, table),
    't.jsonl': lines(Array(20).fill(record)),
  });
  expect(rows.filter((row) => row.ATTRIBUTE === '/cards/0/n').map((row) => row.EXPLANATION)).toEqual(
    Array(20).fill(expect.stringContaining("(and 2 more in this record: /cards/2/n '2', /cards/3/n '3')")),
  );
  expect(JSON.stringify(rows)).not.toContain('987654');
});

it('keeps the array of a declared path in typed records', async () => {
  const files = { 'rules.yml': rulesFor({ id: 'integer', ...QTY }), 't.jsonl': '{"id":1,"items":[{"qty":1}]}\n' };
  const place = scratch(files);
  await run(files, { valid: place.path('valid.csv'), typed: true }, place);
  expect(place.read('valid.csv')).toMatch(/^id,items\r?\n1,"\[{""qty"":1}]"/);
});

it("reads a typed file's elements as it reads JSON's, in the table's notation", async () => {
  const columns = {
    'o.items[].day': { data_type: 'date', data_tests: [holds('day', "< '2025-01-01'")] },
    'o.items[].size.cm': { data_type: 'numeric', data_tests: [holds('cm', '< 2')] },
    'o.items[].at': { data_tests: [holds('at', "< '2025-01-01'")] },
    'o.items[].tag': { data_tests: [named('tag', 'not_null')] },
    'maps[].k': { data_tests: [holds('map', '< 2')] },
  };
  const reading = { date_format: 'dd/MM/yyyy', decimal: ',', trim: true, null_values: ['NA'] };
  const rules = { 'rules.yml': rulesFor(columns, { ...keyedBy('id'), meta: { rowgate: reading } }) };
  const place = scratch(rules);
  const duckdb = await (await DuckDBInstance.create()).connect();
  await duckdb.run(`create table t as select range id, [map {'k': range}] maps, {items: [null, {day: '31/12/202' || range + 3,
      size: {CM: range || ',5'}, "at": date '2024-12-30' + range::int, tag: ' NA'}]} o from range(3);
    copy t to '${place.path('t.parquet')}'; copy t to '${place.path('t.jsonl')}'`);
  const rowsOf = async (name) => brief((await run({ ...rules, [name]: '' }, {}, place)).rows);
  const expected = await rowsOf('t.jsonl');
  expect(expected.filter((row) => !row.startsWith('tag')).sort()).toEqual([
    'at 2 o.items[1].at',
    'cm 2 o.items[1].size.cm',
    'day 2 o.items[1].day',
    'map 2 maps[0].k',
  ]);
  expect(await rowsOf('t.parquet')).toEqual(expected);
});

it('explains failing elements by their records, each of which counts once', () => {
  const records = Array.from({ length: 200 }, (_, id) => ({
    shop: id % 10 === 0 ? 'kiosk' : 'web',
    items: Array(12).fill({ qty: id % 10 }),
  }));
  const place = scratch({ 'rules.yml': rulesFor(QTY), 't.jsonl': lines(records) });
  const { stdout } = place.run(['explain', 't.jsonl', '--rules', 'rules.yml']);
  expect(stdout).toMatch(/20 of 20 have shop .*kiosk.*; 10% of all records do/);
  expect(stdout).not.toMatch(/have (no )?items/);
  expect(stdout).toContain('bad values of items[].qty: 0 (240)');
});

describe('in code', () => {
  const rules = (...tests) => rowgate.defineRules({ table: 't', tests });

  it('checks one record, whose elements must differ', () => {
    const check = rowgate.recordChecker(rules(rowgate.unique('items[].sku', { within: 'record' })));
    const attributes = (...skus) =>
      check({ items: skus.map((sku) => ({ sku })) }).failures.map((each) => each.ATTRIBUTE);
    for (let call = 0; call < 20; call++) expect(attributes('a', 'b')).toEqual([]);
    expect(attributes('a', 'b', 'a')).toEqual(['items[0].sku', 'items[2].sku']);
  });

  it('passes no record on a misspelt field', () => {
    const check = rowgate.recordChecker(rules(rowgate.acceptedRange('items[].qtty', { min: 1 })));
    expect(check({ items: [{ qty: 0 }] })).toMatchObject({
      valid: false,
      errors: [expect.stringContaining("'items[].qty'")],
    });
  });

  it('tells a second delivery from a repeated element, in windows', async () => {
    const records = [
      { at: 1, a: [1, 2] },
      { at: 1, a: [1, 2] },
      { at: 2, a: [3, 3] },
      { at: 3, a: [2] },
    ];
    const check = rowgate.validate(rules(rowgate.unique('a[]')), { window: 100, position: ({ at }) => at });
    const rows = await lastValueFrom(from(records).pipe(check, toArray()));
    expect(rows.map((row) => `${row.RECORD_NUMBER} ${row.ATTRIBUTE}`).sort()).toEqual([
      '1 a[1]',
      '3 a[0]',
      '3 a[1]',
      '4 a[0]',
    ]);
  });
});
