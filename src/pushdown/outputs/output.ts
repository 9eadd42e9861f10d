import type { Publication } from '../../export/publication.js';
import type { StoredFailures } from '../../verdict/summary.js';
import type { CompiledTest } from '../compile/compiled-test.js';
import type { RowSource } from '../compile/invalid-rows.js';

/** An export table that has been checked, and has nothing in it yet. */
export interface ExportOutput {
  /** Called once, in the transaction that counted the rows. */
  write(sources: readonly RowSource[]): Promise<void>;
  /** Does nothing once the rows are written. */
  abort?(): Promise<void>;
}

export interface StoreOutput {
  readonly holdsViews: boolean;
  /** Throws a `RowgateError` for a name that can't be used. */
  check?(target: StoredFailures): void;
  write(test: CompiledTest, target: StoredFailures): Promise<StoredFailures>;
  commit?(publication: Publication): Promise<void>;
  abort?(): Promise<void>;
}
