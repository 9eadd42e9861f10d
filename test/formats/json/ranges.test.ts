import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DEFAULT_LIMITS } from '../../../src/data/reading-options.js';
import { openInput } from '../../../src/formats/open-input.js';
import { batchesOf } from '../../../src/formats/read-batches.js';
import { createDecoder } from '../../../src/formats/registry.js';
import { scratch } from '../../support/cli.js';
import { cellsOf, piped, readTable, scratchFolder, visitBatches } from '../columnar/read-table.js';
import { withoutWebAssembly } from '../csv/reading.js';

const folder = scratchFolder();
const names = ['a', 'b', 'b.c'];
const OPTIONS = { reading: {}, declaredColumns: [], limits: DEFAULT_LIMITS };

function fileOf(content, name = 'a.jsonl') {
  const path = join(folder, name);
  writeFileSync(path, content);
  return { path };
}

/** What a reader gives, or its error. */
async function outcome(source, options) {
  try {
    const { input, ...table } = await readTable(source, { names, ...options });
    return { ...table, notices: input.notices };
  } catch (error) {
    return error.message;
  }
}

/** Reads each range as a worker does, knowing neither its first record nor its line. */
async function guessedRecords(source, blockBytes) {
  const input = await openInput(source, { ...OPTIONS, blockBytes });
  const decoder = await createDecoder(structuredClone(input.content.decoder));
  const found = { raw: [], lines: [], a: [] };
  let line = 1;
  for (const range of input.content.blocks) {
    for (const batch of decoder.batches(range, undefined)) {
      found.a.push(...cellsOf(batch, 'a'));
      found.lines.push(...Array.from(batch.lines(), (own) => line + own));
      for (let row = 0; row < batch.length; row++) found.raw.push(Buffer.from(batch.raw(row)).toString());
      line += batch.lineCount;
    }
  }
  await input.close();
  return found;
}

const SHORT_LINES = [
  '{"a":1,"b":"x"}',
  '{"a":2.5,"b":"é\\n\\"😀"}',
  '{"b": {"c": [1, {"d": 2}]}, "a": null} ',
  '\ufeff {"A":true}',
  '{}',
  '',
  ' \t',
  '{"a":1,"b":"x',
  '{"a":1,"a":2}',
  '{"a":1,"stray":01}',
  '{"a":1}{"a":2}',
  '"b":"x"}',
  '\0',
];
const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const textOf = (line) =>
  fc
    .tuple(fc.array(fc.tuple(line, lineEnd), { maxLength: 8 }), fc.option(line, { nil: '' }))
    .map(([lines, last]) => `{"a":0}\n${lines.flat().join('')}${last}`);

async function expectSameAsStream(text, blockSizes) {
  const source = fileOf(text);
  const expected = await outcome(piped(text, source.path));
  const { raw, lines, cells } = expected;
  for (const blockBytes of blockSizes) {
    expect(await outcome(source, { blockBytes })).toEqual(expected);
    expect(await guessedRecords(source, blockBytes)).toEqual({ raw, lines, a: cells.a });
  }
}

