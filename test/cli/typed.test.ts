import { readFileSync } from 'node:fs';
import { tableFromIPC } from 'apache-arrow';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';
import { query } from '../support/query.js';

const SUPPLIER = `
models:
  - name: items
    meta: { rowgate: { delimiter: ';', decimal: ',', thousands: '.' } }
    columns:
      - { name: item_no, data_type: integer, data_tests: [not_null, unique] }
      - { name: day, data_type: date, meta: { rowgate: { date_format: dd.MM.yyyy } } }
      - { name: price, data_type: 'numeric(9,2)' }
      - { name: weight, data_type: float8 }
      - { name: fresh, data_type: boolean }
`;
const ITEMS =
  'Item No;Day;Price;Weight;Fresh;Note\n007;02.03.2025;1.234,5;0,250;yes;=a, "b"\n8;31.02.2025;1;1;no;x\n9;;-3;1.000;0;\n';

function gateIn(folder, input) {
  const path = (name) => name.replace(/^(duckdb:)?(.*)/, (_, scheme = '', file) => scheme + folder.path(file));
  const base = { rules: folder.path('rules.yml'), inputs: [folder.path(input)], allowPartial: true, timezone: 'UTC' };
  return (valid, options) => runTests({ ...base, typed: true, valid: path(valid), ...options });
}

test('the valid side has the declared names, and each value as it was read', async () => {
  const folder = scratch({ 'rules.yml': SUPPLIER, 'items.csv': ITEMS, 'plain.cjs': 'delete globalThis.WebAssembly;' });
  const gate = gateIn(folder, 'items.csv');
  await gate('valid.csv');
  const csv =
    'item_no,day,price,weight,fresh,Note\n7,2025-03-02,1234.50,0.250,true,"=a, ""b"""\n9,,-3.00,1000,false,\n';
  expect(folder.read('valid.csv')).toBe(csv);
  await gate('valid.jsonl', { invalid: folder.path('invalid.csv'), window: 2 });
  expect(folder.read('valid.jsonl').split('\n')).toEqual([
    '{"item_no":7,"day":"2025-03-02","price":1234.50,"weight":0.250,"fresh":true,"Note":"=a, \\"b\\""}',
    '{"item_no":9,"day":null,"price":-3.00,"weight":1000,"fresh":false,"Note":null}',
    '',
  ]);
  expect(folder.read('invalid.csv')).toContain('31.02.2025');
  await gate('valid.parquet');
  expect(await query(':memory:', `select column_type from (describe from '${folder.path('valid.parquet')}')`)).toEqual(
    ['INTEGER', 'DATE', 'DECIMAL(9,2)', 'DOUBLE', 'BOOLEAN', 'VARCHAR'].map((type) => [type]),
  );
  const args = ['test', 'items.csv', '--rules', 'rules.yml', '--typed', '--valid', '-'];
  expect(folder.run(args, { env: { NODE_OPTIONS: '-r ./plain.cjs' } }).stdout).toBe(csv);
  await expect(gate('valid.tsv')).rejects.toThrow("--typed can't write");
});

test('numerals with a decimal comma take no more memory as the batches go by', async () => {
  const items = `${ITEMS}${Array.from({ length: 400 }, (_, at) => `${at + 10};;1;${at},5;0;\n`).join('')}`;
  const folder = scratch({ 'rules.yml': SUPPLIER, 'items.csv': items });
  await gateIn(folder, 'items.csv')('valid.csv', { blockSize: 200, threads: 1 });
  expect(folder.read('valid.csv')).toContain('409,,1.00,399.5,false,\n');
});

