import { matchColumn } from '../../data/column-names.js';
import type { NamedType } from '../../data/data-type.js';
import { groupBy } from '../../data/groups.js';
import { isText } from '../../expression/binding/types.js';
import { UnknownSql } from '../../expression/tree.js';
import { refuseAttribute } from '../../rules/attributes.js';
import { isTypeCheckPlaceholder } from '../../rules/built-in-checks.js';
import { needsValues, pathsAskedBy } from '../../rules/judge-columns.js';
import { NEEDS_HISTORY, type Observation } from '../../rules/monitors.js';
import { whyNeedsDatabase } from '../../rules/needs-database.js';
import type { LookupShape } from '../../rules/shape.js';
import type { Suite, Test } from '../../rules/suite.js';
import { tableNamed, tablesReadBy } from '../../rules/suite.js';
import type { Summary } from '../../verdict/summary.js';
import { overallStatus } from '../../verdict/summary.js';
import type { LookupParent } from '../checks/lookup-check.js';
import { bindLookupKeys } from '../checks/lookup-keys.js';
import { ParentKeys, type PlannedCheck } from './planned-check.js';
import { RunState } from './run-state.js';
import type { Header, RunSettings } from './settings.js';
import { planTable } from './table-plan.js';
import { TableState } from './table-state.js';
import type { TestState } from './test-state.js';

/** A lookup between two tables that both pass through the gate, with the checks that give the gate their keys. */
export interface GatedLookup {
  readonly test: Test;
  readonly shape: LookupShape;
  readonly child: TableState;
  readonly parent: TableState;
  readonly childKeys: PlannedCheck;
  readonly parentKeys: PlannedCheck;
}

/** One run of some tests over some tables: a bounded input, or one window. It must be released, whatever happens. */
export class Run extends RunState {
  /** Parents come before their children. */
  readonly tables: readonly TableState[];
  /** The user's tests. `tests` has the built-in checks too. */
  readonly given: readonly TestState[];
  /** The names of the tables that have tests of their own. */
  readonly tested: ReadonlySet<string | null>;
  readonly gatedLookups: readonly GatedLookup[];
  /** With a history: each table's, once the input has ended. */
  readonly observations: Observation[] = [];
  private readonly replacements = new Map<TestState, readonly TestState[]>();
  private readonly byName = new Map<string, TableState>();
  private readonly parentKeyChecks = new Map<Test, PlannedCheck>();
  private readonly resources: Promise<{ close(): Promise<void> }>[] = [];
  private released: Promise<void> | undefined;

  /** @param headers By table, for those that have an input. A test on another table is `error`. */
  constructor(
    suite: Suite,
    tests: readonly Test[],
    readonly headers: ReadonlyMap<string, Header>,
    settings: RunSettings,
  ) {
    super(settings);
    for (const notice of [...suite.notices, ...(settings.acceptedNotices ?? [])]) this.notices.add(notice);
    for (const [name, header] of headers) {
      const table = tableNamed(suite, name);
      this.byName.set(name, new TableState(planTable(table, header, settings), header.name, this));
    }
    this.tables = readingOrder([...headers.keys()], tests).map((name) => this.table(name));
    this.requireAttributes();
    this.tested = new Set(tests.map(({ table }) => table));
    // A placeholder stays only to report that its table has no input.
    this.given = tests
      .filter((test) => !(isTypeCheckPlaceholder(test) && headers.has(test.table!)))
      .map((test) => this.addTest(test));
    for (const state of this.given) this.planTest(state);
    this.gatedLookups = this.given.flatMap((state) => this.planGatedLookup(state) ?? []);
    const queries = groupBy(this.given, ({ test, running }) =>
      running && test.shape.kind === 'query' ? tablesReadBy(test) : [],
    );
    for (const table of this.tables) {
      const { name } = table.plan.table;
      this.planCopies(table, headers.get(name)!, queries.get(name) ?? []);
    }
  }

  table(name: string): TableState {
    return this.byName.get(name)!;
  }

