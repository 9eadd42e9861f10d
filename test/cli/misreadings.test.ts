import { describe, expect, it } from 'vitest';
import { scratch } from '../support/cli.js';

const rulesOf = (columns, more = '') => `models: [{name: t, columns: [${columns}]${more}}]`;
const RULES = rulesOf('{name: id, data_tests: [not_null]}');
const DATED = rulesOf('{name: day, data_type: date, data_tests: [not_null]}');

function noticesOf(text, args = [], { name = 't.csv', rules = RULES } = {}) {
  const { summary, stderr } = scratch({ 'rowgate.yml': rules, [name]: text }).test([name, ...args]);
  expect(summary, stderr).toBeDefined();
  return summary.notices;
}

const only = (pattern) => [expect.stringMatching(pattern)];

describe('stray quotes that swallow records', () => {
  const TSV = 'id\ttitle\tyear\n1\t"Open ended\t1990\n2\tPlain\t-5\n3\tSingle 12"\t1992\n4\tLast\t1993\n';

  it('get a notice, whose remedy reads every record', () => {
    const dir = scratch({ 'rowgate.yml': RULES, 't.tsv': TSV });
    expect(dir.test(['t.tsv']).summary.notices).toEqual(only(/t\.tsv, line 2: .*whole records.*--quote ''/));
    expect(dir.test(['t.tsv', '--quote', '']).summary).toMatchObject({ notices: [], tables: [{ records: 4 }] });
  });

  it.each([
    ['in the first column', 'a,id\nx,1\n"y,2\nz",3\n'],
    ['in the last column, with CRLF', 'id,a,b\r\n1,x,y\r\n2,x,"y\r\n3,x,y"\r\n'],
    ['around a blank and a ragged line', 'id,a,b\n1,x,y\n2,"x,y\n\n3,x\n4,x,y\n5,x",y'],
    ['with a space after each comma', 'id, a, b\n1, x, y\n2, "x, y\n3, x", y\n'],
    ['with trailing delimiters', 'id;a;\n1;x;\n2;"x;\n3;x";\n'],
    ['in a table of one column', 'id\n1\n"2\n3"\n'],
  ])('%s', (_, text) => expect(noticesOf(text)).toEqual(only(/line 3: .*whole records/)));

  it('are told from values of several lines', () => {
    const values = ['12 High St,\nLondon', 'One, two\nthree, four', 'a,b,c,d\ne,f,g,h', 'plain\n\ntext'];
    expect(noticesOf(`id,a,b\n${values.map((value) => `1,"${value}",x\n`).join('')}`)).toEqual([]);
  });
});

describe('a header repeated in the body', () => {
  it.each([
    ['as it is', 'id,name\n1,a\nid,name\n2,b\n'],
    ['after a byte order mark, in quotes', '\ufeff"id","name"\r\n1,a\r\n\ufeff"id","name"\r\n'],
    ['in another spelling', 'id,první_jméno\n1,a\nID, "První jméno"'],
    ['with an unnamed column', ',id\n0,a\n,id\n'],
  ])('%s', (_, text) => expect(noticesOf(text)).toEqual(only(/t\.csv, line 3: .*repeats the header.*Remove it/)));

  it('is not a record that shares some of its names', () => {
    expect(noticesOf('id,name\nid,names\nid,nam\nidn,ame\n1,name\n')).toEqual([]);
  });
});

describe('single quotes', () => {
  it('get a notice, whose remedy finds the NULL', () => {
    const dir = scratch({ 'rowgate.yml': RULES, 't.csv': "id,name\n'AU','Australia'\n'',''\n" });
    expect(dir.test(['t.csv']).summary.notices).toEqual(only(/line 2: .*single quotes.*--quote "'"/));
    expect(dir.test(['t.csv', '--quote', "'"])).toMatchObject({ status: 1, summary: { notices: [] } });
    expect(dir.test(['t.csv', '--quote', '"'])).toMatchObject({ status: 0, summary: { notices: [] } });
  });

  it('are found past the first record, and told from apostrophes', () => {
    expect(noticesOf(`id,name\n1,O'Hara\n2,'Tis\n3,'\n4,"'a'"\n5, ''\n`)).toEqual(only(/line 6: .*single quotes/));
  });
});

