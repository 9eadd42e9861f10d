import type { Entry } from 'yauzl';
import { RowgateError } from '../../data/errors.js';
import type { Limits } from '../../data/reading-options.js';
import type { SeekableFile } from '../columnar/seekable-file.js';
import { listEntries, readEntry } from '../zip/zip-file.js';

/** Real sheets shrink 5 to 30 times, and deflate can reach 1,000. */
const HIGHEST_RATIO = 100;

/** The parts of a workbook, which is a zip file. */
export class Archive {
  private constructor(
    readonly name: string,
    readonly limits: Limits,
    private readonly file: SeekableFile,
    private readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  static async open(file: SeekableFile, limits: Limits): Promise<Archive> {
    const entries = new Map((await listEntries(file)).map((entry) => [entry.fileName.toLowerCase(), entry]));
    return new Archive(file.name, limits, file, entries);
  }

  sizeOf(part: string): number | undefined {
    return this.entries.get(part.toLowerCase())?.uncompressedSize;
  }

  async *read(part: string): AsyncGenerator<Buffer> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`its part ${part} is missing`);
    const { compressedSize, uncompressedSize } = entry;
    if (uncompressedSize > Math.max(this.limits.recordBytes, compressedSize * HIGHEST_RATIO)) {
      throw new RowgateError(
        `${this.name}: its part ${part} expands from ${compressedSize} to ${uncompressedSize} bytes, like a zip bomb. ` +
          'If you trust the file, raise --max-record-size to that size.',
        { code: 'INPUT_TOO_LARGE', file: this.name },
      );
    }
    yield* readEntry(this.file, entry);
  }
}
