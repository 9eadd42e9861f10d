import { expect, test } from 'vitest';
import { scratch } from '../support/cli.js';
import { holds, keyedBy, rulesFor, uniqueOn } from '../support/rules.js';

const run = (input, rules, args = [], options = {}) =>
  scratch({ 'rowgate.yml': rules }).test(args, { input, ...options });
const everyRow = (column) => rulesFor({}, { data_tests: [holds('all', `${column} is null`)] });
const unique = { data_tests: [{ unique: { name: 'unique' } }] };
const values = (rows) => rows.map((row) => row.INVALID_VALUE);

test('a character split between blocks', () => {
  for (const size of [8, 13, 14, 15]) {
    expect(values(run('id,item\n1,café\n', everyRow('item'), ['--block-size', `${size}`]).rows)).toEqual(['café']);
  }
});

test('a stray quote', () => {
  const { rows } = run('id,item\n1,pipe 3" wide\n2,nut\n3,bolt\n', everyRow('item'));
  expect(values(rows)).toEqual(['pipe 3" wide', 'nut', 'bolt']);
});

test('a BOM before a quoted header', () => {
  expect(values(run('\ufeff"sku","qty"\n"A1","2"\n', everyRow('sku')).rows)).toEqual(['A1']);
});

test('a repeated header', () => {
  const { status, stderr } = run('id,qty,qty\n1,-4,6\n', rulesFor({}, { data_tests: [holds('positive', 'qty >= 0')] }));
  expect(status).toBe(2);
  expect(stderr).toContain("names 'qty' more than once (columns 2 and 3)");
});

test('line numbers, also for a duplicate', () => {
  const { rows } = run(
    'id,note\r\n1,"a\r\nb"\r\n1,c\r\n',
    rulesFor({ id: unique }, { data_tests: [holds('c', "note <> 'c'")] }),
  );
  expect(rows.map((row) => [row.RULE_NAME, row.RECORD_NUMBER, row.LINE_NUMBER])).toEqual([
    ['c', 2, 4],
    ['unique', 1, 2],
    ['unique', 2, 4],
  ]);
});

test.each([
  ['leading zeros', 'id\n007\n7\n', {}, ['007', '7']],
  [
    'long ids in CSV',
    'id\n9007199254740993\n9007199254740992\n',
    { data_type: 'bigint' },
    ['9007199254740993', '9007199254740992'],
  ],
  [
    'long ids in JSON',
    '{"id":9007199254740993}\n{"id":9007199254740992}\n',
    {},
    ['9007199254740993', '9007199254740992'],
  ],
])('%s', (_, input, type, ids) => {
  const { results, rows } = run(
    input,
    rulesFor({ id: { ...type, ...unique } }, { ...keyedBy('id'), data_tests: [holds('all', 'false')] }),
  );
  expect(results.unique.status).toBe('pass');
  expect(rows.map((row) => row.RECORD_ID)).toEqual(ids);
});

test('ragged rows', () => {
  const { summary, rows, results } = run(
    'id,qty\n1,5\n2,6,x\n3\n4,8\n',
    rulesFor({ qty: { data_tests: ['not_null'] } }),
  );
  expect(summary.tables).toEqual([{ name: 't', records: 4, invalid_records: 2 }]);
  expect(rows.map((row) => [row.RULE_NAME, row.LINE_NUMBER, row.INVALID_VALUE])).toEqual([
    ['well_formed_t', 3, '2,6,x'],
    ['well_formed_t', 4, '3'],
  ]);
  expect(results.not_null_t_qty).toMatchObject({ status: 'pass', evaluated_records: 2 });
});

test('a late bad value', () => {
  const { rows } = run(
    `qty\n${'1\n'.repeat(25_000)}2.6\n`,
    rulesFor({ qty: { data_type: 'integer', data_tests: ['not_null'] } }),
  );
  expect(rows.map((row) => [row.RULE_NAME, row.LINE_NUMBER, row.INVALID_VALUE])).toEqual([
    ['data_type_t_qty', 25_002, '2.6'],
  ]);
});

test('a decimal step', () => {
  const schema = JSON.stringify({ type: 'object', properties: { price: { type: 'number', multipleOf: 0.01 } } });
  const { rows } = scratch({ 't.json': schema }).test(['--rules', 't.json'], { input: 'price\n19.99\n0.07\n19.995\n' });
  expect(values(rows)).toEqual(['19.995']);
});

