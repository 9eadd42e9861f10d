import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openInput } from '../../../src/formats/open-input.js';
import { runTests } from '../../../src/index.js';
import { scratch } from '../../support/cli.js';
import { saveTable } from '../../support/formats.js';
import { holds, rulesFor } from '../../support/rules.js';
import { cutAt, drain, optionsOf, readCsv, streamOf, withoutWebAssembly } from './reading.js';

const TWO_ROWS = 'Site,Travel,,Meals\n,Air,Rail,\nNorth,120,40,12\n';
const JOINED = ['Site', 'Travel Air', 'Travel Rail', 'Meals'];

test.each([
  [TWO_ROWS, {}, JOINED, 3],
  [`Costs\n${TWO_ROWS}`, {}, JOINED, 4],
  [`Costs,,,\n,,,\n${TWO_ROWS}`, {}, JOINED, 5],
  [`Costs,,,\n${TWO_ROWS}`, { declaredColumns: ['meals', 'travel_air', 'travel_rail', 'site'] }, JOINED, 4],
  [`a,b,c,d\n${TWO_ROWS}`, { skipRows: 1 }, JOINED, 4],
  ['Site,Travel,Travel,Meals\nSite,Air,Rail,Meals\nNorth,1,2,3\n', {}, JOINED, 3],
  ['Id,,\n,First,Last\n1,a,b\n', {}, ['Id', 'First', 'Last'], 3],
  [
    'Id,Y1,,,Y2\n,Q1,,Q2,\n,In,Out,In,\n1,2,3,4,5\n',
    { headerRows: 3 },
    ['Id', 'Y1 Q1 In', 'Y1 Q1 Out', 'Y1 Q2 In', 'Y2'],
    4,
  ],
  ['a,b\n"per\nday",kg\n1,2\n', { headerRows: 1, skipAfterHeader: 1 }, ['a', 'b'], 4],
])('the header of %j', async (text, options, names, line) => {
  expect(await readCsv(text, { headerRows: 2, ...options })).toMatchObject({ names, lines: [line], malformed: [] });
});

test('the records above a footer are read as they are without it, however the input is cut', async () => {
  const row = fc.constantFrom('1,a', '2,"b\nc"', '"3","d,""e"""', '4,6" wide', 'note', '5,6,7');
  const rows = (maxLength) =>
    fc.array(fc.oneof({ weight: 4, arbitrary: row }, fc.constantFrom('', ',')), { maxLength });
  const cases = fc.record({
    body: rows(30),
    above: rows(3),
    last: row,
    end: fc.constantFrom('', '\n', '\n\n', '\n,\n \n'),
    lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
    cuts: fc.array(fc.nat(), { maxLength: 8 }),
    blockBytes: fc.constantFrom(1, 20, 4096),
  });
  const property = fc.asyncProperty(cases, async ({ body, above, last, end, lineEnd, cuts, blockBytes }) => {
    const table = ['ID,name', '0,z', ...body, ''].join('\n').replaceAll('\n', lineEnd);
    const footer = [...above, last].join('\n');
    const options = { declaredColumns: ['id', 'name'], blockBytes };
    const { notices, ...expected } = await readCsv(table, options);
    const chunks = cutAt(Buffer.from(table + (footer + end).replaceAll('\n', lineEnd)), cuts);
    const read = async () =>
      drain(await openInput(streamOf(...chunks), optionsOf({ ...options, skipFooter: above.length + 1 })));
    const [from, to] = [expected.endLine, expected.endLine + footer.split('\n').length - 1];
    const notice = `input: skipped the footer, on ${from === to ? `line ${from}` : `lines ${from} to ${to}`}.`;
    expect(await read()).toEqual({ ...expected, notices: [notice, ...notices] });
    expect((await withoutWebAssembly(read)).rows).toEqual(expected.rows);
  });
  await fc.assert(property, { seed: 16, numRuns: 80 });
});

test.each([
  ['a,b\n1,2\n\n', { skipFooter: 2 }, '--skip-footer is 2, but the table has 1 row.'],
  ['a,b\n1,2\n3,"x\n4,5\nTotal,9\n', { skipFooter: 1 }, 'a stray quote on line 3 runs on into the footer'],
  ['a,b\nkg,kg\n', { skipAfterHeader: 2 }, 'the input ends 1 row after its header'],
  ['a,b\nkg,"\n1,2\n3,4\n', { skipAfterHeader: 1 }, 'line 2: a stray quote in this skipped row'],
  ['a,b\n', { headerRows: 2 }, 'line 1: no header of 2 rows starts here'],
  ['1,2\n', { header: false, skipAfterHeader: 1 }, 'Use --skip-rows'],
])('%j is refused with %j', async (text, options, message) => {
  await expect(readCsv(text, options)).rejects.toThrow(message);
});

const COLUMNS = { id: 'integer', net_weight: { data_type: 'integer', data_tests: ['unique'] } };
const LAYOUT = { header_rows: 2, skip_after_header: 1, skip_footer: 1 };
const TOP = 'Id,Net\r\n,Weight\r\n,kg\r\n';
const BOTTOM = '"Total\r\n€",11\r\n\r\n';

