import { crc32 } from 'node:zlib';
import type { CompressionCodec, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { viewOf, withArena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import type { FileSection } from '../bytes/byte-source.js';
import { readSection } from '../bytes/file-ranges.js';
import { FALSE_AND_TRUE, unpackBits } from '../columnar/number-values.js';
import { pickThrough, type Values, type Vector } from '../columnar/values.js';
import type { Decompress } from './codecs.js';
import { levelWidth, readHybridRuns, startsWithRun } from './hybrid-runs.js';
import { type Levels, type PageContent, SLICED_ENCODINGS, slicedPage } from './large-pages.js';
import { logicalValues } from './logical-values.js';
import { ENTRY_BYTES, type GroupMemory, PageMemory, runKernel } from './page-memory.js';
import { StoredPage } from './page-stream.js';
import type { SchemaNode } from './schema-nodes.js';
import { readStored, type Stored } from './stored-values.js';

/** Where the pages of one leaf lie in one row group, and how many entries they have. */
export interface ColumnChunk {
  readonly start: number;
  readonly size: number;
  readonly entries: number;
  readonly codec: CompressionCodec;
}

export interface PageSource {
  readonly file: FileSection;
  readonly decompress: Decompress;
  readonly timezone: string;
}

/** A data page or a slice of one, with one pick for each entry of its levels. */
export interface Page extends Vector, Levels {}

/** Most page headers fit. One with long statistics is read again. */
const HEADER_BYTES = 512;
const MOST_SLICE_ENTRIES = 2 ** 15;
const MOST_SLICE_BYTES = 2 ** 20;
const CHECKED_AT_ONCE = 2 ** 20;

/**
 * Reads and decodes a column chunk a page at a time. hyparquet would make an object or a BigInt of every value.
 * @param isLent Each page is on loan until the next is asked for, and its definitions are overwritten.
 */
export function* readPages(
  { file, decompress, timezone }: PageSource,
  chunk: ColumnChunk,
  leaf: SchemaNode,
  group: GroupMemory,
  isLent: boolean,
): Generator<Page> {
  const { element } = leaf;
  const [scratch, streams] = [group.forPage(), group.arena()];
  const [memory, dictionaryMemory] = isLent ? [group.forPage(), group.forPage()] : [new PageMemory(), new PageMemory()];
  const valuesOf = (stored: Stored): Values => logicalValues(stored, element, timezone);
  let dictionary: Values | undefined;

  function readBody({ start, end }: FileSection): Uint8Array {
    const body = scratch.bytes(end - start);
    readSection(file, body, start);
    return body;
  }

  function readDictionary(header: PageHeader, body: FileSection): void {
    const count = header.dictionary_page_header?.num_values;
    if (!isCount(count)) throw new Error('a page header is invalid');
    dictionaryMemory.release();
    const bytes = decompress(readBody(body), header.uncompressed_page_size, chunk.codec, dictionaryMemory);
    dictionary = { ...valuesOf(readStored(bytes, 'PLAIN', count, element, dictionaryMemory)), dictionarySize: count };
    scratch.release();
  }

  /** @param first The place of the page's first entry in the chunk. */
  function* readData(header: PageHeader, body: FileSection, first: number): Generator<Page> {
    const { num_values: length, encoding } = header.data_page_header ?? header.data_page_header_v2 ?? {};
    if (!isCount(length) || !encoding || first + length > chunk.entries) throw new Error('a page header is invalid');
    const size = header.uncompressed_page_size + length * ENTRY_BYTES;
    memory.release();
    if (size <= group.pageBytes || !SLICED_ENCODINGS.test(encoding)) {
      const unpack: Unpack = (bytes, whole, isCompressed) =>
        decompress(bytes, whole, isCompressed ? chunk.codec : 'UNCOMPRESSED', memory);
      yield readEntries(wholePage(header, readBody(body), leaf, memory, unpack, isLent), encoding, length);
      return;
    }
    const storedFrom = (start: number, end?: number): StoredPage => {
      const section = { ...body, start: body.start + start, end: end === undefined ? body.end : body.start + end };
      const whole = (end ?? header.uncompressed_page_size) - start;
      if (!isCount(start) || !isCount(whole) || Math.max(section.start, section.end) > body.end)
        throw new Error('a page header is invalid');
      const isCompressed = end === undefined && (header.data_page_header_v2?.is_compressed ?? true);
      return new StoredPage(section, whole, isCompressed ? chunk.codec : 'UNCOMPRESSED', decompress);
    };
    const content = slicedPage(header, leaf, storedFrom, streams, memory);
    // Slices end at multiples of a power of two, so that those of different columns end together.
    const fitting = (Math.min(group.pageBytes / 4, MOST_SLICE_BYTES) * length) / size;
    const step = Math.min(2 ** Math.max(Math.floor(Math.log2(fitting)), 0), MOST_SLICE_ENTRIES);
    for (let done = 0; done < length; memory.release()) {
      const entries = Math.min(step - ((first + done) % step), length - done);
      yield readEntries(content, encoding, entries);
      done += entries;
    }
    streams.release();
  }

  function readEntries(content: PageContent, encoding: string, length: number): Page {
    const levels = content.levels(length);
    const places = levels.definitions && (isLent ? levels.definitions : memory.words(length));
    const count = places ? numberDefined(levels.definitions!, leaf.definition, places) : length;
    const isIndexed = element.type === 'BOOLEAN' || (encoding.endsWith('_DICTIONARY') && count > 0);
    const values = !isIndexed
      ? valuesOf(content.values(count))
      : element.type === 'BOOLEAN'
        ? FALSE_AND_TRUE
        : dictionary;
    if (!values) throw new Error('a page has no dictionary');
    let picks: Int32Array;
    if (!isIndexed) picks = places ?? group.everyIndex(length);
    else if (count === length) picks = content.indexes(count, values.dictionarySize!, places ?? memory.words(length));
    else picks = follow(places!, content.indexes(count, values.dictionarySize!, scratch.words(count)));
    scratch.release();
    return { values, picks, ...levels };
  }

  if (!isCount(chunk.start) || !isCount(chunk.size)) throw new Error('an offset or length is negative');
  const end = Math.min(chunk.start + chunk.size, file.end);
  for (let offset = chunk.start, entries = 0; entries < chunk.entries; ) {
    const { header, bodyStart } = readHeader(file, offset, end);
    offset = bodyStart + header.compressed_page_size;
    const body = { ...file, start: bodyStart, end: offset };
    if (header.crc !== undefined && header.crc >>> 0 !== checksumOf(body)) throw new Error('a page fails its checksum');
    if (header.type === 'DICTIONARY_PAGE') readDictionary(header, body);
    else if (header.type !== 'INDEX_PAGE') {
      for (const page of readData(header, body, entries)) {
        entries += page.picks.length;
        yield page;
      }
    }
  }
}

function checksumOf(section: FileSection): number {
  let checksum = 0;
  for (let start = section.start; start < section.end; start += CHECKED_AT_ONCE) {
    checksum = withArena((arena) => {
      const bytes = arena.bytes(Math.min(CHECKED_AT_ONCE, section.end - start));
      readSection(section, bytes, start);
      return crc32(bytes, checksum);
    });
  }
  return checksum;
}

function isCount(value: number | undefined): value is number {
  return Number.isSafeInteger(value) && value! >= 0;
}

/** A header does not state its own size, so more is read until it parses. */
function readHeader(file: FileSection, offset: number, end: number): { header: PageHeader; bodyStart: number } {
  if (offset >= end) throw new Error('a column ends before its pages do');
  for (let size = HEADER_BYTES; ; size *= 16) {
    const bytes = Buffer.allocUnsafe(Math.min(size, end - offset));
    readSection(file, bytes, offset);
    const reader = { view: viewOf(bytes), offset: 0 };
    let header: PageHeader;
    try {
      header = parquetHeader(reader);
    } catch (error) {
      if (offset + size < end) continue;
      throw error;
    }
    const [bodyStart, { compressed_page_size: stored, uncompressed_page_size: whole }] = [
      offset + reader.offset,
      header,
    ];
    if (!isCount(stored) || !isCount(whole) || bodyStart + stored > end) throw new Error('a page header is invalid');
    return { header, bodyStart };
  }
}

type Unpack = (bytes: Uint8Array, size: number, isCompressed: boolean) => Uint8Array;

/**
 * The first version of a page compresses its levels with its values, and the second does not.
 * @param isFlat Its definitions are left out where it plainly has no NULL.
 */
function wholePage(
  header: PageHeader,
  body: Uint8Array,
  leaf: SchemaNode,
  memory: PageMemory,
  unpack: Unpack,
  isFlat: boolean,
): PageContent {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  const { num_values: length, encoding } = (first ?? second)!;
  let rest = second ? body : unpack(body, size, true);
  const levels = (most: number, stated: number | undefined, how: string | undefined): Int32Array | undefined => {
    const [start, bytes] = second || most === 0 ? [0, stated ?? 0] : [4, viewOf(rest).getUint32(0, true)];
    const runs = rest.subarray(start, start + bytes);
    rest = rest.subarray(start + bytes);
    const width = most === 0 ? 0 : levelWidth(most, how);
    if (width === 0 || (isFlat && startsWithRun(runs, most, length))) return undefined;
    return readHybridRuns(runs, width, length, most + 1, memory.words(length));
  };
  const repetitions = levels(leaf.repetition, second?.repetition_levels_byte_length, first?.repetition_level_encoding);
  const definitions = levels(leaf.definition, second?.definition_levels_byte_length, first?.definition_level_encoding);
  const whole = second?.is_compressed ? size - (body.length - rest.length) : rest.length;
  const data = second ? unpack(rest, whole, second.is_compressed === true) : rest;
  return {
    levels: () => ({ repetitions, definitions }),
    indexes(count, limit, into): Int32Array {
      if (leaf.element.type !== 'BOOLEAN')
        return readHybridRuns(data.subarray(1), viewOf(data).getUint8(0), count, limit, into);
      if (encoding === 'RLE') return readHybridRuns(data.subarray(4), 1, count, limit, into);
      into.set(unpackBits(data, count));
      return into;
    },
    values: (count) => readStored(data, encoding, count, leaf.element, memory),
  };
}

/** Gives each entry that has a value its place among the page's values, and the others -1. Counts the values. */
function numberDefined(levels: Int32Array, defined: number, picks: Int32Array): number {
  const wasm = kernels();
  if (wasm) return runKernel(levels, picks, (start, _, out) => wasm.numberDefined(start, defined, picks.length, out));
  let count = 0;
  picks.set(levels.map((level) => (level === defined ? count++ : -1)));
  return count;
}

/** Replaces each place among the page's values with the index that is stored there. */
function follow(picks: Int32Array, indexes: Int32Array): Int32Array {
  const wasm = kernels();
  if (!wasm) return pickThrough(picks, indexes);
  runKernel(picks, picks, (start, _, out, arena) => wasm.pickWords(arena.addressOf(indexes), start, picks.length, out));
  return picks;
}
