import { defer, type MonoTypeOperatorFunction } from 'rxjs';
import type { Shape } from '../../rules/shape.js';
import { type FedBatch, mergeChoices } from '../checks/feed-check.js';
import type { Message } from '../messages.js';
import { waitFor } from '../pull.js';
import type { NeededColumns } from '../query/needed-columns.js';
import type { QueryEngine } from '../query/query-engine.js';
import { queryResults } from '../query/query-results.js';
import type { QueryRunner } from '../query/template-runner.js';
import { parseOptionsOf } from '../records/table-layout.js';
import { spend } from '../spill/chunk-store.js';
import type { Run } from '../state/run.js';
import type { TestState } from '../state/test-state.js';
import { atTestEnd } from './tally.js';

const LEAST_QUERY_MEMORY = 96 * 2 ** 20;
const KEYED_SHAPES: readonly Shape['kind'][] = ['duplicate', 'lookup', 'aggregate'];

/** Loads the columns that SQL tests read into DuckDB, batch by batch, and runs each of those tests at the end. */
export function runQueries(): MonoTypeOperatorFunction<Message> {
  return (source) =>
    defer(() => {
      let engine: QueryEngine | undefined;
      let runner: QueryRunner | undefined;

      const start = async (run: Run, queries: readonly TestState[]): Promise<void> => {
        const { clock, allowance, threads } = run.settings;
        const hasKeys = run.given.some(({ test }) => KEYED_SHAPES.includes(test.shape.kind));
        const share = hasKeys ? Math.floor(allowance / 2) : allowance;
        // Keys then spill sooner by as much as DuckDB may take.
        if (hasKeys) spend(run.scratch.budget, share);
        const opening = import('../query/query-engine.js').then(({ openQueryEngine }) =>
          openQueryEngine({ clock, threads, memoryBytes: Math.max(share, LEAST_QUERY_MEMORY) }),
        );
        run.closeOnRelease(opening);
        engine = undefined;
        try {
          engine = await opening;
        } catch (error) {
          for (const state of queries) state.stopOn(error);
          return;
        }
        const fed = run.tables.filter((table) => table.feed);
        for (const { plan } of fed) engine.createTable(plan.table.name, plan.scope.columns, parseOptionsOf(plan));
        const hasTemplates = queries.some(({ test: { shape } }) => shape.kind === 'query' && shape.template);
        runner = hasTemplates
          ? new (await import('../query/template-runner.js')).TemplateRunner(engine, run.settings, run.notices)
          : engine;
        const needs: NeededColumns[] = [];
        for (const { test } of queries) needs.push(await runner.neededColumns(test));
        for (const table of fed)
          table.fedColumns = mergeChoices(needs.flatMap((each) => each.get(table.plan.table.name) ?? []));
      };

      return source.pipe(
        waitFor((message) => {
          if (message.kind === 'run-start') {
            const queries = message.run.given.filter(({ test, running }) => running && test.shape.kind === 'query');
            return queries.length > 0 ? start(message.run, queries) : undefined;
          }
          if (message.kind !== 'batch') return undefined;
          const fed = message.table.feed?.partialIn<FedBatch>(message.result);
          return fed && engine?.append(message.table.plan.table.name, fed);
        }),
        atTestEnd((state, run) =>
          state.test.shape.kind === 'query' ? queryResults(runner!, state.test.shape, state, run) : undefined,
        ),
      );
    });
}
