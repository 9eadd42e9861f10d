import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { tableFromArrays, tableToIPC } from 'apache-arrow';
import { parse as parseCsv } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { starterRules } from '../../src/authoring/init/starter-rules.js';
import { runTests } from '../../src/run/run-tests.js';
import { csvOf } from '../causes/generated-orders.js';
import { scratch } from '../support/cli.js';

const times = (count, record) => Array.from({ length: count }, (_, index) => record(index));
const unsound = ({ results }) => results.filter(({ status }) => status !== 'pass');
const typesOf = ({ columns }) => Object.fromEntries(columns.map(({ name, data_type }) => [name, data_type]));
const keyOf = ({ constraints }) => constraints?.[0].columns;

/** Drafts rules for some files, and checks that the files pass them. */
async function init(files, options = {}) {
  const folder = scratch(files);
  const inputs = options.inputs?.(folder) ?? Object.keys(files).map(folder.path);
  const text = await starterRules({ ...options, inputs });
  folder.write('rules.yml', text);
  const run = async (given) => (await runTests({ rules: folder.path('rules.yml'), inputs: given, threads: 1 })).summary;
  const summary = await run(inputs);
  expect(unsound(summary), text).toEqual([]);
  expect(summary.notices.filter((notice) => notice.includes('rules.yml'))).toEqual([]);
  return { text, model: parse(text, { version: '1.1' }).models[0], folder, run };
}

test.each([
  { file: 'zipcodes.csv', key: 'unique_zipcodes_zip_code', filled: 'city', category: 'state', rule: 'pattern' },
  { file: 'airports.csv', key: 'unique_airports_iata', filled: 'name', category: 'state' },
  { file: 'movies.json', key: 'unique_movies', filled: 'Release Date', category: 'MPAA Rating' },
  // Some of its records are the same in every column, so only further copies can be caught.
  { file: 'birdstrikes.csv', key: 'unique_birdstrikes', filled: 'Flight Date', category: 'Wildlife Size' },
])(
  '$file passes its rules, which catch faults planted afterwards',
  async ({ file, key, filled, category, rule = 'accepted_values' }) => {
    const content = readFileSync(resolve('node_modules/vega-datasets/data', file), 'utf8');
    const { model, folder, run } = await init({ [file]: content });
    const isJson = file.endsWith('.json');
    const records = isJson ? JSON.parse(content) : parseCsv(content, { columns: true });
    if (file === 'zipcodes.csv') expect(typesOf(model)).toMatchObject({ zip_code: 'text', latitude: 'numeric' });

    records.push(records[5]);
    records[1000][filled] = null;
    records[2000][category] = 'Unheard of';
    folder.write(file, isJson ? JSON.stringify(records) : csvOf(records));
    const failed = unsound(await run([folder.path(file)])).map(({ name }) =>
      name.toLowerCase().replace(/_+/g, '_').replace(/_$/, ''),
    );
    const own = (kind, column) => `${kind}_${model.name}_${column.toLowerCase().replace(' ', '_')}`;
    expect(failed.sort()).toEqual([own(rule, category), own('not_null', filled), key].sort());
  },
);

test('types come from every record', async () => {
  const records = times(3000, (index) => {
    const last = (usual, odd) => (index === 2999 ? odd : usual);
    return {
      ...{ whole: index, large: last(1, '123456789012'), fraction: last(1, '0.5'), stray: last(1, 'N/A') },
      ...{ padded: last(1, '007'), zip: 10_000 + index, phone_like: last(1, '+420123'), part: last(1, '12E4') },
      ...{ day: '2025-01-31', moment: last('2025-01-31', '2025-01-31 10:00'), zoned: '2025-01-31T10:00:00Z' },
      ...{ european: last('01/02/2025', '13/02/2025'), either: '01/02/2025', both: last('13/01/2025', '01/13/2025') },
      ...{ flag: last('true', 'FALSE'), clock: '10:30', wild: last('1.5', 'NaN'), nothing: null },
    };
  });
  const { model, text } = await init({ 'a.csv': csvOf(records) }, { blockSize: 4096 });
  expect(typesOf(model)).toEqual({
    ...{ whole: 'integer', large: 'bigint', fraction: 'numeric', stray: 'text' },
    ...{ padded: 'text', zip: 'text', phone_like: 'text', part: 'text' },
    ...{ day: 'date', moment: 'timestamp', zoned: 'timestamptz', european: 'date', either: 'text', both: 'text' },
    ...{ flag: 'boolean', clock: 'time', wild: 'double precision', nothing: undefined },
  });
  expect(text).toContain('date_format: dd/MM/yyyy');
  expect(text).toContain("1 value can't be read as integer, such as 'N/A'");
});

