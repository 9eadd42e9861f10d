import type { Batch } from '../data/batch.js';
import { matchColumn } from '../data/column-names.js';
import { RowgateError } from '../data/errors.js';
import type { Input } from './input.js';

/** Turns some records of a table's parts back into one file's bytes. */
export interface Copier<Records = Batch> {
  /** Throws if the part can't join the earlier ones. */
  begin(input: Input): Uint8Array;
  /** The bytes are valid until the next call. */
  copy(records: Records, rows: readonly number[]): Uint8Array;
  /** Gives up whatever it has held back, since another table's turn has come. */
  flush?(): Uint8Array;
  finish(): Uint8Array;
}

export type Notify = (notice: string) => void;

export interface CopyContext {
  /** The zone in which a typed format's instants were formatted as text. */
  readonly timezone: string;
  readonly notify: Notify;
}

/** Parts are matched by column name, and one file has only the first part's columns. */
export function requireColumns(input: Input, first: Input): void {
  const names = first.columns?.map(({ name }) => name) ?? [];
  const extra = input.columns?.find(({ name }) => matchColumn(name, names).length === 0);
  if (extra === undefined) return;
  throw new RowgateError(
    `${input.name} has the column '${extra.name}' and ${first.name} does not, so their valid records can't share a file. Name the widest part first.`,
    { code: 'INPUT_INVALID', file: input.name },
  );
}
