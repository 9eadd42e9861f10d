import type { Batch } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import { RowgateError } from '../../data/errors.js';
import { CR, type CsvSpec, type Dialect, LF } from '../../read/csv/dialect.js';
import type { Input } from '../../read/input.js';
import type { Copier, Notify } from './valid-writer.js';

const NEW_LINE = Buffer.from('\n');
const COMMA = Buffer.from(',\n');

/** Copies records of CSV and JSON as they stood. */
export class TextCopier implements Copier {
  private readonly isArray: boolean;
  /** What the next record must follow. */
  private separator: Uint8Array | undefined;
  /** Set while a part is laid out unlike the first. */
  private layout: CsvSpec | undefined;

  constructor(
    private readonly first: Input,
    private readonly notify: Notify,
  ) {
    this.isArray = first.format === 'json';
  }

  begin(input: Input): Uint8Array {
    const [ours, theirs] = [csvSpecOf(this.first), csvSpecOf(input)];
    this.layout = ours && theirs && layoutOf(ours) !== layoutOf(theirs) ? ours : undefined;
    if (this.layout) {
      requireColumns(input, this.first);
      this.notify(`${input.name} is laid out unlike ${this.first.name}, so its valid records are rewritten to match.`);
    }
    if (input !== this.first) return new Uint8Array(0);
    const preamble = input.preamble ?? new Uint8Array(0);
    if (this.isArray) return this.encode([preamble, Buffer.from('[\n')]);
    // A header may end without a line break, but a lone byte order mark needs none.
    if (ours && preamble.length > Number(preamble[0] === 0xef) * 3) this.separator = breakAfter(preamble);
    return this.encode([preamble]);
  }

  copy(batch: Batch, rows: readonly number[]): Uint8Array {
    const pieces: Uint8Array[] = [];
    for (const row of rows) {
      const record = this.layout ? rewritten(batch, row, this.layout) : batch.raw!(row);
      if (this.separator) pieces.push(this.separator);
      pieces.push(this.isArray && record.at(-1) === LF ? record.subarray(0, -1) : record);
      this.separator = this.isArray ? COMMA : breakAfter(record);
    }
    return this.encode(pieces);
  }

  finish(): Uint8Array {
    return this.encode(this.isArray ? [Buffer.from('\n]\n')] : []);
  }

  private encode(pieces: readonly Uint8Array[]): Uint8Array {
    const bytes = Buffer.concat(pieces);
    return this.first.encode?.(bytes) ?? bytes;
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

function breakAfter(bytes: Uint8Array): Uint8Array | undefined {
  const last = bytes[bytes.length - 1];
  return last === LF || last === CR ? undefined : NEW_LINE;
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
