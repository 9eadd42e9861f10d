import { defer, type MonoTypeOperatorFunction, map } from 'rxjs';
import type { News, Tally } from '../checks/check.js';
import { elementTally } from '../elements/element-tally.js';
import type { BatchMessage, Message, RunMessage } from '../messages.js';
import type { Items } from '../pull.js';
import { expand } from '../pull.js';
import type { PlannedCheck } from '../state/planned-check.js';
import type { Run } from '../state/run.js';
import type { TableState } from '../state/table-state.js';
import type { TestState } from '../state/test-state.js';

/**
 * The stateful half of some checks, as an operator. It gives each batch's partials to their tallies, and at a test's
 * end sends on what its tally has found.
 * @param tallyOf Undefined for a check that is another operator's.
 */
export function tallyChecks(
  tallyOf: (planned: PlannedCheck, table: TableState, run: Run) => Tally<never> | undefined,
): MonoTypeOperatorFunction<Message> {
  return (source) =>
    defer(() => {
      const tables = new Map<TableState, { planned: PlannedCheck; tally: Tally<never> }[]>();
      const byTest = new Map<TestState | undefined, Tally<never>>();

      const open = (table: TableState, run: Run): void => {
        const tallies = table.checks.flatMap((planned) => {
          const tally = tallyOf(planned, table, run);
          return tally ? [{ planned, tally: planned.givesPieces ? elementTally(tally) : tally }] : [];
        });
        tables.set(table, tallies);
        for (const { planned, tally } of tallies) byTest.set(planned.test, tally);
      };

      const addBatch = (message: Message & BatchMessage): Message => {
        const found = tables.get(message.table)!.flatMap(({ planned, tally }) => {
          const { partial, error } = message.result.checks[planned.index]!;
          if (planned.problem !== undefined || error !== undefined) return [];
          const news = tally.add(partial as never, message.place, message.origin);
          return news && planned.test ? [{ ...news, test: planned.test }] : [];
        });
        return found.length === 0 ? message : { ...message, found: [...message.found, ...found] };
      };

      return source.pipe(
        map((message) => {
          if (message.kind === 'run-start') for (const state of [tables, byTest]) state.clear();
          if (message.kind === 'part' && !tables.has(message.table)) open(message.table, message.run);
          return message.kind === 'batch' ? addBatch(message) : message;
        }),
        atTestEnd((test) => byTest.get(test)?.finish()),
      );
    });
}

/** Sends what is found about a test ahead of its end. A `TestError` stops that test alone. */
export function atTestEnd(
  find: (test: TestState, run: Run) => Iterable<News> | AsyncIterable<News> | undefined,
): MonoTypeOperatorFunction<Message> {
  return expand((message): Items<RunMessage> | undefined => {
    if (message.kind !== 'test-end' || !message.test.running) return undefined;
    const { run, test } = message;
    const news = find(test, run);
    const send = (each: News): RunMessage => ({ kind: 'found', run, found: [{ ...each, test }] });
    function* now(items: Iterable<News>): Generator<RunMessage> {
      try {
        for (const each of items) if (test.running) yield send(each);
      } catch (error) {
        test.stopOn(error);
      }
      yield message;
    }
    async function* later(items: AsyncIterable<News>): AsyncGenerator<RunMessage> {
      try {
        for await (const each of items) if (test.running) yield send(each);
      } catch (error) {
        test.stopOn(error);
      }
      yield message;
    }
    return news && (Symbol.asyncIterator in news ? later(news) : now(news));
  });
}
