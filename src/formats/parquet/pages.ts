import { crc32 } from 'node:zlib';
import type { CompressionCodec, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { viewOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import type { FileSection } from '../bytes/byte-source.js';
import { readSection } from '../bytes/file-ranges.js';
import { FALSE_AND_TRUE, unpackBits } from '../columnar/number-values.js';
import { everyIndex, pickThrough, type Values, type Vector } from '../columnar/values.js';
import type { Decompress } from './codecs.js';
import { readHybridRuns } from './hybrid-runs.js';
import { logicalValues } from './logical-values.js';
import { type GroupMemory, PageMemory, runKernel } from './page-memory.js';
import type { SchemaNode } from './schema-nodes.js';
import { readStored } from './stored-values.js';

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

/** A data page, with one pick for each entry of its levels. A level that can only be 0 is left out. */
export interface Page extends Vector {
  readonly definitions: Int32Array | undefined;
  readonly repetitions: Int32Array | undefined;
}

/** Most page headers fit. One with long statistics is read again. */
const HEADER_BYTES = 512;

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
  const scratch = group.forPage();
  const [memory, dictionaryMemory] = isLent ? [group.forPage(), group.forPage()] : [new PageMemory(), new PageMemory()];
  const valuesOf = (bytes: Uint8Array, encoding: string, count: number, into: PageMemory): Values =>
    logicalValues(readStored(bytes, encoding, count, element, into), element, timezone);
  let dictionary: { readonly values: Values; readonly count: number } | undefined;

  function readDictionary(header: PageHeader, body: Uint8Array): void {
    const count = header.dictionary_page_header?.num_values;
    if (!isCount(count)) throw new Error('a page header is invalid');
    dictionaryMemory.release();
    const bytes = decompress(body, header.uncompressed_page_size, chunk.codec, dictionaryMemory);
    dictionary = { values: valuesOf(bytes, 'PLAIN', count, dictionaryMemory), count };
  }

  function readData(header: PageHeader, body: Uint8Array, mostEntries: number): Page {
    const { num_values: length, encoding } = header.data_page_header ?? header.data_page_header_v2 ?? {};
    if (!isCount(length) || !encoding || length > mostEntries) throw new Error('a page header is invalid');
    memory.release();
    const { data, ...levels } = splitPage(header, body, length, leaf, memory, (bytes, size, isCompressed) =>
      decompress(bytes, size, isCompressed ? chunk.codec : 'UNCOMPRESSED', memory),
    );
    const picks = (isLent && levels.definitions) || memory.words(length);
    const count = numberDefined(levels.definitions, leaf.definition, picks);
    const readIndexes = (runs: Uint8Array, width: number, limit: number): Int32Array =>
      count === length
        ? readHybridRuns(runs, width, count, limit, picks)
        : follow(picks, readHybridRuns(runs, width, count, limit, scratch.words(count)));
    if (element.type === 'BOOLEAN') {
      const bits = encoding === 'RLE' ? readIndexes(data.subarray(4), 1, 2) : follow(picks, unpackBits(data, count));
      return { values: FALSE_AND_TRUE, picks: bits, ...levels };
    }
    if (!encoding.endsWith('_DICTIONARY') || count === 0)
      return { values: valuesOf(data, encoding, count, memory), picks, ...levels };
    if (!dictionary) throw new Error('a page has no dictionary');
    const indexes = readIndexes(data.subarray(1), viewOf(data).getUint8(0), dictionary.count);
    return { values: dictionary.values, picks: indexes, ...levels };
  }

  if (!isCount(chunk.start) || !isCount(chunk.size)) throw new Error('an offset or length is negative');
  const end = Math.min(chunk.start + chunk.size, file.end);
  for (let offset = chunk.start, left = chunk.entries; left > 0; ) {
    const { header, bodyStart } = readHeader(file, offset, end);
    const body = scratch.bytes(header.compressed_page_size);
    readSection(file, body, bodyStart);
    offset = bodyStart + body.length;
    if (header.crc !== undefined && header.crc >>> 0 !== crc32(body)) throw new Error('a page fails its checksum');
    let page: Page | undefined;
    if (header.type === 'DICTIONARY_PAGE') readDictionary(header, body);
    else if (header.type !== 'INDEX_PAGE') page = readData(header, body, left);
    scratch.release();
    left -= page?.picks.length ?? 0;
    if (page) yield page;
  }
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

/** The first version of a page compresses its levels with its values, and the second does not. */
function splitPage(
  header: PageHeader,
  body: Uint8Array,
  length: number,
  leaf: SchemaNode,
  memory: PageMemory,
  unpack: (bytes: Uint8Array, size: number, isCompressed: boolean) => Uint8Array,
): Pick<Page, 'definitions' | 'repetitions'> & { data: Uint8Array } {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  let rest = second ? body : unpack(body, size, true);
  const levels = (most: number, stated: number | undefined, encoding = 'RLE'): Int32Array | undefined => {
    if (most > 0 && encoding !== 'RLE') throw new Error(`levels encoded as ${encoding} are not supported`);
    const [start, bytes] = second || most === 0 ? [0, stated ?? 0] : [4, viewOf(rest).getUint32(0, true)];
    const runs = rest.subarray(start, start + bytes);
    rest = rest.subarray(start + bytes);
    return most === 0 ? undefined : readHybridRuns(runs, 32 - Math.clz32(most), length, most + 1, memory.words(length));
  };
  const repetitions = levels(leaf.repetition, second?.repetition_levels_byte_length, first?.repetition_level_encoding);
  const definitions = levels(leaf.definition, second?.definition_levels_byte_length, first?.definition_level_encoding);
  if (!second) return { repetitions, definitions, data: rest };
  const data = second.is_compressed
    ? unpack(rest, size - (body.length - rest.length), true)
    : unpack(rest, rest.length, false);
  return { repetitions, definitions, data };
}

/** Gives each entry that has a value its place among the page's values, and the others -1. Counts the values. */
function numberDefined(levels: Int32Array | undefined, defined: number, picks: Int32Array): number {
  const wasm = kernels();
  if (wasm) return runKernel(levels, picks, (start, _, out) => wasm.numberDefined(start, defined, picks.length, out));
  let count = 0;
  picks.set(levels?.map((level) => (level === defined ? count++ : -1)) ?? everyIndex(picks.length));
  return levels ? count : picks.length;
}

/** Replaces each place among the page's values with the index that is stored there. */
function follow(picks: Int32Array, indexes: Int32Array): Int32Array {
  const wasm = kernels();
  if (!wasm) return pickThrough(picks, indexes);
  runKernel(picks, picks, (start, _, out, arena) => wasm.pickWords(arena.addressOf(indexes), start, picks.length, out));
  return picks;
}
