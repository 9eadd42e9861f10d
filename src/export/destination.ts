import type { Table } from 'apache-arrow';
import type { MonoTypeOperatorFunction } from 'rxjs';
import type { ColumnBatch } from '../data/column-batch.js';
import type { NamedType } from '../data/data-type.js';
import type { InvalidRow, InvalidRows } from '../data/invalid-row.js';
import type { TextRow } from '../data/value.js';
import type { StoredFailures } from '../verdict/summary.js';
import type { Publication } from './publication.js';

export interface ExportOptions {
  /** Follows `ATA_INVALID_RECORDS_` in a directory or database. */
  readonly name: string;
  readonly configurationId: string;
  /** The tables under test, whose earlier rows `replace` removes. */
  readonly tables: readonly string[];
  /** Tables that are read but not tested. Of their earlier rows, `replace` removes only those of `rules`. */
  readonly parents?: readonly string[] | undefined;
  /**
   * The tests being run. `replace` matches rows that have no TABLE_NAME against these names. Without the list, it
   * removes all such rows.
   */
  readonly rules?: readonly string[] | undefined;
  readonly strategy?: 'append' | 'replace' | undefined;
  readonly keep?: number | undefined;
  /** The database schema, where it is not the connection's own. */
  readonly schema?: string | undefined;
  readonly escapeFormulas: boolean;
  /** An endless stream commits batch by batch, by size and by time. A bounded run publishes once, at its end. */
  readonly endless?: boolean | undefined;
  /** How many bytes of rows may wait for a slow destination before the run fails. Default: 128 MiB. */
  readonly bufferBytes?: number | undefined;
  /** If given, the finished export is published together with the run's other outputs. */
  readonly publication?: Publication | undefined;
}

/** Receives the export as Arrow tables, one at a time: a promise from `write` holds back the next. */
export interface TableWriter {
  /** On an endless stream, the rows are durable once it has returned. */
  write(table: Table): unknown;
  /** Called after the last table of a run that completed. */
  commit?(): unknown;
  /** Called when the run fails or is cancelled, perhaps during a `write`. */
  abort?(): unknown;
}

/** A `TableWriter` that takes the rows as they are made, with no need of Arrow. */
export interface BatchWriter extends Omit<TableWriter, 'write'> {
  write(batch: ColumnBatch): unknown;
  /** Its output is the same however the rows are cut into batches, and it is done with a batch when `write` returns. */
  readonly ignoresBatchBounds?: boolean;
}

/** A path, `-`, a database URL, or the caller's own receiver of Arrow tables. */
export type ExportDestination = string | TableWriter | TableWriter['write'];

/** An open export table. Its options and destination have already been checked. */
export interface ExportSink {
  /**
   * Batches the rows into Arrow tables, writes them, and passes each row on. It completes once they are published.
   * An error or an unsubscription publishes nothing more, and releases everything.
   */
  readonly operator: MonoTypeOperatorFunction<InvalidRow>;
  /** As `operator`, for a stream whose values each carry several rows. */
  operatorFor<T>(rowsOf: (value: T) => readonly InvalidRows[] | undefined): MonoTypeOperatorFunction<T>;
  /**
   * Undefined if it can take more rows now, and otherwise a promise for when it can. A source awaits it before each
   * block.
   */
  whenReady(): Promise<void> | undefined;
  /** On an endless stream, resolves once every row that has passed so far is committed. */
  durable(): Promise<void>;
  /** How many rows the destination has taken. On an endless stream they are committed. */
  readonly writtenRows: number;
  /** Releases everything without publishing. It does nothing after the operator has completed. */
  abort(): Promise<void>;
}

export interface StoreTarget {
  readonly schema: string;
  readonly table: string;
}

/** Stored failures. Nothing shows until `commit` or `commitWindow`. */
export interface Store {
  /** False for a database, which can't see the input. */
  readonly holdsViews: boolean;
  table(target: StoreTarget, columns: readonly NamedType[]): StoredTable;
  /** @param definition JSON from which `rowgate show` computes the rows. */
  view(target: StoreTarget, definition: unknown): StoredFailures;
  whenReady(): Promise<void> | undefined;
  /** With a publication, the tables are published together with the run's other outputs. */
  commit(publication?: Publication): Promise<void>;
  /**
   * Makes the tables opened so far durable, and stays open until `abort`. The first commit of a table replaces the
   * earlier run's, and each later one adds its rows.
   */
  commitWindow(): Promise<void>;
  abort(): Promise<void>;
}

export interface StoredTable {
  readonly location: StoredFailures;
  write(rows: readonly TextRow[]): void;
  /** For a test that turned out to be `error`: its earlier table stays as it is. */
  discard(): void;
}
