import type { Batch } from '../../data/batch.js';
import type { Test } from '../../rules/suite.js';

/** A bit for each test, or group of tests, that a record is not known to pass. A record with any is a suspect. */
export type Doubts = number;

/** Of a record that may be malformed or lack its declared types, or that the precheck gave up on. */
export const EVERY_DOUBT: Doubts = -1;
/** As `EVERY_DOUBT`, for a record whose fields may be ambiguous, or throw. That would stop a test for its whole batch. */
export const MAY_STOP: Doubts = 2 ** 31 - 1;
/** Only those two have this bit. It is that of the type checks, and of the tests that have no bit of their own. */
export const SHARED_DOUBT: Doubts = 2 ** 30;

/** What the library's precheck has found out about a batch. */
export interface Prechecked {
  readonly summary: PrecheckSummary;
  /** The suspects that have this doubt. Undefined if none has. */
  suspects(doubt: Doubts): Suspects | undefined;
}

export interface Suspects {
  readonly batch: Batch;
  /** Where they lie in the whole batch. */
  readonly rows: readonly number[];
}

export interface PrecheckSummary {
  /** Those that the tests read, and that a record with its declared types had. */
  readonly fields: readonly string[];
  /** Undefined for a test that the precheck does not cover. */
  doubtOf(test: Test): Doubts | undefined;
  /** How many records the test's filters leave out, apart from its suspects. 0 if it is not covered. */
  skippedBy(test: Test): number;
}
