import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { piped, readTable, visitBatches } from '../columnar/read-table.js';

const read = (text, options = {}, name = 'a.jsonl') => readTable(piped(text, name), { names: ['a'], ...options });

describe('values', () => {
  it('keeps the text of numbers, and tells them from strings', async () => {
    const values = ['9007199254740993', '19.990', '1E+2', '-0', 'true', '"007"', '""', '"\\"12\\""', 'null'];
    const text = values.map((value) => `{"a":${value}}\n`).join('');
    expect((await read(text)).cells.a).toEqual([...values.slice(0, 5), '007', '', '"12"', null]);
    await visitBatches(piped(text, 'a.jsonl'), {}, (batch) => {
      expect(values.map((_, row) => Number(batch.column('a').isJsonLiteral(row))).join('')).toBe('111110000');
    });
  });

  it('unescapes keys and values', async () => {
    const { cells } = await read(String.raw`{"\u0061":"caf\u00e9 \ud83d\ude00\n\\\/"}`);
    expect(cells.a).toEqual(['café 😀\n\\/']);
  });

  it('reaches nested fields, and gives nested values as compact JSON', async () => {
    const text = '{"a": {"z": 1.0, "n": [ "x y", {"z": 9} ]}}\n{"a.z":2,"a":{"z":0}}\n{"A":{"Z":3}}\n{"a":[{"z":4}]}\n';
    expect((await read(text, { names: ['a.z', 'a'] })).cells).toEqual({
      'a.z': ['1.0', '2', '3', null],
      a: ['{"z":1.0,"n":["x y",{"z":9}]}', '{"z":0}', '{"Z":3}', '[{"z":4}]'],
    });
  });

  it('matches keys in any order and loosely, but never guesses between two', async () => {
    const text = '{"b":0,"order_id":1}\n{"Order ID":2}\n{"ORDER_ID":0,"order_id":3,"__proto__":4}\n';
    const { cells } = await read(text, { names: ['order_id', '__proto__'] });
    expect(Object.values(cells)).toEqual([
      ['1', '2', '3'],
      [null, null, '4'],
    ]);
    await expect(read('{"A":1," a":2}')).rejects.toThrow('both "A" and " a"');
  });

  it('applies trim and null values', async () => {
    const reading = { trim: true, nullValues: ['NA', '-999'] };
    expect((await read('{"a":" x "}\n{"a":" NA"}\n{"a":-999}', { reading })).cells.a).toEqual(['x', null, null]);
  });

  it('counts no field that only a malformed record has', async () => {
    await visitBatches(piped('{"a":1}\n{"b":1,}\n', 'a.jsonl'), {}, (batch) => {
      expect([batch.columnNames(), batch.column('b')]).toEqual([['a'], undefined]);
    });
  });
});

describe('JSON Lines', () => {
  it.each([
    ['{"a":1,"a":2}', 'the key "a" more than once'],
    ['{"a":{"z":1,"\\u007a":2}}', 'the key "z" more than once'],
    ['{"a":1', 'ends before its object is closed'],
    ['{"a":"x', 'ends before its object is closed'],
    ['{"a":1,}', 'expected a key in double quotes at character 8'],
    ['{"a":007}', 'leading zero'],
    ['{"a":NaN}', 'JSON has no NaN'],
    ['{"a":"\t"}', 'control character'],
    ['{"a":"C:\\x"}', 'no valid escape'],
    ['{"a":"\\ud800"}', 'half of a surrogate pair'],
    ['{"a":1} x', 'more text follows'],
    ['[1]', 'a JSON array, not an object'],
    ['null', 'a JSON null, not an object'],
    ['// exported', 'a comment'],
    ['id,name', 'not a JSON object'],
  ])('calls %s malformed, first or later, and goes on', async (line, reason) => {
    const table = await read(`${line}\n{"a":5}\n${line}\r\n{"a":6}`);
    expect(table.cells.a).toEqual([null, '5', null, '6']);
    expect(table.malformed).toEqual(
      [0, 2].map((row) => ({ row, text: line, reason: expect.stringContaining(reason) })),
    );
  });

  it('gives the same records, lines and bytes wherever it is cut', async () => {
    const text = '\ufeff{"a":"é"}\r\n\r\n  \n{"a":2}\r\ufeff{"a":3} \n{"a":4}';
    for (let size = 1; size < 50; size++) {
      const table = await readTable(piped(text, 'a.jsonl', size), { names: ['a'], blockBytes: size });
      expect(table).toMatchObject({ cells: { a: ['é', '2', '3', '4'] }, lines: [1, 4, 5, 6], skipped: 2 });
      expect(table.raw).toEqual(['{"a":"é"}\r\n', '{"a":2}\r', '\ufeff{"a":3} \n', '{"a":4}']);
    }
  });

  it('gives a record as soon as its line is whole', async () => {
    const first = {};
    const seen = new Promise((resolve) => Object.assign(first, { resolve }));
    async function* stream() {
      yield Buffer.from('{"a":1}\n{"a"');
      await seen;
      yield Buffer.from(':2}\n');
    }
    const lengths = [];
    await visitBatches({ stream: stream(), name: 'stdin' }, {}, (batch) => first.resolve(lengths.push(batch.length)));
    expect(lengths).toEqual([1, 1]);
  });

  it.each(['{}\n'.repeat(70_000), `[${'{},'.repeat(69_999)}{}]`])('keeps batches within their limit', async (text) => {
    const lengths = [];
    await visitBatches(piped(text, 'a.json', text.length), {}, (batch) => lengths.push(batch.length));
    expect(Math.max(...lengths)).toBeLessThanOrEqual(65_536);
    expect(lengths.reduce((a, b) => a + b)).toBe(70_000);
  });
});

