import { closeSync, createReadStream, open as openDescriptor, openSync, readSync, statSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { InputSource } from '../input.js';
import type { ByteSource } from './byte-source.js';
import { cannotRead, chunkSource } from './chunk-source.js';

export interface RawSource {
  /** The bytes as they are stored. */
  readonly bytes: ByteSource;
  /** Whether it can be opened again, and read in any order. */
  readonly isFile: boolean;
}

export async function openRaw(source: InputSource): Promise<RawSource> {
  if ('stream' in source) return { bytes: streamSource(source.stream, source.name), isFile: false };
  const { path } = source;
  try {
    const status = statSync(path);
    if (status.isFile()) return { bytes: fileSource(path, status.size), isFile: true };
    return {
      bytes: streamSource(status.isFIFO() ? await openPipe(path) : createReadStream(path), path),
      isFile: false,
    };
  } catch (error) {
    throw cannotRead(path, error);
  }
}

/** Waking a pool thread costs more than a call on a file does, so the calls are synchronous. */
function fileSource(path: string, size: number): ByteSource {
  const descriptor = openSync(path, 'r');
  let position = 0;
  let isOpen = true;
  return {
    name: path,
    file: { name: path, descriptor, start: 0, end: size },
    async read(into, offset): Promise<number> {
      // Signals and timers get their turn first.
      await nextTurn();
      try {
        // By now the descriptor may stand for another file.
        if (!isOpen) throw new Error('it was closed');
        const bytesRead = readSync(descriptor, into, offset, into.length - offset, position);
        position += bytesRead;
        return bytesRead;
      } catch (error) {
        throw cannotRead(path, error);
      }
    },
    progress: () => (position < size ? position / size : 1),
    async close(): Promise<void> {
      if (!isOpen) return;
      isOpen = false;
      closeSync(descriptor);
    },
  };
}

/** A socket reads a pipe without tying up a thread, so it can be closed while the writer is silent. */
async function openPipe(path: string): Promise<AsyncIterable<Uint8Array>> {
  const { Socket } = await import('node:net');
  return new Socket({ fd: await promisify(openDescriptor)(path, 'r'), readable: true, writable: false });
}

function streamSource(stream: AsyncIterable<Uint8Array>, name: string): ByteSource {
  return chunkSource(stream, {
    name,
    progress: () => undefined,
    async close(): Promise<void> {
      if ('destroy' in stream && typeof stream.destroy === 'function') stream.destroy();
    },
  });
}
