import { type MonoTypeOperatorFunction, tap } from 'rxjs';
import { readBaseline } from '../baseline/baseline-file.js';
import { BaselineTracker } from '../baseline/tracker.js';
import { recordIdentity } from '../engine/evidence/failure-identity.js';
import type { Message } from '../engine/messages.js';
import { Records } from '../engine/records/records.js';
import { TableLayout } from '../engine/records/table-layout.js';
import type { RunSettings } from '../engine/state/settings.js';
import type { Suite } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';

/** One baseline for all the windows of a stream. */
export class StreamBaseline {
  private readonly tracker: BaselineTracker;

  constructor(
    { tests }: Suite,
    private readonly path: string,
    maskKey: string | undefined,
  ) {
    this.tracker = new BaselineTracker(tests, readBaseline(path), maskKey);
  }

  nextWindow(): RunSettings['track'] {
    return this.tracker.startRun({ isWindow: true });
  }

  strayNotices({ tables }: Summary): string[] {
    return this.tracker.strayNotices(tables, this.path);
  }

  /**
   * With a horizon, a key's first record is not reported if its window ends before the key repeats. The baseline lists
   * that record too, so it has to be counted, or one more repeat than the baseline lists would pass as known.
   */
  countEarlierRecords(): MonoTypeOperatorFunction<Message> {
    return tap((message) => {
      if (message.kind !== 'batch') return;
      const tests = message.run.given.filter(({ test, known }) => test.shape.kind === 'duplicate' && known!.listsAny);
      if (tests.length === 0) return;
      const records = new Records(message.batch!, new TableLayout(message.table.plan));
      try {
        for (let row = 0; row < records.length; row++) {
          const identity = recordIdentity(records, row);
          for (const { known } of tests) known!.addRecord(identity);
        }
      } finally {
        records.release();
      }
    });
  }
}
