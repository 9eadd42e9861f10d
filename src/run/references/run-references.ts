import type { Header, RunSettings } from '../../engine/state/settings.js';
import { planTable } from '../../engine/state/table-plan.js';
import { hasMask } from '../../rules/masking.js';
import { type Suite, type Test, tableNamed, tablesReadBy } from '../../rules/suite.js';
import { type Contents, PARENTS_SHARE, type Parent } from '../stream.js';
import { knownTable } from '../stream-tests.js';
import { needsRecords, parentFactory } from './parents.js';
import type { Reference } from './reference.js';

/** The option `references` of a run on files. It must be released. */
export class RunReferences {
  /** By the rules' name for each table. */
  private readonly given: ReadonlyMap<string, Reference>;
  /** A parent keeps the keys for one child table, so each lookup has its child's. */
  private readonly byLookup = new Map<Test, Parent>();
  private readonly loaded: Parent[] = [];
  private readonly released = new AbortController();

  constructor(
    private readonly suite: Suite,
    references: Readonly<Record<string, Reference>>,
  ) {
    this.given = new Map(Object.entries(references).map(([name, source]) => [knownTable(suite, name), source]));
  }

  /** The rules, in which a reference takes the place of its table's own paths. */
  get rules(): Suite {
    const tables = this.suite.tables.map((table) => (this.given.has(table.name) ? { ...table, files: [] } : table));
    return { ...this.suite, tables };
  }

  /** The tests that can run. Those of a table that is only a reference are left out, and so `skipped`. */
  runnable(tests: readonly Test[], inputs: ReadonlyMap<string, unknown>): Test[] {
    return tests.filter(({ table }) => table === null || inputs.has(table) || !this.given.has(table));
  }

  /** For an endless stream, which loads them itself. */
  parentsOf(table: string, tests: readonly Test[], timezone: string): [string, Parent][] {
    const read = new Set(tests.flatMap(({ shape }) => (shape.kind === 'lookup' ? shape.parent.table : [])));
    return [...this.given]
      .filter(([name]) => read.has(name))
      .map(([name, source]) => [
        name,
        this.open(parentFactory(tableNamed(this.suite, name), source, false), table, timezone),
      ]);
  }

  /** Gives the tests to run, and the records of the references that SQL tests read. */
  async load(
    tests: readonly Test[],
    headers: ReadonlyMap<string, Header>,
    settings: RunSettings,
  ): Promise<{ tests: Test[]; queried: Map<string, Contents> }> {
    const { suite, given } = this;
    const queried = new Map<string, Contents>();
    const inSql = new Set(tests.filter(({ shape }) => shape.kind === 'query').flatMap(tablesReadBy));
    for (const [name, source] of given) {
      const table = tableNamed(suite, name);
      const lookups = tests.flatMap((test) =>
        test.shape.kind === 'lookup' && test.shape.parent.table === name && headers.has(test.table!)
          ? [{ test, shape: test.shape }]
          : [],
      );
      const children = new Set(lookups.map(({ test }) => test.table!));
      const isQueried = inSql.has(name) && !headers.has(name);
      if (isQueried && children.size === 0) children.add(name);
      const factory = parentFactory(table, source, isQueried || children.size > 1);
      for (const child of children) {
        const own = lookups.filter(({ test }) => test.table === child);
        const parent = this.open(factory, child, settings.clock.timezone);
        const header = headers.get(child) ?? { name: child, columns: undefined };
        await parent.load({
          ...{ table, settings, signal: this.released.signal },
          lookups: own.map(({ shape }) => shape),
          child: planTable(tableNamed(suite, child), header, settings).scope,
          share: PARENTS_SHARE / given.size / children.size,
        });
        this.loaded.push(parent);
        for (const { test } of own) this.byLookup.set(test, parent);
        const contents = isQueried ? parent.contents?.() : undefined;
        if (contents) queried.set(name, contents);
      }
    }
    const lacksRecords = (name: string): boolean => given.has(name) && !headers.has(name) && !queried.has(name);
    const explained = (test: Test): Test => {
      const name = test.shape.kind === 'query' ? tablesReadBy(test).find(lacksRecords) : undefined;
      return name === undefined ? test : { ...test, shape: { kind: 'broken', reason: needsRecords(name) } };
    };
    return { tests: tests.map(explained), queried };
  }

  readonly outsideParent: NonNullable<RunSettings['outsideParent']> = (test) =>
    test.shape.kind === 'lookup' ? this.byLookup.get(test)?.lookUp(test.shape) : undefined;

  notices(): string[] {
    return this.loaded.flatMap((parent) => [...(parent.notices ?? [])]);
  }

  release(): void {
    this.released.abort();
  }

  private open(factory: ReturnType<typeof parentFactory>, child: string, timezone: string): Parent {
    return factory({ timezone, masked: hasMask(tableNamed(this.suite, child)), afterRecords: (change) => change() });
  }
}