test('NaN in a range', () => {
  const range = { 'dbt_utils.accepted_range': { min_value: 0 } };
  const { rows } = run(
    't\n4\nNaN\nInfinity\n',
    rulesFor({ t: { data_type: 'double precision', data_tests: [range] } }),
  );
  expect(rows.map((row) => row.RECORD_NUMBER)).toEqual([2, 3]);
});

test('NULL in a composite key', () => {
  const { results } = run('site,bay\nN,\nS,\nS,\n', rulesFor({}, { data_tests: [uniqueOn('key', 'site', 'bay')] }));
  expect(results.key).toMatchObject({ failures: 1, failed_records: 2 });
});

test('composite keys that run together', () => {
  const { results } = run(
    'a,b\n"a,b",c\na,"b,c"\n1,23\n12,3\n',
    rulesFor({}, { data_tests: [uniqueOn('key', 'a', 'b')] }),
  );
  expect(results.key).toMatchObject({ status: 'pass', evaluated_records: 4 });
});

test('a NULL result', () => {
  const strict = holds('strict', 'paid <= total', { meta: { rowgate: { null_fails: true } } });
  const { rows } = run(
    'paid,total\n5,9\n,9\n9,10\n',
    rulesFor({}, { data_tests: [holds('lenient', 'paid <= total'), strict] }),
  );
  expect(rows.map((row) => [row.RULE_NAME, row.RECORD_NUMBER])).toEqual([['strict', 2]]);
});

test('a date in a western zone', () => {
  const rules = rulesFor({ day: 'date' }, { data_tests: [holds('year', 'extract(year from day) = 2031')] });
  const { results } = run('day\n2031-01-01\n', rules, [], { env: { TZ: 'America/Denver' } });
  expect(results.year).toMatchObject({ status: 'pass', evaluated_records: 1 });
});

test('hostile names and values stay text', () => {
  const names = ['__proto__', 'a"b', "x'); drop table t;--"];
  const columns = Object.fromEntries(
    names.map((name, place) => [name, { data_tests: [{ accepted_values: { name: `../c${place}`, values: ['ok'] } }] }]),
  );
  const folder = scratch({
    'rowgate.yml': rulesFor(columns, keyedBy(...names)),
    't.csv': `__proto__,"a""b",x'); drop table t;--\n=1+1,<script>,\x1b[2J\n`,
  });
  const { stdout } = folder.run(['test', 't.csv', '--export', 'out.csv']);
  const rows = folder.readCsv('out.csv');
  expect(rows.map((row) => [row.ATTRIBUTE, row.INVALID_VALUE])).toEqual([
    [names[0], "'=1+1"],
    [names[1], '<script>'],
    [names[2], '\x1b[2J'],
  ]);
  expect(Object.keys(JSON.parse(rows[0].RECORD_ID))).toEqual(names);
  expect(stdout).toContain('\\u001b[2J');
  expect(stdout).not.toContain('\x1b');
});

test('a cause that most failures share is said once', () => {
  const rules = rulesFor({ price: { data_type: 'numeric(6,2)', data_tests: ['not_null'] } });
  const input = 'id;price\n1;1,50\n2;2,25\n3;3\n';
  expect(run(input, rules).results.data_type_t_price.message).toMatch(/In 2 of 2 failing records, .*--decimal ,/);
  expect(run(input, rules, ['--decimal', ',']).status).toBe(0);
});

test('with a thousands point, 1.500 is not one and a half', () => {
  const rules = rulesFor(
    { price: 'numeric(9,3)' },
    { data_tests: [holds('typed', 'price = 1500'), holds('untyped', 'other = 1500')] },
  );
  expect(run('price;other\n1.500;1.500\n', rules, ['--decimal', ',', '--thousands', '.']).status).toBe(0);
});

test('a field that no JSON record has is an error, unless it is optional', () => {
  const tests = [{ accepted_values: { name: 'known', values: ['a'] } }];
  expect(run('{"state":"a"}\n', rulesFor({ status: { data_tests: tests } })).results.known.message).toContain(
    "has the field 'status'",
  );
  expect(
    run('{"state":"a"}\n', rulesFor({ status: { data_tests: tests, meta: { rowgate: { optional: true } } } })).status,
  ).toBe(0);
});