describe('other layouts', () => {
  it.each([
    ['an array', '\n[\r\n {"a":\r\n"]"},\n\n{"a":"\\""}\n]\n', [3, 6]],
    ['arrays in a row', '[{"a":"]"}]\n[]\n[{"a":"\\""},]', [1, 3]],
    ['pretty-printed objects', '{\n  "a": "]"\n}\n{\n  "a": "\\""\n}', [1, 4]],
    ['objects on one line', '{"a":"]"}{"a":"\\""}', [1, 1]],
    ['lines that end in commas', '{"a":"]"},\n{"a":"\\""},\n', [1, 2]],
  ])('reads %s under either extension, wherever it is cut', async (_, text, lines) => {
    for (let size = 1; size <= text.length; size++) {
      const table = await readTable(piped(text, size % 2 ? 'a.json' : 'a.jsonl', size), {
        names: ['a'],
        blockBytes: size,
      });
      expect(table).toMatchObject({ cells: { a: [']', '"'] }, lines, malformed: [] });
      expect(table.raw[0]).toMatch(/^\{\s*"a":\s*"\]"\s*\}\n$/);
    }
  });

  it('calls a bad element malformed', async () => {
    const { cells, malformed } = await read('[1, {"a":x}, "s", {"a":2}, null]', {}, 'a.json');
    expect(cells.a).toEqual([null, null, null, '2', null]);
    expect(malformed.map(({ text }) => text)).toEqual(['1', '{"a":x}', '"s"', 'null']);
  });

  it('refuses an array cut at any byte', async () => {
    const text = '[{"a":1}, {"a":"x"}, 12]';
    for (let length = 1; length < text.length; length++) {
      await expect(read(text.slice(0, length), {}, 'a.json')).rejects.toThrow('line 1: the JSON array is never closed');
    }
  });

  it.each([
    ['[{"a":1}\n{"a":2}]', 'line 2: expected a comma'],
    ['```json\n[\n{"a":1}]\n```', 'a Markdown fence'],
    ['[{"a":1}]\nx', 'line 2: more text follows'],
    ['{\n"a":1}\n{\n"a":', 'line 3: the record that starts here is never closed'],
  ])('refuses %j', async (text, message) => {
    await expect(read(text, {}, 'a.json')).rejects.toThrow(message);
  });
});

describe.each([
  ['lines', (record) => `{"a":1}\n${record}\n`],
  ['array', (record) => `[{"a":1},\n${record}]`],
])('limits in %s', (_, around) => {
  const nested = (depth) => `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;

  it('takes 256 levels and no more', async () => {
    expect((await read(around(nested(256)))).malformed).toEqual([]);
    await expect(read(around(nested(257)))).rejects.toThrow('--max-json-depth');
  });

  it('refuses too many fields', async () => {
    await expect(read(around('{"a":1,"b":2,"c":3}'), { limits: { columns: 2 } })).rejects.toThrow('--max-columns');
  });

  it('refuses a long record at any block size', async () => {
    for (const blockBytes of [8, 2 ** 20]) {
      const options = { blockBytes, limits: { recordBytes: 50 } };
      await expect(read(around(`{"a":"${'x'.repeat(50)}"}`), options)).rejects.toThrow('--max-record-size');
    }
  });

  it('refuses a zipped record that never ends', async () => {
    const filler = gzipSync(Buffer.alloc(2 ** 20, 'x'));
    async function* stream() {
      yield gzipSync(around('{"a":"@').split('@')[0]);
      while (true) yield filler;
    }
    await expect(readTable({ stream: stream(), name: 'stdin' })).rejects.toThrow('stdin, line 2: a record is longer');
  });

  it('refuses bytes that are not UTF-8, unless told their encoding', async () => {
    const bytes = Buffer.from(around('{"a":"café"}'), 'latin1');
    await expect(read(bytes)).rejects.toThrow(/line 2: .*--encoding/);
    expect((await read(bytes, { reading: { encoding: 'latin1' } })).cells.a).toEqual(['1', 'café']);
  });
});