test('a key is composite if need be, and holds to the last record, on disk too', async () => {
  const records = times(25_000, (index) => ({
    row_id: index % 24_999,
    price: `${index}.5`,
    order_id: index >> 2,
    line_no: index % 4,
  }));
  records.at(-1).line_no = 0;
  records.at(-1).order_id = 99_999;
  const { model, text } = await init({ 'a.csv': csvOf(records) }, { maxMemory: 2 ** 20, blockSize: 16_384 });
  expect(keyOf(model)).toHaveLength(2);
  expect(text).toContain('(row_id) would be a key, but for 2 records that share one.');
  const { model: without } = await init({ 'a.csv': csvOf(records.map(({ row_id, ...rest }) => rest)) });
  expect(keyOf(without)).toEqual(['order_id', 'line_no']);
});

test('a key is compared as its type, and not as text', async () => {
  const { model } = await init({ 'a.csv': 'day,code\n2025-01-31,a\n31 Jan 2025,b\n' });
  expect(keyOf(model)).toEqual(['code']);
});

test('awkward names and values are read back as the same text by YAML 1.1 and 1.2', async () => {
  const values = [
    'NO',
    'on',
    'y',
    '010',
    '12:30',
    '~',
    'null',
    "O'Hara",
    'a: b',
    '#1',
    '"q"',
    ' x',
    '1_000',
    '<script>',
  ];
  const names = [
    'no',
    'order',
    'Unit Price',
    'a"b',
    '1',
    'é: #',
    '\x1b[31m',
    'a-b',
    'a.b',
    '名前',
    '住所',
    '{{ x }}',
    '',
  ];
  const text = csvOf(
    times(280, (index) => Object.fromEntries(names.map((name) => [name, values[index % values.length]]))),
  );
  const { model, text: rules } = await init({ 'my file.csv': text });
  expect(parse(rules, { version: '1.2' }).models[0]).toEqual(model);
  expect(model.columns.map(({ name }) => name).sort()).toEqual([...names.slice(0, -2), 'column_13'].sort());
  expect(model.columns.find(({ name }) => name === 'order')).toMatchObject({
    quote: true,
    data_tests: [
      'not_null',
      { accepted_values: { arguments: { values: values.toSorted().map((each) => each.replace("'", "''")) } } },
    ],
  });
  expect(rules).not.toContain('\x1b');
});

