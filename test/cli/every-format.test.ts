import { readFileSync } from 'node:fs';
import { parquetMetadata } from 'hyparquet';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.js';
import { EXTENSIONS, saveTable } from '../support/formats.js';
import { holds, keyedBy, rulesFor, uniqueOn } from '../support/rules.js';

const HOSTILE = ['__proto__', 'a"b', "x'); drop table t;--"];
const TABLE = [
  ['id', 'bigint', '9007199254740993', '9007199254740992', '3'],
  ['code', 'text', '007', '7', '07'],
  ['item', 'text', 'café', 'pipe 3" wide', 'a\nb'],
  ['price', 'numeric(9,3)', '19.990', '0.070', '19.995'],
  ['cost', 'numeric(9,2)', '12.50', null, '100.50'],
  ['heat', 'double precision', '4', 'NaN', '0.5'],
  ['site', 'text', 'N', 'S', 'S'],
  ['bay', 'text', null, null, null],
  ['head', 'text', 'a,b', 'a', 'ab'],
  ['tail', 'text', 'c', 'b,c', ',c'],
  ['day', 'date', '2031-01-01', '2030-12-31', '2031-12-31'],
  ['paid', 'boolean', 'true', 'false', null],
  [HOSTILE[0], 'text', '=1+1', null, null],
  [HOSTILE[1], 'text', null, '<script>', null],
  [HOSTILE[2], 'text', null, null, "';--"],
];
const COLUMNS = TABLE.map(([name, type]) => [name, type]);
const ROWS = [2, 3, 4].map((place) => TABLE.map((column) => column[place]));
const [FIRST, SECOND, THIRD] = TABLE[0].slice(2);

const RULES = rulesFor(Object.fromEntries(COLUMNS), {
  ...keyedBy('id'),
  meta: { rowgate: { json_schema: { properties: { price: { type: 'number', multipleOf: 0.01 } } } } },
  data_tests: [
    { unique: { name: 'long_ids', column_name: 'id' } },
    { unique: { name: 'leading_zeros', column_name: 'code' } },
    holds('text', 'item is null'),
    { 'dbt_utils.accepted_range': { name: 'nan', column_name: 'heat', min_value: 0 } },
    uniqueOn('null_in_key', 'site', 'bay'),
    uniqueOn('run_together', 'head', 'tail'),
    holds('null_passes', 'cost <= 100'),
    holds('null_fails', 'cost > 20', { meta: { rowgate: { null_fails: true } } }),
    holds('western_zone', 'extract(year from day) = 2031'),
    holds('boolean', 'paid'),
    ...HOSTILE.map((name, place) => ({
      accepted_values: { name: `hostile${place}`, column_name: name, values: [''] },
    })),
  ],
});

test.each(EXTENSIONS)('the same typed data fails in the same records as .%s', async (extension) => {
  const folder = scratch({ 'rowgate.yml': RULES });
  await saveTable(folder, `t.${extension}`, COLUMNS, ROWS);
  const { status, results, rows } = folder.test([`t.${extension}`, '--block-size', '7'], {
    env: { TZ: 'America/Denver' },
  });
  const failing = (name) =>
    rows.filter((row) => row.RULE_NAME === name).map((row) => [row.RECORD_ID, row.INVALID_VALUE]);
  expect(status).toBe(1);
  expect(results.null_in_key).toMatchObject({ failures: 1, failed_records: 2 });
  const verdicts = Object.values(results).map(({ name, status }) => [name, status === 'fail' ? failing(name) : status]);
  expect(Object.fromEntries(verdicts.filter(([, verdict]) => verdict !== 'pass'))).toEqual({
    text: [
      [FIRST, 'café'],
      [SECOND, 'pipe 3" wide'],
      [THIRD, 'a\nb'],
    ],
    multiple_of_t_price: [[THIRD, '19.995']],
    nan: [[SECOND, 'NaN']],
    null_in_key: [
      [SECOND, 'S'],
      [THIRD, 'S'],
    ],
    null_passes: [[THIRD, '100.50']],
    null_fails: [
      [FIRST, '12.50'],
      [SECOND, null],
    ],
    western_zone: [[SECOND, '2030-12-31']],
    boolean: [[SECOND, 'false']],
    hostile0: [[FIRST, '=1+1']],
    hostile1: [[SECOND, '<script>']],
    hostile2: [[THIRD, "';--"]],
  });
});

test.each(['arrows', 'xlsx'])('a repeated column in .%s is never a pass', async (extension) => {
  const folder = scratch({ 'rowgate.yml': rulesFor({}, { data_tests: [holds('positive', 'qty >= 0')] }) });
  const column = ['qty', 'bigint'];
  await saveTable(folder, `t.${extension}`, [column, column], [['-4', '6']]);
  expect(folder.test([`t.${extension}`])).toEqual({ status: 2, stderr: expect.stringContaining("'qty' more than") });
});

