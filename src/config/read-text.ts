import { closeSync, openSync, readSync } from 'node:fs';
import { decodeFile } from '../data/encoding.js';
import { messageOf, RowgateError } from '../data/errors.js';
import { shownPath } from '../rules/file-line.js';

/** Each read is copied out of it at once. A project has thousands of small files, so they share it. */
const chunk = Buffer.allocUnsafe(65_536);

/** Reads the files of one rule set, which share one size limit. */
export class TextReader {
  /** The text of each file read, by path. */
  readonly sources: Map<string, string>;
  #bytesLeft: number;
  /** A file is often read right after a look at it. */
  #peeked: { path: string; bytes: Buffer } | undefined;

  /** @param edited Text that stands in for a file's content, by path. */
  constructor(
    private readonly limit: number,
    edited?: ReadonlyMap<string, string>,
  ) {
    this.sources = new Map(edited);
    this.#bytesLeft = limit;
  }

  /** A byte order mark is kept, so that offsets hold for an edit. */
  read(path: string): string {
    const text = this.sources.get(path) ?? this.#decode(path);
    this.sources.set(path, text);
    return text;
  }

  #decode(path: string): string {
    const bytes = this.#peeked?.path === path ? this.#peeked.bytes : readUpTo(path, this.#bytesLeft);
    this.#bytesLeft -= bytes.length;
    if (this.#bytesLeft < 0) {
      throw new RowgateError(
        `${shownPath(path)}: the rules are larger than ${this.limit} bytes. Raise --max-rules-size if that is intended.`,
        { code: 'RULES_INVALID', file: path },
      );
    }
    const { text, isValid } = decodeFile(bytes);
    if (isValid) return text;
    throw new RowgateError(`${shownPath(path)}: the file is neither UTF-8 nor UTF-16. Save it as UTF-8.`, {
      code: 'RULES_INVALID',
      file: path,
    });
  }

  /**
   * Reads a file that may turn out not to be rules. Invalid text is tolerated, and it does not count towards the size
   * limit.
   */
  peek(path: string): string {
    this.#peeked = { path, bytes: readUpTo(path, this.limit) };
    return decodeFile(this.#peeked.bytes).text.replace(/^\ufeff/, '');
  }
}

/** Stops soon after `limit`, so that a pipe or a device can't fill the memory. */
function readUpTo(path: string, limit: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const chunks: Buffer[] = [];
    for (let total = 0; total <= limit; ) {
      const length = readSync(descriptor, chunk);
      if (length === 0) break;
      chunks.push(Buffer.from(chunk.subarray(0, length)));
      total += length;
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export function unreadable(path: string, error: unknown): RowgateError {
  const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
  const cause = isMissing ? 'there is no such file or directory. Check the path.' : messageOf(error);
  return new RowgateError(`Can't read the rules at ${shownPath(path)}: ${cause}`, {
    code: 'RULES_INVALID',
    file: path,
  });
}
