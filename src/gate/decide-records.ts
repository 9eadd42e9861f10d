import { defer, map, type OperatorFunction } from 'rxjs';
import type { Message } from '../engine/messages.js';
import type { Test } from '../rules/suite.js';
import { ParentTracker } from './parent-tracker.js';
import type { FailedRule, Verdicts } from './verdicts.js';
import { requireRecordTests, verdictsOf } from './verdicts.js';

/** A message with what the gate has made of it. */
export type GateMessage = Message & {
  /** With a batch of a table that passes through the gate. */
  readonly verdicts?: Verdicts;
  /** The lookups that only the end of the input can decide. With any, no verdict is final before the summary. */
  readonly circular: readonly Test[];
  /** With the summary: the failures that the end brought, by the record's number among all that passed, from 0. */
  readonly late?: ReadonlyMap<number, readonly FailedRule[]>;
  /** With the summary: by lookup, the records that failed no test but were held back with their parent. */
  readonly followers?: ReadonlyMap<Test, number>;
};

/** The gate's operator. It gives each batch the rules that its records failed, and refuses a run whose tests can't all do that. */
export function decideRecords(): OperatorFunction<Message, GateMessage> {
  return (source) =>
    defer(() => {
      let parents: ParentTracker;
      return source.pipe(
        map((message): GateMessage => {
          if (message.kind === 'run-start') parents = new ParentTracker(message.run);
          const { circular } = parents;
          if (message.kind === 'run-start' || (message.kind === 'part' && message.table.plan.isGated))
            requireRecordTests(message.run.tests);
          if (message.kind === 'summary') {
            return {
              ...message,
              circular,
              late: circular.length > 0 ? parents.settle() : new Map(),
              followers: parents.followers,
            };
          }
          if (message.kind !== 'batch' || !message.table.plan.isGated) return { ...message, circular };
          const verdicts = verdictsOf(message.table, message.result, message.found);
          parents.note(message.table, message.result, verdicts);
          return { ...message, circular, verdicts };
        }),
      );
    });
}
