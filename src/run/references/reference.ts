import type { Observable } from 'rxjs';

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
