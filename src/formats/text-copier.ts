import type { Batch, RawRecords } from '../data/batch.js';
import { RowgateError } from '../data/errors.js';
import { copyBytes } from '../wasm/arena.js';
import type { Copier, Notify } from './copier.js';
import type { Input } from './input.js';

const [LF, CR] = [0x0a, 0x0d];

/** Gives a record as UTF-8 in the layout of the first part. */
type Rewriter = (batch: Batch, row: number) => Uint8Array;

interface TextCopyOptions {
  /** The punctuation around and between the records, where they are the items of a list and not lines. */
  readonly list?: { readonly start: string; readonly separator: string; readonly end: string };
  /** Gives undefined for a part whose records can be copied as they are. */
  rewriterFor?(part: Input): Rewriter | undefined;
}

/** Copies the records of a text format unchanged, in the input's own bytes. */
export class TextCopier implements Copier {
  private readonly newLine: Uint8Array;
  private readonly listSeparator: Uint8Array | undefined;
  /** What must be written before the next record. */
  private separator: Uint8Array | undefined;
  private rewrite: Rewriter | undefined;
  /** The part being copied. */
  private part: Input;
  private buffer = new Uint8Array(0);

  constructor(
    private readonly first: Input,
    private readonly notify: Notify,
    private readonly options: TextCopyOptions = {},
  ) {
    this.part = first;
    this.newLine = this.encode('\n');
    this.listSeparator = options.list && this.encode(options.list.separator);
  }

  begin(input: Input): Uint8Array {
    const { first, options } = this;
    this.part = input;
    this.rewrite = options.rewriterFor?.(input);
    if (nameOfEncoding(input) !== nameOfEncoding(first)) {
      this.notify(
        `${input.name} is in ${nameOfEncoding(input)} and ${first.name} in ${nameOfEncoding(first)}, so its valid records are converted to match.`,
      );
    }
    if (input !== first) return new Uint8Array(0);
    const preamble = input.preamble ?? new Uint8Array(0);
    const own = input.original?.preamble ?? preamble;
    if (options.list) return Buffer.concat([own, this.encode(options.list.start)]);
    // A header may end without a line break, but a lone byte order mark needs none.
    if (preamble.length > Number(preamble[0] === 0xef) * 3) this.separator = this.breakAfter(preamble);
    return own;
  }

  copy(batch: Batch, rows: readonly number[]): Uint8Array {
    const { rewrite, listSeparator } = this;
    const isAlike = rewrite === undefined && nameOfEncoding(this.part) === nameOfEncoding(this.first);
    const records = isAlike && !batch.original && !listSeparator ? batch.rawRecords?.() : undefined;
    if (records && rows.length > 0) return this.closeUp(records, rows);
    const pieces: Uint8Array[] = [];
    const add = (text: Uint8Array, bytes: Uint8Array): void => {
      if (this.separator) pieces.push(this.separator);
      pieces.push(listSeparator && text.at(-1) === LF ? bytes.subarray(0, -this.newLine.length) : bytes);
      this.separator = listSeparator ?? this.breakAfter(text);
    };
    for (const row of rows) {
      const text = rewrite ? rewrite(batch, row) : batch.raw!(row);
      add(text, isAlike ? (batch.original?.(row) ?? text) : this.encode(Buffer.from(text).toString()));
    }
    return joined(pieces);
  }

  finish(): Uint8Array {
    const { first, options, separator } = this;
    const footer = first.original?.footer() ?? first.footer?.();
    // Without a footer, the options that read the input would take the copy's last records for one.
    if (footer?.length) return joined(separator ? [separator, footer] : [footer]);
    return this.encode(options.list?.end ?? '');
  }

  /** Copies all the records, and closes the gaps that the others leave. Only a batch's last record can lack a line end. */
  private closeUp({ bytes, bounds, stride }: RawRecords, rows: readonly number[]): Uint8Array {
    let size = this.separator?.length ?? 0;
    if (this.buffer.length < size + bytes.length) this.buffer = new Uint8Array(2 * (size + bytes.length));
    const { buffer } = this;
    const shift = size - bounds[0]!;
    buffer.set(this.separator ?? []);
    copyBytes(bytes, buffer.subarray(size));
    for (let at = 0; at < rows.length; ) {
      const start = bounds[rows[at]! * stride]!;
      let end = start;
      while (at < rows.length && bounds[rows[at]! * stride] === end) end = bounds[rows[at++]! * stride + 1]!;
      buffer.copyWithin(size, start + shift, end + shift);
      size += end - start;
    }
    this.separator = this.breakAfter(buffer.subarray(0, size));
    return buffer.subarray(0, size);
  }

  private breakAfter(text: Uint8Array): Uint8Array | undefined {
    const last = text[text.length - 1];
    return last === LF || last === CR ? undefined : this.newLine;
  }

  /** Only for what has no bytes of its own in the first part's encoding: punctuation, and the records of unlike parts. */
  private encode(text: string): Uint8Array {
    const { original, name } = this.first;
    const bytes = original ? original.encoding.encode(text) : Buffer.from(text);
    if (bytes) return bytes;
    throw new RowgateError(
      `${this.part.name} has a record that can't be written in ${nameOfEncoding(this.first)}, the encoding of ${name}. Put each through the gate on its own.`,
      { code: 'DESTINATION_FAILED', file: this.part.name },
    );
  }
}

function nameOfEncoding({ original }: Input): string {
  return original?.encoding.name ?? 'utf-8';
}

function joined(pieces: readonly Uint8Array[]): Uint8Array {
  const bytes = Buffer.allocUnsafe(pieces.reduce((sum, { length }) => sum + length, 0));
  let end = 0;
  for (const piece of pieces) {
    copyBytes(piece, bytes.subarray(end));
    end += piece.length;
  }
  return bytes;
}
