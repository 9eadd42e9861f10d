import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { RowgateError } from '../../../src/data/errors.js';
import { doubleText, widenSingle } from '../../../src/formats/columnar/doubles.js';
import { piped, readTable, visitBatches } from './read-table.js';

const fixture = (name) => join(import.meta.dirname, 'fixtures', name);

/** Each column's first and last cell. The one between is NULL. */
const COMMON = {
  tiny: ['-128', '127'],
  unsigned: ['4294967295', '0'],
  huge: ['18446744073709551615', '1'],
  long: ['9007199254740993', '-5'],
  price: ['12.50', '-0.07'],
  vast: [`-${'9'.repeat(40)}.001`, '1.500'],
  single: ['0.1', 'NaN'],
  double: ['19.99', '0.0000001'],
  flag: ['true', 'false'],
  day: ['2031-01-01', '1969-12-31'],
  clock: ['01:02:03.000001', '00:00:00'],
  nanos: ['2025-01-02 03:04:05.123456789', '1969-12-31 23:59:59.999999'],
  instant: ['2025-01-01 20:04:05.12-07:00', '1969-12-31 17:00:00-07:00'],
  label: ['café', ''],
  status: ['placed', 'placed'],
  blob: ['\\xff00', 'text'],
  tags: ['[[1,null],[],null]', '[]'],
  scores: ['{"__proto__":1}', '{}'],
  address: ['{"zip":"007","geo":{"lat":1.250}}', '{"zip":null,"geo":null}'],
  'address.zip': ['007', null],
  'Address.Geo.Lat': ['1.250', null],
  items: ['[{"sku":"a"},null,{"sku":null}]', '[{"sku":"b"}]'],
};
const ARROW = {
  ...COMMON,
  view: ['longer than twelve bytes '.repeat(4000), 'short'],
  half: ['1.5', '-0.25'],
  small: ['1.2', '-3.0'],
  wait: ['00:01:30.5', '-00:00:01'],
  span: ['1 year 2 mons 2 days 00:00:00.000001001', '00:00:00'],
  pair: ['[1,2]', '[3,4]'],
  nothing: [null, null],
  either: ['7', 'x'],
};

describe.each([
  ['lz4.arrow', ARROW],
  ['zstd.arrows', ARROW],
  ['pages-v2.parquet', COMMON],
  ['int96.parquet', { ...COMMON, instant: ['2025-01-02 03:04:05.12', '1970-01-01 00:00:00'] }],
])('%s', (name, expected) => {
  const bytes = readFileSync(fixture(name));
  const options = { names: Object.keys(expected), timezone: 'America/Denver' };
  const format = name.endsWith('parquet') ? 'parquet' : 'arrow';

  it('gives every type exactly, from a file and from a pipe', async () => {
    const cells = Object.fromEntries(
      Object.entries(expected).map(([key, [first, last]]) => [key, [first, null, last]]),
    );
    expect((await readTable({ path: fixture(name) }, options)).cells).toEqual(cells);
    expect((await readTable(piped(bytes, 'stdin', 97), { ...options, blockBytes: 1 })).cells).toEqual(cells);
  });

  it('carries its types, and lists struct fields apart from the header', async () => {
    const { input, documents } = await readTable({ path: fixture(name) }, { names: [] });
    expect(Object.fromEntries(input.columns.map(({ name, type }) => [name, type]))).toMatchObject({
      tiny: { kind: 'integer', bits: 8 },
      unsigned: { kind: 'integer', bits: 64 },
      price: { kind: 'decimal', precision: 9, scale: 2 },
      day: { kind: 'date' },
      nanos: { kind: 'timestamp' },
      status: { kind: 'text' },
    });
    expect(input.nestedColumns.map(({ name }) => name)).toEqual(['address.zip', 'address.geo', 'address.geo.lat']);
    expect(documents.map(({ address }) => address)).toEqual([{ zip: '007', geo: { lat: 1.25 } }, undefined, {}]);
  });

  it('is refused when cut short', async () => {
    const lengths = [1, 4, 8, 12].map((lost) => bytes.length - lost);
    for (let length = 0; length < bytes.length; length += 997) lengths.push(length);
    for (const length of lengths) {
      const read = visitBatches(piped(bytes.subarray(0, length), name), { format }, () => {});
      await expect(read).rejects.toThrow(/can't be read as .* get a complete copy/);
    }
  });

  it('is read or refused when a byte is damaged, and never crashes', async () => {
    const damage = fc.tuple(fc.noBias(fc.nat(bytes.length - 1)), fc.integer({ min: 1, max: 255 }));
    for (const [at, flip] of fc.sample(damage, { seed: 1, numRuns: 40 })) {
      const damaged = Buffer.from(bytes);
      damaged[at] ^= flip;
      await visitBatches(piped(damaged, name), { format }, (batch) => {
        for (const column of batch.columnNames()) batch.column(column).spans();
      }).catch((error) => expect(error, `byte ${at}`).toBeInstanceOf(RowgateError));
    }
  });

  it('refuses more columns than the limit', async () => {
    await expect(readTable({ path: fixture(name) }, { limits: { columns: 5 } })).rejects.toThrow('--max-columns');
  });
});

it('follows dictionaries that grow or are replaced', async () => {
  expect((await readTable({ path: fixture('deltas.arrows') })).cells.status).toEqual(['a', 'b', 'a', 'c']);
});

it('applies null values to a typed column', async () => {
  const { cells } = await readTable({ path: fixture('deltas.arrows') }, { reading: { nullValues: ['a'] } });
  expect(cells.status).toEqual([null, 'b', null, 'c']);
});

it('refuses a Parquet page that fails its checksum', async () => {
  const bytes = readFileSync(fixture('pages-v2.parquet'));
  bytes[bytes.indexOf('café')] ^= 1;
  await expect(readTable(piped(bytes, 'a.parquet'))).rejects.toThrow('checksum');
});

it('spells every float so that it reads back the same', () => {
  const double = fc.property(fc.double(), (value) => Object.is(Number(doubleText(value)), value + 0));
  const single = fc.property(fc.float(), (value) => Object.is(Math.fround(widenSingle(value)), value));
  for (const property of [double, single]) fc.assert(property, { seed: 1, numRuns: 3000 });
});