test('any table passes its own rules', async () => {
  const pools = [
    [
      '1',
      '-0',
      '0',
      '99999999',
      '1.0',
      ' 1',
      '1e5',
      '1.5e-400',
      '-1e-400',
      '.5',
      '5.',
      '9'.repeat(25),
      'NaN',
      '-Infinity',
      '01',
    ],
    [
      '2025-01-31',
      '20250131',
      '31 Jan 2025',
      '01/02/2025',
      '13/02/2025',
      '02-13-2025',
      '2025-01-31 00:00',
      '2025-02-30',
    ],
    ['2025-01-31T10:00Z', '2025-01-31 10:00', '13/02/2025 10:00', '10:30', '24:00', '10:30:00+02', 'true', 'True', ' '],
    [
      "''",
      "'",
      'a\n',
      '{{',
      'ref(x)',
      'a\\',
      '\ufeffa',
      'é',
      'e\u0301',
      '\u2028',
      '😀',
      'yes',
      '=1',
      1,
      1.5,
      true,
      { a: 1 },
      [1],
    ],
  ];
  const column = fc
    .constantFrom(...pools)
    .chain((pool) => fc.subarray([...pool, null], { minLength: 1, maxLength: 3 }));
  const name = fc.constantFrom('id', 'ID', 'a b', 'a_b', 'lat', 'x.y', 'x', "it's", 'a+b', ' c', '__proto__', '*');
  const table = fc.uniqueArray(fc.tuple(name, column), { minLength: 1, maxLength: 4, selector: ([each]) => each });
  await fc.assert(
    fc.asyncProperty(table, fc.constantFrom(2, 3, 24), fc.boolean(), async (columns, count, isJson) => {
      const cell = (value) => (isJson || typeof value !== 'object' || value === null ? value : JSON.stringify(value));
      const records = times(count, (row) =>
        Object.fromEntries([...columns.map(([each, own]) => [each, cell(own[row % own.length])]), ['z', 'z']]),
      );
      await init(isJson ? { 'a.json': JSON.stringify(records) } : { 'a.csv': csvOf(records) });
    }),
    { seed: 1, numRuns: 80 },
  );
});

test('a format that has types keeps them', async () => {
  const columns = {
    code: ['1', '2'],
    ratio: new Float64Array([1, 2]),
    count: new Int32Array([1, 2]),
    id: new BigInt64Array([1n, 2n]),
  };
  const arrow = await init({ 'a.arrow': tableToIPC(tableFromArrays(columns), 'file') });
  expect(typesOf(arrow.model)).toEqual({ code: 'text', ratio: 'double precision', count: 'integer', id: 'bigint' });
  const json = await init(
    { 'a.jsonl': '{"code":"1","n":1}\n{"code":"2","n":2,"late":"2025-01-31"}\n' },
    { blockSize: 8 },
  );
  expect(typesOf(json.model)).toEqual({ code: 'text', n: 'integer', late: 'date' });
});

test('several files are tables, or the parts of one', async () => {
  const files = { 'a.csv': 'id,note\n1,x\n2,y\n', 'b.csv': 'ID\n3\n4\n' };
  expect(parse((await init(files)).text).models.map(({ name }) => name)).toEqual(['a', 'b']);
  const { model } = await init(files, { inputs: ({ path }) => [`both=${path('*.csv')}`] });
  expect(model).toMatchObject({
    name: 'both',
    columns: [{ name: 'id' }, { config: { meta: { rowgate: { optional: true } } } }],
  });
});

test('the command reads a pipe, keeps its reading options, and warns of malformed records', () => {
  const folder = scratch();
  const input = 'id;price\n1;1,5\n2;NA\n3\n';
  const { stdout } = folder.run(['init', '--decimal', ',', '--null-values', 'NA'], { input });
  expect(typesOf(parse(stdout).models[0])).toEqual({ id: 'integer', price: 'numeric' });
  folder.write('rowgate.yml', stdout);
  expect(unsound(folder.test([], { input }).summary)).toMatchObject([{ name: 'well_formed_input', status: 'warn' }]);
  expect(folder.test([], { input: `${input}4\n` }).status).toBe(1);
});

test('a table with nothing to test still gets a test, and no header is no obstacle', async () => {
  await init({ 'a.csv': 'a,b\n1,\n,x\n' });
  const { model } = await init({ 'a.csv': '1,x\n2,y\n' }, { reading: { header: false } });
  expect(Object.values(typesOf(model))).toEqual(['integer', 'text']);
});

test('a column whose name the header repeats is left out', async () => {
  const { model } = await init({ 'a.csv': 'id,note,note\n1,a,b\n2,c,d\n' });
  expect(Object.keys(typesOf(model))).toEqual(['id']);
});

test.each([
  [['a.csv'], 'a has no readable records'],
  [['missing.csv'], "Can't read missing.csv"],
])('init %s exits 2', (args, message) => {
  const { status, stdout, stderr } = scratch({ 'a.csv': 'id\n' }).run(['init', ...args]);
  expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