test('a late bad value and a broken line in JSON Lines', () => {
  const { rows } = run(
    `${'{"qty":1}\r\n'.repeat(25_000)}{"qty":2.6}\r\n{"qty":1,"qty":-4}\r\n{"qty"\r\n`,
    rulesFor({ qty: { data_type: 'integer', data_tests: ['not_null'] } }),
  );
  expect(rows.map((row) => [row.RULE_NAME, row.LINE_NUMBER, row.INVALID_VALUE])).toEqual([
    ['data_type_t_qty', 25_001, '2.6'],
    ['well_formed_t', 25_002, '{"qty":1,"qty":-4}'],
    ['well_formed_t', 25_003, '{"qty"'],
  ]);
});

test.each([
  ['--max-json-depth', '2', '{"id":[[[1]]]}'],
  ['--max-columns', '2', '{"id":1,"b":2,"c":3}'],
  ['--max-record-size', '20', '{"id":"a rather long value"}'],
])('a JSON line past %s is refused by its number', (flag, limit, record) => {
  const input = `${'{"id":1}\n'.repeat(3000)}${record}\n`;
  const { status, stderr } = run(input, everyRow('id'), [flag, limit, '--block-size', '200', '--threads', '2']);
  expect(status).toBe(2);
  expect(stderr).toMatch(new RegExp(`line 3001: .*${flag}`));
});

test.each([
  ['{"count":2,"data":[{"id":1},{"id":2}]}\n\n', 1],
  ['{\n  "data": [\n    {"id": 1}\n  ]\n}', 1],
  ['{"items":[{"id":1}]}\n{"items":[]}', 0],
])('an object that may wrap the records: %j', (input, notices) => {
  const { summary } = run(input, everyRow('id'));
  expect(summary.notices.filter((notice) => notice.includes('read as one record'))).toHaveLength(notices);
});

test('an integer says what it may have been meant as', () => {
  const { rows } = run('n\n1.500\n2.5\n１２\n', rulesFor({ n: { data_type: 'integer', data_tests: ['not_null'] } }));
  expect(rows.map((row) => row.EXPLANATION.split('; ')[1])).toEqual([
    'it has a fraction: set --thousands . if the point groups thousands.',
    'it has a fraction.',
    'it has full-width digits.',
  ]);
});

test('an unsigned integer has its own range', () => {
  const { rows } = run(
    'a,b\n0,0\n255,18446744073709551615\n-1,-1\n256,18446744073709551616\n',
    rulesFor({ a: 'utinyint', b: 'bigint unsigned' }, { data_tests: [holds('difference', 'a - 300 < 0')] }),
  );
  expect(values(rows)).toEqual(['-1', '-1', '256', '18446744073709551616']);
});

test.each(['1,secret,x\n2,b,y\n', '1,secret,secret\n'])('a record is not quoted as a header beside a mask', (input) => {
  const rules = rulesFor({ ssn: { data_tests: ['not_null'], meta: { rowgate: { mask: true } } } });
  const { status, stderr } = run(input, rules);
  expect(status).toBe(2);
  expect(stderr).toContain('--no-header');
  expect(stderr).not.toContain('secret');
});

test('a baseline of a few records with long column names and no key', () => {
  const folder = scratch({
    'rowgate.yml': rulesFor({ id: unique }),
    't.csv': `id,${'n'.repeat(100_000)}\n1,a\n1,b\n`,
  });
  expect(folder.run(['baseline', 't.csv', '-o', 'known.jsonl']).status).toBe(0);
  expect(folder.test(['t.csv', '--baseline', 'known.jsonl']).status).toBe(0);
});

test.each([
  ['{\n"type": "object",\n"minimum": NaN\n}', "line 3: Unexpected token 'N'.\n"],
  ['{\n"type": "object",\n}', 'line 3: Expected double-quoted property name.\n'],
])('a JSON Schema that is not JSON is refused by its line', (schema, complaint) => {
  expect(scratch({ 't.json': schema }).test(['--rules', 't.json'], { input: 'id\n1\n' }).stderr).toContain(complaint);
});

test('a mask holds for a field whose accent is a character of its own', () => {
  const column = { meta: { rowgate: { mask: true } } };
  const schema = { additionalProperties: { maxLength: 1 } };
  const { rows } = run(
    '{"cle\u0301":"secret"}\n',
    rulesFor({ 'cl\u00e9': column }, { meta: { rowgate: { json_schema: schema } } }),
  );
  expect(values(rows)).toEqual(['***']);
});
