import type { Aliases } from '../data/aliases.js';
import type { Batch } from '../data/batch.js';
import type { NamedType, Storage } from '../data/data-type.js';
import type { Encoding } from '../data/encoding.js';
import type { Limits, ReadingOptions } from '../data/reading-options.js';
import type { SheetPlace } from '../data/sheet.js';

export type InputSource =
  { readonly path: string } | { readonly stream: AsyncIterable<Uint8Array>; readonly name: string };

export interface InputOptions {
  /** The name of a format in the registry. */
  readonly format?: string | undefined;
  readonly reading: ReadingOptions;
  readonly limits: Limits;
  /** The table's declared columns, in order. They help to find the header and the delimiter. */
  readonly declaredColumns: readonly string[];
  /** A column or a top-level field with one of these names is read under its declared one. */
  readonly aliases?: Aliases | undefined;
  /** The columns that its folders give. A file with no header need not have them. */
  readonly partitionColumns?: readonly string[] | undefined;
  /** A dbt seed, whose CSV is read as dbt loads it. */
  readonly isSeed?: boolean | undefined;
  /** Called at the first batch: the columns that will be asked for, or undefined for all. A columnar format reads no others. */
  readonly neededColumns?: (() => readonly string[] | undefined) | undefined;
  /** The zone in which a typed format's instants are formatted as text. Default: UTC. */
  readonly timezone?: string | undefined;
  /** About how much input makes a batch. It changes no result. */
  readonly blockBytes?: number | undefined;
  /** With `false`, a returned CSV file has no apostrophes before its formulas. */
  readonly escapeFormulas?: boolean | undefined;
  /** Records will be copied, so text that is not UTF-8 comes as batches that have `original`. */
  readonly keepsOriginal?: boolean | undefined;
}

/** One opened file or stream. Its faults are `RowgateError`s. */
export interface Input {
  /** The path, or the stream's name. */
  readonly name: string;
  readonly format: string;
  /** The header, with the types that the format itself carries. Undefined for JSON, which has none. */
  readonly columns: readonly NamedType[] | undefined;
  /** What the input itself calls each of `columns`, which differs for an alias or a repeated name. */
  readonly writtenNames?: readonly string[] | undefined;
  /** The fields inside struct columns, by dotted path. They can be read like columns, but are not in the header. */
  readonly nestedColumns?: readonly NamedType[] | undefined;
  /** For each of `columns`. */
  readonly storages?: readonly (Storage | undefined)[] | undefined;
  /** The columns that its folders give and its header lacks. They are the last of `columns`. */
  readonly partitionColumns?: readonly string[] | undefined;
  readonly sheet?: SheetPlace | undefined;
  /** `--invalid` wrote it, so its records are not the file's own bytes. */
  readonly isReturned?: boolean;
  /** The line on which the first batch starts, from 1. */
  readonly firstLine: number;
  /** The bytes before the first record, so that a copy of some records is a file of the same kind. */
  readonly preamble?: Uint8Array | undefined;
  /** Once the input has been read: the footer that was skipped, which a copy needs for the same reason. */
  readonly footer?: (() => Uint8Array) | undefined;
  /** With `keepsOriginal`, where the input is not UTF-8: its encoding, and the preamble and footer in its own bytes. */
  readonly original?: { readonly encoding: Encoding; readonly preamble: Uint8Array; footer(): Uint8Array } | undefined;
  /** It may grow until the input ends. */
  readonly notices: readonly string[];
  /** The share read so far, from 0 to 1, where the size is known. Parquet works it out from the `records` taken of it. */
  progress(records: number): number | undefined;
  readonly content: Blocks | Batches;
  close(): Promise<void>;
}

/** Pieces of an input that any thread can decode. A slow stream gives what it has as soon as that is a whole record. */
export interface Blocks {
  readonly decoder: DecoderSpec;
  readonly blocks: Iterable<Block> | AsyncIterable<Block>;

  /** Asks that the coming batches hold at most this many records. */
  limitRecords?(records: number): void;
  /** Asks for fewer and larger blocks. */
  enlarge?(): void;
  /** Where it is known. It decides how many threads start, so a large row group counts several times. */
  readonly blockCount?: number | undefined;
  /** Each block has many batches, so a thread is given its next only when it is free. */
  readonly hasLargeBlocks?: boolean;
}

/** Bytes are whole records, on loan until the next block is asked for. The others are read by the thread that gets them. */
export type Block = Uint8Array | FileRange | RowGroup;

/** The records that start from one offset of a text file up to another. The last of them may end beyond it. */
export interface FileRange {
  readonly from: number;
  readonly to: number;
  readonly mostRecords: number;
}

/** Records that a file's own index marks off. */
export interface RowGroup {
  readonly group: number;
}

export interface Batches {
  readonly batches: Iterable<Batch> | AsyncIterable<Batch>;
}

/** Plain data from which `createDecoder` makes the same decoder in any thread. Each format adds its own settings. */
export interface DecoderSpec {
  readonly format: string;
  readonly partition?: Partition;
}

/** What a folder such as `region=eu` says of every record below it. */
export interface PartitionColumn {
  readonly name: string;
  readonly value: string | null;
}

export interface Partition {
  readonly columns: readonly PartitionColumn[];
  /** Whether the part has one. */
  readonly hasHeader: boolean;
}

export interface Decoder {
  /** Its batches have `rawRecords`, and it can decode any of those records again. */
  readonly isText?: boolean;
  /**
   * Each batch is on loan until the next is asked for.
   * @param line The line on which the block starts. A range has one only if a record is known to start at `from`.
   * Without it, the decoder guesses where the first record starts, and stops short at anything that it would refuse.
   */
  batches(block: Block, line: number | undefined): Iterable<Batch>;
  /** Where a block has many batches: lets the coming ones grow beyond the usual size, to this many records. */
  allowRecords?(records: number): void;
}

export function isRange(block: Block): block is FileRange {
  return 'to' in block;
}
