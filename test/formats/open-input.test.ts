import { execFileSync } from 'node:child_process';
import { createWriteStream, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { RowgateError } from '../../src/data/errors.js';
import { toUtf8 } from '../../src/formats/bytes/to-utf8.js';
import { openCsv } from '../../src/formats/csv/open-csv.js';
import { openInput } from '../../src/formats/open-input.js';
import { formatOfPath, stemOf } from '../../src/formats/registry.js';
import { cutAt, drain, optionsOf, readCsv, sourceOf, streamOf } from './csv/reading.js';

const TEXT = '"sku",item\r\nA1,café 😀\r\n';
const TABLE = { names: ['sku', 'item'], rows: [['A1', 'café 😀']] };
const folder = mkdtempSync(join(tmpdir(), 'rowgate-input-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return { path: join(folder, name) };
}

describe('sources', () => {
  it('reads a file, and tells its progress', async () => {
    const input = await openInput(saved('long.csv', `a,b\n${'1,2\n'.repeat(20_000)}`), optionsOf());
    expect(input.progress()).toBeLessThan(1);
    expect((await drain(input)).rows).toHaveLength(20_000);
    expect(input.progress()).toBe(1);
  });

  it.skipIf(process.platform === 'win32')('reads a named pipe', async () => {
    const path = join(folder, 'pipe');
    execFileSync('mkfifo', [path]);
    createWriteStream(path).end(TEXT);
    expect(await drain(await openInput({ path }, optionsOf()))).toMatchObject(TABLE);
  });

  it.each([
    ['id,item\n', '1,a\n', []],
    ['id,item\n', '1,a\n', ['id', 'item', 'note']],
    ['id\n', '1\n', []],
    ['id\n', '1\n', ['id']],
  ])('gives each record of a slow stream as it comes, and closes while it is silent', async (header, record, names) => {
    const stream = new PassThrough();
    stream.write(header + record);
    const input = await openInput({ stream, name: 'slow' }, optionsOf({ declaredColumns: names }));
    const blocks = input.content.blocks[Symbol.asyncIterator]();
    for (let count = 0; count < 2; count++) {
      expect(Buffer.from((await blocks.next()).value).toString()).toBe(record);
      if (count === 0) stream.write(record);
    }
    await input.close();
    expect(stream.destroyed).toBe(true);
  });

  it('names what it cannot read', async () => {
    await expect(openInput({ path: join(folder, 'no.csv') }, optionsOf())).rejects.toThrow(/no\.csv: there is no such/);
    await expect(openInput({ path: folder }, optionsOf())).rejects.toThrow(/it is a directory/);
    const stream = (async function* () {
      yield Buffer.from('a,b\n1,2\n');
      throw new Error('connection reset');
    })();
    const reading = openInput({ stream, name: 'feed' }, optionsOf()).then(drain);
    await expect(reading).rejects.toThrow("Can't read feed: connection reset.");
  });
});

describe('formats', () => {
  it('come from a path', () => {
    const paths = ['a/b.CSV', 'b.tsv.gz', 'b.ndjson', 'b.c.parquet', 'b.txt'];
    expect(paths.map(formatOfPath)).toEqual(['csv', 'tsv', 'jsonl', 'parquet', undefined]);
    expect(paths.map(stemOf)).toEqual(['b', 'b', 'b', 'b.c', 'b']);
  });

  it.each([
    ['x', '{"a":1}\n', 'jsonl'],
    ['x', '\ufeff\n [\n{"a":1}]', 'json'],
    ['x', '[id],[name]\n1,2\n', 'csv'],
    ['x', 'PAR1,PAR2\n1,2\n', 'csv'],
    ['x', gzipSync('{"a":1}\n'), 'jsonl'],
    ['x.json', '{"a":1}\n{"a":2}\n', 'jsonl'],
    ['x.json', '[{"a":1}]', 'json'],
    ['x.tsv', 'a\tb\n', 'tsv'],
  ])('of %s holding %j', async (name, content, format) => {
    const input = await openInput(saved(name, content), optionsOf());
    await input.close();
    expect(input.format).toBe(format);
  });

  it('yield to the option', async () => {
    expect((await readCsv('{"a"\n1\n', { format: 'csv' })).names).toEqual(['{"a"']);
  });

  it('that are not read are named', () => expect(readCsv(Buffer.from('fd377a585a00', 'hex'))).rejects.toThrow(/xz/));
});

describe('gzip', () => {
  const zipped = gzipSync(TEXT);

  it('reads every member, and ignores padding', async () => {
    const members = [gzipSync(TEXT.slice(0, 15)), gzipSync(TEXT.slice(15)), Buffer.alloc(600_000)];
    expect(await readCsv(Buffer.concat(members))).toMatchObject(TABLE);
  });

  it('refuses a file cut at any byte', async () => {
    for (let length = 2; length < zipped.length; length++) {
      await expect(readCsv(zipped.subarray(0, length))).rejects.toThrow(/input: the gzip data is truncated/);
    }
  });

  it.each([
    ['a wrong checksum', Buffer.from(zipped).fill(1, zipped.length - 8, zipped.length - 4)],
    ['a damaged second member', Buffer.concat([zipped, Buffer.from(zipped).fill(0, 0, 1)])],
    ['a truncated second member', Buffer.concat([zipped, zipped.subarray(0, 1)])],
    ['text after the end', Buffer.concat([zipped, Buffer.from('A2,nut\n')])],
  ])('refuses %s', (_fault, bytes) => expect(readCsv(bytes)).rejects.toBeInstanceOf(RowgateError));

  it('reads or refuses a small file as it does a stream', async () => {
    const more = gzipSync('A2,nut\n');
    const piece = fc.oneof(
      fc.constantFrom(more, gzipSync(''), Buffer.alloc(3), Buffer.from('A3,bolt\n')),
      fc.nat(more.length).map((length) => more.subarray(0, length)),
      fc.nat(more.length - 1).map((at) => Buffer.from(more).fill(7, at, at + 1)),
    );
    const outcome = (source) =>
      openInput(source, optionsOf())
        .then(drain)
        .then(
          ({ rows }) => rows,
          ({ message }) => /the gzip data is truncated or corrupt/.exec(message)[0],
        );
    const property = fc.asyncProperty(fc.array(piece, { maxLength: 3 }), async (pieces) => {
      const bytes = Buffer.concat([zipped, ...pieces]);
      expect(await outcome(saved('small.csv.gz', bytes))).toEqual(await outcome(streamOf(bytes)));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('reads a small file that holds megabytes of text', async () => {
    const file = saved('dense.csv.gz', gzipSync(`a,b\n${`1,${'x'.repeat(997)}\n`.repeat(3000)}`));
    expect((await drain(await openInput(file, optionsOf()))).rows).toHaveLength(3000);
  });

  it.each(['', 'a,b\n1,2\n3,"'])('stops an endless record after %j at the limit', async (start) => {
    const member = gzipSync('x'.repeat(2 ** 20));
    const stream = (async function* () {
      for (yield gzipSync(start); ; ) yield member;
    })();
    const reading = openInput({ stream, name: 'bomb' }, optionsOf({ limits: { recordBytes: 2 ** 21 } })).then(drain);
    await expect(reading).rejects.toThrow(/--max-record-size/);
  });
});

describe('encodings', () => {
  const utf16 = (text) => Buffer.from(text, 'utf16le');

  it.each([
    ['UTF-8 with a BOM', Buffer.from(`\ufeff${TEXT}`), undefined, TABLE],
    ['UTF-16LE with a BOM', utf16(`\ufeff${TEXT}`), 'latin1', TABLE],
    ['UTF-16BE with a BOM', utf16(`\ufeff${TEXT}`).swap16(), undefined, TABLE],
    ['UTF-16LE', utf16(TEXT), undefined, TABLE],
    ['UTF-16BE', utf16(TEXT).swap16(), 'utf-16', TABLE],
    ['UTF-16 with little ASCII', utf16('氏名,年齢\n表,1\n'), undefined, { rows: [['表', '1']] }],
    ['UTF-16 whose zero bytes mislead', utf16('一一一\n上\n'), undefined, { rows: [['上']] }],
    ['windows-1252', Buffer.from('a\ncaf\xe9 \x80\x93\n', 'latin1'), 'windows-1252', { rows: [['café €“']] }],
    ['Shift JIS', Buffer.from('a\n\x95\x5c\n', 'latin1'), 'cp932', { rows: [['表']] }],
  ])('reads %s at every cut', async (_name, bytes, encoding, table) => {
    for (let at = 0; at < bytes.length; at++) {
      const { source } = await toUtf8(sourceOf(cutAt(bytes, [at])), optionsOf({ encoding }));
      expect(await drain(await openCsv(source, optionsOf()))).toMatchObject(table);
    }
  });

  it.each([1, undefined])('names the line that is not UTF-8 (blocks of %s)', async (blockBytes) => {
    const bytes = Buffer.from('a,b\r\n1,"x\r\ny"\r\n2,z\r\n3,caf\xe9\r\n', 'latin1');
    await expect(readCsv(bytes, { blockBytes })).rejects.toThrow(/input, line 5: the text is not UTF-8.*--encoding/);
  });

  it('refuses UTF-16 that is cut short, UTF-32, and an unknown name', async () => {
    await expect(readCsv(utf16(TEXT).subarray(0, -1))).rejects.toThrow(/line 2: the text is not utf-16le/);
    await expect(readCsv(Buffer.from('fffe000061000000', 'hex'))).rejects.toThrow(/UTF-32/);
    await expect(openInput(streamOf(TEXT), optionsOf({ encoding: 'klingon' }))).rejects.toThrow(/"klingon" is not/);
  });
});
