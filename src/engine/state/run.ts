import { Observable } from 'rxjs';
import { matchColumn } from '../../data/column-names.js';
import type { InvalidRow } from '../../data/invalid-row.js';
import { refuseAttribute } from '../../rules/attributes.js';
import { isTypeCheckPlaceholder } from '../../rules/built-in-checks.js';
import { needsValues } from '../../rules/judge-columns.js';
import { hasMask } from '../../rules/masking.js';
import { bareTable, type Suite, type Test, tablesReadBy } from '../../rules/suite.js';
import type { Summary } from '../../verdict/summary.js';
import { overallStatus } from '../../verdict/summary.js';
import { loadBuilder } from '../checks/build-check.js';
import type { Room } from '../pull.js';
import type { QueryEngine } from '../query/query-engine.js';
import { assignTest } from './assign-test.js';
import { judgeParts, recordDuties } from './built-ins.js';
import type { OpenTable } from './planned-check.js';
import { readingOrder } from './reading-order.js';
import { RunState } from './run-state.js';
import type { Header, ValidationSettings } from './settings.js';
import { startQueries } from './start-queries.js';
import { planTable } from './table-plan.js';
import { TableState } from './table-state.js';
import type { TestState } from './test-state.js';
import { reportColumns, reportQuery } from './whole-table.js';

/**
 * One run of some tests over some tables. Open and read each of `tables` in turn, subscribe to `finish`,
 * take the `summary`, and `release` it whatever happens.
 */
export class Validation {
  /** Parents come before their children. */
  readonly tables: readonly TableState[];
  readonly run: RunState;
  private readonly byName = new Map<string, TableState>();
  private readonly given: readonly TestState[];
  private readonly tested: ReadonlySet<string | null>;
  private engine: QueryEngine | undefined;
  private feeding: Promise<void> | undefined;

  /** @param headers By table, for those that have an input. A test on another table is `error`. */
  constructor(
    suite: Suite,
    tests: readonly Test[],
    headers: ReadonlyMap<string, Header>,
    settings: ValidationSettings,
  ) {
    this.run = new RunState(settings);
    for (const notice of suite.notices) this.run.notices.add(notice);
    for (const [name, header] of headers) {
      const table = suite.tables.find((declared) => declared.name === name) ?? bareTable(name);
      this.byName.set(name, new TableState(planTable(table, header, settings), header.name, this.run));
    }
    this.tables = readingOrder([...headers.keys()], tests).map((name) => this.byName.get(name)!);
    this.requireAttributes();
    // A stand-in stays only to report that its table has no input.
    const isIdle = (test: Test): boolean => isTypeCheckPlaceholder(test) && headers.has(test.table!);
    this.tested = new Set(tests.map(({ table }) => table));
    this.given = tests.filter((test) => !isIdle(test)).map((test) => this.run.addTest(test));
    for (const state of this.given) assignTest(state, this.byName, this.run);
  }

  async open(table: TableState): Promise<OpenTable> {
    await this.prepare();
    return this.openNow(table);
  }

  /** Loads the checks that the tests need, and DuckDB. */
  async prepare(): Promise<void> {
    this.feeding ??= this.feedQueries();
    await this.feeding;
    for (const { test } of this.given) await loadBuilder(test);
  }

  /** For a run that is prepared, or has nothing to load. */
  openNow(table: TableState): OpenTable {
    return table.open((read) => recordDuties(this.run, table, read));
  }

  /** Stands for `finish` if no test has work left, and says whether it did. Any rows wait in `run`. */
  finishNow(): boolean {
    const isDone = ({ test, results }: TestState): boolean =>
      test.shape.kind !== 'query' && (test.shape.kind !== 'columns' || results !== undefined);
    if (this.run.settings.storeFor || !this.given.every(isDone) || !this.tables.every(({ prompt }) => prompt))
      return false;
    for (const table of this.tables) this.judgeParts(table);
    return true;
  }

  /** The invalid rows that can only be known at the end, test by test. */
  finish(room: Room): Observable<InvalidRow> {
    return new Observable((subscriber) => {
      const { run } = this;
      run.room = async () => {
        for (const row of run.takeRows()) subscriber.next(row);
        if (!subscriber.closed) await room();
        if (subscriber.closed) throw new Error('The run was cancelled.');
      };
      this.finishTests().then(
        () => subscriber.complete(),
        (error: unknown) => subscriber.closed || subscriber.error(error),
      );
    });
  }

  summary(): Summary {
    const { settings, notices } = this.run;
    const results = this.reported().map((state) => {
      const { result, notices: own } = state.conclude(settings.warnError);
      for (const notice of own) notices.add(`${result.name}: ${notice}`);
      return result;
    });
    return {
      version: 1,
      processing_id: settings.identity.processingId,
      status: overallStatus(results),
      tables: this.tables.map(({ plan, records, invalidRecords }) => ({
        name: plan.table.name,
        records,
        invalid_records: invalidRecords,
      })),
      results,
      notices: [...notices],
    };
  }

  /** The tests in the summary, in its order. A built-in check that passed is left out, unless there is no other test. */
  reported(): TestState[] {
    const hasNews = (state: TestState): boolean => {
      const { status, failures, fixed } = state.conclude(this.run.settings.warnError).result;
      return status !== 'pass' || Boolean(failures || fixed);
    };
    const isShown = (state: TestState): boolean => state.builtIn && (this.given.length === 0 || hasNews(state));
    return [...this.run.tests.filter(isShown), ...this.given];
  }

  async release(): Promise<void> {
    this.run.scratch.release();
    await this.feeding?.catch(() => {});
    await this.engine?.close();
    this.engine = undefined;
  }

  private requireAttributes(): void {
    const names = this.tables.flatMap(({ plan }) => plan.scope.columns.map(({ name }) => name));
    for (const name of this.run.settings.attributes) {
      const isFound = ({ plan }: TableState): boolean => matchColumn(name, plan.table.additionalAttributes).length > 0;
      if (!this.tables.some(isFound)) refuseAttribute(name, 'any input', names);
    }
  }

  private async feedQueries(): Promise<void> {
    this.engine = await startQueries(this.given, this.byName, this.run.settings);
  }

  private async finishTests(): Promise<void> {
    const { run } = this;
    await (this.feeding ?? this.feedQueries());
    for (const table of this.tables) {
      await table.room();
      this.judgeParts(table);
    }
    for (const state of this.given) {
      try {
        if (state.running) await this.finishTest(state);
      } catch (error) {
        state.stopOn(error);
      }
    }
    await run.room();
  }

  private judgeParts(table: TableState): void {
    judgeParts(this.run, table, this.tested.has(table.plan.table.name));
  }

  private async finishTest(state: TestState): Promise<void> {
    const { test } = state;
    const tables = tablesReadBy(test).map((name) => this.byName.get(name)!);
    const masked = tables.some(({ plan }) => hasMask(plan.table));
    if (test.shape.kind === 'query')
      await reportQuery(test.shape, await this.engine!.run(test, masked), state, tables, this.run);
    else if (test.shape.kind === 'columns' && !needsValues(test.shape, tables[0]!.plan.scope))
      reportColumns(test.shape, state, tables[0]!, this.run);
    else await tables[0]!.finish(state);
    await state.results?.finish(this.run.room);
    await this.run.room();
  }
}
