import type { Chunk } from '../../formats/bytes/scratch-file.js';
import { readChunk } from '../../formats/bytes/scratch-file.js';
import { type Arena, withArena, wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { entryLength, HASH, KEY, PARTITIONS, rowOf, writeMarker } from './key-entry.js';
import { KeyTable } from './key-table.js';

// Keys are kept batch by batch, each batch sorted into partitions by the top byte of the hash. Equal keys have equal
// hashes, so a range of hashes can be resolved alone, in any thread, and in little memory.

/** A table takes up to this many times the bytes of its entries. */
export const TABLE_OVERHEAD = 3;
const SMALLEST_TABLE_BYTES = 2 ** 16;
const HASHES_PER_PARTITION = 2 ** 24;
const DIRECTORY_BYTES = (PARTITIONS + 1) * 4;
/** Fewer entries are not worth a directory. They are read whole for each range. */
const LEAST_PARTITIONED_BYTES = 2048;
/** A range of this size is resolved within the processor's cache. */
const RANGE_BYTES = 2 ** 21;
/** A range is made larger where that gives it this much of each batch, since each piece costs a read. */
const PIECE_BYTES = 4096;
const GATHERED_BYTES = 2 ** 23;
/** Within a partition, 24 bits of a hash vary, and a word holds 16 counts. */
const MOST_COUNT_WORDS = 2 ** 20;

const SECOND_TURN = 12;

/** The entries of one batch. */
export interface KeyChunk {
  readonly batch: number;
  readonly chunk: Chunk;
  /** It starts with a directory of its partitions. */
  readonly isPartitioned: boolean;
}

export interface HashRange {
  readonly from: number;
  readonly to: number;
}

export const ALL_HASHES: HashRange = { from: 0, to: 2 ** 32 };

/** The distinct keys of a range. The table is used again for the next. */
export interface KeySlice {
  readonly table: KeyTable;
  readonly range: HashRange;
}

/** Gets each record of a repeated key, at least once. */
export type OnRepeated = (batch: number, row: number) => void;

/** A batch's entries as they are kept. */
export function partitioned(entries: Int32Array, arena: Arena): { bytes: Uint8Array; isPartitioned: boolean } {
  const { buffer, byteOffset, byteLength } = entries;
  const wasm = kernels();
  if (!wasm || byteLength < LEAST_PARTITIONED_BYTES)
    return { bytes: new Uint8Array(buffer, byteOffset, byteLength), isPartitioned: false };
  const [from, bytes] = [arena.addressOf(entries), arena.bytes(DIRECTORY_BYTES + byteLength)];
  wasm.sortByPartition(from, from + byteLength, bytes.byteOffset);
  return { bytes, isPartitioned: true };
}

/** Divides the hashes so that the keys of each range should fit in `memory`. */
export function hashRanges(chunks: readonly KeyChunk[], memory: number): HashRange[] {
  const bytes = chunks.reduce((sum, { chunk }) => sum + chunk.length, 0);
  const wanted = Math.max(RANGE_BYTES, chunks.length * PIECE_BYTES);
  const rangeBytes = Math.min(wanted, Math.max(memory, SMALLEST_TABLE_BYTES) / TABLE_OVERHEAD);
  const count = Math.min(PARTITIONS, Math.max(1, Math.ceil(bytes / rangeBytes)));
  const startOf = (range: number): number => Math.floor((range * PARTITIONS) / count) * HASHES_PER_PARTITION;
  return Array.from({ length: count }, (_, range) => ({ from: startOf(range), to: startOf(range + 1) }));
}

/**
 * Gives the distinct keys of a range, in as many slices as `memory` calls for. Whole keys are compared.
 * @param onRepeated With it, keys that are on one record only may be left out.
 */
export function* resolveKeys(
  chunks: readonly KeyChunk[],
  range: HashRange,
  memory: number,
  onRepeated?: OnRepeated,
): Generator<KeySlice> {
  const table = new KeyTable();
  const waiting = [range];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { from, to } = next;
    const mostBytes =
      to - from > 1 ? Math.max(memory, SMALLEST_TABLE_BYTES) / TABLE_OVERHEAD : Number.POSITIVE_INFINITY;
    table.clear();
    const fits = withArena((arena) => {
      const pieces = chunks.map((chunk) => pieceOf(chunk, { from, to }));
      const runs = onRepeated && kernels() ? withSharedHashes(pieces, arena) : gather(pieces, arena);
      for (const entries of runs) if (!fill(table, entries, { from, to }, mostBytes, onRepeated)) return false;
      return true;
    });
    const middle = Math.floor((from + to) / 2);
    if (fits) yield { table, range: next };
    else waiting.push({ from: middle, to }, { from, to: middle });
  }
}

/** Visits one entry of each key of a range, with no `KeyTable`. False if the range is too large to gather at once. */
export function visitDistinct(
  chunks: readonly KeyChunk[],
  range: HashRange,
  memory: number,
  visit: EntryVisitor,
): boolean {
  const wasm = kernels();
  const pieces = chunks.map((chunk) => pieceOf(chunk, range));
  if (!wasm || sizeOf(pieces) > Math.min(GATHERED_BYTES, memory / 2)) return false;
  withArena((arena) => {
    const [entries] = gather(pieces, arena);
    const { byteOffset, byteLength, length } = entries!;
    // Only a marker has fewer than three words, so at most about half the slots are taken.
    const slots = 2 ** Math.ceil(Math.log2((2 * length) / 3 + 1));
    const end = wasm.dropRepeatedKeys(byteOffset, byteOffset + byteLength, arena.allocate(4 * slots), slots - 1);
    visitEntries(entries!.subarray(0, (end - byteOffset) / 4), range, visit);
  });
  return true;
}

