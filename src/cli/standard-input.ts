import { fstatSync } from 'node:fs';
import { changedWhileRead } from '../formats/bytes/chunk-source.js';
import { versionOf } from '../run/inputs/find-files.js';

const CHUNK_BYTES = 262_144;

/** Standard input, if it is asked for by name or something is piped in. It is not touched until it is read. */
export function standardInput(inputs: readonly string[]): AsyncIterable<Uint8Array> | undefined {
  const named = inputs.some((input) => input === '-' || input.endsWith('=-'));
  if (!named && (inputs.length > 0 || fstatSync(0).isCharacterDevice())) return undefined;
  return {
    [Symbol.asyncIterator](): AsyncIterator<Uint8Array> {
      const status = fstatSync(0);
      return status.isFIFO() || status.isSocket() ? pipedChunks() : redirectedChunks();
    },
  };
}

async function* redirectedChunks(): AsyncGenerator<Uint8Array> {
  const version = versionOf(0);
  yield* process.stdin;
  if (versionOf(0) !== version) throw changedWhileRead('The file on standard input');
}

/**
 * Reuses one buffer, so a chunk is valid only until the next is requested. `process.stdin` allocates each chunk, and
 * takes 50% longer.
 */
async function* pipedChunks(): AsyncGenerator<Uint8Array> {
  const { Socket } = await import('node:net');
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let settle: (size: number) => void;
  let fail: (error: Error) => void;
  const callback = (size: number): boolean => {
    settle(size);
    // Returning false pauses the socket until the next chunk is requested.
    return false;
  };
  const options = { fd: 0, readable: true, writable: false, onread: { buffer, callback } };
  const socket = new Socket(options).on('end', () => settle(0)).on('error', (error) => fail(error));
  try {
    for (;;) {
      const size = await new Promise<number>((resolve, reject) => {
        [settle, fail] = [resolve, reject];
        socket.resume();
      });
      if (size === 0) return;
      yield buffer.subarray(0, size);
    }
  } finally {
    socket.destroy();
  }
}
