import type { ByteSource } from './bytes/byte-source.js';
import type { Copier, CopyContext } from './copier.js';
import type { Encoder, OutputSchema, TableEncoderClass } from './encoder.js';
import type { Decoder, DecoderSpec, Input, InputOptions, InputSource } from './input.js';

/** All that the rest of rowgate knows about a file format. Its functions load their code when they are first called. */
export interface Format<Name extends string = string> {
  /** As `--input-format` takes it. */
  readonly name: Name;
  /** Of the files that are read in this format. In lower case, with the dot. */
  readonly extensions: readonly string[];
  readonly reader: TextReader | BinaryReader;
  /** For an input that comes in blocks. A decoder reuses its memory, so a batch is valid only until the next. */
  createDecoder?(spec: DecoderSpec): Promise<Decoder>;
  /** Writes the export and `--invalid` to files whose extension is the format's name. */
  readonly writer?: Writer;
  /** How the gate copies valid records. */
  readonly copy: {
    /** The format of the copy, if it is not this one. */
    readonly format?: string;
    /** Parts can be copied into one file if they are of one group. Default: the format of the copy. */
    readonly group?: string;
    createCopier(first: Input, context: CopyContext): Promise<Copier>;
  };
}

export interface TextReader {
  readonly kind: 'text';
  /** Matches the start of the text, after any white space. It is tried when nothing else tells the format. */
  readonly signature?: RegExp;
  /** The text has been decompressed and converted to UTF-8. */
  open(text: ByteSource, options: InputOptions): Promise<Input>;
}

export interface BinaryReader {
  readonly kind: 'binary';
  /** The bytes with which a file may start, as Latin-1. Each must be too long or too odd to start a CSV header. */
  readonly signatures: readonly string[];
  open(source: InputSource, options: InputOptions): Promise<Input>;
}

export interface Writer {
  /** Each row is a line, so a program can read the rows while more are being written. */
  readonly hasLines: boolean;
  /** Every cell is text and is known by its position, so column names may repeat. */
  readonly isPlainText?: boolean;
  /** Each row is a JSON object, so a record of JSON input can be written in its own text. */
  readonly isJson?: boolean;
  /** It is for a person to read, so `--invalid` marks its cells and explains them there. */
  readonly isWorkbook?: boolean;
  createEncoder(output: OutputSchema, escapeFormulas: boolean): Promise<Encoder>;
  /** For a format that is written a column at a time. */
  loadTableEncoder?(): Promise<TableEncoderClass>;
  /** Reads back a file that several runs have appended to. */
  readRows?(path: string): Promise<AsyncIterable<WrittenRow>>;
}

/** Cells by column name. */
export type WrittenRow = Readonly<Record<string, string | undefined>>;
