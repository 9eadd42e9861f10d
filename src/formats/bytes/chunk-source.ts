import { messageOf, RowgateError } from '../../data/errors.js';
import { copyBytes } from '../../wasm/arena.js';
import type { ByteSource } from './byte-source.js';

/**
 * A read that already has bytes waits for more at this rate, so a fast stream fills its blocks and a slow one is not
 * delayed.
 */
const BYTES_PER_MILLISECOND = 65_536;
const CHUNK_BYTES = 262_144;

/** Makes a `ByteSource` from chunks. `origin` gives its name and progress, and is closed with it. */
export function chunkSource(chunks: AsyncIterable<Uint8Array>, origin: Omit<ByteSource, 'read'>): ByteSource {
  const iterator = chunks[Symbol.asyncIterator]();
  let unread: Uint8Array = new Uint8Array(0);
  let isOver = false;
  let failure: RowgateError | undefined;
  let pending: Promise<void> | undefined;

  const pull = async (): Promise<void> => {
    try {
      const { done, value } = await iterator.next();
      if (done) isOver = true;
      else unread = typeof value === 'string' ? Buffer.from(value) : value;
    } catch (error) {
      isOver = true;
      failure = error instanceof RowgateError ? error : cannotRead(origin.name, error);
    }
  };
  const nextChunk = (): Promise<void> =>
    (pending ??= pull().then(() => {
      pending = undefined;
    }));

  return {
    ...origin,
    async read(into, offset): Promise<number> {
      while (unread.length === 0 && !isOver) await nextChunk();
      if (unread.length === 0 && failure) throw failure;
      let at = offset;
      let isLate = false;
      let wake = (): void => {};
      const timer = setTimeout(
        () => {
          isLate = true;
          wake();
        },
        (into.length - offset) / BYTES_PER_MILLISECOND,
      );
      for (;;) {
        const count = Math.min(unread.length, into.length - at);
        copyBytes(unread.subarray(0, count), into.subarray(at));
        unread = unread.subarray(count);
        at += count;
        if (at === into.length || isOver || isLate) break;
        await new Promise<void>((resolve) => {
          wake = resolve;
          nextChunk().then(resolve);
        });
      }
      clearTimeout(timer);
      return at - offset;
    },
    async close(): Promise<void> {
      // Not always awaited: `return` queues behind a pending `next`, which never resolves on an idle stream.
      const returned = iterator.return?.().catch(() => undefined);
      if (!pending) await returned;
      await origin.close();
    },
  };
}

/** The rest of a source, in chunks that the caller may keep. */
export async function* chunksOf(source: ByteSource): AsyncGenerator<Uint8Array> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let count = await source.read(buffer, 0); count > 0; count = await source.read(buffer, 0)) {
    yield Buffer.from(buffer.subarray(0, count));
  }
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file. Check the path',
  EACCES: 'permission is denied. Check who may read it',
  EISDIR: 'it is a directory. Name a file',
};

export function cannotRead(name: string, error: unknown): RowgateError {
  const code = (error as NodeJS.ErrnoException | undefined)?.code ?? '';
  return new RowgateError(`Can't read ${name}: ${CAUSES[code] ?? messageOf(error)}.`, {
    code: 'ENVIRONMENT_FAILED',
    file: name,
    cause: error,
  });
}

export function changedWhileRead(name: string): RowgateError {
  return new RowgateError(
    `${name} changed while it was read, so a verdict would not be about what it holds now. Run again once it is complete, or test a copy.`,
    { code: 'ENVIRONMENT_FAILED', file: name },
  );
}
