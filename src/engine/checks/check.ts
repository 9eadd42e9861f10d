import type { FailureId } from '../../baseline/failure-id.js';
import type { NamedType } from '../../data/data-type.js';
import type { TextRow } from '../../data/value.js';
import type { Scope } from '../../expression/tree.js';
import type { Table, Test } from '../../rules/suite.js';
import type { RepeatFinder } from '../keys/key-index.js';
import type { Records } from '../records/records.js';
import type { Scratch } from '../spill/scratch.js';

/** What a table's checks are built from. It is plain data, so that every thread builds the same ones. */
export interface TablePlan {
  readonly table: Table;
  readonly scope: Scope;
  /** Tell a repeated key as soon as it is met, and not at the end. */
  readonly eager: boolean;
  /** Keys the hash that stands for a masked key column. */
  readonly maskKey: string;
  /** Evidence carries its `identity`, for a baseline. */
  readonly identifies?: boolean | undefined;
}

/** What the export says of one failed rule, before the run's own columns are added. */
export interface Evidence {
  readonly recordId: string | null;
  readonly attribute: string | null;
  readonly value: string | null;
  readonly explanation: string;
  readonly attributes: string | null;
  /** Where the plan `identifies`. Without it, a failure is told by its attribute. */
  readonly identity?: FailureId | undefined;
}

/** Where a batch lies in its table. */
export interface BatchPlace {
  /** From 0, across all the table's parts. */
  readonly index: number;
  readonly length: number;
  readonly path: string;
  readonly firstRecord: number;
  readonly firstLine: number;
}

/** Takes what one check finds in one batch. */
export interface Reporter {
  /** Whether anything will read the values of the result rows. */
  readonly wantsResultRows: boolean;
  evaluated(records: number): void;
  /** `evidence` is called at once, or never if nobody will read it. */
  fail(row: number, evidence: () => Evidence): void;
  /** The test could not be applied to this record. Report it with `fail` too. The test goes on, and ends as `error`. */
  recordError(row: number, message: string): void;
  /** Counts a reason for a failure, so that the summary can name one that most failures share. */
  cause(reason: string): void;
  /** Adds a result row, which may be undefined unless `wantsResultRows`. */
  result(row: TextRow | undefined): void;
}

export interface Recalled {
  readonly evidence: Evidence;
  /** From 0 within the batch. */
  readonly line: number | null;
}

/** Takes what one check can only tell after it has seen other batches. */
export interface LateReporter {
  readonly wantsResultRows: boolean;
  /** On an endless stream: the test's keys, which outlast this run. */
  readonly recentKeys?: RepeatFinder | undefined;
  /** For a gate, which must hear of each repeat of a key while its batch is being absorbed. */
  readonly holdBack?: ((row: number, evidence: Evidence) => void) | undefined;
  /** `recall` is called at once, or never. */
  failRecord(batch: number, row: number, recall: () => Recalled): void;
  failTable(evidence: Evidence): void;
  result(row: TextRow | undefined): void;
  /** Adds result rows by number, when nothing wants their values. */
  results(count: number): void;
  /** Await it between chunks of rows: it resolves when the sinks have room. */
  room(): Promise<void>;
}

/**
 * A test, bound to a table, in two halves. `inspect` looks at one batch, keeps nothing, and runs in any thread.
 * Its `Partial`, which must survive `structuredClone`, goes to the one `Tally`, in input order.
 * Building a check, or any of its methods, may throw a `TestError`.
 */
export interface Check<Partial = unknown> {
  /** The table's columns that it reads. */
  readonly columns: readonly string[];
  /** It looks at whole records, so a columnar reader can leave nothing out. */
  readonly readsEveryColumn?: boolean;
  readonly resultColumns: readonly ResultColumn[];
  /** A test about the whole table marks no record as invalid. */
  readonly wholeTable?: boolean;
  /** Its result rows end with one more cell: the JSON of a record's other fields, as name and text pairs. */
  readonly hasOtherFields?: boolean;
  inspect(records: Records, report: Reporter): Partial | Promise<Partial>;
  tally?(scratch: Scratch, report: LateReporter): Tally<Partial>;
}

export interface ResultColumn extends NamedType {
  /** Only `fail_calc` sees it. Such columns come last. */
  readonly hidden?: boolean;
  /** It shows the value of a masked column, so it is withheld when stored. */
  readonly masked?: boolean;
}

export interface Tally<Partial> {
  /** The partial's buffers may be reused once this returns. */
  absorb(partial: Partial, place: BatchPlace): void;
  /** Undefined when it is ready for the next batch. */
  room?(): Promise<void> | undefined;
  /** It tells everything as it absorbs, so `finish` only frees memory. */
  readonly prompt?: boolean;
  finish(): Promise<void>;
}

export type CheckBuilder<S> = (shape: S, test: Test, plan: TablePlan) => Check;
