import { existsSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { ownCells } from '../../src/data/own-cells.js';
import { DEFAULT_LIMITS } from '../../src/data/reading-options.js';
import { openInput } from '../../src/formats/open-input.js';
import { batchesOf } from '../../src/formats/read-batches.js';
import { STYLE_NUMBERS } from '../../src/formats/xlsx/workbook-parts.js';
import { WorkbookWriter } from '../../src/formats/xlsx/workbook-writer.js';
import { runTests } from '../../src/index.js';
import { detailLines } from '../../src/report/result-text.js';
import { inline, workbook } from '../formats/xlsx/workbook.js';
import { scratch } from '../support/cli.js';
import { inDuckdb } from '../support/duckdb-file.js';

const FORMATS = ['csv', 'jsonl', 'arrow', 'parquet', 'xlsx'];
const SHEET = 'xl/worksheets/sheet1.xml';

const rulesOf = (columns, { meta = '', tests = '' } = {}) =>
  `models: [{ name: t, meta: { rowgate: { ${meta} } }, data_tests: [${tests}], columns: [${columns}] }]`;
const ORDERED = '{ dbt_utils.expression_is_true: { name: ordered, expression: low <= high } }';

function project(files) {
  const folder = scratch(files);
  const { path } = folder;
  const run = (input, { valid, invalid, export: to, ...options } = {}) =>
    runTests({
      rules: path('rules.yml'),
      inputs: [input].flat().map((name) => `t=${path(name)}`),
      allowPartial: valid ? true : undefined,
      valid: valid && path(valid),
      invalid: invalid && path(invalid),
      export: to && path(to),
      ...options,
    });
  /** The header, and then the rows. Declaring an added column keeps them all. */
  const table = async (name, declaredColumns = ['RULE_NAMES', 'What to correct']) => {
    const input = await openInput({ path: path(name) }, { reading: {}, limits: DEFAULT_LIMITS, declaredColumns });
    const rows = [];
    for await (const batch of batchesOf(input))
      rows.push(
        ...(rows.length === 0 ? [batch.columnNames()] : []),
        ...ownCells(batch, [...Array(batch.length).keys()]),
      );
    await input.close();
    return rows;
  };
  const sheetXml = (name) => strFromU8(unzipSync(readFileSync(path(name)))[SHEET]);
  return { ...folder, run, table, sheetXml };
}

const failures = ({ summary }) =>
  Object.fromEntries(summary.results.filter((each) => each.failures).map((each) => [each.name, each.failures]));
const explanations = ({ samples }) => samples.flat().map((row) => row.EXPLANATION);

describe('a returned workbook', () => {
  test('marks each bad cell, and says what to correct and where the row was', async () => {
    const { run, table, sheetXml } = project({
      'rules.yml': rulesOf(
        `{ name: id, data_tests: [not_null] }, { name: low, data_type: integer }, { name: high, data_type: integer },
         { name: note, data_tests: [{ not_null: { config: { severity: warn } } }] }`,
        { tests: ORDERED },
      ),
      't.csv': 'id,Low,high,note\n1,1,2,ok\n,1,2,=1+1\n3,5,4,\n4,1\n',
    });
    await run('t.csv', { invalid: 'back.xlsx' });
    expect(await table('back.xlsx')).toEqual([
      ['id', 'Low', 'high', 'note', 'What to correct', 'Original row', 'Unreadable record'],
      [null, '1', '2', '=1+1', 'id is missing.', '3', null],
      ['3', '5', '4', null, expect.stringContaining("low <= high: Low is '5' and high is '4'."), '4', null],
      [
        null,
        null,
        null,
        null,
        expect.stringContaining('has 2 fields, but the header has 4.\nType its values'),
        '5',
        '4,1',
      ],
    ]);
    const xml = sheetXml('back.xlsx');
    const styled = (style) =>
      [...xml.matchAll(new RegExp(`r="(\\w+)" s="${STYLE_NUMBERS[style]}"`, 'g'))].map(([, cell]) => cell);
    expect([styled('error'), styled('warning')]).toEqual([['A2', 'B3', 'C3'], ['D3']]);
    expect(xml).toContain('prompt="Warning: note is missing." sqref="D3"');
    expect(xml).toContain('<row r="3" ht="45"');
    expect(xml).not.toContain('<f>');
  });

  test('names the file of each row where there are several, and numbers the records of one that has no lines', async () => {
    const { run, table, path } = project({
      'rules.yml': rulesOf('{ name: a, data_tests: [not_null] }, { name: b, data_tests: [not_null] }'),
      'a.csv': 'a,b\n1,x\n,y\n',
    });
    await run('a.csv', { valid: 'b.parquet', typed: true, exclude: ['not_null_t_a'] });
    await run(['a.csv', 'b.parquet'], { invalid: 'back.xlsx' });
    expect((await table('back.xlsx')).map((row) => row.slice(3))).toEqual([
      ['Original row', 'Original file'],
      ['3', path('a.csv')],
      ['2', path('b.parquet')],
    ]);
  });

  test('goes on in further columns with a text that no cell holds, and refuses to lose them', async () => {
    const long = `${'x'.repeat(32_726)}😀${'y'.repeat(40_000)}`;
    const { run, table, path, write } = project({
      'rules.yml': rulesOf('{ name: id, data_tests: [not_null] }'),
      't.csv': `id,a,b\n,${long},${long}z\n`,
    });
    await run('t.csv', { invalid: 'back.xlsx' });
    const [header, row] = await table('back.xlsx');
    expect(header.slice(5)).toEqual([1, 2, 3, 4].map((number) => `Continued text ${number}`));
    expect(Math.max(...row.map((cell) => cell?.length ?? 0))).toBeLessThan(32_768);
    expect((await table('back.xlsx', []))[1]).toEqual([null, long, `${long}z`]);

    const parts = unzipSync(readFileSync(path('back.xlsx')));
    write(
      'cut.xlsx',
      zipSync({ ...parts, [SHEET]: strToU8(strFromU8(parts[SHEET]).replace(/<c r="I\d".*?<\/c>/g, '')) }),
    );
    await expect(run('cut.xlsx')).rejects.toThrow(
      "row 2: a text goes on in the column 'Continued text 4', which is missing",
    );
  });
});

describe('--export and --typed to a workbook', () => {
  const files = {
    'rules.yml': rulesOf("{ name: n, data_type: 'numeric(30,2)' }, { name: s }", { meta: "decimal: ','" }),
  };

  test('the export has the rows of any other, and all of a text that no cell holds', async () => {
    const { run, table, sheetXml } = project({ ...files, 't.csv': `n;s\n=1;a\n${'z'.repeat(70_000)};b\n` });
    await run('t.csv', { export: 'e.xlsx' });
    await run('t.csv', { export: 'e.parquet' });
    const [sheet, other] = [await table('e.xlsx'), await table('e.parquet')];
    expect([sheet[0], sheet[1].slice(3)]).toEqual([other[0], other[1].slice(3)]);
    const cells = sheetXml('e.xlsx').matchAll(/<c r="([A-Z]+)3"[^>]*><is><t[^>]*>([^<]*)/g);
    const texts = new Map([...cells].map(([, column, text]) => [column, text]));
    const whole = (column) => texts.get(column).replace(/ \[see column (\w+)\]$/, (_, next) => whole(next));
    expect(whole('H')).toBe('z'.repeat(70_000));
  });

  test('a row more than a sheet holds is refused', () => {
    const writer = new WorkbookWriter('Failures', [{ name: 'a', style: 'text' }]);
    writer.add([['a']]);
    expect(() => writer.add(new Array(2 ** 20 - 1))).toThrow(
      'more than 1,048,575 rows below its header. Write to a .csv',
    );
  });

  test('typed records keep every digit, and an empty text is refused', async () => {
    const { run, table, path } = project({
      ...files,
      't.csv': 'n;s\n12345678901234567890,5;007\n',
      'u.jsonl': '{"n":1,"s":""}\n',
    });
    await run('t.csv', { valid: 'v.xlsx', typed: true });
    expect(await table('v.xlsx')).toEqual([
      ['n', 's'],
      ['12345678901234567890.50', '007'],
    ]);
    await expect(run('u.jsonl', { valid: 'w.xlsx', typed: true })).rejects.toThrow("'s' has an empty text");
    expect(existsSync(path('w.xlsx'))).toBe(false);
  });
});

describe('an --invalid file that is sent in again', () => {
  const LAYOUT =
    "delimiter: ';', quote: \"'\", comment: '#', encoding: windows-1252, skip_rows: 2, header_rows: 2, skip_after_header: 1, skip_footer: 1, decimal: ',', sheet: Items";
  const COLUMNS =
    "{ name: line_number, data_tests: [not_null] }, { name: price, data_type: 'numeric(9,2)', meta: { rowgate: { aliases: [Net cost] } } }, { name: note, data_tests: [unique] }";
  const SENT = Buffer.from(
    "Title\n\nLINE_NUMBER;Net;note\n;cost;\n;EUR;\n1;1,5;a\n;2,5;'#é\n\"'\n3;x;=b\n4;1;2;3\n;;\n5;1;c\nTotal\n",
    'latin1',
  );

  test.each(FORMATS)('as .%s fails as before, and has the added columns once', async (format) => {
    const { run, table, read } = project({ 'rules.yml': rulesOf(COLUMNS, { meta: LAYOUT }), 't.csv': SENT });
    const first = await run('t.csv', { invalid: `one.${format}` });
    const second = await run(`one.${format}`, { invalid: `two.${format}` });
    expect(Object.values(failures(first))).toEqual([1, 1, 2]);
    expect(failures(second)).toEqual(failures(first));
    expect(second.summary.notices.join()).toContain('the columns that rowgate added were dropped');
    if (format !== 'jsonl') expect((await table(`two.${format}`))[0]).toEqual((await table(`one.${format}`))[0]);
    expect(failures(await run(`two.${format}`))).toEqual(failures(first));

    await run(`two.${format}`, { valid: 'v.csv', typed: true, exclude: ['not_null_t_line_number'] });
    expect(read('v.csv')).toBe('line_number,price,note\n,2.50,"#é\n"""\n,,\n');
    const plain = `plain.${format === 'xlsx' ? 'csv' : format}`;
    await run(`one.${format}`, { valid: plain, exclude: ['not_null_t_line_number'] });
    expect((await table(plain)).slice(0, 2)).toEqual([
      ['LINE_NUMBER', 'Net cost', 'note'],
      [null, '2,5', '#é\n"'],
    ]);
  });

  test.each(FORMATS)('as .%s has every text as it was', async (format) => {
    const piece = fc.constantFrom(
      "'",
      '=',
      '-',
      '+1',
      '@',
      ' ',
      '\t',
      '\r',
      '\n',
      '\x01',
      '\0',
      '"',
      ',',
      '_x0041',
      '_',
      '<&',
      'é😀',
      '\uffff',
      'constructor',
    );
    const texts = fc.sample(
      fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join('')),
      { seed: 16, numRuns: 400 },
    );
    const { run, table } = project({
      'rules.yml': rulesOf('{ name: id, data_tests: [not_null] }'),
      't.jsonl': texts.map((text) => `${JSON.stringify({ id: null, '=text': text })}\n`).join(''),
    });
    await run('t.jsonl', { invalid: `back.${format}` });
    const [header, ...rows] = await table(`back.${format}`, []);
    expect(rows.map((row) => row[header.indexOf('=text')])).toEqual(texts);
  });

  test.each([
    ['saved by a spreadsheet', 'line_number;price;note;What to correct;Original row\r\n7;1,5;é;x;3\r\n;;;;\r\n'],
    [
      'with a malformed record typed in',
      'line_number,price,note,TABLE_PATH,LINE_NUMBER,RULE_NAMES,EXPLANATIONS,RAW_RECORD\n7,"1,5",é,t,3,[],[],"7\n1"\n',
    ],
    ['with a column added', '"line_number","price","What to correct","Original row","note"\n"7","1,5","","3","é"\n'],
  ])('is read when it has been %s', async (_, text) => {
    const { run, read } = project({
      'rules.yml': rulesOf(COLUMNS, { meta: LAYOUT }),
      't.csv': Buffer.from(text, 'latin1'),
    });
    expect(failures(await run('t.csv', { valid: 'v.csv' }))).toEqual({});
    expect(read('v.csv')).toBe('line_number,price,note\n7,"1,5",é\n');
  });

  test('has the numbers of JSON in the notation of the table', async () => {
    const { run, read } = project({
      'rules.yml': rulesOf(COLUMNS, { meta: "decimal: ',', thousands: '.'" }),
      't.jsonl': '{"line_number":null,"price":1.500,"note":"1.500"}\n',
    });
    await run('t.jsonl', { invalid: 'back.csv' });
    await run('back.csv', { valid: 'v.csv', typed: true, exclude: ['not_null_t_line_number'] });
    expect(read('v.csv')).toBe('line_number,price,note\n,1.50,1.500\n');
  });
});

