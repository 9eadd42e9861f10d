import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MAX_BATCH_LENGTH } from '../../../src/data/batch.js';
import { openCsv } from '../../../src/formats/csv/open-csv.js';
import { scannerOf } from '../../../src/formats/csv/syntax.js';
import { createDecoder } from '../../../src/formats/registry.js';
import { cutAt, drain, optionsOf, sourceOf, spanTexts, withoutWebAssembly } from './reading.js';

const LINE_ENDS = ['\r\n', '\n', '\r'];
const pieces = ['a', '7', ' ', ',', ';', '\t', '|', '"', '\\', '\n', '\r\n', '\r', 'é', '😀', 'sixteen letters.'];
const cell = fc.record({ text: fc.string({ unit: fc.constantFrom(...pieces), maxLength: 7 }), quoted: fc.boolean() });
const tables = fc.integer({ min: 2, max: 5 }).chain((width) =>
  fc.record({
    width: fc.constant(width),
    delimiter: fc.constantFrom(',', ',', ';', '\t', '|', '§', '::'),
    escape: fc.constantFrom('"', '"', '"', '\\'),
    rows: fc.array(
      fc.record({
        cells: fc.oneof(
          { weight: 6, arbitrary: fc.array(cell, { minLength: width, maxLength: width }) },
          fc.array(cell, { maxLength: 7 }),
        ),
        end: fc.constantFrom(...LINE_ENDS),
      }),
      { maxLength: 25, size: 'max' },
    ),
    lastEnd: fc.constantFrom('', ...LINE_ENDS),
  }),
);

function write({ width, delimiter, escape: mark, rows, lastEnd }) {
  const field = ({ text, quoted }) =>
    quoted || /^"|[\r\n]/.test(text) || text.includes(delimiter)
      ? `"${text.replace(mark === '"' ? /"/g : /["\\]/g, (found) => mark + found)}"`
      : text;
  const full = (prefix) => Array.from({ length: width }, (_, index) => prefix + index).join(delimiter);
  const body = rows.map(({ cells, end }) => cells.map(field).join(delimiter) + end).join('');
  return `${full('c')}\n${full('first')}\n${body}${full('last')}${lastEnd}`;
}

/** What csv-parse reads, under rowgate's rules for blank, empty and ragged rows. */
function reference(text, { width, delimiter, escape: mark }) {
  const options = {
    delimiter,
    escape: mark,
    record_delimiter: LINE_ENDS,
    relax_quotes: true,
    relax_column_count: true,
  };
  const bytes = Buffer.from(text);
  const [header, ...records] = parse(bytes, { ...options, info: true });
  const expected = { rows: [], lines: [], raws: [], skipped: 0, malformed: [] };
  let start = header.info.bytes;
  for (const { record, info } of records) {
    const raw = bytes.toString('utf8', start, info.bytes);
    const line = bytes.toString('utf8', 0, start).split(/\r\n|\n|\r/).length;
    start = info.bytes;
    const isEmpty = raw.replaceAll(delimiter, '').trim() === '';
    if (isEmpty && record.length === 1) {
      expected.skipped++;
      continue;
    }
    expected.rows.push(record.length === width ? record.map((field) => field || null) : Array(width).fill(null));
    expected.lines.push(line);
    expected.raws.push(raw);
    if (record.length !== width && !isEmpty) expected.malformed.push({ line, text: raw.replace(/\r?\n$|\r$/, '') });
  }
  return expected;
}

