import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, RowgateError } from '../../data/errors.js';
import type { FileSection } from '../bytes/byte-source.js';
import { cannotRead } from '../bytes/chunk-source.js';
import type { InputSource } from '../input.js';

export function nameOf(source: InputSource): string {
  return 'path' in source ? source.path : source.name;
}

type Handle = Pick<FileHandle, 'fd' | 'close'>;

/** A file for formats that keep their index at the end. A pipe is first copied to a file with no name. */
export class SeekableFile {
  private constructor(
    readonly name: string,
    readonly size: number,
    private readonly handle: Handle,
  ) {}

  /** Opens `source` for `use`, and closes it again if that fails. */
  static async open<T>(source: InputSource, use: (file: SeekableFile) => Promise<T>): Promise<T> {
    const handle = 'path' in source ? openPath(source.path) : await spool(source.stream, source.name);
    try {
      return await use(new SeekableFile(nameOf(source), fstatSync(handle.fd).size, handle));
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  /** For any thread to read, while the file is open. */
  get section(): FileSection {
    return { name: this.name, descriptor: this.handle.fd, start: 0, end: this.size };
  }

  /** Gives fewer bytes only where the file ends. */
  async read(offset: number, length: number): Promise<Buffer> {
    if (offset < 0 || length < 0) throw new Error('an offset or length is negative');
    const bytes = Buffer.allocUnsafeSlow(Math.max(Math.min(length, this.size - offset), 0));
    for (let done = 0; done < bytes.length; ) {
      const bytesRead = readSync(this.handle.fd, bytes, done, Math.min(bytes.length - done, 2 ** 30), offset + done);
      if (bytesRead === 0) return bytes.subarray(0, done);
      done += bytesRead;
    }
    return bytes;
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}

/** `openInput` gives a path only for a regular file. For a small one, asynchronous calls would take most of the time. */
function openPath(path: string): Handle {
  let fd: number;
  try {
    fd = openSync(path, 'r');
  } catch (error) {
    throw cannotRead(path, error);
  }
  return {
    get fd(): number {
      return fd;
    },
    async close(): Promise<void> {
      if (fd >= 0) closeSync(fd);
      fd = -1;
    },
  };
}

async function spool(stream: AsyncIterable<Uint8Array>, name: string): Promise<FileHandle> {
  let handle: FileHandle | undefined;
  try {
    const directory = await mkdtemp(join(tmpdir(), 'rowgate-'));
    handle = await open(join(directory, 'input'), 'wx+', 0o600).finally(() => rm(directory, { recursive: true }));
    for await (const chunk of stream) await handle.appendFile(chunk);
    return handle;
  } catch (error) {
    await handle?.close();
    if (error instanceof RowgateError) throw error;
    throw new RowgateError(
      `Can't copy ${name} to ${tmpdir()}: ${messageOf(error)}. Pass it as a file, or point TMPDIR at a disk with room.`,
      { code: 'ENVIRONMENT_FAILED', file: name },
    );
  }
}