/** One batch's entries, in the heap. */
export function entriesOfBatch({ chunk, isPartitioned }: Omit<KeyChunk, 'batch'>, arena: Arena): Int32Array {
  const start = isPartitioned ? DIRECTORY_BYTES : 0;
  return wordsOf(readChunk(chunk, arena.bytes(chunk.length - start), start));
}

/** All the entries of a range's partitions, in the heap, some at a time. Markers lie among them. */
export function allEntries(chunks: readonly KeyChunk[], arena: Arena, range = ALL_HASHES): Iterable<Int32Array> {
  return gather(
    chunks.map((chunk) => pieceOf(chunk, range)),
    arena,
  );
}

/** Gets an entry, which is valid only during the call. */
export type EntryVisitor = (words: Int32Array, at: number, batch: number) => void;

/** Visits those of the gathered entries that are in the range. */
export function visitEntries(words: Int32Array, { from, to }: HashRange, visit: EntryVisitor): void {
  let batch = 0;
  for (let at = 0; at < words.length; at += entryLength(words, at)) {
    const hash = words[at + HASH]! >>> 0;
    if (entryLength(words, at) === KEY) batch = hash;
    else if (hash >= from && hash < to) visit(words, at, batch);
  }
}

/** The part of a chunk that holds a range's partitions. */
interface Piece extends KeyChunk {
  readonly start: number;
  readonly size: number;
}

const directory = new Int32Array(PARTITIONS + 1);

function pieceOf({ batch, chunk, isPartitioned }: KeyChunk, { from, to }: HashRange): Piece {
  if (!isPartitioned) return { batch, chunk, isPartitioned, start: 0, size: chunk.length };
  const starts =
    chunk instanceof Uint8Array ? new Int32Array(chunk.buffer, chunk.byteOffset, PARTITIONS + 1) : directory;
  if (starts === directory) readChunk(chunk, new Uint8Array(directory.buffer), 0);
  const start = starts[Math.floor(from / HASHES_PER_PARTITION)]!;
  return { batch, chunk, isPartitioned, start, size: starts[Math.ceil(to / HASHES_PER_PARTITION)]! - start };
}

function sizeOf(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, { size }) => sum + KEY * 4 + size, 0);
}

/** Copies the pieces into the heap, each after a marker, as many at a time as fit. */
function* gather(pieces: readonly Piece[], arena: Arena): Generator<Int32Array> {
  const largest = pieces.reduce((most, { size }) => Math.max(most, KEY * 4 + size), 0);
  const bytes = arena.bytes(Math.max(largest, Math.min(GATHERED_BYTES, sizeOf(pieces))));
  const words = wordsOf(bytes);
  let used = 0;
  for (const { batch, chunk, start, size } of pieces) {
    if (used + KEY * 4 + size > bytes.length) {
      yield words.subarray(0, used / 4);
      used = 0;
    }
    writeMarker(words, used / 4, batch);
    used += KEY * 4 + size;
    if (size > 0) readChunk(chunk, bytes.subarray(used - size, used), start);
  }
  yield words.subarray(0, used / 4);
}

/** Most keys have a hash that no other shares, and the kernels drop those. */
function* withSharedHashes(pieces: readonly Piece[], arena: Arena): Generator<Int32Array> {
  const wasm = kernels()!;
  const size = sizeOf(pieces);
  const countsFor = (bytes: number): Uint8Array =>
    arena.filledBytes(4 * Math.min(MOST_COUNT_WORDS, 2 ** Math.ceil(Math.log2(bytes / 16 + 1))), 0);
  const count = ({ byteOffset, byteLength }: Int32Array, counts: Uint8Array, turn: number): void =>
    wasm.countHashes(byteOffset, byteOffset + byteLength, counts.byteOffset, counts.length / 4 - 1, turn);
  const keep = (entries: Int32Array, counts: Uint8Array, turn: number): Int32Array => {
    const { byteOffset, byteLength } = entries;
    return entries.subarray(
      0,
      (wasm.keepSharedHashes(byteOffset, byteOffset + byteLength, counts.byteOffset, counts.length / 4 - 1, turn) -
        byteOffset) /
        4,
    );
  };
  const counts = countsFor(size);
  if (size > GATHERED_BYTES) {
    for (const entries of gather(pieces, arena)) count(entries, counts, 0);
    for (const entries of gather(pieces, arena)) yield keep(entries, counts, 0);
    return;
  }
  const [all] = gather(pieces, arena);
  count(all!, counts, 0);
  // Some of those that are left share only these bits, so other bits are tried too.
  const left = keep(all!, counts, 0);
  const others = countsFor(left.byteLength * 4);
  count(left, others, SECOND_TURN);
  yield keep(left, others, SECOND_TURN);
}

/** False if the table grew too large. */
function fill(
  table: KeyTable,
  words: Int32Array,
  { from, to }: HashRange,
  mostBytes: number,
  onRepeated: OnRepeated | undefined,
): boolean {
  let batch = 0;
  for (let at = 0; at < words.length; at += entryLength(words, at)) {
    const hash = words[at + HASH]! >>> 0;
    if (entryLength(words, at) === KEY) batch = hash;
    else if (hash >= from && hash < to) {
      const first = table.add(words, at, batch);
      const count = table.countOf(first);
      if (count === 1 && table.entryBytes > mostBytes) return false;
      if (count === 2) onRepeated?.(table.batchOf(first), rowOf(table.arena, first));
      if (count > 1) onRepeated?.(batch, rowOf(words, at));
    }
  }
  return true;
}
