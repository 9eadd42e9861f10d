import type { ScratchFile } from '../../formats/bytes/scratch-file.js';
import { reusableWords } from '../kernels/kernel.js';
import type { Scratch, Spillable } from '../spill/scratch.js';
import { entryLength, HASH, KEY, sameKey } from './key-entry.js';
import { ABSENT, findKey, KeyTable } from './key-table.js';

// Shares of its memory: for the entries before the first spill, for those between spills, and for the filter.
const FIRST_SHARE = 1 / 4;
const LATER_SHARE = 1 / 16;
const FILTER_SHARE = 3 / 4;
/** A smaller table is not worth a spill. */
const LEAST_BYTES = 2 ** 16;
/** While memory lasts, the filter has at least this many bytes for each key. It grows by this factor. */
const FILTER_BYTES_PER_KEY = 2;
const FILTER_GROWTH = 4;
/** A run is merged with the newer ones once it is no more than this many times their size. */
const MERGE_RATIO = 1.5;
/** One read takes a bucket, and a merge takes a segment of the hashes at a time. */
const BUCKET_WORDS = 2 ** 8;
const SEGMENT_WORDS = 2 ** 18;
const [FEWEST_BUCKET_BITS, MOST_BUCKET_BITS] = [8, 20];

/** A `KeyTable`'s entries on disk, each after its own words, in buckets by the top bits of the hash. */
interface Run {
  readonly file: ScratchFile;
  readonly bits: number;
  /** Where each bucket starts, in words; and one more, where the last ends. */
  readonly bounds: Float64Array;
}

/**
 * A `KeyTable` of any size, for keys that must be answered as they come. What outgrows its memory goes to runs on disk,
 * which are merged so that they stay few. A Bloom filter spares most new keys a read.
 */
export class SpillingKeyTable implements Spillable {
  /** The keys that were added since the last spill. */
  table: KeyTable;
  /** The words that hold the entry which `find` gave. */
  found: Int32Array;
  /** The newest first, since it has a key's latest words. */
  private runs: Run[] = [];
  private filter: KeyFilter | undefined;
  private spilledKeys = 0;
  private mostEntryBytes: number;
  private readonly readBuffer = reusableWords();
  private readonly writeBuffer = reusableWords();

  /** @param spareWords As for `KeyTable`. */
  constructor(
    private readonly scratch: Scratch,
    private readonly memory: number,
    private readonly spareWords = 0,
  ) {
    this.table = new KeyTable(spareWords);
    this.found = this.table.arena;
    this.mostEntryBytes = Math.max(LEAST_BYTES, memory * FIRST_SHARE);
    scratch.track(this);
  }

  get heldBytes(): number {
    return this.table.byteLength + (this.filter?.byteLength ?? 0);
  }

  /** As `KeyTable.add`. The entry lies in `table.arena`, where its words may be changed, until the next call. */
  add(words: Int32Array, at: number, batch = 0): number {
    if (this.table.entryBytes > this.mostEntryBytes) this.writeOut();
    const { table, filter } = this;
    const entry = table.add(words, at, batch);
    if (filter === undefined || table.countOf(entry) > 1 || !filter.add(words, at)) return entry;
    const stored = this.findOnDisk(words, at);
    if (stored === ABSENT) return entry;
    for (let word = -table.wordsBefore; word < KEY; word++) table.arena[entry + word] = this.found[stored + word]!;
    table.arena[entry - 1]!++;
    return entry;
  }

  /** Where the entry with this key starts in `found`, until the next call; or ABSENT. */
  find(words: Int32Array, at: number): number {
    const { slots, arena } = this.table;
    const entry = findKey(slots, arena, words, at);
    this.found = arena;
    return entry === ABSENT && this.filter?.has(words, at) ? this.findOnDisk(words, at) : entry;
  }

  /** Makes one read find any key. It is for a table that has all its keys. */
  compact(): void {
    if (this.runs.length > 1) this.merge(this.runs.length);
  }

  /** After its first spill, it keeps to its share of the memory by itself. */
  spill(): void {
    if (this.filter === undefined && this.table.entryBytes > LEAST_BYTES) this.writeOut();
  }

  release(): void {
    this.scratch.untrack(this);
    for (const { file } of this.runs.splice(0)) file.close();
    this.table = new KeyTable(this.spareWords);
    this.found = this.table.arena;
    this.filter = undefined;
  }

  private writeOut(): void {
    const { table, runs } = this;
    const words = table.arena.subarray(0, table.entryBytes / 4);
    // The first table is larger than any later one, so neither it nor its buffer is used again.
    runs.unshift(this.writeRun([words], words.length, 0, this.filter ? this.writeBuffer : reusableWords()));
    this.spilledKeys += table.size;
    if (this.filter) table.clear();
    else this.table = new KeyTable(this.spareWords);
    this.mostEntryBytes = Math.max(LEAST_BYTES, this.memory * LATER_SHARE);

    let count = 1;
    while (count < runs.length && wordsIn([runs[count]!]) <= MERGE_RATIO * wordsIn(runs.slice(0, count))) count++;
    if (count > 1) this.merge(count);
    this.growFilter();
  }

  private growFilter(): void {
    const most = Math.max(LEAST_BYTES, this.memory * FILTER_SHARE);
    const wanted = this.spilledKeys * FILTER_BYTES_PER_KEY;
    if (this.filter && this.filter.byteLength >= Math.min(wanted, most)) return;
    // Each size is a fixed part of the largest, so that those which were outgrown add up to little.
    let size = most;
    while (size / FILTER_GROWTH > wanted) size /= FILTER_GROWTH;
    const filter = new KeyFilter(size);
    const { wordsBefore } = this.table;
    for (const words of this.segments(this.runs, segmentBits(this.runs))) {
      for (let at = wordsBefore; at < words.length; at += entryLength(words, at) + wordsBefore) filter.add(words, at);
    }
    this.filter = filter;
  }

