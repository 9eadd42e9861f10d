import { createGunzip, type Gunzip } from 'node:zlib';
import { messageOf, RowgateError } from '../../data/errors.js';
import type { ByteSource } from './byte-source.js';
import { chunkSource, chunksOf } from './chunk-source.js';

/** Unzips every member. Whatever is cut short, fails its checksum or follows the last member is an error. */
export function gunzip(zipped: ByteSource): ByteSource {
  const inflater = createGunzip({ chunkSize: 262_144 });
  return chunkSource(inflate(zipped, inflater), {
    name: zipped.name,
    progress: () => zipped.progress(),
    close(): Promise<void> {
      inflater.destroy();
      return zipped.close();
    },
  });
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
    );
  }
}

async function feed(zipped: ByteSource, inflater: Gunzip): Promise<void> {
  let fed = 0;
  for await (const chunk of chunksOf(zipped)) {
    if (inflater.bytesWritten === fed && !inflater.destroyed) await write(inflater, chunk);
    // zlib silently stops at bytes that start no member. Only padding with zeros is harmless.
    const untaken = chunk.subarray(Math.max(0, inflater.bytesWritten - fed));
    if (untaken.some((byte) => byte !== 0)) throw new Error('other bytes follow its end');
    fed += chunk.length;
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
