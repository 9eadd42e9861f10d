import { expect, test } from 'vitest';
import { runTests } from '../../src/index.js';
import { inline, workbook } from '../formats/xlsx/workbook.js';
import { scratch } from '../support/cli.js';

const COLUMNS = `[{ name: sku, data_type: text, data_tests: [unique] }, { name: price, data_type: 'numeric(9,3)' }]`;
const TYPED_INPUT = { reading: { typedInput: true } };

function project(meta, files, columns = COLUMNS) {
  const folder = scratch({
    'rules.yml': `models: [{ name: t, meta: { rowgate: { ${meta} } }, columns: ${columns} }]`,
    ...files,
  });
  const gate = async (input, valid, options) => {
    const given = { rules: folder.path('rules.yml'), inputs: [`t=${folder.path(input)}`], valid: folder.path(valid) };
    return (await runTests({ ...given, typed: true, allowPartial: true, ...options })).summary;
  };
  return { ...folder, gate };
}

test.each(['csv', 'xlsx', 'jsonl', 'parquet'])("typed %s passes the sender's rules again", async (format) => {
  const [last, lastTyped] = format === 'xlsx' ? ['', ''] : [';\n', ',\n'];
  const { gate, read } = project(
    "delimiter: ';', thousands: '.', percent: true, encoding: latin1, comment: '#', skip_rows: 1, skip_after_header: 1, skip_footer: 1, keep_empty_rows: true, null_values: ['0.000']",
    { 't.csv': Buffer.from(`Prices\nSKU;Price\n;EUR\n"#é";1,234\n;\nb;0\nc;1.234\nd;50%\n${last}Total;1\n`, 'latin1') },
  );
  const typed = 'sku,price\n#é,1.234\n,\nb,0.000\nc,1234.000\nd,0.500\n';
  await gate('t.csv', `once.${format}`);
  expect(await gate(`once.${format}`, 'twice.csv', TYPED_INPUT)).toMatchObject({ status: 'pass', notices: [] });
  expect(read('twice.csv')).toBe(typed + lastTyped);
});

test("an undeclared column of typed output keeps the sender's notation", async () => {
  const rule = "{ dbt_utils.expression_is_true: { expression: '* 1000 = qty' } }";
  const columns = `[{ name: price, data_type: 'numeric(9,3)', data_tests: [${rule}] }]`;
  const { gate } = project("thousands: '.'", { 't.csv': 'price,qty\n1.234,1.234\n' }, columns);
  expect((await gate('t.csv', 'v.csv', TYPED_INPUT)).status).toBe('pass');
});

test('without the option, a file that may be typed output gets a notice, as input or as accepted records', async () => {
  const files = { 'typed.csv': 'sku,price\na,1.234\nb,2.000\n', 'sent.csv': 'SKU,Price\nb,1\nTotal,1\n' };
  const { gate, path } = project("thousands: '.', skip_footer: 1", files);
  const notices = async (...given) => (await gate(...given)).notices.join('\n');
  const NOTICE = /typed\.csv has the header .* --skip-footer, --thousands\. .*--typed-input/;
  expect(await notices('typed.csv', 'v.csv')).toMatch(NOTICE);
  expect(await notices('sent.csv', 'v.csv', { typed: false, accepted: path('typed.csv') })).toMatch(NOTICE);
  expect(await notices('sent.csv', 'v.csv')).not.toContain('--typed-input');
  await expect(project("delimiter: ';'", files).gate('typed.csv', 'v.csv')).rejects.toThrow('--typed-input');
});

test('a number keeps its value where only `thousands` implies the decimal comma', async () => {
  const { gate, read, path } = project("thousands: '.'", {
    't.xlsx': workbook({ rows: [inline('SKU') + inline('Price'), `${inline('a')}<c><v>1.234</v></c>`] }),
    't.jsonl': '{"SKU":"a","Price":1}\n{"SKU":"a","Price":1.234}\n',
  });
  await gate('t.xlsx', 'v.csv');
  expect(read('v.csv')).toBe('sku,price\na,1.234\n');
  await gate('t.jsonl', 'v.csv', { invalid: path('back.csv') });
  expect(read('back.csv')).toMatch(/^SKU,Price,TABLE_PATH,/);
  await gate('back.csv', 'v.csv');
  expect(read('v.csv')).toBe('sku,price\na,1.234\n');
});

