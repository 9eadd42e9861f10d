import type { ByteWriter, ParquetWriter } from 'hyparquet-writer';
import { ByteWriter as Bytes } from 'hyparquet-writer/src/bytewriter.js';
import { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import type { PackedColumn, PackedType, PackedValues } from '../../data/packed-column.js';
import { type Arena, copyBytes, copyOut, withArena, wordsOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { bufferOf } from '../columnar/byte-values.js';
import { bytesAt, countNulls, packPicked, presenceBits, truthBits } from '../columnar/pack-values.js';
import { runKernel } from './page-memory.js';

const PAGE_BYTES = 2 ** 20;
const MOST_PAGE_ROWS = 2 ** 16;
/** A dictionary is used where each of its values is picked this often, on average. */
const LEAST_REPEATS = 4;
const SNAPPY_TABLE_BYTES = 2 ** 15;
/** Longer values are not worth keeping in memory until the footer is written. */
const LONGEST_EXTREME = 1024;
/** As in wasm/assembly/parquet/write.ts. */
const ORDERS = { bytes: 0, integers: 1, floats: 2, bigEndian: 3 };

// hyparquet-writer has its own version of hyparquet, and of these types.
export type RowGroup = ParquetWriter['row_groups'][number];
type ColumnMetaData = NonNullable<RowGroup['columns'][number]['meta_data']>;
type PageHeader = Parameters<typeof writePageHeader>[1];
type ChunkMetadata = Omit<ColumnMetaData, 'type' | 'path_in_schema'>;
type Statistics = NonNullable<ColumnMetaData['statistics']>;

/** For each entry of a nested column's leaf. */
export interface Levels {
  readonly definitions: number[];
  readonly repetitions: number[];
}

/** Gathers one column of a row group, and writes it. The bytes depend on the rows' values, and not on how they came. */
export class ChunkWriter {
  private bytes: Uint8Array = new Uint8Array(0);
  private offsets: Int32Array = new Int32Array(1);
  private picks: Int32Array = new Int32Array(0);
  private valueBytes = 0;
  private valueCount = 0;
  /** The place of the first of the values that were added last. */
  private firstValue = 0;
  private lastDictionary: Uint8Array | undefined;
  private length = 0;
  private nullCount = 0;
  private levels: Levels | undefined;
  /** The rows' size without a dictionary, counting each one's pick. */
  size = 0;

  /** @param highest The levels of a value that is present, and of the innermost list. */
  constructor(
    private readonly type: PackedType,
    private readonly highest: { readonly definition: number; readonly repetition: number },
  ) {}

  add(column: PackedColumn, levels?: Levels): void {
    const { offsets, picks } = column;
    if (levels) {
      this.levels ??= { definitions: [], repetitions: [] };
      for (const level of levels.definitions) this.levels.definitions.push(level);
      for (const level of levels.repetitions) this.levels.repetitions.push(level);
    }
    if (column.bytes !== this.lastDictionary) this.addValues(column);
    this.lastDictionary = column.isDictionary ? column.bytes : undefined;
    this.picks = withSpace(this.picks, this.length + picks.length);
    this.nullCount += shiftInto(this.picks.subarray(this.length), picks, this.firstValue);
    this.size += picks.length * (4 + this.type.width) + (offsets ? sizeOfPicked(offsets, picks) : 0);
    this.length += picks.length;
  }

  private addValues({ bytes: all, offsets }: PackedValues): void {
    const bytes = all.subarray(offsets?.[0], offsets?.at(-1));
    this.bytes = withSpace(this.bytes, this.valueBytes + bytes.length);
    copyBytes(bytes, this.bytes.subarray(this.valueBytes));
    if (offsets) {
      this.offsets = withSpace(this.offsets, this.valueCount + offsets.length);
      shiftInto(this.offsets.subarray(this.valueCount), offsets, this.valueBytes - offsets[0]!);
    }
    this.firstValue = this.valueCount;
    this.valueBytes += bytes.length;
    this.valueCount += offsets ? offsets.length - 1 : bytes.length / this.type.width;
  }

  /** Writes what has been added, and starts again. Without the kernels, it has no dictionary and no extremes. */
  write(out: ByteWriter): ChunkMetadata {
    const metadata = withArena((arena) => this.writePages(new PageWriter(out), arena));
    this.valueBytes = this.valueCount = this.length = this.nullCount = this.size = 0;
    this.lastDictionary = this.levels = undefined;
    return metadata;
  }

  private writePages(pages: PageWriter, arena: Arena): ChunkMetadata {
    const { type, length, nullCount, levels, highest } = this;
    const values = {
      bytes: arena.copy(this.bytes.subarray(0, this.valueBytes)),
      offsets: type.width === 0 ? wordsOf(arena.copy(this.offsets.subarray(0, this.valueCount + 1))) : undefined,
    };
    const picks = this.picks.subarray(0, length);
    const present = nullCount === 0 ? wordsOf(arena.copy(picks)) : dropNulls(picks, arena);
    const plain = (picked: Int32Array, into: Arena): Uint8Array =>
      type.kind === 'boolean'
        ? truthBits(values.bytes, picked)
        : packPicked(values, type.width, picked, into, true).bytes;

    const start = pages.offset;
    const dictionary = findDictionary(values, this.valueCount, type, present, arena);
    if (dictionary) {
      const header = { num_values: dictionary.distinct.length, encoding: 'PLAIN' } as const;
      pages.write({ type: 'DICTIONARY_PAGE', dictionary_page_header: header }, plain(dictionary.distinct, arena));
    }
    const dataStart = pages.offset;
    const encoding = dictionary ? 'RLE_DICTIONARY' : 'PLAIN';
    // A power of two, so that the pages of different columns end together.
    const fitting = 2 ** Math.floor(Math.log2(Math.max((PAGE_BYTES * length) / this.size, 1)));
    const pageRows = dictionary ? MOST_PAGE_ROWS : Math.min(fitting, MOST_PAGE_ROWS);
    for (let row = 0, from = 0; row < length; ) {
      let end = row + pageRows;
      // A record's list stays in one page.
      while (levels?.repetitions[end]) end++;
      const rows = picks.subarray(row, end);
      const to = from + rows.length - (nullCount === 0 ? 0 : countNulls(rows));
      withArena((page) => {
        const data = dictionary
          ? encodeIndexes(dictionary.indexes.subarray(from, to), dictionary.distinct.length, page)
          : plain(present.subarray(from, to), page);
        const encoded = levels
          ? Buffer.concat([
              encodeRuns(levels.repetitions.slice(row, end), highest.repetition),
              encodeRuns(levels.definitions.slice(row, end), highest.definition),
            ])
          : encodeLevels(rows, to - from);
        pages.writeData(rows.length, encoding, encoded, data, page);
      });
      [row, from] = [end, to];
    }
    return {
      encodings: dictionary ? ['PLAIN', 'RLE', encoding] : ['PLAIN', 'RLE'],
      codec: 'SNAPPY',
      num_values: BigInt(length),
      total_compressed_size: BigInt(pages.offset - start),
      total_uncompressed_size: BigInt(pages.uncompressedSize),
      data_page_offset: BigInt(dataStart),
      ...(dictionary && { dictionary_page_offset: BigInt(start) }),
      statistics: {
        null_count: BigInt(nullCount),
        ...extremesOf(values, type, dictionary?.distinct ?? present, arena),
      },
    };
  }
}

/** Compresses pages, and writes each after its header. */
class PageWriter {
  uncompressedSize = 0;

  constructor(private readonly out: ByteWriter) {}

  get offset(): number {
    return this.out.offset;
  }

  writeData(
    rows: number,
    encoding: 'PLAIN' | 'RLE_DICTIONARY',
    levels: Uint8Array,
    data: Uint8Array,
    arena: Arena,
  ): void {
    const body = copyBytes(levels, arena.bytes(levels.length + data.length));
    copyBytes(data, body.subarray(levels.length));
    const encodings = { encoding, definition_level_encoding: 'RLE', repetition_level_encoding: 'RLE' } as const;
    this.write({ type: 'DATA_PAGE', data_page_header: { num_values: rows, ...encodings } }, body);
  }

  write(header: Omit<PageHeader, `${string}_page_size`>, body: Uint8Array): void {
    const { out, offset } = this;
    withArena((arena) => {
      const packed = compress(body, arena);
      writePageHeader(out, { ...header, uncompressed_page_size: body.length, compressed_page_size: packed.length });
      this.uncompressedSize += out.offset - offset + body.length;
      // `appendBytes` copies slowly from the heap.
      out.ensure(packed.length);
      copyBytes(packed, new Uint8Array(out.buffer, out.index));
      out.index += packed.length;
      out.offset += packed.length;
    });
  }
}

function compress(bytes: Uint8Array, arena: Arena): Uint8Array {
  const wasm = kernels();
  if (!wasm) return snappyCompress(bytes);
  const [start, out] = [arena.addressOf(bytes), arena.bytes(Math.ceil(bytes.length * 1.2) + 32)];
  const end = wasm.compressSnappy(start, start + bytes.length, arena.allocate(SNAPPY_TABLE_BYTES), out.byteOffset);
  return out.subarray(0, end - out.byteOffset);
}

interface Dictionary {
  /** A pick of each distinct value. */
  readonly distinct: Int32Array;
  readonly indexes: Int32Array;
}

function findDictionary(
  { bytes, offsets }: PackedValues,
  valueCount: number,
  { kind, width }: PackedType,
  picks: Int32Array,
  arena: Arena,
): Dictionary | undefined {
  const [wasm, most] = [kernels(), Math.floor(picks.length / LEAST_REPEATS)];
  if (!wasm || most === 0 || kind === 'boolean') return undefined;
  const bits = 33 - Math.clz32(most);
  const [known, table] = [arena.filledWords(valueCount, -1), arena.filledWords(2 ** bits, -1)];
  const [distinct, indexes] = [arena.words(most), arena.words(picks.length)];
  const values = [bytes.byteOffset, width, arena.addressOf(offsets), picks.byteOffset, picks.length] as const;
  const results = [distinct.byteOffset, indexes.byteOffset] as const;
  const count = wasm.findDistinct(...values, known.byteOffset, table.byteOffset, bits, most, ...results);
  return count === 0 ? undefined : { distinct: distinct.subarray(0, count), indexes };
}

/** The indexes' width in bits, and then their runs. */
function encodeIndexes(indexes: Int32Array, count: number, arena: Arena): Uint8Array {
  const width = Math.max(32 - Math.clz32(count - 1), 1);
  const out = arena.bytes(indexes.length * 4 + 64);
  out[0] = width;
  const end = kernels()!.encodeRuns(indexes.byteOffset, indexes.length, width, out.byteOffset + 1);
  return out.subarray(0, end - out.byteOffset);
}

/** Says which rows have a value: the levels' size, and then one run, which is repeated or bit-packed. */
function encodeLevels(picks: Int32Array, presentCount: number): Uint8Array {
  const isRepeated = presentCount === 0 || presentCount === picks.length;
  const run = isRepeated ? Uint8Array.of(Math.sign(presentCount)) : presenceBits(picks);
  const header = [];
  for (let rest = isRepeated ? picks.length * 2 : run.length * 2 + 1; rest > 0; rest >>= 7)
    header.push(rest > 127 ? (rest & 127) | 128 : rest);
  return Buffer.concat([bufferOf(Uint32Array.of(header.length + run.length)), Uint8Array.from(header), run]);
}

/** Levels of any width, after their size. There are none where the highest is 0. */
function encodeRuns(levels: number[], highest: number): Uint8Array {
  if (highest === 0) return new Uint8Array(0);
  const runs = new Bytes();
  writeRleBitPackedHybrid(runs, levels, 32 - Math.clz32(highest));
  return Buffer.concat([bufferOf(Uint32Array.of(runs.offset)), runs.getBytes()]);
}

function extremesOf(values: PackedValues, type: PackedType, picks: Int32Array, arena: Arena): Statistics {
  const [wasm, order, found] = [kernels(), orderOf(type), arena.words(2)];
  const layout = [values.bytes.byteOffset, type.width, arena.addressOf(values.offsets)] as const;
  if (picks.length === 0 || !wasm?.findExtremes(...layout, order, picks.byteOffset, picks.length, found.byteOffset))
    return {};
  const extremes = Array.from(found, (pick) => bytesAt(values, type.width, pick));
  if (extremes.some(({ length }) => length > LONGEST_EXTREME)) return {};
  const [least, most] = extremes.map((bytes) => statisticOf(bufferOf(copyOut(bytes)), type));
  // The format wants bounds that take in both zeros.
  return { min_value: least === 0 ? -0 : least!, max_value: most === 0 ? 0 : most! };
}

function orderOf({ kind, width, isBigEndian }: PackedType): number {
  if (isBigEndian) return ORDERS.bigEndian;
  if (kind === 'float') return ORDERS.floats;
  return width === 4 || width === 8 ? ORDERS.integers : ORDERS.bytes;
}

/** A value as hyparquet-writer takes it. A decimal is its unscaled units. */
function statisticOf(bytes: Buffer, type: PackedType): Statistics['min_value'] {
  const { kind, width } = type;
  if (kind === 'boolean') return bytes[0] === 1;
  if (kind === 'float') return width === 4 ? bytes.readFloatLE() : bytes.readDoubleLE();
  if (type.isBigEndian) return BigInt.asIntN(width * 8, BigInt(`0x${bytes.toString('hex')}`));
  if (width === 4) return kind === 'decimal' ? BigInt(bytes.readInt32LE()) : bytes.readInt32LE();
  return width === 8 ? bytes.readBigInt64LE() : bytes;
}

/** The same array, or a longer one that begins like it. */
function withSpace<T extends Uint8Array | Int32Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => T)(length * 2);
  longer.set(array);
  return longer;
}

/** Copies positions, moved by `distance`. Those of NULL stay -1, and it counts them. */
function shiftInto(into: Int32Array, positions: Int32Array, distance: number): number {
  const wasm = kernels();
  if (wasm) {
    return runKernel(positions, into.subarray(0, positions.length), (start, _, out) =>
      wasm.shiftPicks(start, positions.length, distance, out),
    );
  }
  into.set(positions.map((position) => (position < 0 ? -1 : position + distance)));
  return countNulls(positions);
}

function sizeOfPicked(offsets: Int32Array, picks: Int32Array): number {
  let size = 0;
  for (let row = 0; row < picks.length; row++) {
    const pick = picks[row]!;
    if (pick >= 0) size += offsets[pick + 1]! - offsets[pick]!;
  }
  return size;
}

function dropNulls(picks: Int32Array, arena: Arena): Int32Array {
  const [wasm, list] = [kernels(), arena.words(picks.length)];
  if (!wasm) return picks.filter((pick) => pick >= 0);
  return list.subarray(0, wasm.listPresent(arena.addressOf(picks), picks.length, list.byteOffset, 0));
}
