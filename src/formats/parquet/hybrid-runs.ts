import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { viewOf } from '../../wasm/arena.js';
import { kernels, requireKernels } from '../../wasm/heap.js';
import { runKernel } from './page-memory.js';

/** hyparquet loses bits of wider values. */
const WIDEST_WITHOUT_KERNELS = 24;
const CUT_SHORT = -1;

/** Decodes Parquet's mix of repeated and bit-packed runs, whose values must be below `limit`. */
export function readHybridRuns(
  bytes: Uint8Array,
  width: number,
  count: number,
  limit = 2 ** 31,
  into: Int32Array = new Int32Array(count),
): Int32Array {
  if (width > 32) throw new Error('a bit width is out of range');
  if (count === 0) return into;
  const wasm = width > WIDEST_WITHOUT_KERNELS ? requireKernels('A Parquet dictionary of this size') : kernels();
  let highest = 0;
  if (width === 0) into.fill(0);
  else if (wasm) highest = runKernel(bytes, into, (start, end, out) => wasm.decodeRuns(start, end, width, count, out));
  else highest = readWithHyparquet(bytes, width, into);
  return requireRuns(highest, limit, into);
}

/** Gives the values, if what a kernel said of them shows that they are sound. */
export function requireRuns(highest: number, limit: number, values: Int32Array): Int32Array {
  if (highest === CUT_SHORT) throw new Error('a page ends before its values do');
  if (highest >= limit) throw new Error('a dictionary index or a level is out of range');
  return values;
}

/** The bits of a level that goes up to `most`. */
export function levelWidth(most: number, encoding = 'RLE'): number {
  if (encoding !== 'RLE') throw new Error(`levels encoded as ${encoding} are not supported`);
  return 32 - Math.clz32(most);
}

/** Whether the first run repeats a value of up to eight bits at least `count` times. */
export function startsWithRun(bytes: Uint8Array, value: number, count: number): boolean {
  const last = bytes.subarray(0, 5).findIndex((byte) => byte < 128);
  const header = bytes.subarray(0, last + 1).reduceRight((sum, byte) => sum * 128 + (byte & 127), 0);
  return header % 2 === 0 && header / 2 >= count && bytes[last + 1] === value;
}

/** hyparquet needs the padding of the last run, which some writers leave out. No value may depend on what is added. */
function readWithHyparquet(bytes: Uint8Array, width: number, into: Int32Array): number {
  const read = (padding: number, values: Int32Array): Int32Array => {
    const view = viewOf(Buffer.concat([bytes, Buffer.alloc(width, padding)]));
    readRleBitPackedHybrid({ view, offset: 0 }, width, values, bytes.length);
    return values;
  };
  const other = read(0xff, new Int32Array(into.length));
  if (read(0, into).some((value, index) => value !== other[index])) return CUT_SHORT;
  return into.reduce((highest, value) => Math.max(highest, value), 0);
}
