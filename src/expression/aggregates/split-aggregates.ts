import { TestError } from '../../data/errors.js';
import type { Value } from '../../data/value.js';
import { compileEvaluator } from '../evaluate.js';
import { type Clock, replaceLeaves, type Typed } from '../tree.js';
import type { Aggregate } from './accumulator-for.js';

export interface SplitAggregates {
  /** Each different aggregate once. */
  readonly aggregates: readonly Aggregate[];
  /** Each expression, with an aggregate as a column whose name is its place in `aggregates`. */
  readonly overResults: readonly Typed[];
  /** For each expression, how to compute it from the aggregates' results. */
  readonly finishers: readonly ((result: (aggregate: number) => Value) => Value)[];
}

/**
 * Splits expressions into their aggregates, which are accumulated row by row, and what is computed from those at the
 * end.
 */
export function splitAggregates(expressions: readonly Typed[], clock: Clock): SplitAggregates {
  const aggregates: Aggregate[] = [];
  const indexes = new Map<string, number>();
  const overResults = expressions.map((expression) =>
    replaceLeaves(expression, (node) => {
      if (node.kind === 'column') {
        throw new TestError(
          `"${node.name}" stands outside an aggregate. Write max(${node.name}) or sum(${node.name}).`,
        );
      }
      const key = JSON.stringify(node, (_, part) =>
        typeof part === 'bigint' || typeof part === 'number' ? String(part) : part,
      );
      if (!indexes.has(key)) indexes.set(key, aggregates.push(node) - 1);
      return { kind: 'column', name: String(indexes.get(key)), type: node.type };
    }),
  );
  const evaluators = overResults.map((expression) => compileEvaluator(expression, clock));
  return {
    aggregates,
    overResults,
    finishers: evaluators.map((evaluate) => (result) => evaluate((place) => result(Number(place)))),
  };
}
