import type { Observable } from 'rxjs';
import type { ExportDestination } from '../export/destination.js';
import type { RunOptions } from '../run/options.js';
import type { Summary } from '../verdict/summary.js';

interface Lookups {
  // Declared as a method, so that a caller may narrow the type of its keys.
  find(
    keys: unknown[],
    context: { readonly field: string; readonly signal: AbortSignal },
  ): Promise<Iterable<unknown>> | Iterable<unknown>;
}

/** Given some distinct keys, gives the parent's records that have them, or just the keys that exist. */
export type KeyLookup = Lookups['find'];

/** A parent table: a file, its records or keys, snapshots of those that each replace the last, or a lookup. */
export type Reference = string | Iterable<unknown> | AsyncIterable<unknown> | Observable<Iterable<unknown>> | KeyLookup;

export interface RecordOptions extends Pick<RunOptions, 'select' | 'exclude' | 'skipUnrunnable' | 'timezone'> {
  /** The table that the records belong to. Default: the one that has tests. */
  readonly table?: string | undefined;
  /** Parent tables, by name. */
  readonly references?: Readonly<Record<string, Reference>> | undefined;
}

export interface StreamOptions<T = unknown>
  extends RecordOptions,
    Pick<RunOptions, 'attributes' | 'warnError' | 'maskKey' | 'maxMemory' | 'window' | 'horizon' | 'rejectedKeys'>,
    Pick<RunOptions, 'exportName' | 'writeStrategy' | 'keep' | 'schema' | 'escapeFormulas'> {
  /** Gets the summary when the source completes, or that of each window. Its failure fails the stream. */
  readonly onResult?: ((summary: Summary) => unknown) | undefined;
  /** With a window: where a record came from, such as its partition and offset. A second delivery is no duplicate. */
  readonly position?: ((record: T) => unknown) | undefined;
  /** Records that were loaded before, whose keys are taken: a file, a database's URL, or the records. */
  readonly accepted?: string | Iterable<unknown> | AsyncIterable<unknown> | undefined;
  /** Where the invalid rows are written. */
  readonly export?: ExportDestination | undefined;
  /** How many records may wait for something asynchronous before the stream fails. Default: 500,000. */
  readonly bufferSize?: number | undefined;
  /** Fails the stream with the signal's reason, and releases everything. */
  readonly signal?: AbortSignal | undefined;
}