test.each([
  ['an empty sheet', []],
  ['a cover', [inline('Prices'), inline('March')]],
])('a table behind %s is refused with the names of the other sheets', async (_, rows) => {
  const sheets = [
    { name: 'Cover', rows },
    { name: 'Data', rows: [inline('sku') + inline('price')] },
  ];
  const { gate } = project('', { 't.xlsx': workbook({ sheets }) });
  await expect(gate('t.xlsx', 'v.csv')).rejects.toThrow('Choose another with --sheet: "Data".');
});

test('a last record that a sheet would lose is refused', async () => {
  const { gate } = project('keep_empty_rows: true', { 't.csv': 'sku,price\na,1\n,\n' });
  await expect(gate('t.csv', 'v.xlsx')).rejects.toThrow('the last record is all NULL');
});

test("a plain copy of a returned file is said to lack the sender's footer", async () => {
  const { gate, path } = project('skip_footer: 1', { 't.csv': 'SKU,Price\na,1\na,2\nTotal,3\n' });
  await gate('t.csv', 'v.csv', { invalid: path('back.csv') });
  expect((await gate('back.csv', 'v.csv', { typed: false })).notices.join()).toContain('write it with --typed');
  expect((await gate('back.csv', 'v.csv')).notices.join()).not.toContain('--typed');
});

test('a number of JSON comes back as it was, under an alias and in a column of text', async () => {
  const columns = COLUMNS.replace('name: price,', 'name: price, meta: { rowgate: { aliases: [Net] } },');
  const files = { 't.jsonl': '{"sku":1.5,"Net":1}\n{"sku":1.5,"Net":1.234,"a":"1.5","b":[1.5]}\n' };
  const { gate, read, path } = project("decimal: ',', thousands: '.'", files, columns);
  await gate('t.jsonl', 'v.csv', { invalid: path('back.csv') });
  await gate('back.csv', 'v.csv');
  expect(read('v.csv')).toBe('sku,price,a,b\n1.5,1.234,1.5,[1.5]\n');
});

test.each([
  ['epoch_millis', 1704110400000],
  ['excel_serial', 45292.5],
  ['%s', 1704110400],
])('%s reads a number of JSON and of Parquet', async (dateFormat, at) => {
  const files = {
    't.jsonl': `{"at":${at}}\n`,
    'n.yml': 'models: [{ name: t, columns: [{ name: at, data_type: float8 }] }]',
  };
  const { gate, read, path } = project(`date_format: '${dateFormat}'`, files, '[{ name: at, data_type: timestamp }]');
  await gate('t.jsonl', 't.parquet', { rules: path('n.yml') });
  for (const input of ['t.jsonl', 't.parquet']) {
    await gate(input, 'v.csv');
    expect(read('v.csv')).toBe('at\n2024-01-01 12:00:00\n');
  }
});

test('UTF-8 that is read in another encoding gets a notice', async () => {
  const text = '{"sku":"é","price":1}\n';
  const { gate } = project('encoding: latin1', { 'typed.jsonl': text, 'sent.jsonl': Buffer.from(text, 'latin1') });
  expect((await gate('typed.jsonl', 'v.csv')).notices.join()).toContain('looks like UTF-8');
  expect((await gate('sent.jsonl', 'v.csv')).notices).toEqual([]);
});

test('a column that only a JSON Schema types is said to stay text', async () => {
  const schema = 'json_schema: { properties: { qty: { type: number } } }';
  const { gate } = project(schema, { 't.csv': 'sku,price,qty\na,1,2\n' });
  expect((await gate('t.csv', 'v.csv')).notices.join()).toContain("as the sender's text: qty.");
});
