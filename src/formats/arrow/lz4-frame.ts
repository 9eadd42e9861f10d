import { viewOf } from '../../wasm/arena.js';

const MAGIC = 0x184d2204;
const [HAS_DICTIONARY, HAS_SIZE, HAS_BLOCK_CHECKSUMS] = [0x01, 0x08, 0x10];

/** Arrow links the blocks of a frame, so that one copies from those before it. Parquet's LZ4 decoders can't do that. */
export function decompressLz4Frame(input: Uint8Array, length: number): Uint8Array {
  const view = viewOf(input);
  if (view.getUint32(0, true) !== MAGIC) throw new Error('a compressed buffer is no LZ4 frame');
  const flags = view.getUint8(4);
  const output = new Uint8Array(length);
  let written = 0;
  let at = 7 + (flags & HAS_SIZE ? 8 : 0) + (flags & HAS_DICTIONARY ? 4 : 0);
  for (let header = view.getInt32(at, true); header !== 0; header = view.getInt32(at, true)) {
    const size = header & 0x7fffffff;
    const block = input.subarray(at + 4, at + 4 + size);
    if (header < 0) output.set(block, written);
    written = header < 0 ? written + size : decompressBlock(block, output, written);
    at += 4 + size + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  return output.subarray(0, written);
}

function decompressBlock(block: Uint8Array, output: Uint8Array, start: number): number {
  let written = start;
  let at = 0;
  const extended = (nibble: number): number => {
    let count = nibble;
    for (let more = nibble === 15; more; more = block[at++] === 255) count += block[at] ?? 0;
    return count;
  };
  while (at < block.length) {
    const token = block[at++]!;
    const literals = extended(token >> 4);
    if (at + literals > block.length || written + literals > output.length) throw new Error('LZ4 data overruns');
    for (const end = at + literals; at < end; ) output[written++] = block[at++]!;
    if (at === block.length) break;
    const distance = block[at++]! | (block[at++]! << 8);
    const end = written + extended(token & 15) + 4;
    if (distance === 0 || distance > written || end > output.length) throw new Error('LZ4 data overruns');
    for (; written < end; written++) output[written] = output[written - distance]!;
  }
  return written;
}
