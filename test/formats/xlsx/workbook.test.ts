import { zipSync } from 'fflate';
import { expect, it } from 'vitest';
import { piped, readTable } from '../columnar/read-table.js';
import { inline, workbook } from './workbook.js';

const read = (book, options) => readTable(piped(workbook(book), 'a.xlsx'), options);
const column = async (cells, book, options) =>
  (await read({ rows: [inline('a'), ...cells], ...book }, options)).cells.a;

it.each([
  [0, '0.30000000000000004', '0.3'],
  [0, '1.2E+21', '1200000000000000000000'],
  [0, '9007199254740993', '9007199254740993'],
  [9, '0.125', '0.125'],
  ['00000', '501', '00501'],
  ['#,##0.0 "days";[Red]\\d0', '3', '3'],
  ['0.00E+00', '3', '3'],
  [14, '45688', '2025-01-31'],
  [14, '45688.5', '2025-01-31 12:00:00'],
  [14, '59', '1900-02-28'],
  [14, '61', '1900-03-01'],
  ['[$-409]mmm', '45688', '2025-01-31'],
  [22, '45688', '2025-01-31 00:00:00'],
  ['dd.mm.yyyy hh:mm', '45688.999999999985', '2025-02-01 00:00:00'],
  ['h:mm:ss.0 AM/PM', '0.41667245370370370', '10:00:00.5'],
  ['[h]:mm', '1.5', '36:00:00'],
])('reads format %s on %s as %s', async (format, stored, text) => {
  expect(await column([`<c s="0"><v>${stored}</v></c>`], { formats: [format] })).toEqual([text]);
});

it('counts from 1904 when the workbook does', async () => {
  expect(await column(['<c s="1"><v>44226</v></c>'], { date1904: true })).toEqual(['2025-01-31']);
});

it('writes numbers with the decimal mark that text cells are said to use', async () => {
  expect(await column(['<c><v>1.234</v></c>'], {}, { reading: { decimal: ',', thousands: '.' } })).toEqual(['1,234']);
});

it('keeps text intact', async () => {
  const long = 'é日😀'.repeat(20_000);
  const strings = [
    `<t>${long}</t>`,
    '<r><t>東</t></r><r><t>京</t></r><rPh><t>トウ</t></rPh>',
    '<t> a,"b"_x000D_\n&amp;</t>',
  ];
  const cells = [
    ...strings.map((_, index) => `<c t="s"><v>${index}</v></c>`),
    inline('007'),
    '<c t="str"><f>A1</f><v>result</v></c>',
    '<c t="e"><v>#N/A</v></c>',
  ];
  expect(await column(cells, { strings })).toEqual([long, '東京', ' a,"b"\r\n&', '007', 'result', '#N/A']);
});

it('passes title rows, and keeps gaps in place', async () => {
  const rows = [
    inline('Sales report'),
    `<row r="3">${['id', 'qty', 'note'].map(inline).join('')}</row>`,
    '<c r="A4"><v>1</v></c><c r="C4"><v>9</v></c>',
    '<row r="6"><c r="B6"><v>2</v></c></row>',
    '<row r="900"><c r="A900" s="1"/></row>',
  ];
  const { cells, lines, input } = await read({ rows });
  expect(cells).toEqual({ id: ['1', null, null], qty: [null, null, '2'], note: ['9', null, null] });
  expect(lines).toEqual([4, 5, 6]);
  expect(input.notices).toEqual([expect.stringContaining('sheet "Sheet1" row 3')]);
});

it('drops an empty margin, but no value that later stands in it', async () => {
  const record = '<c/><c><v>1</v></c><c><v>2</v></c>';
  const top = [`<c/>${inline('Report')}`, `<c/>${inline('id')}${inline('qty')}`];
  const { cells, malformed } = await read({ rows: [...top, ...new Array(1000).fill(record), inline('stray')] });
  expect(Object.keys(cells)).toEqual(['id', 'qty']);
  expect(malformed).toMatchObject([{ row: 1000, text: ',,stray' }]);
});

it('reads the first visible sheet, or the named one', async () => {
  const sheet = (name, state) => ({ name, state, rows: [inline('a'), inline(name)] });
  const sheets = [sheet('Lists', 'hidden'), sheet('Orders'), sheet('Old Orders')];
  expect(await read({ sheets })).toMatchObject({
    cells: { a: ['Orders'] },
    input: { notices: [expect.stringContaining('--sheet')] },
  });
  expect((await read({ sheets }, { reading: { sheet: 'old orders' } })).cells.a).toEqual(['Old Orders']);
  await expect(read({ sheets }, { reading: { sheet: 'x' } })).rejects.toThrow('one of "Lists", "Orders", "Old Orders"');
});

it('refuses what it would otherwise misread', async () => {
  await expect(column(['<c><f>1+1</f><v/></c>'])).rejects.toThrow(
    'sheet "Sheet1" cell A2: a formula has no saved result',
  );
  await expect(column(['<c t="s"><v>4</v></c>'])).rejects.toThrow('a string that is missing');
  await expect(column(['<row r="9999999999"/>'])).rejects.toThrow('outside any sheet');
  await expect(column(['<c r="ZZZZZZ2"><v>1</v></c>'])).rejects.toThrow('--max-columns');
  await expect(readTable(piped(zipSync({ mimetype: new Uint8Array(1) }), 'a.zip'))).rejects.toThrow(
    'no .xlsx workbook',
  );
  const cut = workbook({ rows: [inline('a')] }).subarray(0, -30);
  await expect(readTable(piped(cut, 'a.xlsx'))).rejects.toThrow('get a complete copy');
});

it('refuses a zip bomb, even one that understates its size', async () => {
  const options = { limits: { recordBytes: 2 ** 16 } };
  const bytes = Buffer.from(workbook({ rows: [inline('a'), inline('x'.repeat(2 ** 20))] }));
  await expect(readTable(piped(bytes, 'a.xlsx'), options)).rejects.toThrow('like a zip bomb');
  bytes.writeUInt32LE(5000, bytes.lastIndexOf('PK\x01\x02') + 24);
  await expect(readTable(piped(bytes, 'a.xlsx'), options)).rejects.toThrow('too many bytes');
});