test('cells that are copied as they stand come out as if they had been written again', async () => {
  const CELLS = {
    integer: ['7', '-12', '0', '', '-0', '007', '+7', '7.0', '"7"', ' 7'],
    'numeric(30,2)': ['1.50', '-0.01', '', '-0.00', '1.5', '1', '01.50', '.50', '1.505', '12345678901234567890.12'],
    float8: ['1.5', '-2', '', '1e3', '5.', '-.5', '00.1', 'NaN', '0.12345678901234567', `0.${'1'.repeat(40)}`],
    date: ['2025-01-31', '2024-02-29', '', '2025-1-31', '2025-01-31 00:00:00'],
    timestamp: [
      '2025-01-31 10:00:00',
      '2025-01-31 00:00:00',
      '',
      '2025-01-31T10:00:00',
      '2025-01-31',
      '2025-01-31 10:00:00.50',
    ],
    text: ['a', '=b c', '', '"a"', 'a"b', '""', '"a\nb"'],
    uuid: ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '', '', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'],
  };
  const columns = Object.keys(CELLS).map((data_type, at) => ({ name: `c${at}`, data_type }));
  const lists = Object.values(CELLS);
  // Each odd cell lies among standard ones, so that it alone decides how its block is written.
  const rows = lists.flatMap((cells, column) =>
    cells.flatMap((cell) =>
      [0, 1, 2, 0, 1].map((usual, row) => lists.map((each, at) => (at === column && row === 2 ? cell : each[usual]))),
    ),
  );
  const written = async (delimiter) => {
    const text = [columns.map(({ name }) => name), ...rows].map((cells) => `${cells.join(delimiter)}\r\n`).join('');
    const folder = scratch({ 'rules.yml': JSON.stringify({ models: [{ name: 't', columns }] }), 't.csv': text });
    await gateIn(folder, 't.csv')('valid.csv', { blockSize: 250, threads: 1 });
    return folder.read('valid.csv');
  };
  const copied = await written(',');
  expect(copied.split('\n').length).toBeGreaterThan(rows.length * 0.9);
  expect(copied).toBe(await written(';'));
});

test('a database gets the records only when they are published, and never an altered value', async () => {
  const folder = scratch({ 'rules.yml': SUPPLIER, 'items.csv': ITEMS });
  const [gate, file] = [gateIn(folder, 'items.csv'), folder.path('shop.duckdb')];
  const { summary } = await gate('duckdb:shop.duckdb', { allowPartial: false, typed: undefined });
  expect(summary.notices.join()).toContain('was not written');
  expect(await query(file, 'select count(*)::int from duckdb_tables()')).toEqual([[0]]);
  for (const _ of [1, 2]) await gate('duckdb:shop.duckdb', { accepted: `duckdb:${file}` });
  expect(await query(file, 'select item_no, day, price, typeof(weight) from items order by 1')).toEqual([
    [7, '2025-03-02', '1234.50', 'DOUBLE'],
    [9, null, '-3.00', 'DOUBLE'],
  ]);
  await query(file, 'alter table items alter price type integer');
  await expect(gate('duckdb:shop.duckdb')).rejects.toThrow("its column 'price' is INTEGER");
  await query(file, 'alter table items drop price');
  await expect(gate('duckdb:shop.duckdb')).rejects.toThrow("has no column 'price'");
  expect(await query(file, 'select count(*)::int from items')).toEqual([[2]]);
});

test('JSON keeps its other fields in JSON, and a notice tells where they are left out', async () => {
  const rules = 'models: [{ name: t, columns: [{ name: id, data_type: int, data_tests: [not_null] }] }]';
  const folder = scratch({ 'rules.yml': rules, 't.json': '[{"ID":"1","a":[1,\n2],"b":null},{"id":2,"c":"x\\n"}]' });
  const gate = gateIn(folder, 't.json');
  await gate('valid.jsonl');
  expect(folder.read('valid.jsonl')).toBe('{"id":1,"a":[1, 2],"b":null}\n{"id":2,"c":"x\\n"}\n');
  expect((await gate('valid.csv')).summary.notices.join()).toContain("leaves out the field 'a'");
});

test('a value that only warns for its type stops the run, and a spooled table is typed too', async () => {
  const lookup = "{ relationships: { to: ref('t'), field: id } }";
  const columns = `[{ name: id, data_type: int }, { name: up, data_type: int, data_tests: [${lookup}] }]`;
  const rulesWith = (meta) => `models: [{ name: t, meta: { rowgate: ${meta} }, columns: ${columns} }]`;
  const folder = scratch({ 'rules.yml': rulesWith('{}'), 't.csv': 'id,up\n01,2\n2,\n3,9\nx,\n' });
  const gate = gateIn(folder, 't.csv');
  await gate('valid.csv');
  expect(folder.read('valid.csv')).toBe('id,up\n1,2\n2,\n');
  folder.write('rules.yml', rulesWith('{ data_type: { severity: warn } }'));
  await expect(gate('valid.csv')).rejects.toThrow("a value in 'id' that is not of its type");
});

