import xxhash, { type XXHashAPI } from 'xxhash-wasm';
import { messageOf, RowgateError } from '../../data/errors.js';
import { Arena, copyBytes, copyOut } from '../../wasm/arena.js';
import { requireKernels } from '../../wasm/heap.js';
import { blockHeader, frameLayout, isSkippable, MAGIC, STEP_BYTES, ZstdInflater } from '../columnar/zstd.js';
import type { ByteSource } from './byte-source.js';
import { ChunkReader } from './chunk-reader.js';
import { chunkSource, chunksOf } from './chunk-source.js';

/** As in zstd itself, which needs a flag to read more. */
const LARGEST_WINDOW = 2 ** 27;
/** The window is moved back to the start of its buffer after about this much output. */
const SLACK_BYTES = 2 ** 23;

let hashes: Promise<XXHashAPI> | undefined;

/** Decompresses every frame. Whatever is cut short, fails its checksum or follows the last frame is an error. */
export function unzstd(packed: ByteSource): ByteSource {
  requireKernels('Zstandard');
  return chunkSource(frames(packed), {
    name: packed.name,
    progress: () => packed.progress(),
    close: () => packed.close(),
  });
}

type Take = (length: number) => Promise<Buffer>;

async function* frames(packed: ByteSource): AsyncGenerator<Uint8Array> {
  const reader = new ChunkReader(chunksOf(packed));
  const take: Take = async (length) => {
    const bytes = await reader.take(length);
    if (bytes.length < length) throw new Error('it ends inside a frame');
    return bytes;
  };
  try {
    for (let first = await reader.take(1); first.length > 0; first = await reader.take(1)) {
      const start = Buffer.concat([first, await take(3)]);
      if (start.readUInt32LE() === MAGIC) yield* frame(start, take, packed.name);
      else if (!isSkippable(start.readUInt32LE())) throw new Error('other bytes follow its end');
      else
        for (let left = (await take(4)).readUInt32LE(); left > 0; )
          left -= (await take(Math.min(left, STEP_BYTES))).length;
    }
  } catch (error) {
    if (error instanceof RowgateError) throw error;
    throw new RowgateError(
      `${packed.name}: the Zstandard data is truncated or corrupt (${messageOf(error)}). Fetch or compress it again.`,
      { code: 'INPUT_INVALID', file: packed.name },
    );
  }
}

async function* frame(magic: Buffer, take: Take, name: string): AsyncGenerator<Uint8Array> {
  const flags = (await take(1))[0]!;
  const { idStart, sizeStart, end, hasChecksum } = frameLayout(flags);
  const header = Buffer.concat([magic, Uint8Array.of(flags), await take(end - 5), new Uint8Array(8)]);
  if (header.subarray(idStart, sizeStart).some((byte) => byte > 0))
    throw new RowgateError(
      `${name} is compressed with a Zstandard dictionary. Pipe it through zstd -dc -D DICTIONARY.`,
      { code: 'INPUT_INVALID', file: name },
    );
  // A size of two bytes counts from 256.
  const size =
    end > sizeStart ? Number(header.readBigUInt64LE(sizeStart)) + (end - sizeStart === 2 ? 256 : 0) : undefined;
  hashes ??= xxhash();
  const hash = hasChecksum ? (await hashes).create64() : undefined;
  const arena = new Arena();
  try {
    const [inflater, input] = [new ZstdInflater(arena), arena.bytes(STEP_BYTES)];
    inflater.step(header, input, 0);
    const window = Math.min(inflater.history, size ?? Number.POSITIVE_INFINITY);
    if (window > LARGEST_WINDOW)
      throw new RowgateError(`${name} has a Zstandard window of over 128 MB. Pipe it through zstd -dc --long=31.`, {
        code: 'INPUT_TOO_LARGE',
        file: name,
      });
    const output = arena.bytes(Math.min(window + SLACK_BYTES, size ?? Number.POSITIVE_INFINITY) + STEP_BYTES);
    for (let [at, total, isLast] = [0, 0, false]; !isLast; ) {
      const head = await take(3);
      const block = blockHeader(head);
      isLast = block.isLast;
      input.set(head);
      copyBytes(await take(block.storedBytes), input.subarray(3));
      if (at + STEP_BYTES > output.length) {
        Buffer.from(output.buffer, output.byteOffset, at).copy(output, 0, at - window);
        at = window;
      }
      const bytes = copyOut(output.subarray(at, at + inflater.step(input, output, at).written));
      at += bytes.length;
      total += bytes.length;
      hash?.update(bytes);
      // Before the last bytes, since a reader that has all it needs may not ask for more.
      if (size !== undefined && (isLast ? total !== size : total > size))
        throw new Error('a frame is not of its stated size');
      if (isLast && hash && (await take(4)).readUInt32LE() !== Number(BigInt.asUintN(32, hash.digest())))
        throw new Error('a frame fails its checksum');
      yield bytes;
    }
  } finally {
    arena.release();
  }
}
