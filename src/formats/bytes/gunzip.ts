import { createGunzip, type Gunzip, gunzipSync } from 'node:zlib';
import { messageOf, RowgateError } from '../../data/errors.js';
import type { ByteSource, FileSection } from './byte-source.js';
import { chunkSource } from './chunk-source.js';
import { readSection } from './file-ranges.js';

/** zlib works on a pool thread, a chunk ahead of the reader. Each chunk of about a block is one trip to that thread. */
const ZIPPED_CHUNK_BYTES = 2 ** 19;
const CHUNK_BYTES = 2 ** 21;
/** A file up to this size is unzipped at once, unless its text is over `CHUNK_BYTES`. */
const SMALL_FILE_BYTES = 2 ** 16;

/** Unzips every member. Whatever is cut short, fails its checksum or follows the last member is an error. */
export function gunzip(zipped: ByteSource): ByteSource {
  const whole = zipped.file && inflateSmall(zipped.file);
  if (whole) return memorySource(whole, zipped);
  const inflater = createGunzip({ chunkSize: CHUNK_BYTES });
  return chunkSource(inflate(zipped, inflater), {
    name: zipped.name,
    progress: () => zipped.progress(),
    close(): Promise<void> {
      inflater.destroy();
      return zipped.close();
    },
  });
}

/** Undefined for a file that is large or in any way unusual. The stream reads that one, and words its faults. */
function inflateSmall(file: FileSection): Buffer | undefined {
  if (file.end - file.start > SMALL_FILE_BYTES) return undefined;
  const zipped = Buffer.allocUnsafe(file.end - file.start);
  readSection(file, zipped, file.start);
  try {
    // Node's types don't know what `info` gives.
    const { buffer, engine } = gunzipSync(zipped, { info: true, maxOutputLength: CHUNK_BYTES }) as unknown as {
      buffer: Buffer;
      engine: Gunzip;
    };
    return engine.bytesWritten === zipped.length ? buffer : undefined;
  } catch {
    return undefined;
  }
}

function memorySource(bytes: Buffer, { name, close }: ByteSource): ByteSource {
  let position = 0;
  return {
    name,
    close,
    progress: () => (position < bytes.length ? position / bytes.length : 1),
    async read(into, offset): Promise<number> {
      const count = bytes.copy(into, offset, position);
      position += count;
      return count;
    },
  };
}

async function* inflate(zipped: ByteSource, inflater: Gunzip): AsyncGenerator<Uint8Array> {
  const feeding = feed(zipped, inflater);
  feeding.catch((error: Error) => inflater.destroy(error));
  try {
    yield* inflater;
    await feeding;
  } catch (error) {
    if (error instanceof RowgateError) throw error;
    throw new RowgateError(
      `${zipped.name}: the gzip data is truncated or corrupt (${messageOf(error)}). Fetch or compress it again.`,
      { code: 'INPUT_INVALID', file: zipped.name },
    );
  }
}

/** The next chunk is read while zlib works on the last, so that zlib never waits for this thread to read one. */
async function feed(zipped: ByteSource, inflater: Gunzip): Promise<void> {
  let fed = 0;
  const take = async (chunk: Uint8Array): Promise<void> => {
    if (inflater.bytesWritten === fed && !inflater.destroyed) await write(inflater, chunk);
    // zlib silently stops at bytes that start no member. Only padding with zeros is harmless.
    const untaken = chunk.subarray(Math.max(0, inflater.bytesWritten - fed));
    if (untaken.some((byte) => byte !== 0)) throw new Error('other bytes follow its end');
    fed += chunk.length;
  };
  let [current, next] = [Buffer.allocUnsafeSlow(ZIPPED_CHUNK_BYTES), Buffer.allocUnsafeSlow(ZIPPED_CHUNK_BYTES)];
  for (let count = await zipped.read(current, 0); count > 0; [current, next] = [next, current]) {
    [count] = await Promise.all([zipped.read(next, 0), take(current.subarray(0, count))]);
  }
  if (inflater.bytesWritten === fed) inflater.end();
}

function write(inflater: Gunzip, chunk: Uint8Array): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      inflater.off('close', finish);
      resolve();
    };
    inflater.on('close', finish).write(chunk, finish);
  });
}