const digits = (most) => fc.bigInt(-(10n ** BigInt(most)) + 1n, 10n ** BigInt(most) - 1n);
const moment = fc.date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });
const iso = (from, to) => moment.map((date) => date.toISOString().slice(from, to));
/** By type: texts that rowgate and DuckDB read alike. */
const CELLS = {
  smallint: fc.integer({ min: -32_768, max: 32_767 }).map((n) => (n > 0 ? `+0${n}` : `${n}`)),
  bigint: fc.oneof(digits(3), digits(18)).map(String),
  'numeric(9,2)': digits(7).map((n) => `${n}.5`),
  'numeric(30,4)': fc.oneof(digits(5), digits(26)).map((n) => `${n}.125`),
  'double precision': fc
    .oneof(
      fc.double(),
      digits(6).map((n) => `${n}.250`),
    )
    .map(String),
  boolean: fc.constantFrom('true', 'F', 'yes', '0'),
  date: iso(0, 10),
  time: iso(11, 23),
  timestamp: fc.oneof(iso(0, 19), iso(0, 23)),
  timestamptz: fc.oneof(
    iso(0, 24),
    iso(0, 19).map((text) => `${text}+05:30`),
  ),
  uuid: fc.uuid().map((text) => text.toUpperCase()),
  text: fc.string({ unit: fc.constantFrom('a', ' ', '"', ',', '\n', '\\', 'é', '😀', '='), minLength: 1 }),
};

