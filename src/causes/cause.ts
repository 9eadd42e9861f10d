/** How common something is among a test's failing records, and among all the table's records. */
export interface Overlap {
  readonly records: number;
  /** Of the failing records, from 0 to 1. */
  readonly share: number;
  /** Of all records, from 0 to 1. */
  readonly base_share: number;
}

/** A record's value in one column. For a date or a timestamp, it is the day. */
export interface Trait {
  readonly value: string | null;
  readonly kind: 'value' | 'day';
}

/** A value that failing records have far more often than other records do. */
export interface Cause extends Trait, Overlap {
  readonly column: string;
}

/** A file that holds far more than its share of the failing records. */
export interface FileCause extends Overlap {
  readonly path: string;
}

/** Adjacent records that all fail. Lines are null where the format has none. */
export interface FailingRun {
  readonly path: string;
  readonly records: number;
  readonly first_record: number;
  readonly last_record: number;
  readonly first_line: number | null;
  readonly last_line: number | null;
  /** In a workbook. The lines are then its rows. */
  readonly sheet?: string | undefined;
}

/** A value that fails a test, and how often it does. */
export interface BadValue {
  readonly column: string;
  readonly value: string | null;
  readonly count: number;
}

/** What one test's failing records have in common. Each list has the strongest first. */
export interface Explanation {
  /** How many records fail. A test of elements counts more failures than that. */
  readonly failing: number;
  readonly causes: readonly Cause[];
  readonly files: readonly FileCause[];
  readonly runs: readonly FailingRun[];
}

/** Where a test's failures lie in its table. */
export interface Spread {
  /** The number of failing records in each equal slice of the table. */
  readonly counts: readonly number[];
  readonly parts: readonly TablePart[];
}

/** One of a table's input files. */
export interface TablePart {
  readonly path: string;
  readonly sheet?: string | undefined;
  readonly records: number;
}
