import { TestError } from '../data/errors.js';
import type { ParseOptions } from '../data/value.js';
import { widening } from './functions/choice.js';
import { compileToParse, type EvaluationContext } from './functions/definition.js';
import { findFunction } from './functions/registry.js';
import type { Clock, Evaluator, Typed } from './tree.js';
import { castValue } from './values/cast.js';

/** The exact meaning of an expression, one row at a time. A row that can't be computed throws a `RowFault`. */
export function compileEvaluator(typed: Typed, clock: Clock, parseOptions?: ParseOptions, toParse = false): Evaluator {
  const context: EvaluationContext = {
    clock,
    parseOptions: parseOptions ?? { timezone: clock.timezone },
    compile: (node) => compileNode(node, context),
  };
  return toParse ? compileToParse(typed, context) : compileNode(typed, context);
}

function compileNode(node: Typed, context: EvaluationContext): Evaluator {
  switch (node.kind) {
    case 'constant':
      return () => node.value;
    case 'column':
      return (read) => read(node.name);
    case 'call':
      return findFunction(node.name, node.args.length).definition.compile(node, context);
    case 'cast': {
      const arg = node.type.kind === 'text' ? context.compile(node.arg) : compileToParse(node.arg, context);
      return (read) => castValue(arg(read), node.type, context.parseOptions);
    }
    case 'case': {
      const result = widening(node.type, context);
      const branches = node.branches.map((each) => ({ when: context.compile(each.when), result: result(each.result) }));
      const otherwise = result(node.otherwise);
      return (read) => (branches.find(({ when }) => when(read) === true)?.result ?? otherwise)(read);
    }
    case 'aggregate':
      throw new TestError(
        `${node.name}() looks at many rows, but this expression is computed for each one. Use an aggregate test or a singular test.`,
      );
  }
}
