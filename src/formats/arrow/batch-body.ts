import { DataType, type Field } from 'apache-arrow';
import type { RecordBatch } from 'apache-arrow/ipc/metadata/message';
import { decompress as decompressWithoutKernels } from 'fzstd';
import { viewOf } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { requireBytes } from '../columnar/byte-values.js';
import { decompressZstd } from '../columnar/zstd.js';
import { decompressLz4Frame } from './lz4-frame.js';

/** One field's nodes and buffers in a batch. Buffers are decompressed only when asked for. */
export interface FieldData {
  readonly field: Field;
  readonly length: number;
  readonly nullCount: number;
  readonly buffers: readonly (() => Uint8Array)[];
  readonly children: readonly FieldData[];
}

const LZ4_FRAME = 0;
const NOT_COMPRESSED = -1;
const DENSE_UNION = 1;
/** The heap is limited, and never shrinks. */
const MOST_HEAP_BYTES = 2 ** 28;

/** A batch lists its nodes and buffers in the order of a walk through the schema. */
export function layOut(fields: readonly Field[], header: RecordBatch, body: Uint8Array): FieldData[] {
  let [nodes, buffers, views] = [0, 0, 0];
  const nextBuffer = (): (() => Uint8Array) => {
    const region = header.buffers[buffers++];
    if (!region) throw new Error('a batch has fewer buffers than its schema needs');
    const bytes = requireBytes(body.subarray(region.offset), region.length);
    return () => (header.compression && bytes.length > 0 ? decompress(bytes, header.compression.type) : bytes);
  };
  const visit = (field: Field): FieldData => {
    const node = header.nodes[nodes++];
    if (!node) throw new Error('a batch has fewer columns than its schema');
    const count = bufferCount(field.type) + (isView(field.type) ? (header.variadicBufferCounts[views++] ?? 0) : 0);
    return {
      field,
      length: node.length,
      nullCount: node.nullCount,
      buffers: Array.from({ length: count }, nextBuffer),
      children: DataType.isDictionary(field.type) ? [] : (field.type.children ?? []).map(visit),
    };
  };
  return fields.map(visit);
}

/** A field with no rows, from which its type can be learned. */
export function emptyData(field: Field): FieldData {
  const buffers = Array.from({ length: bufferCount(field.type) }, () => () => new Uint8Array(0));
  return { field, length: 0, nullCount: 0, buffers, children: (field.type.children ?? []).map(emptyData) };
}

export function maskNulls(picks: Int32Array, { nullCount, buffers }: FieldData): Int32Array {
  if (nullCount === 0) return picks;
  const valid = requireBytes(buffers[0]!(), Math.ceil(picks.length / 8));
  for (let row = 0; row < picks.length; row++) if (((valid[row >> 3]! >> (row & 7)) & 1) === 0) picks[row] = -1;
  return picks;
}

export function isView(type: DataType): boolean {
  return DataType.isUtf8View(type) || DataType.isBinaryView(type);
}

function bufferCount(type: DataType): number {
  if (DataType.isNull(type)) return 0;
  if (DataType.isUnion(type)) return type.mode === DENSE_UNION ? 2 : 1;
  if (DataType.isStruct(type) || DataType.isFixedSizeList(type)) return 1;
  const varies = [DataType.isUtf8, DataType.isLargeUtf8, DataType.isBinary, DataType.isLargeBinary];
  return varies.some((is) => is(type)) ? 3 : 2;
}

function decompress(bytes: Uint8Array, codec: number): Uint8Array {
  const length = Number(viewOf(bytes).getBigInt64(0, true));
  const data = bytes.subarray(8);
  if (length === NOT_COMPRESSED) return data;
  if (codec !== LZ4_FRAME && kernels() && length <= MOST_HEAP_BYTES)
    return decompressZstd(data, new Uint8Array(length));
  const output = codec === LZ4_FRAME ? decompressLz4Frame(data, length) : decompressWithoutKernels(data);
  if (output.length !== length) throw new Error('a compressed buffer has the wrong length');
  return output;
}