test.each([
  ['a.csv', 'b.parquet', 'c.jsonl'],
  ['b.parquet', 'c.jsonl', 'a.csv'],
  ['c.jsonl', 'a.csv', 'b.parquet'],
])('each of the parts %s, %s and %s is read in its own spelling', async (...parts) => {
  const folder = scratch({
    'rowgate.yml': rulesFor(
      { day: { data_type: 'date', meta: { rowgate: { date_format: 'DD/MM/YYYY' } } }, price: 'numeric(9,3)' },
      { data_tests: [holds('dear', 'price > 1000'), uniqueOn('once', 'day')], ...keyedBy('day') },
    ),
    'a.csv': 'day;price\n01/02/2025;1.500\n',
    'c.jsonl': '{"day":"01/02/2025","price":"1.500"}\n',
  });
  const columns = Object.entries({ day: 'date', price: 'numeric(9,3)' });
  await saveTable(folder, 'b.parquet', columns, [['2025-02-01', '1.500']]);
  const { rows } = folder.test([...parts, '--thousands', '.']);
  expect(rows.map((row) => [row.RULE_NAME, row.TABLE_PATH, row.RECORD_ID])).toEqual([
    ['dear', 'b.parquet', '2025-02-01 00:00:00'],
    ...parts.map((part) => ['once', part, '2025-02-01 00:00:00']),
  ]);
});

test.each(['--thousands=.', '--decimal=,'])('%s leaves undeclared JSON numbers as they are', (option) => {
  const expressions = [
    'round(a) <= 2',
    'power(coalesce(a, b), 1) < 2',
    'round(a + b) < 5',
    'not (a > b or length(a) > 5)',
    'least(a, b) = a and round(greatest(a, b)) < 4',
    "id <> 1 or a || '' = '1.125'",
    "id <> 1 or round(coalesce(nullif(a, '1.125'), '7')) = 7",
    'least(coalesce(a, b), b) = a and greatest(least(a, b), a) = a',
  ];
  const largest = { 'dbt_expectations.expect_column_max_to_be_between': { name: 'largest', max_value: 1.5 } };
  const folder = scratch({
    'dbt_project.yml': 'name: spelled',
    'models/schema.yml': rulesFor(
      { a: { data_tests: [largest] } },
      { data_tests: expressions.map((expression, place) => holds(`holds_${place}`, expression)) },
    ),
    'tests/total.sql': "select 1 as wrong from {{ ref('t') }} having sum(a) <> 3.875",
    't.jsonl': '{"id":1,"a":1.125,"b":"2,5"}\n{"id":2,"a":"1,25","b":2.500}\n{"id":3,"a":1.5,"b":2}\n',
  });
  const { status, rows, summary } = folder.test(['t.jsonl', '--rules', '.', option]);
  expect(rows).toEqual([]);
  expect(summary.results.map((result) => result.status)).toEqual(Array(10).fill('pass'));
  expect(status).toBe(0);
});

test('a SQL test tells the number 1.125 from the text, and alters neither', () => {
  const folder = scratch({
    'dbt_project.yml': 'name: spelled',
    'models/schema.yml': rulesFor({}),
    'tests/wrong.sql': "select 1 from {{ ref('t') }} having sum(a) = 2626.125 and bool_or(b = '250.5')",
    't.jsonl': '{"a":1.125,"b":250.5}\n{"a":"1.125","b":"n/a"}\n{"a":1.5e3}\n',
  });
  expect(folder.test(['t.jsonl', '--rules', '.', '--thousands=.']).results.wrong.failures).toBe(1);
});

test.each(['b.parquet', 'b.csv'])("the first part's scale rounds no value of %s", async (second) => {
  const folder = scratch({ 'rowgate.yml': rulesFor({}, { data_tests: [holds('cheap', 'price <= 100')] }) });
  await saveTable(folder, 'a.parquet', [['price', 'numeric(9,2)']], [['12.50']]);
  await saveTable(folder, second, [['price', 'numeric(9,4)']], [['100.0001']]);
  expect(folder.test(['a.parquet', second]).rows.map((row) => row.INVALID_VALUE)).toEqual(['100.0001']);
});

test('piped Parquet decodes only the columns that the run needs', async () => {
  const folder = scratch({ 'rowgate.yml': rulesFor({}, { data_tests: [uniqueOn('once', 'site')], ...keyedBy('id') }) });
  await saveTable(folder, 't.parquet', COLUMNS, ROWS);
  const input = readFileSync(folder.path('t.parquet'));
  const { columns } = parquetMetadata(new Uint8Array(input).buffer).row_groups[0];
  const start = Number(columns[1].meta_data.data_page_offset);
  input.fill(0xff, start, start + 16);
  const { rows } = folder.test(['--attributes', 'item'], { input });
  expect(rows.map((row) => [row.RECORD_ID, JSON.parse(row.ADDITIONAL_ATTRIBUTES).item])).toEqual([
    [SECOND, 'pipe 3" wide'],
    [THIRD, 'a\nb'],
  ]);
  expect(folder.test(['--attributes', 'code'], { input }).status).toBe(2);
});

test('a JSON Schema reads Parquet as exactly beside a struct as without one', async () => {
  const long = { maximum: 9007199254740992 };
  const properties = { id: long, unit_price: { maximum: 5 }, a: { properties: { n: long, gap: { type: 'string' } } } };
  const folder = scratch({ 't.json': JSON.stringify({ type: 'object', properties }) });
  const columns = { id: 'bigint', 'Unit Price': 'numeric(9,3)', a: 'struct(n bigint, gap text)' };
  await saveTable(folder, 't.parquet', Object.entries(columns), [[FIRST, '19.990', `{n: ${FIRST}, gap: NULL}`]]);
  const { rows } = folder.test(['t.parquet', '--rules', 't.json']);
  expect(rows.map((row) => [row.ATTRIBUTE, row.INVALID_VALUE])).toEqual([
    ['/id', FIRST],
    ['/unit_price', '19.990'],
    ['/a/n', FIRST],
  ]);
});
