import type { Batch } from '../data/batch.js';
import type { Input } from '../formats/input.js';
import type { Summary } from '../verdict/summary.js';
import type { BatchResult } from './batch-result.js';
import type { BatchOrigin, BatchPlace, News, RecordSource } from './checks/check.js';
import type { Acknowledged } from './pull.js';
import type { Run } from './state/run.js';
import type { Part, TableState } from './state/table-state.js';
import type { TestRows } from './state/test-rows.js';
import type { TestState } from './state/test-state.js';

/** What a source sends. It names its tables, and knows nothing of windows. */
export type SourceMessage =
  /** A file or a stream begins. With `input`, a gate can copy it. */
  | {
      readonly kind: 'part';
      readonly table: string;
      readonly part: Part;
      readonly input?: Input;
      readonly notices?: readonly string[];
    }
  /** All of that part's records, for any thread to read. */
  | {
      readonly kind: 'content';
      readonly table: string;
      readonly input: Pick<Input, 'content' | 'notices' | 'progress'>;
    }
  /** Some of them, which are at hand. */
  | { readonly kind: 'records'; readonly table: string; readonly records: RecordSource }
  | { readonly kind: 'table-end'; readonly table: string }
  /** Nothing but time has passed. */
  | { readonly kind: 'tick' };

/** What a tally has found out about its test. */
export interface Found extends News {
  readonly test: TestState;
}

export interface BatchMessage {
  readonly kind: 'batch';
  readonly table: TableState;
  readonly place: BatchPlace;
  readonly result: BatchResult;
  readonly found: readonly Found[];
  /** There wherever it was read on this thread, and for a gate unless the result has its `text`. It is on loan until the message is done. */
  readonly batch?: Batch | undefined;
  readonly origin?: BatchOrigin | undefined;
  /** How much of the part has been read, from 0 to 1, where its size is known. */
  readonly share?: number | undefined;
}

/** What flows through the pipeline in one run, in this order. */
export type RunEvent =
  | { readonly kind: 'run-start' }
  | { readonly kind: 'part'; readonly table: TableState; readonly part: Part; readonly input?: Input | undefined }
  // `evaluateRows` turns these two into batches.
  | {
      readonly kind: 'content';
      readonly table: TableState;
      readonly input: Pick<Input, 'content' | 'notices' | 'progress'>;
    }
  | { readonly kind: 'records'; readonly table: TableState; readonly batch: Batch; readonly origin: BatchOrigin }
  | BatchMessage
  | { readonly kind: 'table-end'; readonly table: TableState }
  | { readonly kind: 'input-end' }
  // The operator of the test's shape sends what it has `found` ahead of this.
  | { readonly kind: 'test-end'; readonly test: TestState }
  | { readonly kind: 'found'; readonly found: readonly Found[] }
  // `count` turns this into the summary.
  | { readonly kind: 'run-end' }
  | { readonly kind: 'summary'; readonly summary: Summary };

export type RunMessage = RunEvent & {
  readonly run: Run;
  /** From `count` on: the invalid rows that the message brings, in the export's order. They are on loan until it is done. */
  readonly rows?: readonly TestRows[];
};

export type Message = RunMessage & Acknowledged;
