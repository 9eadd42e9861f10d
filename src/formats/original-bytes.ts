import type { Batch } from '../data/batch.js';
import { type Encoding, isBreak } from '../data/encoding.js';
import { CR, LF } from './csv/syntax.js';
import type { Input } from './input.js';
import { batchesOf } from './read-batches.js';

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/**
 * Finds each record's own bytes in an input that is not UTF-8. Encoding the text again would not give them back, since
 * some characters have two codes. It walks the input and its UTF-8 side by side: both have the same line ends, quotes
 * and commas, in the same order.
 */
export class OriginalBytes {
  private readonly added: { bytes: Buffer; text: Buffer }[] = [];
  // What has been read and not yet passed.
  private bytes = Buffer.alloc(0);
  private text = Buffer.alloc(0);
  private line = 1;
  private footer: Uint8Array = new Uint8Array(0);

  constructor(
    private readonly encoding: Encoding,
    private readonly mark: Buffer,
  ) {}

  add(bytes: Buffer, text: Buffer): void {
    this.added.push({ bytes, text });
  }

  /** The same input, whose batches have `original`. */
  attachTo(input: Input): Input {
    this.gather();
    const top = (input.preamble?.length ?? 0) - (this.mark.length > 0 ? BYTE_ORDER_MARK.length : 0);
    const original = {
      encoding: this.encoding,
      preamble: Buffer.concat([this.mark, this.pass(top)]),
      footer: () => this.footer,
    };
    return { ...input, original, content: { ...input.content, batches: this.batches(input) } };
  }

  private async *batches({ content, firstLine, footer }: Input): AsyncGenerator<Batch> {
    let line = firstLine;
    // Where line ends do not separate the records, `raw` ends in one that the input lacks.
    const addedEnd = 'batches' in content ? this.encoding.encode('\n') : undefined;
    const withOriginal = (batch: Batch): Batch => {
      this.gather();
      const records = Array.from({ length: batch.length }, (_, row) => {
        const raw = batch.raw!(row).subarray(0, addedEnd ? -1 : undefined);
        this.passToLine(line + batch.line!(row));
        if (!addedEnd) return this.pass(raw.length);
        this.pass(this.text.indexOf(raw));
        return Buffer.concat([this.pass(raw.length), addedEnd]);
      });
      line += batch.lineCount;
      this.passToLine(line);
      return Object.assign(batch, { original: (row: number) => records[row]! });
    };
    for await (const batch of batchesOf({ content, firstLine })) yield withOriginal(batch);
    if (footer === undefined) return;
    this.gather();
    this.footer = this.pass(footer().length);
  }

  private gather(): void {
    const added = this.added.splice(0);
    if (added.length === 0) return;
    this.bytes = Buffer.concat([this.bytes, ...added.map(({ bytes }) => bytes)]);
    this.text = Buffer.concat([this.text, ...added.map(({ text }) => text)]);
  }

  private passToLine(wanted: number): void {
    let length = 0;
    for (let { line } = this; line < wanted && length < this.text.length; length++) if (this.endsLine(length)) line++;
    if (length > 0) this.pass(length);
  }

  private endsLine(at: number): boolean {
    return this.text[at] === LF || (this.text[at] === CR && this.text[at + 1] !== LF);
  }

  /** Moves past so many bytes of the UTF-8, and gives the input's bytes that they came from. */
  private pass(length: number): Buffer {
    const { bytes, text, encoding } = this;
    const { width, breaksAtLinesOnly } = encoding;
    let [end, matched] = [0, 0];
    for (let at = 0; at < length; at++) {
      if (!isBreak(text[at], breaksAtLinesOnly)) continue;
      if (this.endsLine(at)) this.line++;
      while (end < bytes.length && !encoding.isBreakAt(bytes, end)) end += width;
      end += width;
      matched = at + 1;
    }
    if (matched < length) {
      end = length === text.length ? bytes.length : this.endOf(text.toString('utf8', matched, length), end);
    }
    this.text = text.subarray(length);
    this.bytes = bytes.subarray(end);
    return bytes.subarray(0, end);
  }

  /** Where the bytes that decode to `tail` end. It is seldom more than a closing brace. */
  private endOf(tail: string, start: number): number {
    const { bytes, encoding } = this;
    for (let end = start + tail.length * encoding.width; end <= bytes.length; end += encoding.width) {
      if (encoding.decode(bytes.subarray(start, end)).text === tail) return end;
    }
    throw new Error(`The bytes of line ${this.line} were not found in the input.`);
  }
}
