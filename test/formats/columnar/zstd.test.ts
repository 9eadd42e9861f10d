import { readFileSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { decompress } from 'fzstd';
import { parquetMetadata } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { expect, it } from 'vitest';
import { decompressZstd } from '../../../src/formats/columnar/zstd.js';
import { viewOf, withArena } from '../../../src/wasm/arena.js';
import { scratchFolder } from './read-table.js';

const path = `${scratchFolder()}/t.parquet`;
const duckdb = await (await DuckDBInstance.create()).connect();

/** Frames as the reference library writes them: the first page of each column. */
async function framesOf(rows, level) {
  const columns = [
    'i',
    'hash(i)',
    'hash(i) % 200',
    '0::bigint',
    'i // 1000 * 0.01::double',
    'md5(i::text)',
    "'user' || hash(i) % 5000 || '@example.' || ['com', 'org'][i % 2 + 1]",
    'repeat(chr(97 + (hash(i) % 3)::int), (hash(i, 1) % 40)::int)',
    "if(i % 2000 = 7, repeat('long run ', 9000), bin(hash(i) % 99))",
    "translate(md5(i::text), '0123456789abcdef', chr(1) || chr(2) || chr(3) || chr(4) || repeat(chr(5), 12))",
  ];
  await duckdb.run(`copy (select ${columns} from range(${rows}) t(i)) to '${path}'
    (compression zstd, compression_level ${level}, dictionary_size_limit 0)`);
  const file = new Uint8Array(readFileSync(path));
  return parquetMetadata(file.buffer).row_groups[0].columns.map(({ meta_data }) => {
    const reader = { view: viewOf(file), offset: Number(meta_data.data_page_offset) };
    const { compressed_page_size: size } = parquetHeader(reader);
    return file.subarray(reader.offset, reader.offset + size);
  });
}

const unpack = (frame, size) => Buffer.from(decompressZstd(frame, new Uint8Array(size)));

it.each([
  [1, 3],
  [20, 3],
  [400, 19],
  [20_000, -5],
  [20_000, 3],
  [9000, 16],
])('decompresses %i rows at level %i as fzstd does', async (rows, level) => {
  for (const frame of await framesOf(rows, level)) {
    const expected = decompress(frame);
    expect(unpack(frame, expected.length).equals(expected)).toBe(true);
    for (const size of [expected.length - 1, expected.length + 1])
      expect(() => unpack(frame, size)).toThrow('Zstandard');
  }
});

it('joins frames, and passes over checksums and skippable frames', () => {
  const magic = [0x28, 0xb5, 0x2f, 0xfd];
  const rawWithChecksum = [...magic, 0x24, 2, 0x11, 0, 0, 97, 98, 1, 2, 3, 4];
  const skippable = [0x53, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9];
  const repeated = [...magic, 0, 0, 0x1b, 0, 0, 99];
  expect(unpack(Uint8Array.of(...rawWithChecksum, ...skippable, ...repeated), 5).toString()).toBe('abccc');
});

it('refuses a damaged frame or stays within its output', async () => {
  const frames = (await framesOf(300, 9)).map((frame) => ({ frame, size: decompress(frame).length }));
  const place = fc.oneof(fc.noBias(fc.nat()), fc.nat(90));
  let refused = 0;
  const property = fc.property(
    fc.constantFrom(...frames),
    place,
    fc.integer({ min: 1, max: 255 }),
    ({ frame, size }, at, flip) =>
      withArena((arena) => {
        const around = arena.filledBytes(size + 512, 0xa5);
        try {
          decompressZstd(
            frame.with(at % frame.length, frame[at % frame.length] ^ flip),
            around.subarray(128, 128 + size),
          );
        } catch (error) {
          expect(error.message).toContain('not valid Zstandard');
          refused++;
        }
        expect([...around.subarray(0, 128), ...around.subarray(128 + size + 64)].every((byte) => byte === 0xa5)).toBe(
          true,
        );
      }),
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(refused).toBeGreaterThan(1000);
});
