import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { CompressionCodec, Compressors } from 'hyparquet';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { copyBytes, copyOut } from '../../wasm/arena.js';
import { heap, kernels } from '../../wasm/heap.js';
import { decompressZstd } from '../columnar/zstd.js';
import { type PageMemory, runKernel } from './page-memory.js';

/** Gives `size` bytes, which lie in `memory` and not in `bytes`. */
export type Decompress = (bytes: Uint8Array, size: number, codec: CompressionCodec, memory: PageMemory) => Uint8Array;

const NODE_CODECS: Compressors = {
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: length }),
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: length }),
};
/** Three bytes of Snappy stand for 64 at most. */
const MOST_SNAPPY_GROWTH = 22;

/** Loads only what these codecs need. */
export async function loadCodecs(used: readonly CompressionCodec[]): Promise<Decompress> {
  const codecs = { ...NODE_CODECS };
  if (used.includes('ZSTD') && !kernels()) {
    const { decompress } = await import('fzstd');
    codecs.ZSTD = (input) => decompress(input);
  }
  if (used.includes('LZ4') || used.includes('LZ4_RAW')) {
    const { decompressLz4, decompressLz4Raw } = await import('hyparquet-compressors/src/lz4.js');
    Object.assign(codecs, { LZ4: decompressLz4, LZ4_RAW: decompressLz4Raw });
  }
  return (bytes, size, codec, memory) => {
    const wasm = kernels();
    if (size === 0) return new Uint8Array(0);
    if (codec === 'UNCOMPRESSED') return copyBytes(decompressPage(bytes, size, codec, codecs), memory.bytes(size));
    if (codec === 'SNAPPY' && size > bytes.length * MOST_SNAPPY_GROWTH) throw new Error('a page header is invalid');
    if (codec === 'ZSTD' && wasm) return decompressZstd(bytes, memory.bytes(size));
    if (codec !== 'SNAPPY' || !wasm) {
      // Typed arrays copy slowly from the heap.
      return memory.keep(decompressPage(heap().holds(bytes) ? copyOut(bytes) : bytes, size, codec, codecs));
    }
    const page = memory.bytes(size);
    if (runKernel(bytes, page, (start, end, out) => wasm.decompressSnappy(start, end, out, size))) return page;
    throw new Error('a page is not valid Snappy');
  };
}
