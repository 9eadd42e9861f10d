import { describe, expect, it } from 'vitest';
import { openCsv } from '../../../src/formats/csv/open-csv.js';
import { drain, optionsOf, readCsv, sourceOf } from './reading.js';

const NAMES = ['id', 'item'];
const ROWS = [
  ['1', 'café'],
  ['2', null],
];

describe('a file, however it was saved', () => {
  const files = {
    commas: 'id,item\n1,café\n2,\n',
    semicolons: 'id;item\n1;café\n2;\n',
    tabs: 'id\titem\n1\tcafé\n2\t\n',
    pipes: 'id|item\n1|café\n2|\n',
    'a sep= line': 'sep=^\r\nid^item\r\n1^café\r\n2^\r\n',
    'a space after each separator': 'id, item\n1, café\n2, \n',
    'a space before quotes': '"id", "item"\n"1", "café"\n"2", ""\n',
    'all quoted': '"id";"item"\r\n"1";"café"\r\n"2";""\r\n',
    CR: 'id,item\r1,café\r2,\r',
    'mixed line ends': 'id,item\r\n1,café\r2,\n',
    'no last line end': 'id,item\n1,café\n2,',
    'blank lines': '\nid,item\n\n1,café\n   \n2,\n\n\n',
    'separator rows at the end': 'id,item\n1,café\n2,\n,\n\n,\n,,',
    'a trailing separator': 'id,item,\n1,café,\n2,,\n',
    'a trailing separator on the header': 'id,item,\n1,café\n2,\n',
    'a trailing separator on records': 'id,item\r\n1,café,\r\n2,,\r\n',
    'a title': 'Stock report\n\nid;item\n1;café\n2;\n',
    'a padded title': 'Stock report,\n,\nid,item\n1,café\n2,\n',
    remarks: '# Exported: today\n# Source: shop\nid,item\n1,café\n2,\n',
    'spaces around names': 'id ,item \n1,café\n2,\n',
  };
  it.each(Object.entries(files))('%s', async (_way, text) => {
    for (const declaredColumns of [[], NAMES, ['Item']]) {
      const whole = await readCsv(text, { declaredColumns });
      expect(whole).toMatchObject({ names: NAMES, rows: ROWS, malformed: [] });
      const byteByByte = [...Buffer.from(text)].map((byte) => [byte]);
      expect(await drain(await openCsv(sourceOf(byteByByte), optionsOf({ declaredColumns })))).toEqual(whole);
    }
  });
});

describe('the header', () => {
  it('is found below titles, with a notice and true line numbers', async () => {
    const read = await readCsv('Exported,2025\nBy,shop\n\nid,item\n1,a\n', { declaredColumns: NAMES });
    expect(read).toMatchObject({ rows: [['1', 'a']], lines: [5], notices: [expect.stringContaining('line 4')] });
  });

  it('is not a record that happens to hold a declared name', async () => {
    const read = await readCsv('key,kind\n1,a\n2,item\n3,b\n', { declaredColumns: NAMES });
    expect(read).toMatchObject({ names: ['key', 'kind'], lines: [2, 3, 4] });
  });

  it('of one column is no title', async () => {
    const read = await readCsv('name\nAna\nLee, Kim\nRoe, Jo\n');
    expect(read).toMatchObject({ names: ['name'], malformed: [{ line: 3 }, { line: 4 }] });
  });

  it('numbers a repeated name, and names an unnamed column by its place', async () => {
    expect((await readCsv(',qty,qty,\n1,-4,6,x\n')).names).toEqual(['column_1', 'qty', 'qty_2', 'column_4']);
  });

  it.each([
    ['name;price, eur\nA;1,5\n', ['name', 'price, eur']],
    ['name,a|b|c\nA,x\n', ['name', 'a|b|c']],
    ['"a;b;c",d\n1,2\n', ['a;b;c', 'd']],
    ['"two\nlines";"say ""x"""\n1;2\n', ['two\nlines', 'say "x"']],
    ['__proto__,a"b\n1,2\n', ['__proto__', 'a"b']],
  ])('settles the delimiter of %j', async (text, names) => {
    expect(await readCsv(text)).toMatchObject({ names, malformed: [] });
  });

  it('matches loosely', async () => {
    expect((await readCsv('Title\nOrder ID;X\n1;2\n', { declaredColumns: ['order_id'] })).rows).toEqual([['1', '2']]);
  });

  it.each([
    ['', /input is empty/],
    ['\n\n', /input is empty/],
    ['id,"item\n1,2\n', /line 1: field 2 of the header has a quote that is never closed/],
    ['an id,b\0inary and so on\n', /NUL bytes/],
  ])('is refused in %j', (text, message) => expect(readCsv(text)).rejects.toThrow(message));
});

