import { TestError } from '../../data/errors.js';
import type { Anchor, LookAround, PatternNode } from './pattern-tree.js';

const MAX_SIZE = 100_000;

export type Condition = Anchor | LookAround;

type Step =
  | { readonly kind: 'match' }
  | { readonly kind: 'consume'; readonly set: number; readonly next: number }
  | { readonly kind: 'require'; readonly condition: Condition; readonly next: number }
  | { readonly kind: 'fork'; readonly next: number[] };

/** An epsilon closure: the steps that wait for a character, and whether a match has ended here. */
export interface Closure {
  readonly waiting: readonly number[];
  readonly matched: boolean;
}

/** Thompson's automaton. All its paths advance together, so a character costs at most one visit to each step. */
export class Nfa {
  /** Each distinct set of characters that a step consumes. */
  readonly sets: RegExp[] = [];
  readonly conditions = new Set<Condition>();
  private readonly steps: Step[] = [{ kind: 'match' }];
  private readonly setNumbers = new Map<string, number>();
  private readonly start: number;
  private readonly visitedIn: Float64Array;
  private round = 0;
  private size = 0;

  constructor(
    tree: PatternNode,
    private readonly backward = false,
  ) {
    this.start = this.build(tree, 0);
    this.visitedIn = new Float64Array(this.steps.length);
  }

  /** Follows every path that consumes nothing, from these steps and from the start, since a match begins anywhere. */
  closure(from: readonly number[], holds: (condition: Condition) => boolean): Closure {
    return this.follow([this.start, ...from], holds, ++this.round);
  }

  /**
   * The closure of each group of steps in turn, and last of the start. A step belongs to the first group that reaches
   * it.
   */
  closures(groups: readonly (readonly number[])[], holds: (condition: Condition) => boolean): Closure[] {
    const round = ++this.round;
    return [...groups, [this.start]].map((steps) => this.follow([...steps], holds, round));
  }

  private follow(pending: number[], holds: (condition: Condition) => boolean, round: number): Closure {
    const matchedBefore = this.visitedIn[0] === round;
    const waiting: number[] = [];
    for (let at = pending.pop(); at !== undefined; at = pending.pop()) {
      if (this.visitedIn[at] === round) continue;
      this.visitedIn[at] = round;
      const step = this.steps[at]!;
      if (step.kind === 'consume') waiting.push(at);
      else if (step.kind === 'fork') for (const next of step.next) pending.push(next);
      else if (step.kind === 'require' && holds(step.condition)) pending.push(step.next);
    }
    return { waiting, matched: !matchedBefore && this.visitedIn[0] === round };
  }

  /** The steps that follow a character, given which of `sets` hold it. */
  advance({ waiting }: Closure, inSet: readonly boolean[]): number[] {
    const following: number[] = [];
    for (const at of waiting) {
      const step = this.steps[at]!;
      if (step.kind === 'consume' && inSet[step.set]) following.push(step.next);
    }
    return following;
  }

  private build(node: PatternNode, next: number): number {
    if (++this.size > MAX_SIZE) {
      throw new TestError('The pattern is too large once its repeats are written out. Test the length apart from it.');
    }
    switch (node.kind) {
      case 'set':
        return this.add({ kind: 'consume', set: this.setNumber(node.source, node.ignoreCase ? 'iu' : 'u'), next });
      case 'sequence':
        return (this.backward ? node.items : node.items.toReversed()).reduce((at, item) => this.build(item, at), next);
      case 'choice':
        return this.add({ kind: 'fork', next: node.items.map((item) => this.build(item, next)) });
      case 'repeat':
        return this.buildRepeat(node.item, node.min, node.max, next);
      default: {
        const condition = node.kind === 'anchor' ? node.anchor : node;
        this.conditions.add(condition);
        return this.add({ kind: 'require', condition, next });
      }
    }
  }

  private buildRepeat(item: PatternNode, min: number, max: number, next: number): number {
    let at = next;
    if (max === Number.POSITIVE_INFINITY) {
      const exits = [next];
      at = this.add({ kind: 'fork', next: exits });
      exits.push(this.build(item, at));
    } else {
      for (let count = min; count < max; count++) at = this.add({ kind: 'fork', next: [this.build(item, at), next] });
    }
    for (let count = 0; count < min; count++) at = this.build(item, at);
    return at;
  }

  private add(step: Step): number {
    return this.steps.push(step) - 1;
  }

  private setNumber(source: string, flags: string): number {
    const key = `${flags}/${source}`;
    if (!this.setNumbers.has(key)) this.setNumbers.set(key, this.sets.push(new RegExp(`^(?:${source})$`, flags)) - 1);
    return this.setNumbers.get(key)!;
  }
}
