import { defer, type MonoTypeOperatorFunction } from 'rxjs';
import type { Shape } from '../../rules/shape.js';
import { type FedBatch, mergeChoices } from '../checks/feed-check.js';
import type { Message } from '../messages.js';
import { waitFor } from '../pull.js';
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
      /** While DuckDB opens, and the first blocks are read meanwhile. */
      let opening: Promise<unknown> | undefined;

      /** False if DuckDB can't be opened. */
      const open = async (run: Run, queries: readonly TestState[], opened: Promise<QueryEngine>): Promise<boolean> => {
        engine = undefined;
        try {
          engine = await opened;
        } catch (error) {
          for (const state of queries) state.stopOn(error);
          return false;
        }
        for (const { plan, feed } of run.tables)
          if (feed) engine.createTable(plan.table.name, plan.scope.columns, parseOptionsOf(plan));
        const hasTemplates = queries.some(({ test: { shape } }) => shape.kind === 'query' && shape.template);
        runner = hasTemplates
          ? new (await import('../query/template-runner.js')).TemplateRunner(engine, run.settings, run.notices)
          : engine;
        return true;
      };

      const start = async (run: Run, queries: readonly TestState[]): Promise<void> => {
        const { clock, allowance, threads } = run.settings;
        const hasKeys = run.given.some(({ test }) => KEYED_SHAPES.includes(test.shape.kind));
        const share = hasKeys ? Math.floor(allowance / 2) : allowance;
        // Keys then spill sooner by as much as DuckDB may take.
        if (hasKeys) spend(run.scratch.budget, share);
        const loading = import('../query/query-engine.js');
        const opened = loading.then(({ openQueryEngine }) =>
          openQueryEngine({ clock, threads, memoryBytes: Math.max(share, LEAST_QUERY_MEMORY) }),
        );
        run.closeOnRelease(opened);
        const isOpen = open(run, queries, opened);
        // Whoever waits for it gets the error.
        isOpen.catch(() => {});
        const { columnsOfRule } = await loading;
        const needs = queries.flatMap(({ test }) => columnsOfRule(test) ?? []);
        if (threads > 1 && needs.length === queries.length) opening = isOpen;
        else if (await isOpen) {
          needs.length = 0;
          for (const { test } of queries) needs.push(await runner!.neededColumns(test));
        }
        for (const table of run.tables.filter(({ feed }) => feed))
          table.fedColumns = mergeChoices(needs.flatMap((each) => each.get(table.plan.table.name) ?? []));
      };

      const take = (message: Message): Promise<void> | undefined => {
        if (opening && message.kind !== 'part') {
          const waited = opening;
          opening = undefined;
          return waited.then(() => take(message));
        }
        if (message.kind === 'run-start') {
          const queries = message.run.given.filter(({ test, running }) => running && test.shape.kind === 'query');
          return queries.length > 0 ? start(message.run, queries) : undefined;
        }
        if (message.kind !== 'batch') return undefined;
        const fed = message.table.feed?.partialIn<FedBatch>(message.result);
        return fed && engine?.append(message.table.plan.table.name, fed);
      };

      return source.pipe(
        waitFor(take),
        atTestEnd((state, run) =>
          state.test.shape.kind === 'query' ? queryResults(runner!, state.test.shape, state, run) : undefined,
        ),
      );
    });
}
