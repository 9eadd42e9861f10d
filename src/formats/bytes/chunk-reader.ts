/** Reads a stream by lengths that have nothing to do with its chunks. */
export class ChunkReader {
  private readonly chunks: AsyncIterator<Uint8Array>;
  private held: Uint8Array = new Uint8Array(0);

  constructor(stream: AsyncIterable<Uint8Array>) {
    this.chunks = stream[Symbol.asyncIterator]();
  }

  async peek(length: number): Promise<Buffer> {
    const bytes = await this.take(length);
    this.held = Buffer.concat([bytes, this.held]);
    return bytes;
  }

  async take(length: number): Promise<Buffer> {
    const parts: Uint8Array[] = [];
    for (let missing = length; missing > 0; ) {
      if (this.held.length === 0) {
        const next = await this.chunks.next();
        if (next.done) break;
        // The stream may reuse its chunk for the next.
        this.held = Buffer.from(next.value);
      }
      parts.push(this.held.subarray(0, missing));
      this.held = this.held.subarray(missing);
      missing -= parts.at(-1)!.length;
    }
    return Buffer.concat(parts);
  }

  async *rest(): AsyncGenerator<Uint8Array> {
    yield this.held;
    yield* { [Symbol.asyncIterator]: () => this.chunks };
  }

  /** It does not wait, since a stream that is being read ends only after its next chunk. */
  close(): void {
    this.chunks.return?.().catch(() => undefined);
  }
}
