import { existsSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import type { Publication } from '../publication.js';
import { AtomicFile } from './atomic-file.js';
import { writeError, writingAsync } from './write-error.js';

/** Where a file's bytes go. They must stay unchanged until a returned promise settles. */
export interface Output {
  write(bytes: Uint8Array): Promise<void> | undefined;
  commit(): Promise<void>;
  abort(): Promise<void> | void;
}

export function isStandardOutput(path: string): boolean {
  return path === '-' || path === '/dev/stdout';
}

/** Standard output, a device or a named pipe: written in place, and never taken back. */
export function isStream(path: string): boolean {
  if (isStandardOutput(path) || /^\/dev\/(?:stderr|fd\/\d+)$/.test(path)) return true;
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** Opens `-`, a device or a named pipe in place, and anything else as a file that is published whole. */
export async function openOutput(path: string, publication?: Publication): Promise<Output> {
  if (isStandardOutput(path)) return standardOutput();
  if (!isStream(path)) return publication?.openFile(path) ?? new AtomicFile(path);
  const handle = await writingAsync(path, () => open(path, 'a'));
  const close = (): Promise<void> => writingAsync(path, () => handle.close());
  return {
    write: (bytes) => writingAsync(path, () => handle.writeFile(bytes)),
    commit: close,
    // Not awaited: closing waits for any pending write, which never ends if the reader has stalled.
    abort: () => void close().catch(() => {}),
  };
}

function standardOutput(): Output {
  return {
    write: (bytes) =>
      new Promise((resolve, reject) => {
        process.stdout.write(bytes, (error) => {
          if (!error) return resolve();
          // The stream emits the error next, which with no listener would end the process.
          process.stdout.once('error', () => {});
          reject(writeError('standard output', error));
        });
      }),
    commit: async () => {},
    abort: () => {},
  };
}