describe('a workbook as input', () => {
  const row = (number, cells) =>
    `<row r="${number}">${Object.entries(cells)
      .map(([column, text]) => inline(text).replace('<c', `<c r="${column}${number}"`))
      .join('')}</row>`;
  const rows = [
    row(1, { B: 'Two&#10;lines' }),
    row(2, { B: 'team', C: 'name', D: 'note' }),
    row(3, { B: 'Red', C: 'a&#10;b&#10;c' }),
    row(4, { C: 'd' }),
    row(5, { B: 'Blue', C: 'e' }),
  ];
  const sheets = [{ name: 'Teams', rows, merged: ['B1:D1', 'B3:B4', 'C5:F5'] }];
  const files = {
    'rules.yml': rulesOf('{ name: team, data_tests: [not_null] }, { name: name }'),
    't.xlsx': workbook({ sheets }),
  };

  test.each([{}, { skipRows: 1 }])('names the sheet, the cell and the merge, with %o', async (reading) => {
    const { summary, samples } = await project(files).run('t.xlsx', { reading });
    expect(samples[0]).toMatchObject([{ LINE_NUMBER: 4, sheet: 'Teams', cell: 'B4' }]);
    expect(detailLines(summary.results[0], samples[0])[0]).toContain('t.xlsx sheet "Teams" cell B4: team');
    expect(summary.notices.join()).toMatch(/sheet "Teams": merged cells such as B3:B4 .* --fill-merged-cells/);
  });

  test('fills the merged cells among its records', async () => {
    const { run, read, write, path } = project(files);
    write(
      'rules.yml',
      rulesOf('{ name: team, data_tests: [not_null] }, { name: name }', { meta: 'fill_merged_cells: true' }),
    );
    const { summary } = await run('t.xlsx', { valid: 'v.csv', typed: true });
    expect(read('v.csv')).toBe('team,name,note\nRed,"a\nb\nc",\nRed,d,\nBlue,e,e\n');
    expect(summary.notices).toEqual([
      `${path('t.xlsx')}: the header is on sheet "Teams" row 2; the rows above it were skipped.`,
    ]);
  });

  test('leaves phonetic guides out of shared and inline text', async () => {
    const text = '<r><t>東</t></r><r><t>京</t></r><rPh sb="0" eb="2"><t>トウキョウ</t></rPh><phoneticPr fontId="1"/>';
    const cells = [inline('a') + inline('b'), `<c t="s"><v>0</v></c><c t="inlineStr"><is>${text}</is></c>`];
    const { table } = project({ 't.xlsx': workbook({ rows: cells, strings: [text] }) });
    expect((await table('t.xlsx'))[1]).toEqual(['東京', '東京']);
  });
});