describe('a file read in ranges gives what a stream gives', () => {
  it('with malformed lines, blank lines and any line end on every boundary', async () => {
    const property = fc.asyncProperty(
      textOf(fc.constantFrom(...SHORT_LINES)),
      fc.integer({ min: 2, max: 60 }),
      (text, size) => expectSameAsStream(text, [1, size]),
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('with records that run far past their range', async () => {
    const long = fc
      .tuple(fc.constantFrom('{"a":"@"}', '{"a":"\\t@', '{"a":1}_', '_'), fc.integer({ min: 4000, max: 20_000 }))
      .map(([shape, size]) => shape.replace('@', 'x'.repeat(size)).replace('_', ' '.repeat(size)));
    const text = textOf(fc.oneof(long, fc.constantFrom(...SHORT_LINES)));
    const property = fc.asyncProperty(text, fc.integer({ min: 100, max: 9000 }), (text, size) =>
      expectSameAsStream(text, [size]),
    );
    await fc.assert(property, { seed: 2, numRuns: 40 });
  });

  it('wherever the text that is read beyond a range stops in a record or its line end', async () => {
    const sizes = Array.from({ length: 40 }, (_, at) => 100 + at);
    for (const end of ['\r\n', '\r', '\n']) {
      await expectSameAsStream(`{"a":0}\n{"b":"${'é'.repeat(2100)}","a":1.5}${end}{"a":2}${end}`, sizes);
    }
  });

  it('with records whose fields outgrow the space that they first get', async () => {
    const wide = (prefix) =>
      JSON.stringify({ b: Object.fromEntries(Array.from({ length: 900 }, (_, at) => [prefix + at, 0])), a: '\n' });
    const records = ['{"a":0}', wide('"'), wide('k'), wide('"')];
    await expectSameAsStream(records.join('\n'), [50, 2 ** 20]);
    for (const text of [records.join('\n'), `[${records}]`]) {
      const { cells } = await readTable(fileOf(text), { names: ['a', 'b.k899'] });
      expect(cells).toEqual({ a: ['0', '\n', '\n', '\n'], 'b.k899': [null, null, '0', null] });
    }
  });

  it('with the first of several errors', async () => {
    const limits = { recordBytes: 30, jsonDepth: 2, columns: 2 };
    const fatal = [`{"a":"${'x'.repeat(30)}"}`, '{"a":[[1]]}', '{"a":1,"b":2,"c":3}', '{"a":"\xff"}'];
    const property = fc.asyncProperty(
      fc.shuffledSubarray(fatal, { minLength: 1 }),
      lineEnd,
      fc.integer({ min: 1, max: 80 }),
      async (lines, end, blockBytes) => {
        const bytes = Buffer.from(['{"a":0}', '', '{"a"', ...lines].join(end), 'latin1');
        const source = fileOf(bytes);
        const expected = await outcome(piped(bytes, source.path), { limits });
        expect(expected).toContain('a.jsonl, line 4: ');
        expect(await outcome(source, { limits, blockBytes })).toBe(expected);
        expect(await outcome(piped(bytes, source.path, blockBytes), { limits, blockBytes })).toBe(expected);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });

  it('with the notice on an object that wraps the records', async () => {
    const wrapper = '{"data":[{"a":1}]}\n';
    expect((await outcome(fileOf(`${wrapper}\n`))).notices).toEqual([expect.stringContaining('is one JSON object')]);
    const { input } = await readTable(fileOf(wrapper.repeat(2)), { blockBytes: wrapper.length });
    expect([input.notices, input.content.blockCount]).toEqual([[], 2]);
  });
});

it('names the same line in an error on any number of threads', () => {
  const run = scratch({
    'schema.yml': 'version: 2\nmodels:\n  - name: t\n    columns:\n      - name: a\n        data_tests: [not_null]\n',
    't.jsonl': `${'{"a":1}\r\n\n'.repeat(200_000)}{"a":[[1]]}\n${'{"a":[[[1]]]}\n'.repeat(1000)}`,
  });
  for (const threads of ['1', '3']) {
    const flags = ['--threads', threads, '--block-size', '1k', '--max-json-depth', '2'];
    expect(run.run(['test', 't.jsonl', '--rules', 'schema.yml', ...flags]).stderr).toContain(
      't.jsonl, line 400001: a record is nested',
    );
  }
});

it('keeps apart the batches of inputs that are read in turns', async () => {
  const sources = [
    fileOf('{"a":1}\n{"a":2}\n'),
    fileOf('[{"b":0,"a":"3"},{"a":4}]', 'b.json'),
    fileOf("a\n'5'\n6\n", 'c.csv'),
  ];
  const inputs = await Promise.all(sources.map((source) => openInput(source, { ...OPTIONS, reading: { quote: "'" } })));
  const readers = inputs.map(batchesOf);
  const batches = [];
  for (const reader of readers) batches.push((await reader.next()).value);
  const numbers = batches.map((batch) => [...batch.column('a').numbers({ kind: 'float' }).values]);
  expect(numbers.flat()).toEqual([1, 2, 3, 4, 5, 6]);
  await Promise.all([...readers.map((reader) => reader.return()), ...inputs.map((input) => input.close())]);
});

it('calls integers standard only if every one in the batch is', async () => {
  for (const [odd, areStandard] of [
    ['7', true],
    ['"007"', false],
    ['7.0', false],
    ['-0', false],
  ]) {
    await visitBatches(fileOf(`{"a":${odd}}\n${'{"a":1}\n'.repeat(300)}`), {}, (batch) => {
      expect(batch.column('a').numbers({ kind: 'scaled', scale: 0 }).areStandard).toBe(areStandard);
    });
  }
});

it('finds a column among records that mostly repeat their keys', async () => {
  const usual = fc.constantFrom({ b: 1, a: 'xy' }, { b: 1, a: 2.5 }, { b: 1, a: null }, { b: 1, a: '' });
  const other = fc.constantFrom({ a: 3 }, { b: 1 }, { b: 1, a: [4] }, { b: 1, c: 5 }, { b: { a: 6 } });
  const record = fc.oneof({ arbitrary: usual, weight: 8 }, other);
  const property = fc.asyncProperty(fc.array(record, { minLength: 5, maxLength: 400, size: 'max' }), (records) =>
    visitBatches(fileOf(records.map((each) => `${JSON.stringify(each)}\n`).join('')), {}, (batch) => {
      const values = records.map(({ a }) => a ?? null);
      const texts = values.map((value) =>
        value === null || typeof value === 'string' ? value : JSON.stringify(value),
      );
      expect(cellsOf(batch, 'a')).toEqual(texts);
      const column = batch.column('a');
      expect(column.spans().size).toBe(texts.join('').length);
      expect(values.map((_, row) => column.isJsonLiteral(row))).toEqual(
        values.map((value, row) => value !== texts[row]),
      );
    }).then(() => {}),
  );
  await fc.assert(property, { seed: 4, numRuns: 20 });
});

it('keeps batches to the limit that is asked for', async () => {
  const text = '{"a":1}\r\n'.repeat(7);
  for (const source of [fileOf(text), piped(text, 'a.jsonl')]) {
    const input = await openInput(source, OPTIONS);
    input.content.limitRecords(3);
    const lengths = [];
    for await (const batch of batchesOf(input)) lengths.push(batch.length);
    expect(lengths).toEqual([3, 3, 1]);
    await input.close();
  }
});

it.each(['{"a":1}\n', '[{"a":1}]'])('says that %j needs WebAssembly', async (text) => {
  expect(await withoutWebAssembly(() => outcome(fileOf(text)))).toContain('Reading JSON needs WebAssembly');
});
