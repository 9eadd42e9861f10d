import type { Batch } from '../data/batch.js';
import { matchColumn } from '../data/column-names.js';
import { RowgateError } from '../data/errors.js';
import { CR, type CsvSpec, type Dialect, LF } from '../formats/csv/dialect.js';
import type { Input } from '../formats/input.js';
import type { Copier, Notify } from './copier.js';

/** Copies records of CSV and JSON as they stood, in the input's own bytes. */
export class TextCopier implements Copier {
  private readonly isArray: boolean;
  private readonly newLine: Uint8Array;
  private readonly comma: Uint8Array;
  /** What the next record must follow. */
  private separator: Uint8Array | undefined;
  /** Set while a part is laid out unlike the first. */
  private layout: CsvSpec | undefined;
  /** The part being copied. */
  private part: Input;

  constructor(
    private readonly first: Input,
    private readonly notify: Notify,
  ) {
    this.part = first;
    this.isArray = first.format === 'json';
    this.newLine = this.encode('\n');
    this.comma = this.encode(',\n');
  }

  begin(input: Input): Uint8Array {
    const { first } = this;
    const [ours, theirs] = [csvSpecOf(first), csvSpecOf(input)];
    this.part = input;
    this.layout = ours && theirs && layoutOf(ours) !== layoutOf(theirs) ? ours : undefined;
    if (this.layout) {
      requireColumns(input, first);
      this.notify(`${input.name} is laid out unlike ${first.name}, so its valid records are rewritten to match.`);
    }
    if (nameOfEncoding(input) !== nameOfEncoding(first)) {
      this.notify(
        `${input.name} is in ${nameOfEncoding(input)} and ${first.name} in ${nameOfEncoding(first)}, so its valid records are converted to match.`,
      );
    }
    if (input !== first) return new Uint8Array(0);
    const preamble = input.preamble ?? new Uint8Array(0);
    const own = input.original?.preamble ?? preamble;
    if (this.isArray) return Buffer.concat([own, this.encode('[\n')]);
    // A header may end without a line break, but a lone byte order mark needs none.
    if (ours && preamble.length > Number(preamble[0] === 0xef) * 3) this.separator = this.breakAfter(preamble);
    return own;
  }

  copy(batch: Batch, rows: readonly number[]): Uint8Array {
    const isAlike = this.layout === undefined && nameOfEncoding(this.part) === nameOfEncoding(this.first);
    const pieces: Uint8Array[] = [];
    for (const row of rows) {
      const text = this.layout ? rewritten(batch, row, this.layout) : batch.raw!(row);
      const record = isAlike ? (batch.original?.(row) ?? text) : this.encode(Buffer.from(text).toString());
      if (this.separator) pieces.push(this.separator);
      pieces.push(this.isArray && text.at(-1) === LF ? record.subarray(0, -this.newLine.length) : record);
      this.separator = this.isArray ? this.comma : this.breakAfter(text);
    }
    return Buffer.concat(pieces);
  }

  finish(): Uint8Array {
    return this.encode(this.isArray ? '\n]\n' : '');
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
    );
  }
}

/** Parts are matched by column name, and one file has only the first part's columns. */
export function requireColumns(input: Input, first: Input): void {
  const names = first.columns?.map(({ name }) => name) ?? [];
  const extra = input.columns?.find(({ name }) => matchColumn(name, names).length === 0);
  if (extra === undefined) return;
  throw new RowgateError(
    `${input.name} has the column '${extra.name}' and ${first.name} does not, so their valid records can't share a file. Name the widest part first.`,
  );
}

function nameOfEncoding({ original }: Input): string {
  return original?.encoding.name ?? 'utf-8';
}

function csvSpecOf({ content }: Input): CsvSpec | undefined {
  return 'decoder' in content && content.decoder.format === 'csv' ? (content.decoder as CsvSpec) : undefined;
}

function layoutOf({ names, dialect, spareFields }: CsvSpec): string {
  return JSON.stringify([names, dialect, spareFields]);
}

function rewritten(batch: Batch, row: number, { names, dialect, spareFields }: CsvSpec): Uint8Array {
  if (batch.malformed.some((record) => record.row === row)) return batch.raw!(row);
  const fields = names.map((name) => fieldOf(batch.column(name)?.text(row) ?? null, dialect));
  return Buffer.from(
    `${fields.join(dialect.delimiter + (dialect.padded ? ' ' : ''))}${dialect.delimiter.repeat(spareFields)}\n`,
  );
}

function fieldOf(cell: string | null, { delimiter, quote, escape: escaper, comment }: Dialect): string {
  if (cell === null) return '';
  const isPlain =
    cell !== '' &&
    cell === cell.trim() &&
    ![delimiter, quote, comment, '\n', '\r'].some((mark) => mark && cell.includes(mark));
  if (isPlain || quote === '') return cell;
  return (
    quote +
    [...cell]
      .map((character) => (character === quote || character === escaper ? escaper + character : character))
      .join('') +
    quote
  );
}
