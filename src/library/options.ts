import type { ExportDestination } from '../export/destination.js';
import type { RunOptions } from '../run/options.js';
import type { Summary } from '../verdict/summary.js';

export interface RecordOptions
  extends Pick<RunOptions, 'select' | 'exclude' | 'skipUnrunnable' | 'timezone' | 'references'> {
  /** The table that the records belong to. Default: the one that has tests. */
  readonly table?: string | undefined;
}

export interface StreamOptions<T = unknown>
  extends RecordOptions,
    Pick<RunOptions, 'attributes' | 'warnError' | 'maskKey' | 'maxMemory' | 'window' | 'horizon' | 'rejectedKeys'>,
    Pick<RunOptions, 'exportName' | 'writeStrategy' | 'keep' | 'schema' | 'escapeFormulas'> {
  /** Gets the summary when the source completes, or that of each window. Its failure fails the stream. */
  readonly onResult?: ((summary: Summary) => unknown) | undefined;
  /** With a window: where a record came from, such as its partition and offset. A second delivery is no duplicate. */
  readonly position?: ((record: T) => unknown) | undefined;
  /** The name under which each invalid row has its record's `position` in ADDITIONAL_ATTRIBUTES. */
  readonly positionAttribute?: string | undefined;
  /** Records that were loaded before, whose keys are taken: a file, a database's URL, or the records. */
  readonly accepted?: string | Iterable<unknown> | AsyncIterable<unknown> | undefined;
  /** Where the invalid rows are written. */
  readonly export?: ExportDestination | undefined;
  /** How many records may wait for something asynchronous before the stream fails. Default: 500,000. */
  readonly bufferSize?: number | undefined;
  /** Fails the stream with the signal's reason, and releases everything. */
  readonly signal?: AbortSignal | undefined;
}
