/** How many of a test's failing records have something, and how many of the whole table's. */
export interface Overlap {
  readonly records: number;
  /** Of the failing records, from 0 to 1. */
  readonly share: number;
  /** Of all records, from 0 to 1. */
  readonly base_share: number;
}

/** What a record has in a column. For a date or a timestamp, that is its day. */
export interface Trait {
  readonly value: string | null;
  readonly kind: 'value' | 'day';
}

export interface Cause extends Trait, Overlap {
  readonly column: string;
}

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
}

/** What one test's failing records have in common. Each list has the strongest first. */
export interface Explanation {
  readonly causes: readonly Cause[];
  readonly files: readonly FileCause[];
  readonly runs: readonly FailingRun[];
}

/** Where a test's failures lie in its table. */
export interface Spread {
  /** Failing records in each of some equal stretches of the table. */
  readonly counts: readonly number[];
  readonly parts: readonly TablePart[];
}

export interface TablePart {
  readonly path: string;
  readonly records: number;
}
