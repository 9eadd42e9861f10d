import { Readable } from 'node:stream';
import { crc32 } from 'node:zlib';
import { type Entry, fromRandomAccessReader, RandomAccessReader, type ZipFile } from 'yauzl';
import type { SeekableFile } from '../columnar/seekable-file.js';

const READ_BYTES = 2 ** 16;

export async function listEntries(file: SeekableFile): Promise<Entry[]> {
  const zip = await openZip(file);
  return new Promise((resolve, reject) => {
    const entries: Entry[] = [];
    zip.on('entry', (entry: Entry) => {
      entries.push(entry);
      zip.readEntry();
    });
    zip.on('error', reject).on('end', () => resolve(entries));
    zip.readEntry();
  });
}

/** yauzl stops an entry that is longer or shorter than it states. */
export async function* readEntry(file: SeekableFile, entry: Entry): AsyncGenerator<Buffer> {
  const zip = await openZip(file);
  const stream = await new Promise<Readable>((resolve, reject) => {
    zip.openReadStream(entry, (error, opened) => (error ? reject(error) : resolve(opened)));
  });
  let [checksum, size] = [0, 0];
  for await (const chunk of stream) {
    checksum = crc32(chunk, checksum);
    size += chunk.length;
    // Before the last chunk, since a reader that has all it needs may not ask for more.
    if (size === entry.uncompressedSize && checksum !== entry.crc32) break;
    yield chunk;
  }
  if (checksum !== entry.crc32) throw new Error(`its part ${entry.fileName} fails its checksum`);
}

export async function* chunksBetween(file: SeekableFile, start: number, end: number): AsyncGenerator<Buffer> {
  for (let at = start; at < end; at += READ_BYTES) yield await file.read(at, Math.min(READ_BYTES, end - at));
}

function openZip(file: SeekableFile): Promise<ZipFile> {
  return new Promise((resolve, reject) => {
    fromRandomAccessReader(new FileRanges(file), file.size, { autoClose: false, lazyEntries: true }, (error, zip) =>
      error ? reject(error) : resolve(zip),
    );
  });
}

class FileRanges extends RandomAccessReader {
  constructor(private readonly file: SeekableFile) {
    super();
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(chunksBetween(this.file, start, end), { objectMode: false });
  }
}
