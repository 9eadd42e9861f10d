import { MAX_BATCH_LENGTH, type SuspicionKind } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import type { ReadingOptions } from '../../data/reading-options.js';
import type { Kernels } from '../../wasm/heap.js';
import { kernels } from '../../wasm/heap.js';
import type { FileSection } from '../bytes/byte-source.js';
import type { DecoderSpec } from '../input.js';

export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
/** Never occurs in UTF-8, so it stands for a setting that is off. */
const NO_BYTE = 0xff;
const MOST_CELLS = 2 ** 22;

/** How records are cut into fields. An empty `quote` or `comment` means that there is none. */
export interface Dialect {
  readonly delimiter: string;
  readonly quote: string;
  readonly escape: string;
  readonly comment: string;
  /** One space after a delimiter belongs to the delimiter. */
  readonly padded: boolean;
  readonly trim: boolean;
}

export interface CsvSpec extends DecoderSpec {
  readonly format: 'csv';
  readonly dialect: Dialect;
  readonly names: readonly string[];
  /** For messages. */
  readonly name: string;
  readonly recordBytes: number;
  /** Where its blocks are ranges. */
  readonly file?: FileSection | undefined;
  /** Empty fields that may follow the last column, because lines end in a delimiter. */
  readonly spareFields: number;
  readonly nullValues: readonly string[];
  readonly keepQuotedEmpty: boolean;
  readonly isSeed?: boolean | undefined;
  /** The header's fields as written, where there is a header. */
  readonly header?: readonly string[] | undefined;
  /** The signs of a misreading that are looked for. */
  readonly suspicions?: readonly SuspicionKind[];
}

/** The dialect that the options state, with a comma where they name no delimiter. */
export function statedDialect(reading: ReadingOptions): Dialect {
  const { quote = '"', comment = '', trim = false } = reading;
  const delimiter = reading.delimiter === '\\t' || reading.delimiter === 'tab' ? '\t' : (reading.delimiter ?? ',');
  const dialect = { delimiter, quote, escape: reading.escape || quote, comment, padded: false, trim };
  for (const option of ['quote', 'escape'] as const) {
    if (!/^[!-/:-@[-`{-~]?$/.test(dialect[option])) {
      throw new RowgateError(`--${option} must be one ASCII punctuation mark, not ${JSON.stringify(dialect[option])}.`);
    }
  }
  if (!/^[^\r\n]+$/.test(delimiter) || (quote !== '' && delimiter.includes(quote))) {
    throw new RowgateError(
      `--delimiter can't be ${JSON.stringify(delimiter)}: it must not be empty, or hold the quote or a line break.`,
    );
  }
  if (/[\r\n]/.test(comment)) throw new RowgateError("--comment can't hold a line break.");
  return dialect;
}

/** Whether the scanner takes this dialect. The others go to csv-parse. */
export function isScannable({ delimiter, quote, escape: escapeMark }: Dialect): boolean {
  return Buffer.byteLength(delimiter) === 1 && escapeMark === quote;
}

export function firstByte(text: string): number {
  return Buffer.from(text)[0] ?? NO_BYTE;
}

export function fieldsPerRecord(spec: CsvSpec): number {
  return spec.names.length + spec.spareFields;
}

/** A ragged record takes as many cells as any other, so a wide table's blocks hold fewer records. */
export function mostRecords(spec: CsvSpec): number {
  return Math.min(MAX_BATCH_LENGTH, Math.ceil(MOST_CELLS / fieldsPerRecord(spec)));
}

/** Whether dbt loads a seed's field as NULL. */
export function isSeedNull(text: string): boolean {
  return /^(null)?$/i.test(text.trim());
}

/** The header's letters and digits, by which the scanner knows it again. */
export function headerLetters({ header = [], dialect }: CsvSpec): Buffer {
  return Buffer.from(lowerAscii(header.join(dialect.delimiter)).replace(/[^\da-z\u0080-\uffff]/g, ''));
}

export function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** Gives the kernels, set to this table's dialect until they are set to another. Undefined if they can't read it. */
export function scannerOf(spec: CsvSpec): () => Kernels | undefined {
  const { dialect, spareFields, keepQuotedEmpty } = spec;
  const [delimiter, quote, comment] = [dialect.delimiter, dialect.quote, dialect.comment].map(firstByte);
  const wasm = isScannable(dialect) ? kernels() : undefined;
  return () => {
    wasm?.configure(delimiter!, quote!, comment!, fieldsPerRecord(spec), spareFields, +keepQuotedEmpty);
    return wasm;
  };
}
