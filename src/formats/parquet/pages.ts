import { crc32 } from 'node:zlib';
import type { ColumnMetaData, PageHeader } from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { viewOf } from '../../wasm/arena.js';
import { requireBytes } from '../columnar/byte-values.js';
import { FALSE_AND_TRUE, unpackBits } from '../columnar/number-values.js';
import { everyIndex, type Values, type Vector } from '../columnar/values.js';
import { CODECS } from './codecs.js';
import { readHybridRuns } from './hybrid-runs.js';
import { logicalValues } from './logical-values.js';
import type { SchemaNode } from './schema-nodes.js';
import { readStored } from './stored-values.js';

/** A data page, with one pick for each entry of its levels. A level that can only be 0 is left out. */
export interface Page extends Vector {
  readonly definitions: Int32Array | undefined;
  readonly repetitions: Int32Array | undefined;
}

interface Dictionary {
  readonly values: Values;
  readonly count: number;
}

type Decompress = (bytes: Uint8Array, length: number) => Uint8Array;

/** Decodes a column chunk a page at a time. hyparquet would make an object or a BigInt of every value. */
export function* readPages(
  chunk: Uint8Array,
  metadata: ColumnMetaData,
  leaf: SchemaNode,
  timezone: string,
): Generator<Page> {
  const reader = { view: viewOf(chunk), offset: 0 };
  const decompress: Decompress = (bytes, length) =>
    length === 0 ? new Uint8Array(0) : decompressPage(bytes, length, metadata.codec, CODECS);
  const valuesOf = (bytes: Uint8Array, encoding: string, count: number): Values =>
    logicalValues(readStored(bytes, encoding, count, leaf.element), leaf.element, timezone);
  let dictionary: Dictionary | undefined;
  for (let left = Number(metadata.num_values); left > 0; ) {
    const header = parquetHeader(reader);
    const body = requireBytes(chunk.subarray(reader.offset), header.compressed_page_size);
    reader.offset += body.length;
    if (header.crc !== undefined && header.crc >>> 0 !== crc32(body)) throw new Error('a page fails its checksum');
    if (header.type === 'INDEX_PAGE') continue;
    if (header.type === 'DICTIONARY_PAGE') {
      const count = header.dictionary_page_header!.num_values;
      dictionary = { values: valuesOf(decompress(body, header.uncompressed_page_size), 'PLAIN', count), count };
      continue;
    }
    const { num_values: length, encoding } = header.data_page_header ?? header.data_page_header_v2 ?? {};
    if (length === undefined || !encoding || length < 0 || length > left) throw new Error('a page header is invalid');
    left -= length;
    const { data, ...levels } = splitPage(header, body, length, leaf, decompress);
    const count = levels.definitions ? countEqual(levels.definitions, leaf.definition) : length;
    let present: Vector;
    if (leaf.element.type === 'BOOLEAN') present = booleans(data, encoding, count);
    else if (encoding.endsWith('_DICTIONARY') && count > 0) present = lookUp(data, dictionary, count);
    else present = { values: valuesOf(data, encoding, count), picks: everyIndex(count) };
    const picks = count === length ? present.picks : spread(present.picks, levels.definitions!, leaf.definition);
    yield { values: present.values, picks, ...levels };
  }
}

/** The first version of a page compresses its levels with its values, and the second does not. */
function splitPage(
  header: PageHeader,
  body: Uint8Array,
  length: number,
  leaf: SchemaNode,
  decompress: Decompress,
): Pick<Page, 'definitions' | 'repetitions'> & { data: Uint8Array } {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  let rest = second ? body : decompress(body, size);
  const levels = (most: number, stated: number | undefined, encoding = 'RLE'): Int32Array | undefined => {
    if (most > 0 && encoding !== 'RLE') throw new Error(`levels encoded as ${encoding} are not supported`);
    const [start, bytes] = second || most === 0 ? [0, stated ?? 0] : [4, viewOf(rest).getUint32(0, true)];
    const runs = rest.subarray(start, start + bytes);
    rest = rest.subarray(start + bytes);
    return most === 0 ? undefined : readHybridRuns(runs, 32 - Math.clz32(most), length);
  };
  const repetitions = levels(leaf.repetition, second?.repetition_levels_byte_length, first?.repetition_level_encoding);
  const definitions = levels(leaf.definition, second?.definition_levels_byte_length, first?.definition_level_encoding);
  const data = second?.is_compressed ? decompress(rest, size - (body.length - rest.length)) : rest;
  return { repetitions, definitions, data };
}

function booleans(data: Uint8Array, encoding: string, count: number): Vector {
  const picks = encoding === 'RLE' ? readHybridRuns(data.subarray(4), 1, count) : unpackBits(data, count);
  return { values: FALSE_AND_TRUE, picks };
}

function lookUp(data: Uint8Array, dictionary: Dictionary | undefined, count: number): Vector {
  if (!dictionary) throw new Error('a page has no dictionary');
  const picks = readHybridRuns(data.subarray(1), viewOf(data).getUint8(0), count);
  if (highest(picks) >= dictionary.count) throw new Error('a dictionary index is out of range');
  return { values: dictionary.values, picks };
}

function highest(indexes: Int32Array): number {
  let found = 0;
  for (let at = 0; at < indexes.length; at++) if (indexes[at]! >>> 0 > found) found = indexes[at]! >>> 0;
  return found;
}

function countEqual(levels: Int32Array, level: number): number {
  let count = 0;
  for (let index = 0; index < levels.length; index++) if (levels[index] === level) count++;
  return count;
}

function spread(present: Int32Array, definitions: Int32Array, defined: number): Int32Array {
  const picks = new Int32Array(definitions.length);
  for (let index = 0, next = 0; index < picks.length; index++) {
    picks[index] = definitions[index] === defined ? present[next++]! : -1;
  }
  return picks;
}
