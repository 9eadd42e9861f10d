import type { Chunk } from '../../formats/bytes/scratch-file.js';
import type { Arena } from '../../wasm/arena.js';
import type { TablePlan } from '../plan.js';
import { Records } from '../records/records.js';
import { TableLayout } from '../records/table-layout.js';
import type { Scratch } from './scratch.js';
import type { KeptBeside } from './snapshot.js';
import { restoreSnapshot } from './snapshot.js';

/** The snapshots of a table's batches, by the batch's index. */
export class SnapshotLog {
  readonly chunks: Chunk[] = [];
  /** By batch, where the keys were kept too. */
  readonly beside: (KeptBeside | undefined)[] = [];
  private readonly layout: TableLayout;
  private readonly arena: Arena;
  private last: { readonly batch: number; readonly records: Records } | undefined;

  constructor(
    private readonly columns: readonly string[],
    plan: TablePlan,
    scratch: Scratch,
  ) {
    this.layout = new TableLayout(plan);
    this.arena = scratch.createArena();
  }

  /** Valid until the next call on this log. A batch without a snapshot must not be asked for. */
  records(batch: number): Records {
    if (this.last?.batch !== batch) {
      this.release();
      this.last = {
        batch,
        records: new Records(
          restoreSnapshot(this.chunks[batch]!, this.columns, this.arena, this.beside[batch]),
          this.layout,
          this.arena,
        ),
      };
    }
    return this.last.records;
  }

  release(): void {
    this.last?.records.release();
    this.last = undefined;
  }
}
