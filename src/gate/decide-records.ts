import { defer, map, type OperatorFunction } from 'rxjs';
import type { Message } from '../engine/messages.js';
import type { Test } from '../rules/suite.js';
import { type LateFailures, ParentTracker } from './parent-tracker.js';
import type { Verdicts } from './verdicts.js';
import { noteSqlTests, requireRecordTests, verdictsOf } from './verdicts.js';

/** A message with the gate's decisions added. */
export type GateMessage = Message & {
  /** Set on each batch of a table that passes through the gate. */
  readonly verdicts?: Verdicts;
  /** The lookups that only the end of the input can decide. With any, no verdict is final before the summary. */
  readonly circular: readonly Test[];
  /** Set on the summary. */
  readonly late?: LateFailures;
  /** Set on the summary: for each lookup, how many records failed no test but were held back with their parent. */
  readonly heldWithParent?: ReadonlyMap<Test, number>;
};

/**
 * The gate's operator. It adds to each batch the rules that its records failed. It fails the run if a test on records
 * can't run.
 * @param explains Without it, a failed rule has only its name and severity.
 */
export function decideRecords({ explains = true } = {}): OperatorFunction<Message, GateMessage> {
  return (source) =>
    defer(() => {
      let parents: ParentTracker;
      return source.pipe(
        map((message): GateMessage => {
          if (message.kind === 'run-start') parents = new ParentTracker(message.run);
          const { circular } = parents;
          if (message.kind === 'run-start' || (message.kind === 'part' && message.table.plan.isGated))
            requireRecordTests(message.run);
          if (message.kind === 'run-start') noteSqlTests(message.run);
          if (message.kind === 'summary') {
            return {
              ...message,
              circular,
              late: circular.length > 0 ? parents.finish() : new Map(),
              heldWithParent: parents.heldWithParent,
            };
          }
          if (message.kind !== 'batch' || !message.table.plan.isGated) return { ...message, circular };
          const verdicts = verdictsOf(message.table, message.result, message.found, explains);
          parents.note(message.table, message.result, verdicts);
          return { ...message, circular, verdicts };
        }),
      );
    });
}
