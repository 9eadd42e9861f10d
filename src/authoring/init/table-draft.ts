import type { ReadingOptions } from '../../data/reading-options.js';
import type { ColumnDraft } from './draft-column.js';

/** All that a table's rules are written from. */
export interface TableDraft {
  readonly name: string;
  readonly paths: readonly string[];
  readonly reading: ReadingOptions;
  readonly records: number;
  readonly malformed: number;
  readonly notes: ReadonlySet<string>;
  readonly columns: readonly ColumnDraft[];
  /** Empty when none was found. */
  readonly key: readonly ColumnDraft[];
  /** Without a key: how many whole records are repeated, if that should be tested. */
  readonly copies: number | undefined;
}