describe('records', () => {
  it('keep a stray quote, their digits and their spaces', async () => {
    const { rows } = await readCsv('id,item\n007,pipe 3" wide\n9007199254740993, nut \nNA,null\n');
    expect(rows.flat()).toEqual(['007', 'pipe 3" wide', '9007199254740993', ' nut ', 'NA', 'null']);
  });

  it('count a quoted CRLF as one line', async () => {
    expect((await readCsv('id,note\r\n1,"a\r\nb"\r\n2,c\r\n')).lines).toEqual([2, 4]);
  });

  it('are malformed when ragged', async () => {
    const { rows, malformed } = await readCsv('id,qty\n1,5\n2,6,x\n3\n4,8\n5,9,\n');
    expect(rows.flat()).toEqual(['1', '5', null, null, null, null, '4', '8', null, null]);
    expect(malformed).toEqual([
      { line: 3, text: '2,6,x', reason: 'The record has 3 fields, but the header has 2.' },
      { line: 4, text: '3', reason: 'The record has 1 field, but the header has 2.' },
      { line: 6, text: '5,9,', reason: 'The record has 3 fields, but the header has 2.' },
    ]);
  });

  it('are malformed with a value after the trailing separator', async () => {
    expect((await readCsv('a,b,\n1,2,\n3,4,5\n6,7,""\n')).malformed).toMatchObject([{ line: 3 }]);
  });

  it('that an open quote swallows are all shown', async () => {
    const unclosed = await readCsv('id,item\n1,a\n2,"b\n3,c\n');
    expect(unclosed.malformed).toEqual([
      { line: 3, text: '2,"b\n3,c\n', reason: expect.stringMatching(/field 2 is never closed.* 2 lines/) },
    ]);
    const closedLate = await readCsv('id,item\n1,"a\n2,"b"\n3,c\n');
    expect(closedLate).toMatchObject({ lines: [2, 4], malformed: [{ text: '1,"a\n2,"b"' }] });
  });

  it('include a blank line of a one-column table', async () => {
    expect((await readCsv('id\n1\n\n2\n\n')).rows.flat()).toEqual(['1', null, '2', null]);
    expect(await readCsv('id,\n1,\n,\n')).toMatchObject({ rows: [['1'], [null]], raws: ['1,\n', ',\n'] });
  });

  it.each([1, 1000, undefined])('include separator rows only before another record (blocks of %s)', async (size) => {
    const count = size === undefined ? 70_000 : 300;
    const read = await readCsv(`a,b\n1,2\n${',\n'.repeat(count)}3,4\n${',\r\n'.repeat(count)}`, { blockBytes: size });
    expect([read.rows.length, read.lines.at(-1), read.skipped]).toEqual([count + 2, count + 3, count]);
    expect(read.rows[count]).toEqual([null, null]);
  });
});

describe('options', () => {
  it.each([
    [{ delimiter: '\\t' }, 'a,x\tb\n1,2\t3\n', ['1,2', '3']],
    [{ format: 'tsv' }, 'a,x,y\tb\n1,2,3\t4\n', ['1,2,3', '4']],
    [{ delimiter: '||' }, 'a||b\n1|2||"3||4"\n', ['1|2', '3||4']],
    [{ quote: "'" }, `a,b\n'1,''2',"3\n`, ["1,'2", '"3']],
    [{ quote: '' }, 'a\tb\n"Big" Jim\t"\n', ['"Big" Jim', '"']],
    [{ escape: '\\' }, 'a,b\n"1\\",2",c:\\d\n', ['1",2', 'c:\\d']],
    [{ comment: '#' }, '#x,"\na,b\n#,"\n1,#2\n#3,4\n', ['1', '#2']],
    [{ comment: '//' }, 'a,b\n/1,2\n//3,4\n', ['/1', '2']],
    [{ skipRows: 2 }, 'x,"y\n1,2\na,b\n3,4\n', ['3', '4']],
    [{ header: false }, '1;2\n3;4\n', ['1', '2', '3', '4']],
    [{ nullValues: ['NA', '-'] }, 'a,b\nNA,"-"\nNAN,-1\n', [null, null, 'NAN', '-1']],
    [{ keepQuotedEmpty: true }, 'a,b\n"",\n', ['', null]],
    [{ keepQuotedEmpty: true, escape: '\\', nullValues: ['-'] }, 'a,b\n"",\n-,x\n', ['', null, null, 'x']],
    [{ trim: true }, 'a,b\n 1\u00a0,  " x,y " \n  ," "\n', ['1', 'x,y', null, null]],
    [{ trim: true, escape: '\\' }, 'a,b\n 1\u00a0,  " x,y " \n  ," "\n', ['1', 'x,y', null, null]],
    [{ trim: true, keepQuotedEmpty: true }, 'a,b\n \u00a0," "\n', [null, '']],
  ])('%j', async (options, text, cells) => {
    const { rows, malformed } = await readCsv(text, options);
    expect([rows.flat(), malformed]).toEqual([cells, []]);
  });

  it('name the fields of a file with no header', async () => {
    expect((await readCsv('1,a,x\n', { header: false, declaredColumns: NAMES })).names).toEqual([...NAMES, 'column_3']);
  });

  it.each([{ quote: '""' }, { escape: 'é' }, { delimiter: '' }, { delimiter: '"' }])('refuse %j', (options) =>
    expect(readCsv('a\n', options)).rejects.toThrow(`--${Object.keys(options)[0]}`),
  );
});

describe('limits', () => {
  it.each([1, undefined])('refuse the first record that is too long (blocks of %s)', async (blockBytes) => {
    const text = `a,b\n1,2\n3,4\n5,${'x'.repeat(98)}\r\n6,${'x'.repeat(99)}\n7,8\n`;
    await expect(readCsv(text, { blockBytes, limits: { recordBytes: 100 } })).rejects.toThrow(
      /input, line 5: .* 100 bytes.*--max-record-size/,
    );
  });

  it('end the search for a header', () => expect(readCsv('\n'.repeat(100_002))).rejects.toThrow(/hold no header/));

  it('refuse too many columns', async () => {
    expect((await readCsv('a,b,c\n', { limits: { columns: 3 } })).names).toHaveLength(3);
    await expect(readCsv('a,b,c,d,e\n', { limits: { columns: 3 } })).rejects.toThrow(/5 columns.*--max-columns/);
  });
});
