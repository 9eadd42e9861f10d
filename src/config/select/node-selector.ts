import { groupBy } from '../../data/groups.js';
import type { GraphNode } from '../../rules/graph.js';
import type { NodeMatcher } from './methods.js';
import type { Combination, Criterion, IndirectSelection, Spec } from './parse-selection.js';

type Nodes = ReadonlySet<GraphNode>;

interface Selected {
  readonly nodes: Nodes;
  /** Those nodes, and the tests that read one of them. Another part of the selection may add their other tables. */
  readonly candidates: Nodes;
}

/** Applies dbt's graph operators, set operators and indirect selection. */
export class NodeSelector {
  readonly #tests: readonly GraphNode[];
  readonly #tables: ReadonlyMap<string, GraphNode>;
  readonly #parents = new Map<GraphNode, readonly GraphNode[]>();
  #children: ReadonlyMap<GraphNode, readonly GraphNode[]> | undefined;

  constructor(
    private readonly nodes: readonly GraphNode[],
    private readonly matcherOf: (criterion: Criterion) => NodeMatcher,
  ) {
    this.#tests = nodes.filter(({ kind }) => kind === 'test');
    this.#tables = new Map(nodes.flatMap((node) => (node.kind === 'test' ? [] : [[node.id, node]])));
  }

  select(spec: Spec): Nodes {
    return this.#select(spec).nodes;
  }

  #select(spec: Spec): Selected {
    return 'parts' in spec ? this.#combine(spec) : this.#find(spec);
  }

  #combine({ operator, parts, indirect }: Combination): Selected {
    const selected = parts.map((part) => this.#select(part));
    const combined = (sets: readonly Nodes[]): Nodes => {
      const [first = [], ...rest] = sets;
      if (operator === 'union') return new Set(sets.flatMap((set) => [...set]));
      return new Set([...first].filter((node) => rest.every((set) => set.has(node) === (operator === 'intersection'))));
    };
    const nodes = combined(selected.map((each) => each.nodes));
    const candidates = combined(selected.map((each) => each.candidates));
    if (indirect !== 'cautious' && indirect !== 'buildable') return { nodes, candidates };
    const waiting = [...candidates].filter(({ kind }) => kind === 'test');
    return { nodes: new Set([...nodes, ...waiting.filter(this.#readsOnly(nodes, indirect))]), candidates };
  }

  #find(criterion: Criterion): Selected {
    const { parents, children, childrensParents, indirect } = criterion;
    const up = (from: Iterable<GraphNode>, steps: number): GraphNode[] => walk(from, steps, this.#parentsOf);
    const down = (from: Iterable<GraphNode>, steps: number): GraphNode[] => walk(from, steps, this.#childrenOf);
    const named = this.nodes.filter(this.matcherOf(criterion));
    const found = new Set(
      childrensParents ? up(down(named, Infinity), Infinity) : [...up(named, parents), ...down(named, children)],
    );
    if (indirect === 'empty') return { nodes: found, candidates: found };
    const readers = this.#tests.filter((test) => this.#parentsOf(test).some((parent) => found.has(parent)));
    const taken = indirect === 'eager' ? readers : readers.filter(this.#readsOnly(found, indirect, true));
    return { nodes: new Set([...found, ...taken]), candidates: new Set([...found, ...readers]) };
  }

  #readsOnly(nodes: Nodes, indirect: IndirectSelection, orSources = false): NodeMatcher {
    const isBuildable = indirect === 'buildable';
    const allowed = isBuildable ? new Set(walk(nodes, Infinity, this.#parentsOf)) : nodes;
    return (test) =>
      this.#parentsOf(test).every((node) => allowed.has(node) || (isBuildable && orSources && node.kind === 'source'));
  }

  readonly #parentsOf = (node: GraphNode): readonly GraphNode[] => {
    const parents = this.#parents.get(node) ?? node.dependsOn.flatMap((id) => this.#tables.get(id) ?? []);
    this.#parents.set(node, parents);
    return parents;
  };

  readonly #childrenOf = (node: GraphNode): readonly GraphNode[] => {
    this.#children ??= groupBy(this.nodes, this.#parentsOf);
    return this.#children.get(node) ?? [];
  };
}

/** The given nodes, and all within so many steps of them. */
function walk(from: Iterable<GraphNode>, steps: number, next: (node: GraphNode) => readonly GraphNode[]): GraphNode[] {
  const seen = new Set(from);
  let edge = [...seen];
  for (let step = 0; step < steps && edge.length > 0; step++)
    edge = edge.flatMap(next).filter((node) => !seen.has(node) && seen.add(node));
  return [...seen];
}
