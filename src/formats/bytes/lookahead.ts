import type { ByteSource } from './byte-source.js';

const FIRST_READ = 16_384;

/** Reads the start of a source in order to decide something, and then gives those bytes back. */
export class Lookahead {
  /** What has been read so far. */
  bytes: Buffer = Buffer.alloc(0);
  atEnd = false;
  private room: Buffer = this.bytes;

  constructor(private readonly source: ByteSource) {}

  async readMore(): Promise<void> {
    const { length } = this.bytes;
    if (length === this.room.length) {
      this.room = Buffer.allocUnsafe(Math.max(FIRST_READ, length * 2));
      this.room.set(this.bytes);
    }
    const count = await this.source.read(this.room, length);
    this.bytes = this.room.subarray(0, length + count);
    this.atEnd = count === 0;
  }

  async readUntil(isEnough: (bytes: Buffer) => boolean): Promise<Buffer> {
    while (!this.atEnd && !isEnough(this.bytes)) await this.readMore();
    return this.bytes;
  }

  /** The source, as if only the bytes before `start` had been read. */
  from(start: number): ByteSource {
    const { source, atEnd } = this;
    const { file } = source;
    let unread = this.bytes.subarray(start);
    return {
      name: source.name,
      hasBom: source.hasBom,
      // Files under /proc hold more than their size says.
      file: file && file.start + this.bytes.length <= file.end ? { ...file, start: file.start + start } : undefined,
      progress: () => source.progress(),
      close: () => source.close(),
      async read(into, offset): Promise<number> {
        if (unread.length === 0) return atEnd ? 0 : source.read(into, offset);
        const count = unread.copy(into, offset);
        unread = unread.subarray(count);
        return count;
      },
    };
  }
}
