import { from, lastValueFrom, toArray } from 'rxjs';
import { expect, test } from 'vitest';
import { openInput } from '../../src/formats/open-input.js';
import { defineRules, notNull, recordChecker, runTests, unique, validate } from '../../src/index.js';
import { optionsOf } from '../formats/csv/reading.js';
import { scratch } from '../support/cli.js';
import { EXTENSIONS, saveTable } from '../support/formats.js';
import { rulesFor } from '../support/rules.js';

const sku = (rowgate = {}) => ({
  data_type: 'integer',
  data_tests: ['not_null', 'unique'],
  meta: { rowgate: { aliases: ['Item No', 'Artikel'], ...rowgate } },
});
const runIn = (folder, inputs, options?) =>
  runTests({ rules: folder.path('rules.yml'), inputs: inputs.map((name) => `t=${folder.path(name)}`), ...options });
const failures = ({ summary }) =>
  Object.fromEntries(
    summary.results.filter(({ status }) => status !== 'pass').map((each) => [each.name, each.failures]),
  );

test.each(EXTENSIONS)('an alias names a column of %s', async (extension) => {
  const schema = { properties: { sku: { minimum: 2 } } };
  const folder = scratch({ 'rules.yml': rulesFor({ sku: sku() }, { meta: { rowgate: { json_schema: schema } } }) });
  const name = `t.${extension}`;
  await saveTable(folder, name, [['ITEM NO', 'bigint']], [['1'], ['7']]);
  const gate = { allowPartial: true, invalid: folder.path('invalid.jsonl') };
  await runIn(folder, [name], { ...gate, valid: folder.path('typed.jsonl'), typed: true });
  expect(folder.read('typed.jsonl')).toBe('{"sku":7}\n');
  expect(folder.read('invalid.jsonl')).toMatch(/^\{\s*"ITEM NO":/);

  const valid = folder.path(`valid.${extension.replace('xlsx', 'csv')}`);
  await runIn(folder, [name], { ...gate, valid });
  const copy = await openInput({ path: valid }, optionsOf());
  await copy.close();
  expect(copy.columns?.[0].name ?? folder.read(`valid.${extension}`)).toContain('ITEM NO');
});

test('each part, and each JSON record, may use another name, and a mask follows the column', async () => {
  const folder = scratch({
    'rules.yml': rulesFor({ sku: sku({ mask: true }) }),
    'a.csv': 'Stock list\nItem No;qty\n90817;1\n',
    'b.jsonl': '{"artikel":90817}\n{"sku":2}\n{"Item No":2}\n{"SKU":3}\n',
  });
  const outcome = await runIn(folder, ['a.csv', 'b.jsonl'], { export: folder.path('out.jsonl') });
  expect(failures(outcome)).toEqual({ unique_t_sku: 2 });
  expect(folder.read('out.jsonl') + JSON.stringify(outcome.summary)).not.toContain('90817');
});

test('two names of one column are an error', async () => {
  const folder = scratch({
    'rules.yml': rulesFor({ sku: sku(), qty: 'integer' }),
    't.csv': 'sku,Item No,qty\n1,2,3\n',
  });
  await expect(runIn(folder, ['t.csv'])).rejects.toThrow("the header has both 'sku' and 'Item No'");
  await expect(runIn(folder, ['t.csv'], { reading: { aliases: { qty: ['artikel'] } } })).rejects.toThrow(
    "'artikel' is a name of both 'sku' and 'qty'",
  );
});

test('a test that lacks its column names the remedy', async () => {
  const folder = scratch({ 'rules.yml': rulesFor({ sku: sku() }), 't.csv': 'Nr\n1\n' });
  await expect(runIn(folder, ['t.csv'], { valid: folder.path('valid.csv') })).rejects.toThrow('or set --alias.');
});

test('--alias adds to the rules, and init writes it down', () => {
  const folder = scratch({ 'rules.yml': rulesFor({ sku: sku() }), 't.csv': 'Nr\n1\n2\n' });
  expect(folder.test(['t.csv', '--rules', 'rules.yml', '--alias', 'sku=Nr']).status).toBe(0);

  expect(folder.run(['init', 't.csv', '--alias', 'sku=Nr']).stdout).toMatch(/name: sku[\s\S]*aliases: \[Nr\]/);
});

test("a caller's objects have aliases too", async () => {
  const columns = { sku: { type: 'integer', aliases: ['Item No'], optional: true } };
  const check = recordChecker(defineRules({ table: 't', columns, tests: [notNull('sku')] }));
  const records = [{ 'Item No': 1 }, { 'Item No': 'x' }, { sku: 1, item_no: 2 }];
  expect(records.map((record) => check(record).valid)).toEqual([true, false, false]);
  const many = Array.from({ length: 3000 }, (_, at) => ({ 'item no': at === 2999 ? 'x' : at }));
  const rules = defineRules({ table: 't', columns, tests: [unique('sku')] });
  expect(await lastValueFrom(from(many).pipe(validate(rules), toArray()))).toMatchObject([
    { RULE_NAME: 'data_type_t_sku' },
  ]);
});

test("a JSON record with a field under both of its names is its test's error, and the others report", async () => {
  const day = '{ name: day, data_type: date, meta: { rowgate: { aliases: made } }, data_tests: [not_null] }';
  const rules = `models: [{ name: t, columns: [${day}, { name: id, data_tests: [not_null] }] }]`;
  const { path } = scratch({ 'rules.yml': rules, 't.jsonl': '{"id":1,"day":"2025-01-01","made":"2025-01-02"}\n' });
  const { summary } = await runTests({ rules: path('rules.yml'), inputs: [path('t.jsonl')] });
  expect(summary.results.slice(-2)).toMatchObject([
    { status: 'error', message: expect.stringContaining('could mean either') },
    { status: 'pass' },
  ]);
});