test('--valid keeps one header and one footer, so that the same options read it', async () => {
  const [first, second] = [`${TOP}1,5\r\n2,x\r\n${BOTTOM}`, `${TOP}3,6\r\nTotal,6`];
  const wide = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const folder = scratch({
    'rules.yml': rulesFor(COLUMNS, { meta: { rowgate: LAYOUT } }),
    'a.csv': first,
    'a.csv.gz': gzipSync(first),
    'wide.csv': wide(first),
    'b.csv': second,
  });
  const run = (inputs, options) =>
    runTests({ rules: folder.path('rules.yml'), inputs: inputs.map((name) => `t=${folder.path(name)}`), ...options });
  const gate = { valid: folder.path('valid.csv'), invalid: folder.path('invalid.csv'), allowPartial: true };
  const valid = `${TOP}1,5\r\n3,6\r\n${BOTTOM}`;
  for (const [name, options, expected] of [
    ['wide.csv', {}, wide(valid)],
    ['a.csv.gz', { window: 1 }, Buffer.from(valid)],
    ['a.csv', { blockSize: 4 }, Buffer.from(valid)],
  ]) {
    await run([name, 'b.csv'], { ...gate, ...options });
    expect(readFileSync(gate.valid)).toEqual(expected);
    expect(folder.readCsv('invalid.csv')).toMatchObject([{ 'Net Weight': 'x', LINE_NUMBER: '5' }]);
  }
  expect((await run(['valid.csv'])).summary).toMatchObject({ status: 'pass', tables: [{ records: 2 }] });
  await run(['a.csv', 'b.csv'], { ...gate, typed: true });
  expect(folder.read('valid.csv')).toBe('id,net_weight\n1,5\n3,6\n');
});

test('the flags read a workbook, and a file on threads', async () => {
  const rows = [
    [null, 'Weight'],
    [null, 'kg'],
    ['1', '5'],
    ['2', '5'],
    [null, null],
    ['Total', '10'],
  ];
  const records = Array.from({ length: 3000 }, (_, id) => `${id},${id + 10}\r\n`).join('');
  const folder = scratch({ 'rules.yml': rulesFor(COLUMNS), 'long.csv': `${TOP}${records}0,x\r\n${BOTTOM}` });
  await saveTable(
    folder,
    't.xlsx',
    [
      ['Id', 'varchar'],
      ['Net', 'varchar'],
    ],
    rows,
  );
  const flags = '--header-rows 2 --skip-after-header 1 --skip-footer 1 --threads 2 --block-size 1k'.split(' ');
  const read = folder.test(['t=t.xlsx', 't=long.csv', '--rules', 'rules.yml', ...flags]);
  expect(read.summary.tables[0].records).toBe(3003);
  expect(read.rows.map((row) => row.LINE_NUMBER).sort()).toEqual([3004, 4, 5]);
  expect(read.summary.notices).toContain('long.csv: skipped the footer, on lines 3005 to 3006.');
});

test.each([
  ['id,net_weight\n1,5\nTotal,5\n', '--skip-footer 1'],
  ['id,net_weight\n1,5\nPrinted on Monday\n', '--skip-footer'],
  ['id,net_weight\n,(kg)\n1,5\n', '--skip-after-header 1'],
  [TWO_ROWS, '--header-rows 2'],
  ['id,Weight\n1,5\n', '--alias'],
])('without its option, %j is met with %s', async (text, option) => {
  const folder = scratch({ 'rules.yml': rulesFor(COLUMNS), 't.csv': text });
  const [rules, input, exported] = ['rules.yml', 't.csv', 'out.jsonl'].map(folder.path);
  const { summary } = await runTests({ rules, inputs: [input], export: exported });
  expect(summary.notices.join() + folder.read('out.jsonl')).toContain(option);
});

test('a repeated name is refused only if a rule could read it', async () => {
  const folder = scratch({ 't.csv': 'id,Notes,qty,Notes\n1,a,-2,b\n2,c,3,d\n' });
  const run = (columns, table, options?) => {
    folder.write('rules.yml', rulesFor(columns, table));
    return runTests({ rules: folder.path('rules.yml'), inputs: [folder.path('t.csv')], ...options });
  };
  const positive = { data_tests: [holds('positive', 'qty > 0')] };
  const gate = { valid: folder.path('valid.csv'), invalid: folder.path('invalid.csv'), allowPartial: true };
  const { summary } = await run({}, positive, { ...gate, typed: true });
  expect(summary.notices.join()).toContain("called 'Notes' and 'Notes_2'");
  expect(folder.read('valid.csv')).toBe('id,Notes,qty,Notes_2\n2,c,3,d\n');
  expect(folder.read('invalid.csv')).toMatch(/^id,Notes,qty,Notes.*\n1,a,-2,b,/);
  for (const [columns, table] of [
    [{ notes: 'text' }, positive],
    [{}, { data_tests: [holds('noted', "notes <> 'b'")] }],
    [{}, { meta: { rowgate: { json_schema: { properties: { Notes: { const: 'a' } } } } } }],
  ])
    await expect(run(columns, table)).rejects.toThrow('more than once (columns 2 and 4)');
});
