import { closeSync, createReadStream, existsSync, openSync, readSync, statSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { RowgateError } from '../../data/errors.js';
import { type FileChanges, type Publication, publish } from '../publication.js';
import { AtomicFile } from './atomic-file.js';
import type { Output } from './output.js';
import { writing, writingAsync } from './write-error.js';

const NEWLINE = 0x0a;

/** Adds lines to a text file, all or none. They wait in a file of their own, so the lock is held only for the copy. */
export class AppendedFile implements Output {
  private readonly lines: AtomicFile;
  private continued: AtomicFile | undefined;

  constructor(
    private readonly path: string,
    private readonly header: Uint8Array,
    private readonly publication: Publication | undefined,
  ) {
    refuseOtherContent(path, header);
    this.lines = new AtomicFile(path);
  }

  write(bytes: Uint8Array): undefined {
    this.lines.write(bytes);
  }

  commit(): Promise<void> {
    const changes = async (): Promise<FileChanges> => {
      refuseOtherContent(this.path, this.header);
      const file = await continuedFile(this.path, this.header, this.waitingLines());
      this.lines.abort();
      this.continued = file;
      return { files: [file] };
    };
    return publish({ lock: this.lines.target, changes, abort: () => this.abort() }, this.publication);
  }

  abort(): void {
    this.lines.abort();
    this.continued?.abort();
  }

  private async *waitingLines(): AsyncGenerator<Uint8Array> {
    yield* createReadStream(this.lines.temporary, { highWaterMark: 2 ** 20 });
  }
}

/** An unpublished copy of the file, or of the header if there is none yet, with more lines after it. */
export async function continuedFile(
  path: string,
  header: Uint8Array,
  lines: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<AtomicFile> {
  const file = new AtomicFile(path, { prepared: true });
  await writingAsync(path, async () => {
    try {
      if (sizeOf(path) === 0) file.write(header);
      else {
        await copyFile(path, file.temporary);
        if (readAt(path, sizeOf(path) - 1, 1)[0] !== NEWLINE) file.write('\n');
      }
      for await (const bytes of lines) file.write(bytes);
    } catch (error) {
      file.abort();
      throw error;
    }
  });
  return file;
}

function refuseOtherContent(path: string, header: Uint8Array): void {
  if (sizeOf(path) === 0) return;
  const start = writing(path, () => readAt(path, 0, 4096))
    .toString()
    .replace(/^\uFEFF/, '');
  const columns = Buffer.from(header).toString().trimEnd();
  if (columns === '' ? start.trimStart().startsWith('{') : start.split(/\r?\n/)[0] === columns) return;
  const cause = columns === '' ? 'it does not hold JSON Lines' : `its header is not ${columns}`;
  throw new RowgateError(`Can't append to ${path}: ${cause}. Name another file, or use --write-strategy replace.`, {
    code: 'DESTINATION_FAILED',
    file: path,
  });
}

function sizeOf(path: string): number {
  return existsSync(path) ? statSync(path).size : 0;
}

export function readAt(path: string, position: number, length: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
  } finally {
    closeSync(descriptor);
  }
}
