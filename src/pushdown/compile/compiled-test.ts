import type { NamedType } from '../../data/data-type.js';
import type { Test } from '../../rules/suite.js';
import type { SourceTable } from './source-table.js';

/** A test as SQL. Every string here is SQL, unless it is a name. */
export interface CompiledTest {
  readonly test: Test;
  readonly table: SourceTable | undefined;
  readonly results: ResultRows;
  /** It reads the columns of a failing record, or of a result row for a test about a whole table. */
  readonly invalidRow: InvalidRowSql;
  /** How the test takes part in its table's one scan, if it has a table. */
  readonly scan?: ScanPart | undefined;
  /** Some of its SQL goes to the database as the user wrote it. */
  readonly hasWrittenSql?: boolean | undefined;
}

/** What one test adds to the scan that all of a table's tests share. */
export interface ScanPart {
  /** Holds for a record that is left after the filters. Undefined if all are. */
  readonly evaluated: string | undefined;
  /** Set if the filters leave out just the records in which this column is NULL. */
  readonly skipsNullsOf?: string | undefined;
  /** Undefined for a test about a whole table. */
  readonly records?: RecordTest | undefined;
}

/** The part of a scan for a test that passes or fails each record. */
export interface RecordTest {
  /** A LEFT JOIN that matches at most one row to a record, and the columns that it adds. */
  readonly join?: { readonly sql: string; readonly columns: readonly string[] } | undefined;
  readonly fails: string;
  /** Set if the test fails just the records in which this column is NULL. */
  readonly failsNullsOf?: string | undefined;
  /** The table's columns that `invalidRow` and `countResults` read. */
  readonly reads: readonly string[];
  /** An aggregate that gives the number of result rows, where that is not the number of failing records. */
  countResults?(failed: string): string;
}

/** SQL for the columns of an invalid row that depend on the failure. */
export interface InvalidRowSql {
  readonly recordId: string;
  readonly attribute: string;
  readonly value: string;
  readonly explanation: string;
  readonly attributes: string;
}

/** The rows that dbt would store, and that `fail_calc` reads. */
export interface ResultRows {
  readonly columns: readonly ResultColumn[];
  /** Set if the rows may have more columns than `columns`. It says whether those may be stored. */
  readonly open?: 'shown' | 'withheld' | undefined;
  /** FROM, and what follows it. */
  readonly from: string;
  /** Decides which rows a `limit` keeps. */
  readonly order: readonly string[];
  /** A condition on the columns. A row that fails it is seen only by `fail_calc`, and is not exported or stored. */
  readonly shownWhere?: string | undefined;
}

export interface ResultColumn extends NamedType {
  readonly sql: string;
  readonly hidden?: boolean | undefined;
  readonly masked?: boolean | undefined;
}
