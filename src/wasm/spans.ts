import type { Spans } from '../data/batch.js';
import type { TypeKind } from '../data/data-type.js';
import { type Arena, wordsOf } from './arena.js';
import { heap, kernels } from './heap.js';

/** What the kernels that write moments take for each type. An instant shows its offset, and has no kernel. */
export const MOMENT_FORMS: Partial<Record<TypeKind, number>> = { date: 1, time: 2, timestamp: 3 };

/** What `formatVector` takes for each type. It writes an instant in UTC. */
export const VECTOR_FORMS: Partial<Record<TypeKind, number>> = {
  ...MOMENT_FORMS,
  integer: 0,
  decimal: 0,
  instant: 4,
  boolean: 5,
};
const LONGEST_FORMATTED = '10000-00-00 00:00:00.000000+00:00'.length;

/** A vector's values as text, with NULL in the rows that are `left` to the exact reader. */
export function formatVector(
  values: Float64Array,
  form: number,
  scale: number,
  arena: Arena,
): { spans: Spans; left: Int32Array } {
  const { length, byteOffset } = values;
  const bytes = arena.bytes(length * (LONGEST_FORMATTED + scale));
  const [spans, left] = [{ bytes, starts: arena.words(length), ends: arena.words(length) }, arena.words(length)];
  const count = kernels()!.formatVector(byteOffset, length, form, scale, ...addressesOf(spans), left.byteOffset);
  return { spans, left: left.subarray(0, count) };
}

/** The first arguments of a kernel that takes spans. They must lie in the heap. */
export function addressesOf({ bytes, starts, ends }: Spans): [bytes: number, starts: number, ends: number] {
  return [bytes.byteOffset, starts.byteOffset, ends.byteOffset];
}

/** The same cells in the heap. Only what is not there yet is copied. */
export function placeSpans(spans: Spans, length: number, arena: Arena): Spans {
  const isPlaced = heap().holds(spans.bytes);
  if (!kernels() || (isPlaced && heap().holds(spans.starts) && heap().holds(spans.ends))) return spans;
  return isPlaced ? copyPositions(spans, length, arena) : copySpans(spans, length, arena);
}

/** A copy in the heap, which may be changed. It takes only the bytes in use, since `bytes` may be the whole heap. */
export function copySpans(spans: Spans, length: number, arena: Arena): Spans {
  const { bytes, starts, ends } = copyPositions(spans, length, arena);
  const { least, most } = measureSpans({ bytes, starts, ends }, length, arena);
  for (const positions of least > 0 ? [starts, ends] : [])
    kernels()!.shiftPositions(positions.byteOffset, length, least);
  return { bytes: arena.copy(bytes.subarray(least, most)), starts, ends };
}

function copyPositions({ bytes, starts, ends }: Spans, length: number, arena: Arena): Spans {
  const copy = (positions: Int32Array): Int32Array => wordsOf(arena.copy(positions.subarray(0, length)));
  return { bytes, starts: copy(starts), ends: copy(ends) };
}

/** At least the cells' total size. */
export function sizeOfSpans(spans: Spans, length: number, arena: Arena): number {
  return spans.size ?? measureSpans(spans, length, arena).size;
}

/** The range of the bytes that the cells use, and the cells' total size. */
export function measureSpans(spans: Spans, length: number, arena: Arena): Record<'least' | 'most' | 'size', number> {
  const out = arena.allocate(16);
  kernels()!.measureSpans(spans.starts.byteOffset, spans.ends.byteOffset, length, out);
  const { words, bytes } = heap();
  return { least: words[out >> 2]!, most: words[(out >> 2) + 1]!, size: bytes.readDoubleLE(out + 8) };
}

/** The words of some rows. Both arrays must lie in the heap. */
export function gatherWords(words: Int32Array, rows: Int32Array, arena: Arena): Int32Array {
  const out = arena.words(rows.length);
  kernels()!.gatherWords(words.byteOffset, 4, rows.byteOffset, rows.length, out.byteOffset);
  return out;
}

export function gatherSpans({ bytes, starts, ends }: Spans, rows: Int32Array, arena: Arena): Spans {
  return { bytes, starts: gatherWords(starts, rows, arena), ends: gatherWords(ends, rows, arena) };
}

/** The numbers from 0 up to `length`. */
export function countUp(length: number, arena: Arena): Int32Array {
  const out = arena.words(length);
  kernels()!.countUp(length, out.byteOffset);
  return out;
}