test('typed output, validated again, passes and holds the same values, in every format', async () => {
  const types = Object.keys(CELLS);
  const columns = [
    { name: 'id', data_type: 'int', data_tests: ['unique'] },
    ...types.map((type, at) => ({ name: `c${at}`, data_type: type })),
  ];
  const folder = scratch({ 'rules.yml': JSON.stringify({ models: [{ name: 't', columns }] }) });
  const record = fc.tuple(...Object.values(CELLS).map((cell) => fc.option(cell)));
  const quoted = (cell) => (cell === null ? '' : `"${cell.replaceAll('"', '""')}"`);
  const asSql = (path) =>
    `select ${columns.map(({ name, data_type }) => `${name}::${data_type}`)} from read_csv('${path}', all_varchar = true, delim = ',', quote = '"', escape = '"', header = true)`;
  const again = async (input, valid) => {
    const options = { rules: folder.path('rules.yml'), inputs: [`t=${folder.path(input)}`], timezone: 'Asia/Tokyo' };
    const { summary } = await runTests({ ...options, typed: true, valid: folder.path(valid), blockSize: 2000 });
    expect(summary.status).toBe('pass');
  };
  const property = fc.asyncProperty(fc.array(record, { minLength: 20, maxLength: 60 }), async (records) => {
    const lines = records.map((cells, id) => [id, ...cells.map(quoted)].join(','));
    folder.write('t.csv', `${[columns.map(({ name }) => name).join(','), ...lines].join('\n')}\n`);
    for (const format of ['csv', 'jsonl', 'parquet', 'arrow']) {
      await again('t.csv', `once.${format}`);
      await again(`once.${format}`, `twice.${format}`);
      await again(`twice.${format}`, 'back.csv');
      const [given, back] = ['t.csv', 'back.csv'].map((name) => asSql(folder.path(name)));
      const differing = await query(':memory:', `(${given} except ${back}) union all (${back} except ${given})`);
      expect(differing, readFileSync(folder.path('back.csv'), 'utf8')).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 16, numRuns: 4, endOnFailure: true });
});

const NESTED = `
  select i::int as id,
    case i % 4 when 0 then null when 1 then [] else [i, null, 9007199254740993] end as counts,
    case when i % 5 > 0 then {
      'price': (i / 4)::decimal(20, 2), 'ratio': (i / 10)::float, 'odd': ['nan', '-0.0', 'inf']::double[], 'ok': i % 2 = 0,
      'at': '2025-03-02 01:02:03.123456789'::timestamp_ns, 'when': '2025-03-02 01:02:03+05'::timestamptz,
      'bytes': ['\\xff\\x00'::blob, 'ab'::blob], 'key': '123e4567-e89b-12d3-a456-426614174000'::uuid,
      'inner': case when i % 3 > 0 then {'small': 7::tinyint, 'note': 'é "a"\n' || i} end
    } end as item,
    case when i % 7 > 0 then map {2: [{'day': date '2025-01-01' + i::int}, null], 1: [], 3: null} else map {} end as days,
    [[i::int], [], null] as grid
  from range(1, 41) rows(i)`;
const NESTED_RULES = (tests = '') => `
models: [{ name: t, columns: [{ name: ID, data_tests: [{ dbt_utils.accepted_range: { max_value: 30 } }${tests}] }] }]`;

test('nested columns keep their types and values on both sides', async () => {
  const circle = ", { relationships: { to: ref('t'), field: id } }";
  const folder = scratch({ 'rules.yml': NESTED_RULES(), 'circle.yml': NESTED_RULES(circle) });
  const [source, out, bad] = ['t.parquet', 'out.parquet', 'bad.parquet'].map(folder.path);
  await query(':memory:', `copy (${NESTED}) to '${source}'`);
  const contents = (path, where = 'true') =>
    query(
      ':memory:',
      `select typeof(columns(*)), columns(*)::text from (select counts, item, days, grid from '${path}' where ${where})`,
    );
  const [valid, invalid] = [await contents(source, 'id <= 30'), await contents(source, 'id > 30')];
  const options = { timezone: 'Asia/Kolkata', invalid: bad };
  for (const more of [
    {},
    { typed: false },
    { typed: false, rules: folder.path('circle.yml') },
    { window: 7, reading: { trim: true } },
  ]) {
    await gateIn(folder, 't.parquet')('out.parquet', { ...options, ...more });
    expect([await contents(out), await contents(bad)]).toEqual([valid, invalid]);
  }
  await gateIn(folder, 't.parquet')('t.arrow');
  const [row] = tableFromIPC(readFileSync(folder.path('t.arrow'))).slice(1, 2);
  expect([[...row.counts], row.item.inner.note]).toEqual([[2n, null, 9007199254740993n], 'é "a"\n2']);
  await gateIn(folder, 't.arrow')('again/t.arrow', { typed: false });
  await gateIn(folder, 'again/t.arrow')('out.parquet');
  expect(await contents(out)).toEqual(valid);

  const gate = gateIn(folder, 't.parquet');
  const [counts, grid] = ['[2,null,9007199254740993]', '[[2],[],null]'];
  await gate('out.jsonl', { invalid: folder.path('bad.jsonl'), window: 7, reading: { trim: true } });
  expect(folder.read('out.jsonl')).toContain(`{"ID":2,"counts":${counts},"item":{"price":0.50,"ratio":0.2,`);
  expect(folder.read('bad.jsonl')).toContain('"grid":[[31],[],null]');
  await gate('out.csv');
  expect(folder.readCsv('out.csv')[1]).toMatchObject({ counts, grid });
  await gate('duckdb:db.duckdb');
  expect(await query(folder.path('db.duckdb'), 'select counts, grid from t where id = 2')).toEqual([[counts, grid]]);
});

test('parts that nest a column differently share no typed file', async () => {
  const folder = scratch({ 'rules.yml': NESTED_RULES(), 't/.keep': '' });
  const copy = (name, item) => `copy (select 1 as id, ${item} as item) to '${folder.path(`t/${name}.parquet`)}'`;
  await query(':memory:', `${copy('a', "{'x': 1, 'y': 2}")}; ${copy('b', "{'y': 1, 'x': 2}")}`);
  const [gate, invalid] = [gateIn(folder, 't'), folder.path('bad.parquet')];
  for (const typed of [true, false]) await expect(gate('out.parquet', { typed })).rejects.toThrow('nested differently');
  folder.write('rules.yml', NESTED_RULES().replace('30', '0'));
  await gate('out.jsonl', { invalid });
  expect(await query(':memory:', `select item from '${invalid}'`)).toEqual([['{"x":1,"y":2}'], ['{"y":1,"x":2}']]);
});
