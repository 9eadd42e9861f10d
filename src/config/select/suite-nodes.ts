import { groupBy } from '../../data/groups.js';
import type { GraphNode } from '../../rules/graph.js';
import { type Suite, type Test, tablesReadBy } from '../../rules/suite.js';

export interface SuiteNodes {
  readonly nodes: readonly GraphNode[];
  /** The node of each test. */
  readonly ofTests: ReadonlyMap<Test, GraphNode>;
  /** For a test that dbt does not know, such as a constraint, a node is made up. */
  readonly madeUp: ReadonlySet<GraphNode>;
}

/** Joins tests to the project's graph. Each test and each table gets a node, whatever the rules came from. */
export function suiteNodes(suite: Suite, tests: readonly Test[]): SuiteNodes {
  const known = suite.graph?.nodes() ?? [];
  const knownTests = groupBy(known, (node) => (node.kind === 'test' ? [testKey(node)] : []));
  const tables = new Map(known.flatMap((node) => (node.kind !== 'test' && node.table ? [[node.table, node]] : [])));
  const madeUp = new Set<GraphNode>();
  const makeUp = (kind: 'model' | 'test', name: string, more: Partial<GraphNode>): GraphNode => {
    const empty = { path: '', tags: [], config: {}, writtenConfig: {}, properties: {}, dependsOn: [] };
    const place = { id: `${kind}.${suite.name}.${name}`, package: suite.name, fqn: [suite.name, name] };
    const node = { kind, name, ...empty, ...place, ...more };
    madeUp.add(node);
    return node;
  };
  const tableNode = (table: string): GraphNode =>
    tables.get(table) ?? tables.set(table, makeUp('model', table, { table })).get(table)!;
  const nodeOf = (test: Test): GraphNode => {
    const written = knownTests.get(testKey(test))?.shift();
    if (written) return written;
    const parents = tablesReadBy(test).map(tableNode);
    const { name, table, tags, rule, severity } = test;
    return makeUp('test', name, {
      ...{ table, tags, config: { severity }, dependsOn: parents.map(({ id }) => id) },
      ...(parents[0] && { package: parents[0].package }),
      generic: rule === 'singular' ? undefined : { name: rule, namespace: null, kwargs: {} },
    });
  };
  const ofTests = new Map(tests.map((test) => [test, nodeOf(test)]));
  return { nodes: [...known, ...madeUp], ofTests, madeUp };
}

/** Two tests may share even this. They are then told apart by their order. */
export function testKey({ name, table }: Pick<GraphNode, 'name' | 'table'>): string {
  return `${table}\0${name}`;
}
