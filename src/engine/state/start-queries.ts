import type { TestError } from '../../data/errors.js';
import { tablesReadBy } from '../../rules/suite.js';
import type { QueryEngine } from '../query/query-engine.js';
import { QueryFeed } from './query-feed.js';
import type { ValidationSettings } from './settings.js';
import type { TableState } from './table-state.js';
import type { TestState } from './test-state.js';

const LEAST_QUERY_MEMORY = 128 * 2 ** 20;

/** Starts DuckDB if any test needs it, and has each table that those tests read hand its records on. */
export async function startQueries(
  tests: readonly TestState[],
  tables: ReadonlyMap<string, TableState>,
  settings: ValidationSettings,
): Promise<QueryEngine | undefined> {
  const queries = tests.filter(({ test, running }) => running && test.shape.kind === 'query');
  if (queries.length === 0) return undefined;
  let engine: QueryEngine;
  try {
    const { clock, allowance, threads } = settings;
    const { openQueryEngine } = await import('../query/query-engine.js');
    engine = await openQueryEngine({ clock, threads, memoryBytes: Math.max(allowance, LEAST_QUERY_MEMORY) });
  } catch (error) {
    for (const state of queries) state.stopOn(error);
    return undefined;
  }
  for (const [name, table] of tables) {
    const readers = queries.filter(({ test }) => tablesReadBy(test).includes(name));
    if (readers.length === 0) continue;
    const onError = (error: TestError): void => {
      for (const state of readers) state.stopOn(error);
    };
    table.assign({
      job: () => ({ kind: 'feed' }),
      links: { consumer: new QueryFeed(engine, table.plan) },
      onError,
    });
  }
  return engine;
}
