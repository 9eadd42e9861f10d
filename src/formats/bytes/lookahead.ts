import type { ByteSource } from './byte-source.js';

const FIRST_READ = 16_384;
const LONGEST_TEXT_START = 65_536;

/** Reads the start of a source in order to decide something, and then gives those bytes back. */
export class Lookahead {
  /** What has been read so far. */
  bytes: Buffer = Buffer.alloc(0);
  atEnd = false;
  private buffer: Buffer = this.bytes;

  constructor(private readonly source: ByteSource) {}

  async readMore(): Promise<void> {
    const { length } = this.bytes;
    if (length === this.buffer.length) {
      // Small buffers come from Node's pool, and cost far less.
      const { file } = this.source;
      const least = file && length === 0 ? Math.min(FIRST_READ, file.end - file.start + 1) : FIRST_READ;
      this.buffer = Buffer.allocUnsafe(Math.max(least, length * 2));
      this.buffer.set(this.bytes);
    }
    const count = await this.source.read(this.buffer, length);
    this.bytes = this.buffer.subarray(0, length + count);
    this.atEnd = count === 0;
  }

  async readUntil(isEnough: (bytes: Buffer) => boolean): Promise<Buffer> {
    while (!this.atEnd && !isEnough(this.bytes)) await this.readMore();
    return this.bytes;
  }

  /** The text after any white space. It goes on past an opening bracket, which alone does not tell the format. */
  async readTextStart(): Promise<string> {
    const startOf = (bytes: Buffer): string => bytes.toString('latin1', 0, LONGEST_TEXT_START).trimStart();
    const isEnough = (bytes: Buffer): boolean =>
      bytes.length >= LONGEST_TEXT_START || !/^[[{]?\s*$/.test(startOf(bytes));
    return startOf(await this.readUntil(isEnough));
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
