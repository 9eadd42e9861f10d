import { MAX_BATCH_LENGTH, type SuspicionKind } from '../../data/batch.js';
import { RowgateError } from '../../data/errors.js';
import type { ReadingOptions } from '../../data/reading-options.js';
import type { SheetPlace } from '../../data/sheet.js';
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
export interface CsvSyntax {
  readonly delimiter: string;
  readonly quote: string;
  readonly escape: string;
  readonly comment: string;
  /** One space after a delimiter belongs to the delimiter. */
  readonly padded: boolean;
  readonly trim: boolean;
  /** The text was made from this sheet, so a record counts as one line whatever line breaks its cells hold. */
  readonly sheet?: SheetPlace;
}

export interface CsvSpec extends DecoderSpec {
  readonly format: 'csv';
  readonly syntax: CsvSyntax;
  readonly names: readonly string[];
  /** For messages. */
  readonly name: string;
  readonly recordBytes: number;
  /** Set when its blocks are ranges of this file. */
  readonly file?: FileSection | undefined;
  /** Empty fields that may follow the last column, because lines end in a delimiter. */
  readonly spareFields: number;
  readonly nullValues: readonly string[];
  readonly keepQuotedEmpty: boolean;
  readonly isSeed?: boolean | undefined;
  /** The text was written from another CSV file's records, and each malformed one is a `malformedLine`. */
  readonly isRewritten?: boolean | undefined;
  /** The header's fields as written, where there is a header. */
  readonly header?: readonly string[] | undefined;
  /** The signs of a misreading that are looked for. */
  readonly suspicions?: readonly SuspicionKind[];
}

/** The syntax that the options state, with a comma where they name no delimiter. */
export function statedSyntax(reading: ReadingOptions): CsvSyntax {
  const { quote = '"', comment = '', trim = false } = reading;
  const delimiter = reading.delimiter === '\\t' || reading.delimiter === 'tab' ? '\t' : (reading.delimiter ?? ',');
  const syntax = { delimiter, quote, escape: reading.escape || quote, comment, padded: false, trim };
  for (const [flag, mark] of [
    ['--quote', quote],
    ['--escape', syntax.escape],
  ] as const) {
    if (!/^[!-/:-@[-`{-~]?$/.test(mark)) {
      throw new RowgateError(`${flag} must be one ASCII punctuation mark, not ${JSON.stringify(mark)}.`, {
        code: 'OPTIONS_INVALID',
      });
    }
  }
  if (!/^[^\r\n]+$/.test(delimiter) || (quote !== '' && delimiter.includes(quote))) {
    throw new RowgateError(
      `--delimiter can't be ${JSON.stringify(delimiter)}: it must not be empty, or hold the quote or a line break.`,
      { code: 'OPTIONS_INVALID' },
    );
  }
  if (/[\r\n]/.test(comment)) throw new RowgateError("--comment can't hold a line break.", { code: 'OPTIONS_INVALID' });
  return syntax;
}

/** Whether the WebAssembly scanner can read this syntax. Any other goes to csv-parse. */
export function isScannable({ delimiter, quote, escape: escapeMark }: CsvSyntax): boolean {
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

/** The header's letters and digits, which the scanner uses to recognize a repeated header. */
export function headerLetters({ header = [], syntax }: CsvSpec): Buffer {
  return Buffer.from(lowerAscii(header.join(syntax.delimiter)).replace(/[^\da-z\u0080-\uffff]/g, ''));
}

export function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/**
 * Returns a function that configures the kernels for this table's syntax and returns them. It returns undefined if they
 * can't read that syntax.
 */
export function scannerOf(spec: CsvSpec): () => Kernels | undefined {
  const { syntax, spareFields, keepQuotedEmpty } = spec;
  const [delimiter, quote, comment] = [syntax.delimiter, syntax.quote, syntax.comment].map(firstByte);
  const wasm = isScannable(syntax) ? kernels() : undefined;
  return () => {
    wasm?.configure(delimiter!, quote!, comment!, fieldsPerRecord(spec), spareFields, +keepQuotedEmpty);
    return wasm;
  };
}