describe('day-first and month-first dates in one column', () => {
  const CSV = 'id,day,due\n1,2024-01-02,2025-01-01\n2,27/03/2024,2025-01-01\n3,03/28/2024,2025-01-01\n';
  const MIXED = only(/'day'.*day-first.*line 3.*month-first.*line 4.*--date-format/);
  const holds = (expression) =>
    rulesOf('', `, data_tests: [{dbt_utils.expression_is_true: {expression: "${expression}"}}]`);

  it.each([
    ['declared', DATED],
    ['compared with a date', holds("day > '2020-01-01'")],
    ['compared with an undeclared column', holds('day < due')],
    ['cast', holds('cast(day as date) is not null')],
    [
      'in an aggregate',
      rulesOf(
        '{name: day, data_tests: [{dbt_expectations.expect_column_max_to_be_between: {min_value: "\'2020-01-01\'"}}]}',
      ),
    ],
  ])('%s', (_, rules) => expect(noticesOf(CSV, [], { rules })).toEqual(MIXED));

  it('in JSON Lines, and across parts', () => {
    const dir = scratch({
      'rowgate.yml': DATED,
      't/a.jsonl': '{"day":"1.2.2024"}\n',
      't/b.jsonl': '{"day":null}\n{"day":"3-28-2024"}\n',
    });
    expect(dir.test(['t']).summary.notices).toEqual(only(/a\.jsonl, line 1.*b\.jsonl, line 2/));
  });

  it('across windows, in each window that has such a date', () => {
    const dir = scratch({ 'rowgate.yml': DATED, 't.csv': `${CSV}4,2024-01-02,\n5,28/03/2024,\n` });
    const { stdout } = dir.run(['test', 't.csv', '--window', '1', '--format', 'json']);
    const summaries = stdout.trim().split('\n');
    expect(summaries.map((line) => JSON.parse(line).notices)).toEqual([[], [], MIXED, [], only(/line 6.*line 4/)]);
  });

  it('need no notice with a format, in one order, or as text', () => {
    expect(noticesOf(CSV, ['--date-format', 'dd/MM/yyyy'], { rules: DATED })).toEqual([]);
    expect(noticesOf('day\n03/28/2024\n05/05/2024\n', [], { rules: DATED })).toEqual([]);
    expect(noticesOf(CSV, [], { rules: rulesOf('{name: day, data_tests: [unique]}') })).toEqual([]);
  });
});

describe('the notices', () => {
  const rules = rulesOf('{name: id, data_tests: [not_null]}, {name: day, data_type: date}');
  const filler = '1,plain,2024-01-01\n'.repeat(3000);
  const signs = ["2,'a',03/28/2024\n", 'id,name,day\n', '3,"a,\n4,b",27/03/2024\n'];
  const text = `id,name,day\n${[...signs, ...signs].map((sign) => filler + sign).join('')},,\n`;

  it('are the same for any threads, blocks and reader', () => {
    const notices = noticesOf(text, ['--threads', '1'], { rules });
    expect(notices.map((notice) => notice.match(/(?<=line )\d+/g)?.join())).toEqual([
      ...[undefined, '9004', '6003', '3002', '9004,3002', undefined],
    ]);
    for (const args of [
      ['--threads', '3', '--block-size', '4096'],
      ['--threads', '1', '--block-size', '50'],
      ['--escape', '\\'],
    ]) {
      expect(noticesOf(text, args, { rules })).toEqual(notices);
    }
  });

  it("are given for a stream's parent too, with its malformed records", () => {
    const lookup = rulesOf(`{name: id, data_tests: [{relationships: {to: "ref('p')", field: id}}]}`);
    const files = { 'rowgate.yml': lookup, 't.csv': 'id,a\n1,x\n', 'p.csv': 'id,a\n1,x\nid,a\n2\n' };
    const { stdout } = scratch(files).run(['test', 't.csv', 'p.csv', '--window', '2', '--format', 'json']);
    expect(JSON.parse(stdout).notices).toEqual([
      ...only(/p\.csv, line 3: this repeats the header/),
      ...only(/p\.csv: lookups skipped 1 malformed record\./),
    ]);
  });

  it('go to the window that holds the record', () => {
    const dir = scratch({ 'rowgate.yml': RULES, 't.csv': 'id,a\n1,x\nid,a\n2,x\n3,x\n4,x\nid,a\n,\n' });
    const { stdout, stderr } = dir.run(['test', 't.csv', '--window', '2', '--format', 'json']);
    const windows = stdout.trim().split('\n');
    expect(windows.map((line) => JSON.parse(line).notices)).toEqual([only(/line 3/), [], only(/line 7/)]);
    expect(stderr).toContain('--keep-empty-rows');
  });
});

