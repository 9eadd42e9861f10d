import type { Batch } from '../../data/batch.js';
import type { NamedType } from '../../data/data-type.js';
import type { SheetPlace } from '../../data/sheet.js';
import type { TextRow } from '../../data/value.js';
import type { Chunk } from '../../formats/bytes/scratch-file.js';
import type { Test } from '../../rules/suite.js';
import type { EvidenceTemplate } from '../evidence/evidence-template.js';
import type { Evidence, Failures } from '../evidence/failures.js';
import type { ResultColumn, TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import type { Scratch } from '../spill/scratch.js';
import type { Prechecked } from './prechecked.js';

/** Where a batch lies in its table. */
export interface BatchPlace {
  /** From 0, across all the table's parts. */
  readonly index: number;
  readonly length: number;
  /** The index of its first record in the table, from 0. */
  readonly firstIndex: number;
  /** Which of the table's parts it is in, from 0. */
  readonly part: number;
  readonly path: string;
  /** Within its part, from 1. */
  readonly firstRecord: number;
  readonly firstLine: number;
  readonly sheet?: SheetPlace & { readonly columns: readonly NamedType[] };
}

/** Takes what one check finds in one batch. */
export interface Reporter {
  /** Whether anything will read the values of the result rows. */
  readonly wantsResultRows: boolean;
  evaluated(records: number): void;
  /** `evidence` is called at once, or never if nobody will read it. */
  fail(row: number, evidence: () => Evidence): void;
  /**
   * As `fail` for each of the rows, which lie in the heap. It is much quicker.
   * @param elements The rows are theirs.
   */
  failRows(rows: Int32Array, template: EvidenceTemplate, elements?: Records & { readonly owners: Int32Array }): void;
  /** The test could not be applied to this record. Report it with `fail` too. The test goes on, and ends as `error`. */
  recordError(row: number, message: string): void;
  /** Counts a reason for a failure, so that the summary can name one that most failures share. */
  cause(reason: string, count?: number): void;
  /** Adds a result row, which may be undefined unless `wantsResultRows`. */
  result(row: TextRow | undefined): void;
  /** Adds result rows by number, when nothing wants their values. */
  results(count: number): void;
  /** Keeps a copy of the bytes until the run ends, where any thread can read it. */
  keep(bytes: Uint8Array): Chunk;
}

/**
 * A test, bound to a table, in two halves. `inspect` looks at one batch, keeps nothing, and runs in any thread.
 * Its `Partial`, which must survive `structuredClone` and must not lie in the heap, goes to the one `Tally`, in input order.
 * A large one may lie in one buffer, of which `lent` is a view. That is used again once the tally has seen it.
 * Building a check, or any of its methods, may throw a `TestError`.
 */
export interface Check<Partial = unknown> {
  /** The table's columns that it reads. */
  readonly columns: readonly string[];
  /** Further columns that it reads, which are NULL in a part that lacks them. */
  readonly optionalColumns?: readonly string[];
  /** It looks at whole records, so a columnar reader can leave nothing out. */
  readonly readsEveryColumn?: boolean;
  readonly resultColumns: readonly ResultColumn[];
  /** A test about the whole table marks no record as invalid. */
  readonly wholeTable?: boolean;
  /** Its result rows end with one more cell: the JSON of a record's other fields, as name and text pairs. */
  readonly hasOtherFields?: boolean;
  /** The elements that it takes as its records, where its columns don't say. */
  readonly level?: string;
  /** Its tally may fail a record of an earlier batch. */
  readonly failsLater?: boolean;
  /** Where it reads arrays, it takes a batch's `Elements` whole, and its `Partial` is about their records. */
  readonly takesAllElements?: boolean;
  inspect(records: Records, report: Reporter): Partial | Promise<Partial>;
  /** For the checks that sum a table up. Duplicates and lookups have their tallies in their operators. */
  tally?(scratch: Scratch, wantsResultRows: boolean): Tally<Partial>;
}

/** Keeps what a check needs from batch to batch, on the main thread. */
export interface Tally<Partial> {
  /** @param recordOf Where the rows are elements: the row of the record that holds each. */
  add(partial: Partial, place: BatchPlace, origin?: BatchOrigin, recordOf?: (row: number) => number): News | undefined;
  /** What can be known only at the end, a piece at a time. An empty piece lets the event loop run. */
  finish(): Iterable<News> | AsyncIterable<News>;
}

/** What a tally finds out from more than one batch. */
export interface News {
  readonly failures?: readonly { readonly place: BatchPlace; readonly failures: Failures }[];
  /** Failures of the table as a whole. */
  readonly aboutTable?: readonly Evidence[];
  readonly resultRows?: readonly TextRow[];
  /** Those of them that count for `fail_calc`, but are no failures and are not stored. */
  readonly passingRows?: ReadonlySet<TextRow>;
  /** Further result rows, whose values nothing wants. */
  readonly resultCount?: number;
  /** For a gate: the records of the latest batch whose key was met before. */
  readonly repeats?: readonly { readonly row: number; evidence(): Evidence }[];
}

/** Records that a window may end among. */
export interface RecordSource {
  readonly length: number;
  cut(from: number, to: number): Batch;
  /** Where a record came from upstream. It is equal for two deliveries of one message. */
  positionOf?(index: number): unknown;
  /** Records that have been through a precheck are never cut apart. */
  readonly prechecked?: Prechecked | undefined;
}

/** Which of a source's records a batch holds. */
export interface BatchOrigin {
  readonly records: RecordSource;
  readonly from: number;
}

export type CheckBuilder<S> = (shape: S, test: Test, plan: TablePlan) => Check;