  summary(): Summary {
    const { settings, notices } = this;
    const results = this.reported().map((state) => {
      const { result, notices: own } = state.conclude(settings.warnError);
      for (const notice of own) notices.add(`${result.name}: ${notice}`);
      return result;
    });
    return {
      version: 1,
      processing_id: settings.identity.processingId,
      status: overallStatus(results),
      tables: this.tables.map(({ plan, records, invalid }) => ({
        name: plan.table.name,
        records,
        invalid_records: invalid.count,
      })),
      results,
      notices: [...notices],
    };
  }

  /** The tests in the summary, in its order. */
  reported(): TestState[] {
    const hasNews = (state: TestState): boolean => {
      const { status, failures, fixed } = state.conclude(this.settings.warnError).result;
      return status !== 'pass' || Boolean(failures || fixed);
    };
    const isShown = (state: TestState): boolean => state.builtIn && (this.given.length === 0 || hasNews(state));
    return [...this.tests.filter(isShown), ...this.given.flatMap((state) => this.replacements.get(state) ?? state)];
  }

  /** Puts the tests that a given one stood for in its place. */
  replaceTest(given: TestState, tests: readonly Test[]): TestState[] {
    const states = tests.map((test) => this.addTest(test));
    this.replacements.set(given, states);
    return states;
  }

  closeOnRelease(resource: Promise<{ close(): Promise<void> }>): void {
    this.resources.push(resource);
  }

  release(): Promise<void> {
    this.scratch.release();
    const close = (resource: Promise<{ close(): Promise<void> }>): Promise<void> =>
      resource.then(
        (opened) => opened.close(),
        () => {},
      );
    this.released ??= Promise.all(this.resources.map(close)).then(() => {});
    return this.released;
  }

  /** Gives a test's checks to the tables that it reads, or stops it if it can't run. */
  private planTest(state: TestState): void {
    const { test } = state;
    const { shape } = test;
    const { skipUnrunnable, inputProblems, outsideParent } = this.settings;
    const outside = outsideParent?.(test);
    const missing = outside ? undefined : tablesReadBy(test).find((name) => !this.byName.has(name));
    const problem = tablesReadBy(test)
      .map((name) => inputProblems?.get(name))
      .find(Boolean);
    const table = this.table(test.table ?? '');
    const unknownSql = whyNeedsDatabase(test);
    if (shape.kind === 'broken') {
      state.stop(skipUnrunnable && shape.needsMacro ? 'skipped' : 'error', shape.reason);
    } else if (shape.kind === 'monitor' && this.settings.observe === undefined) {
      state.stop('skipped', null);
      this.notices.add(NEEDS_HISTORY);
    } else if (unknownSql !== undefined) {
      state.stopOn(new UnknownSql(unknownSql));
    } else if (problem !== undefined) {
      state.stop('error', problem);
    } else if (missing !== undefined) {
      const skip = skipUnrunnable && (missing !== test.table || shape.kind === 'query');
      state.stop(
        skip ? 'skipped' : 'error',
        `There is no input for the table '${missing}'. Name one, as in ${missing}=FILE.`,
      );
    } else if (shape.kind === 'monitor') {
      state.wholeTable = true;
    } else if (shape.kind === 'query' || (shape.kind === 'columns' && !needsValues(shape, table.plan.scope))) {
      state.wholeTable = true;
      for (const path of shape.kind === 'columns' ? pathsAskedBy(shape, table.plan.scope) : [])
        table.request({ spec: () => ({ kind: 'path', path }) });
    } else if (shape.kind !== 'lookup') {
      table.request({ spec: () => ({ kind: 'test', test }), test: state });
    } else if (outside) {
      const parent = { scope: outside.scope, keys: undefined };
      table.request({ spec: () => ({ kind: 'lookup', test, shape, parent }), test: state, findKeys: outside.findKeys });
    } else {
      const parent = this.table(shape.parent.table);
      const areNumbers = (): boolean =>
        !Object.values(bindLookupKeys(shape, table.plan.scope, parent.plan.scope)).some(({ type }) => isText(type));
      const parentKeys = new ParentKeys(this.scratch, areNumbers);
      const source = parent.request({
        spec: () => ({ kind: 'parent-keys', shape, child: table.plan.scope }),
        parentKeys,
      });
      parentKeys.source = source;
      this.parentKeyChecks.set(test, source);
      const parentOf = (): LookupParent => ({
        scope: parent.plan.scope,
        keys: parent.isRead ? parentKeys.keySet() : undefined,
      });
      table.request({ spec: () => ({ kind: 'lookup', test, shape, parent: parentOf() }), test: state, parentKeys });
    }
  }

