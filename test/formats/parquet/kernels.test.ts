import fc from 'fast-check';
import { snappyUncompress } from 'hyparquet';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import { expect, it } from 'vitest';
import { Decimal } from '../../../src/data/decimal.js';
import { integerSpans, littleEndianIntegers } from '../../../src/formats/columnar/integers.js';
import { readHybridRuns } from '../../../src/formats/parquet/hybrid-runs.js';
import { withArena } from '../../../src/wasm/arena.js';
import { kernels } from '../../../src/wasm/heap.js';

const [GUARD, OVERRUN, GUARD_BYTES] = [0xa5, 64, 512];
const wasm = kernels();

/** Runs a kernel, and checks that it writes nothing before its output, or further past it than it may. */
function guarded(input, size, kernel) {
  return withArena((arena) => {
    const start = arena.addressOf(input);
    const around = arena.filledBytes(size + OVERRUN + 2 * GUARD_BYTES, GUARD);
    const result = kernel(start, start + input.length, around.byteOffset + GUARD_BYTES);
    const guards = [...around.subarray(0, GUARD_BYTES), ...around.subarray(-GUARD_BYTES)];
    expect(guards.every((byte) => byte === GUARD)).toBe(true);
    return { result, output: Buffer.from(around.subarray(GUARD_BYTES, GUARD_BYTES + size)) };
  });
}

const unsnap = (input, size) => guarded(input, size, (start, end, out) => wasm.decompressSnappy(start, end, out, size));
const repetitive = fc
  .array(fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 90, size: 'max' }), fc.nat(12), fc.nat(20)), {
    minLength: 1,
  })
  .map((runs) =>
    Buffer.concat(runs.flatMap(([bytes, times, cut]) => new Array(times + 1).fill(bytes.subarray(0, cut || 90)))),
  );

it('decompresses Snappy, and when it is damaged refuses it or agrees with hyparquet', () => {
  const property = fc.property(repetitive, fc.noBias(fc.nat()), fc.integer({ min: 1, max: 255 }), (text, at, flip) => {
    const packed = Uint8Array.from(snappyCompress(text));
    expect(unsnap(packed, text.length)).toEqual({ result: 1, output: text });
    expect(unsnap(packed.subarray(0, -1), text.length).result).toBe(0);
    expect(unsnap(packed, text.length - 1).result).toBe(0);
    packed[at % packed.length] ^= flip;
    const { result, output } = unsnap(packed, text.length);
    if (!result) return;
    const expected = Buffer.alloc(text.length);
    snappyUncompress(packed, expected);
    expect(output).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('compresses Snappy that hyparquet reads, across the ends of blocks', () => {
  const property = fc.property(repetitive, fc.constantFrom(0, 1, 1, 1, 300), (unit, times) => {
    const text = Buffer.concat(new Array(times).fill(unit));
    const packed = withArena((arena) => {
      const [start, table, out] = [arena.addressOf(text), arena.allocate(2 ** 15), arena.bytes(text.length * 2 + 9)];
      const end = wasm.compressSnappy(start, start + text.length, table, out.byteOffset);
      return Uint8Array.from(out.subarray(0, end - out.byteOffset));
    });
    const unpacked = Buffer.alloc(text.length);
    snappyUncompress(packed, unpacked);
    expect(unpacked.equals(text)).toBe(true);
    if (times > 1) expect(packed.length).toBeLessThan(text.length / 4);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

it('encodes runs of every width', () => {
  const runs = fc.array(fc.tuple(fc.nat(), fc.constantFrom(1, 1, 2, 7, 23, 24, 31, 200)), { minLength: 1, size: '+1' });
  const property = fc.property(runs, fc.integer({ min: 1, max: 31 }), (lengths, width) =>
    withArena((arena) => {
      const values = lengths.flatMap(([value, length]) => new Array(length).fill(value % 2 ** width));
      const out = arena.bytes(values.length * 4 + 64);
      const end = wasm.encodeRuns(arena.placeWords(values).byteOffset, values.length, width, out.byteOffset);
      expect([...readHybridRuns(out.subarray(0, end - out.byteOffset), width, values.length)]).toEqual(values);
    }),
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it('follows a Snappy copy whose distance has four bytes', () => {
  expect(unsnap(Uint8Array.of(5, 4, 97, 98, 11, 2, 0, 0, 0), 5).output.toString()).toBe('ababa');
});

it('formats decimals of every length and scale', () => {
  const long = fc.nat(62).chain((bits) => fc.bigInt(-(2n ** BigInt(bits)), 2n ** BigInt(bits)));
  const property = fc.property(fc.array(long, { minLength: 1 }), fc.nat(18), (units, scale) =>
    withArena((arena) => {
      const integers = littleEndianIntegers(new Uint8Array(BigInt64Array.from(units).buffer), 8, true, units.length);
      const { bytes, starts, ends } = integerSpans(integers, arena.placeWords([...units.keys()]), scale, arena);
      const texts = units.map((_, row) => Buffer.from(bytes.subarray(starts[row], ends[row])).toString());
      expect(texts).toEqual(units.map((each) => new Decimal(each, scale).toString()));
    }),
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

it('stays within bounds on any bytes', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 60 }), fc.nat(32), fc.nat(300), (bytes, width, count) => {
    unsnap(bytes, count);
    guarded(bytes, count * 4, (start, end, out) => wasm.decodeRuns(start, end, width, count, out));
    guarded(bytes, (count + 1) * 8, (start, end, out) => wasm.decodeDeltas(start, end, 8, count + 1, out));
    const { result, output } = guarded(bytes, 16, (start, end, out) => wasm.findPrefixed(start, end, 2, out));
    if (result) expect(output.readUInt32LE(12)).toBeLessThanOrEqual(bytes.length);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