describe('an explanation', () => {
  test('shows the values that an expression read, unless they are masked, in a database too', async () => {
    const { run, table, path } = project({
      'rules.yml': rulesOf(
        '{ name: low, data_type: integer }, { name: high, data_type: integer, meta: { rowgate: { mask: true } } }',
        { tests: ORDERED },
      ),
      't.csv': 'low,high\n5,4\n',
    });
    const expected = "The record does not satisfy low <= high: low is '5' and high is '***'.";
    expect(explanations(await run('t.csv', { export: 'e.csv' }))).toEqual([expected]);
    expect((await table('e.csv'))[1]).toContain(expected);

    await inDuckdb(
      path('db.duckdb'),
      'create schema analytics; create table analytics.t as select 5 as low, 4 as high',
    );
    await runTests({ rules: path('rules.yml'), source: `duckdb:${path('db.duckdb')}`, export: path('pushed.csv') });
    expect((await table('pushed.csv'))[1]).toContain(expected);
  });

  test.each([1, 2 ** 20])(
    'shows the record that rules out the last of the types, in blocks of %i bytes',
    async (blockSize) => {
      const { run } = project({
        'rules.yml': rulesOf(
          '{ name: v, data_tests: [{ dbt_expectations.expect_column_values_to_be_in_type_list: { column_type_list: [float, integer] } }] }',
        ),
        't.csv': 'v\n1.5\n"2,5"\nx\n',
      });
      const { summary, samples } = await run('t.csv', { blockSize });
      expect(summary.results[0]).toMatchObject({ failures: 1, failed_records: null });
      expect(samples[0]).toMatchObject([{ RECORD_NUMBER: 2, LINE_NUMBER: 3, INVALID_VALUE: '2,5' }]);
    },
  );
});