  /** Errors in the extra check are ignored: the test's own check meets the same ones, and reports them. */
  private planGatedLookup({ test, running }: TestState): GatedLookup | undefined {
    const { shape } = test;
    if (shape.kind !== 'lookup' || test.severity !== 'error' || !running || this.settings.outsideParent?.(test))
      return undefined;
    const [child, parent] = [this.table(test.table!), this.table(shape.parent.table)];
    if (!child.plan.isGated || !parent.plan.isGated) return undefined;
    const parentKeys = this.parentKeyChecks.get(test)!;
    const childKeys = child.request({ spec: () => ({ kind: 'child-keys', test, shape, parent: parent.plan.scope }) });
    return { test, shape, child, parent, childKeys, parentKeys };
  }

  /** @param serves The SQL tests that read the table. */
  private planCopies(table: TableState, header: Header, serves: readonly TestState[]): void {
    if (serves.length > 0)
      table.feed = table.request({ spec: () => ({ kind: 'feed', columns: table.fedColumns }), serves });
    const layout = table.plan.isGated ? this.settings.typedLayout?.(table.plan, header) : undefined;
    if (layout) table.typed = table.request({ spec: () => ({ kind: 'typed', layout }) });
    if (layout && header.columns) this.noteUntypedUnderSchema(table.plan.table.name, layout.columns);
    if (this.settings.observe) table.profile = table.request({ spec: () => ({ kind: 'profile' }) });
    if (this.settings.capturesRecords) table.capture = table.request({ spec: () => ({ kind: 'capture' }) });
  }

  /** A JSON Schema reads cells by types of its own, so a user may expect those in typed output. */
  private noteUntypedUnderSchema(table: string, columns: readonly NamedType[]): void {
    const untyped = columns.filter(({ type }) => type.kind === 'untyped').map(({ name }) => name);
    if (
      untyped.length === 0 ||
      !this.tests.some(({ test }) => test.table === table && test.shape.kind === 'json-schema')
    )
      return;
    this.notices.add(
      `A JSON Schema gives no types to the typed records of ${table}, so these are written as the sender's text: ${untyped.join(', ')}. Declare a data_type for each.`,
    );
  }

  private requireAttributes(): void {
    for (const name of this.settings.attributes) {
      const isFound = ({ plan }: TableState): boolean => matchColumn(name, plan.table.additionalAttributes).length > 0;
      if (this.tables.some(isFound)) continue;
      refuseAttribute(
        name,
        'any input',
        this.tables.flatMap(({ plan }) => plan.scope.columns.map((column) => column.name)),
      );
    }
  }
}

/** Parents before their children, and otherwise as given. In a circle, one lookup is left to the end. */
function readingOrder(tables: readonly string[], tests: readonly Test[]): string[] {
  const parents = new Map(tables.map((name): [string, string[]] => [name, []]));
  for (const { table, shape } of tests) if (shape.kind === 'lookup') parents.get(table!)?.push(shape.parent.table);
  const ordered: string[] = [];
  // The tables being visited, each with the parents still to be met. A chain of tables may be deeper than the call stack.
  const path: { name?: string; unmet: Iterator<string> }[] = [{ unmet: tables.values() }];
  for (let last = path.at(-1); last; last = path.at(-1)) {
    const { done, value: name } = last.unmet.next();
    if (done) {
      path.pop();
      if (last.name !== undefined) ordered.push(last.name);
    } else if (parents.has(name)) {
      path.push({ name, unmet: parents.get(name)!.values() });
      parents.delete(name);
    }
  }
  return ordered;
}
