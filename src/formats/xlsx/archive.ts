import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import { type Entry, fromRandomAccessReader, RandomAccessReader, type ZipFile } from 'yauzl';
import { RowgateError } from '../../data/errors.js';
import type { Limits } from '../../data/reading-options.js';
import type { SeekableFile } from '../columnar/seekable-file.js';

/** Real sheets shrink 5 to 30 times, and deflate can reach 1,000. */
const HIGHEST_RATIO = 100;
const READ_BYTES = 2 ** 16;

/** The parts of a workbook, which is a zip file. */
export class Archive {
  private constructor(
    readonly name: string,
    readonly limits: Limits,
    private readonly zip: ZipFile,
    private readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  static open(file: SeekableFile, limits: Limits): Promise<Archive> {
    return new Promise((resolve, reject) => {
      fromRandomAccessReader(new FileRanges(file), file.size, { autoClose: false }, (error, zip) => {
        if (error) return reject(error);
        const entries = new Map<string, Entry>();
        zip.on('entry', (entry: Entry) => entries.set(entry.fileName.toLowerCase(), entry));
        zip.on('error', reject);
        zip.on('end', () => resolve(new Archive(file.name, limits, zip, entries)));
      });
    });
  }

  sizeOf(part: string): number | undefined {
    return this.entries.get(part.toLowerCase())?.uncompressedSize;
  }

  /** yauzl stops a part that grows past its stated size. */
  async *read(part: string): AsyncGenerator<Buffer> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`its part ${part} is missing`);
    const { compressedSize, uncompressedSize } = entry;
    if (uncompressedSize > Math.max(this.limits.recordBytes, compressedSize * HIGHEST_RATIO)) {
      throw new RowgateError(
        `${this.name}: its part ${part} expands from ${compressedSize} to ${uncompressedSize} bytes, like a zip bomb. ` +
          'If you trust the file, raise --max-record-size to that size.',
      );
    }
    const stream = await new Promise<Readable>((resolve, reject) => {
      this.zip.openReadStream(entry, (error, opened) => (error ? reject(error) : resolve(opened)));
    });
    let checksum = 0;
    for await (const chunk of stream) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    if (checksum !== entry.crc32) throw new Error(`its part ${part} fails its checksum`);
  }
}

class FileRanges extends RandomAccessReader {
  constructor(private readonly file: SeekableFile) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(this.chunks(start, end), { objectMode: false });
  }

  private async *chunks(start: number, end: number): AsyncGenerator<Buffer> {
    for (let at = start; at < end; at += READ_BYTES) yield await this.file.read(at, Math.min(READ_BYTES, end - at));
  }
}