describe.each([
  ['WebAssembly', (work) => work()],
  ['JavaScript', withoutWebAssembly],
])('the scanner in %s', (engine, run) => {
  const read = (chunks, options) => run(async () => drain(await openCsv(sourceOf(chunks), optionsOf(options))));

  it('is the one that runs', async () => {
    const { content } = await openCsv(sourceOf(['a,b\n']), optionsOf());
    expect(await run(() => scannerOf(content.decoder)() !== undefined)).toBe(engine === 'WebAssembly');
  });

  it('equals csv-parse on any table, chunks and block size', async () => {
    const blockSizes = fc.constantFrom(1, 30, 64, 200, undefined, undefined);
    await fc.assert(
      fc.asyncProperty(tables, fc.array(fc.nat(), { maxLength: 4 }), blockSizes, async (table, cuts, blockBytes) => {
        const text = write(table);
        const options = { delimiter: table.delimiter, escape: table.escape, blockBytes };
        expect(await read(cutAt(Buffer.from(text), cuts), options)).toMatchObject(reference(text, table));
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  it('equals csv-parse at every chunk split and every block size', async () => {
    const text =
      'id,state\r\n1,café\r\n2,"a\r\nb ""c"", d"\n3,pipe 3" wide\r,\n\n4,5,6\r\n"",""""\r\n' +
      `5,"${'long, '.repeat(12)}"\r\n6,end\r`;
    const bytes = Buffer.from(text);
    const expected = reference(text, { width: 2, delimiter: ',', escape: '"' });
    for (let at = 0; at <= bytes.length; at++) {
      expect(await read(cutAt(bytes, [at]), {})).toMatchObject(expected);
      expect(await read([bytes], { blockBytes: at })).toMatchObject(expected);
    }
  });

  it('reads each kind of mark at each place in a 64-byte step', async () => {
    for (let size = 1; size <= 70; size++) {
      const text = `a,b\n1,2\n${'x'.repeat(size)},"q""\r\n"\r\n"",s"t\r\n7,8\r9,\r\n3,4`;
      expect(await read([text], {})).toMatchObject(reference(text, { width: 2, delimiter: ',', escape: '"' }));
    }
  });

  it('keeps a batch of short records within the longest length', async () => {
    const lengths = await run(async () => {
      const { content } = await openCsv(sourceOf([`n\n${'1\n'.repeat(200_000)}`]), optionsOf());
      const decoder = await createDecoder(content.decoder);
      const found = [];
      for await (const block of content.blocks) for (const batch of decoder.batches(block, 1)) found.push(batch.length);
      return found;
    });
    expect(Math.max(...lengths)).toBe(MAX_BATCH_LENGTH);
    expect(lengths.reduce((a, b) => a + b)).toBe(200_000);
  });

  it('reads the expected columns as it scans, though later records are far shorter than the first', async () => {
    const { content } = await openCsv(sourceOf(['n,t,q\n']), optionsOf());
    const decoder = await run(() => createDecoder(content.decoder));
    const texts = Array.from({ length: 30_000 }, (_, row) => 'xyz'[row % 3].repeat(row < 900 ? row % 150 : row % 3));
    const quoted = texts.map((_, row) => (row === 20_000 ? 'a"b' : 'c'));
    const lines = texts.map((text, row) => `${row},${text},"${quoted[row].replace('"', '""')}"\n`);
    for (const length of [2, texts.length]) {
      for (const batch of decoder.batches(Buffer.from(lines.slice(0, length).join('')), 1)) {
        const { values } = batch.column('n').numbers({ kind: 'scaled', scale: 0 });
        expect(values.join()).toBe(Array.from({ length }, (_, row) => row).join());
        expect([...spanTexts(batch.column('t').spans(), length)].join()).toBe(texts.slice(0, length).join());
        expect([...spanTexts(batch.column('q').spans(), length)].join()).toBe(quoted.slice(0, length).join());
      }
    }
  });

  it('keeps every view valid while the batch is on loan', async () => {
    const { content } = await openCsv(sourceOf(['n,t\n']), optionsOf());
    const decoder = await run(() => createDecoder(content.decoder));
    Array.from(decoder.batches(Buffer.from('1,a\n'), 1));
    const batch = decoder.batches(Buffer.from('7,"a""b"\n'.repeat(50_000)), 1).next().value;
    const readings = Array.from({ length: 12 }, (_, scale) => batch.column('n').numbers({ kind: 'scaled', scale }));
    const texts = batch.column('t').spans();
    const digits = batch.column('n').spans();
    expect(readings.map(({ values }) => [...new Set(values)])).toEqual(readings.map((_, scale) => [7 * 10 ** scale]));
    expect([...new Set(spanTexts(texts, 50_000))]).toEqual(['a"b']);
    expect([...new Set(spanTexts(digits, 50_000))]).toEqual(['7']);
  });
});