  /** Replaces the newest runs by one. */
  private merge(count: number): void {
    const runs = this.runs.slice(0, count);
    const bits = segmentBits(runs);
    this.runs.splice(0, count, this.writeRun(this.segments(runs, bits), wordsIn(runs), bits, this.writeBuffer));
    for (const { file } of runs) file.close();
  }

  /** For each value of the hash's top `bits`, what the runs hold. Each is valid until the next. */
  private *segments(runs: readonly Run[], bits: number): Generator<Int32Array> {
    for (let segment = 0; segment < 2 ** bits; segment++) {
      const startOf = (run: Run, index: number): number => run.bounds[index << (run.bits - bits)]!;
      const sizes = runs.map((run) => startOf(run, segment + 1) - startOf(run, segment));
      const words = this.readBuffer(sizes.reduce((sum, size) => sum + size));
      let used = 0;
      for (const [place, run] of runs.entries()) {
        run.file.read(words.subarray(used, used + sizes[place]!), startOf(run, segment) * 4);
        used += sizes[place]!;
      }
      yield words.subarray(0, used);
    }
  }

  private writeRun(
    segments: Iterable<Int32Array>,
    size: number,
    bitsOfSegment: number,
    buffer: (length: number) => Int32Array,
  ): Run {
    const bits = Math.min(MOST_BUCKET_BITS, Math.max(FEWEST_BUCKET_BITS, Math.floor(Math.log2(size / BUCKET_WORDS))));
    const run = { file: this.scratch.createFile(), bits, bounds: new Float64Array(2 ** bits + 1) };
    const ends = new Int32Array(2 ** (bits - bitsOfSegment));
    let bucket = 0;
    for (const words of segments) {
      const sorted = buffer(words.length).subarray(0, words.length);
      sortIntoBuckets(words, this.table.wordsBefore, bits, ends, sorted);
      const start = run.file.append(sorted) / 4;
      for (const end of ends) run.bounds[++bucket] = start + end;
    }
    return run;
  }

  private findOnDisk(words: Int32Array, at: number): number {
    const { wordsBefore } = this.table;
    for (const { file, bits, bounds } of this.runs) {
      const bucket = words[at + HASH]! >>> (32 - bits);
      const length = bounds[bucket + 1]! - bounds[bucket]!;
      const found = this.readBuffer(length);
      file.read(found, bounds[bucket]! * 4, length * 4);
      this.found = found;
      for (let entry = wordsBefore; entry < length; entry += entryLength(found, entry) + wordsBefore)
        if (sameKey(found, entry, words, at)) return entry;
    }
    return ABSENT;
  }
}

function wordsIn(runs: readonly Run[]): number {
  return runs.reduce((sum, { bounds }) => sum + bounds.at(-1)!, 0);
}

function segmentBits(runs: readonly Run[]): number {
  return Math.min(Math.max(0, Math.ceil(Math.log2(wordsIn(runs) / SEGMENT_WORDS))), ...runs.map(({ bits }) => bits));
}

/** A stable counting sort. It leaves in `ends` where each of the segment's buckets ends. */
function sortIntoBuckets(words: Int32Array, before: number, bits: number, ends: Int32Array, into: Int32Array): void {
  const shift = 32 - bits;
  const mask = ends.length - 1;
  ends.fill(0);
  for (let at = before; at < words.length; ) {
    const size = entryLength(words, at) + before;
    ends[(words[at + HASH]! >>> shift) & mask]! += size;
    at += size;
  }
  for (let bucket = 0, start = 0; bucket < ends.length; bucket++) {
    start += ends[bucket]!;
    ends[bucket] = start - ends[bucket]!;
  }
  for (let at = 0; at < words.length; ) {
    const end = at + before + entryLength(words, at + before);
    const bucket = (words[at + before + HASH]! >>> shift) & mask;
    let to = ends[bucket]!;
    while (at < end) into[to++] = words[at++]!;
    ends[bucket] = to;
  }
}

const BLOCK_WORDS = 4;

/** A Bloom filter. A key sets one bit in each word of one block, so it costs a single cache miss. */
class KeyFilter {
  private readonly words: Int32Array;
  private readonly blocksPerHash: number;

  constructor(size: number) {
    const blocks = Math.ceil(size / 4 / BLOCK_WORDS);
    this.words = new Int32Array(blocks * BLOCK_WORDS);
    this.blocksPerHash = blocks / 2 ** 32;
  }

  get byteLength(): number {
    return this.words.byteLength;
  }

  /** Returns what `has` would have before. */
  add(entries: Int32Array, at: number): boolean {
    return this.probe(entries, at, -1);
  }

  has(entries: Int32Array, at: number): boolean {
    return this.probe(entries, at, 0);
  }

  private probe(entries: Int32Array, at: number, bitsToSet: number): boolean {
    const { words } = this;
    const block = Math.floor((entries[at + HASH]! >>> 0) * this.blocksPerHash) * BLOCK_WORDS;
    // Choosing the block uses up most of the entry's hash, so the bits come from a second one.
    let hash = 0;
    for (let word = at + entryLength(entries, at) - 1; word >= at + KEY; word--)
      hash = Math.imul(hash ^ (hash >>> 13) ^ entries[word]!, 0xc2b2ae35);
    let missing = 0;
    for (let word = 0; word < BLOCK_WORDS; word++) {
      const bit = 1 << (hash >>> (27 - 5 * word));
      missing |= bit & ~words[block + word]!;
      words[block + word]! |= bit & bitsToSet;
    }
    return missing === 0;
  }
}
