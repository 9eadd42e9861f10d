import { defer, type MonoTypeOperatorFunction } from 'rxjs';
import type { FedRows } from '../checks/feed-check.js';
import type { Message } from '../messages.js';
import { waitFor } from '../pull.js';
import type { QueryEngine } from '../query/query-engine.js';
import { QueryFeed } from '../query/query-feed.js';
import { queryResults } from '../query/query-results.js';
import type { Run } from '../state/run.js';
import type { TableState } from '../state/table-state.js';
import type { TestState } from '../state/test-state.js';
import { atTestEnd } from './tally.js';

const LEAST_QUERY_MEMORY = 128 * 2 ** 20;

/** Loads the tables that SQL tests read into DuckDB, batch by batch, and runs each of those tests at the end. */
export function runQueries(): MonoTypeOperatorFunction<Message> {
  return (source) =>
    defer(() => {
      let engine: QueryEngine | undefined;
      const feeds = new Map<TableState, QueryFeed>();

      const start = async (run: Run, queries: readonly TestState[]): Promise<void> => {
        const { clock, allowance, threads } = run.settings;
        const opening = import('../query/query-engine.js').then(({ openQueryEngine }) =>
          openQueryEngine({ clock, threads, memoryBytes: Math.max(allowance, LEAST_QUERY_MEMORY) }),
        );
        run.closeOnRelease(opening);
        try {
          engine = await opening;
        } catch (error) {
          for (const state of queries) state.stopOn(error);
          return;
        }
        for (const table of run.tables) if (table.feed) feeds.set(table, new QueryFeed(engine, table.plan));
      };

      return source.pipe(
        waitFor((message) => {
          if (message.kind === 'run-start') {
            const queries = message.run.given.filter(({ test, running }) => running && test.shape.kind === 'query');
            return queries.length > 0 ? start(message.run, queries) : undefined;
          }
          if (message.kind !== 'batch') return undefined;
          const fed = message.table.feed?.partialIn<FedRows>(message.result);
          return fed && feeds.get(message.table)?.append(fed);
        }),
        atTestEnd((state, run) =>
          state.test.shape.kind === 'query' ? queryResults(engine!, state.test.shape, state, run) : undefined,
        ),
      );
    });
}
