import { type MonoTypeOperatorFunction, tap } from 'rxjs';
import { BaselineComparer } from '../baseline/tracker.js';
import { recordIdentity } from '../engine/evidence/failure-identity.js';
import type { Message } from '../engine/messages.js';
import { Records } from '../engine/records/records.js';
import { TableLayout } from '../engine/records/table-layout.js';
import type { Suite } from '../rules/suite.js';
import { baselineMemory } from './defaults.js';
import type { RunOptions } from './options.js';

/** One baseline for all the windows of a stream. It must be released. */
export class StreamBaseline extends BaselineComparer {
  constructor({ tests }: Suite, path: string, options: RunOptions) {
    super(tests, path, { memory: baselineMemory(options), maskKey: options.maskKey });
  }

  /**
   * With a horizon, a key's first record is not reported if its window ends before the key repeats. The baseline lists
   * that record too, so it has to be counted, or one more repeat than the baseline lists would pass as known.
   */
  countEarlierRecords(): MonoTypeOperatorFunction<Message> {
    return tap((message) => {
      if (message.kind !== 'batch') return;
      const tests = message.run.given.filter(
        ({ test, known }) => test.shape.kind === 'duplicate' && known!.entries.listed,
      );
      if (tests.length === 0) return;
      const records = new Records(message.batch!, new TableLayout(message.table.plan));
      try {
        for (let row = 0; row < records.length; row++) {
          const identity = recordIdentity(records, row);
          for (const { known } of tests) known!.entries.addRecord!(identity);
        }
      } finally {
        records.release();
      }
    });
  }
}