describe('rows of bare separators at the end', () => {
  const CSV = 'id,name\n1,a\n,\n\n';

  it('are skipped with a notice that names the option, unlike blank lines', () => {
    expect(noticesOf(CSV).join()).toMatch(/t\.csv ends in a row of bare separators.*--keep-empty-rows/);
    expect(noticesOf('id,name\n1,a\n\n').join()).not.toContain('--keep-empty-rows');
  });

  it.each([
    ['the flag', RULES, ['--keep-empty-rows']],
    ['the key', rulesOf('{name: id, data_tests: [not_null]}', ', meta: {rowgate: {keep_empty_rows: true}}'), []],
  ])('are records with %s', (_, rules, args) => {
    const { status, summary } = scratch({ 'rowgate.yml': rules, 't.csv': CSV }).test(['t.csv', ...args]);
    expect(status).toBe(1);
    expect(summary.tables).toMatchObject([{ records: 2, invalid_records: 1 }]);
  });
});

describe('a dbt seed', () => {
  // dbt's loader (dbt-common 1.37) gives 7 NULL names and 2 NULL ids in these 10 records.
  const CSV = 'id,name\n1,null\n2, Null \n3,"NULL"\n4,  \n5,NA\n6,nullable\n7,\n\n8,n\n,\n';
  const columns = '[{name: id, data_type: integer, data_tests: [not_null]}, {name: name, data_tests: [not_null]}]';
  const failures = ({ results }) => [results.not_null_t_id.failures, results.not_null_t_name.failures];

  it.each([
    [[], [2, 7]],
    [
      ['--escape', '\\'],
      [2, 7],
    ],
    [
      ['--null-values', 'NA'],
      [2, 8],
    ],
  ])('reads as dbt loads it, with %j', (args, expected) => {
    const dir = scratch({ 'rowgate.yml': `seeds: [{name: t, columns: ${columns}}]`, 't.csv': CSV });
    expect(failures(dir.test(['t.csv', ...args]))).toEqual(expected);
  });

  it('is one by its place in the project, as a parent too', () => {
    const dir = scratch({
      'dbt_project.yml': 'name: p',
      'models/s.yml': rulesOf(`{name: name, data_tests: [not_null, {relationships: {to: "ref('p')", field: name}}]}`),
      'seeds/p.csv': 'id,name\n1,null\n2,a\n',
      't.csv': 'id,name\n1,null\n2,a\n',
    });
    expect(dir.test(['t.csv', 'seeds']).rows).toMatchObject([
      { RULE_NAME: expect.stringMatching(/^relationships/), INVALID_VALUE: 'null' },
    ]);
  });
});

it.each([
  ['a no-break space', `version:\u00a02\n${RULES}`, /Line 1 has a no-break space/],
  ['a Markdown fence', `\`\`\`yaml\n${RULES}\n\`\`\`\n`, /Remove the Markdown fence/],
])('rules that were pasted with %s are refused with the cause', (_, rules, message) => {
  const { status, stderr } = scratch({ 'rowgate.yml': rules, 't.csv': 'id\n1\n' }).run(['test', 't.csv']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});
