import type { TablePlan } from '../checks/check.js';
import { reusableWords } from '../kernels/kernel.js';
import { Records } from '../records/records.js';
import { TableLayout } from '../records/table-layout.js';
import { ByteLog } from './byte-log.js';
import type { Scratch } from './scratch.js';
import { restoreSnapshot } from './snapshot.js';

const NOTHING = new Uint8Array(0);

/** One snapshot for each batch of a table, by the batch's index. */
export class SnapshotLog {
  private readonly log: ByteLog;
  private readonly layout: TableLayout;
  private readonly offsets = reusableWords();
  private last: { readonly batch: number; readonly records: Records } | undefined;

  constructor(
    private readonly columns: readonly string[],
    plan: TablePlan,
    scratch: Scratch,
  ) {
    this.log = new ByteLog(scratch);
    this.layout = new TableLayout(plan);
  }

  get length(): number {
    return this.log.length;
  }

  /** A batch without a snapshot must never be asked for. */
  append(snapshot: Uint8Array | undefined): void {
    this.last = undefined;
    this.log.append(snapshot ?? NOTHING);
  }

  /** Valid until the next call on this log. */
  records(batch: number): Records {
    if (this.last?.batch !== batch) {
      this.last = {
        batch,
        records: new Records(restoreSnapshot(this.log.read(batch), this.columns, this.offsets), this.layout),
      };
    }
    return this.last.records;
  }

  /** The last bytes of what was appended for a batch, which may follow the snapshot itself. */
  tail(batch: number, length: number): Uint8Array {
    const bytes = this.log.read(batch);
    return bytes.subarray(bytes.length - length);
  }

  release(): void {
    this.log.release();
  }
}
