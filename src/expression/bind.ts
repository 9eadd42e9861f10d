import { BOOLEAN, DECIMAL, INTEGER, UNTYPED } from '../data/data-type.js';
import { TestError } from '../data/errors.js';
import { bindAggregate } from './binding/aggregate-type.js';
import { type ArrayCall, bindArrayCall } from './binding/array-calls.js';
import { argument, cast, unifyTypes } from './binding/coerce.js';
import { resolveColumn, resolveSubject } from './binding/names.js';
import { constant } from './binding/types.js';
import { compileEvaluator } from './evaluate.js';
import { findFunction } from './functions/registry.js';
import { type Clock, childrenOf, type Expr, RowFault, type Scope, type Typed, UnknownSql } from './tree.js';
import { quoted } from './values/comparing.js';
import { parseDecimal } from './values/numbers.js';

/** Resolves names, checks types and folds constants. Throws a `TestError` that suggests the remedy. */
export function bind(expr: Expr, scope: Scope): Typed {
  switch (expr.kind) {
    case 'literal':
      return bindLiteral(expr);
    case 'column': {
      const { name, quoted } = expr;
      const call = quoted ? undefined : arrayCallOf(name, scope);
      return call ? { kind: 'column', name, type: call.type, readsElements: true } : resolveColumn(name, scope, quoted);
    }
    case 'subject':
      return bind(resolveSubject(expr.text, scope), scope);
    case 'sql':
      throw new UnknownSql(expr.reason);
    case 'cast':
      return cast(bind(expr.arg, scope), expr.to, scope.clock, false);
    case 'aggregate':
      return bindAggregate(expr.name, expr.arg && bind(expr.arg, scope), expr.distinct, scope.clock);
    case 'case':
      return fold(bindCase(expr, scope), scope.clock);
    case 'call': {
      const { name, definition } = findFunction(expr.name, expr.args.length);
      const args = bindArguments(expr.args, scope);
      return fold({ kind: 'call', name, ...definition.resolve(args, scope.clock, name) }, scope.clock);
    }
  }
}

/** What a column such as `array_sum(items[].qty)` stands for. Undefined for any other. */
export function arrayCallOf(column: string, scope: Scope): ArrayCall | undefined {
  return column.endsWith(')') ? bindArrayCall(column, scope, bind) : undefined;
}

export function bindCondition(expr: Expr, scope: Scope): Typed {
  return argument(bind(expr, scope), BOOLEAN, 'A condition', scope.clock);
}

/** Converts two operands as `=` would. */
export function unify(a: Typed, b: Typed, clock: Clock): [Typed, Typed] {
  return unifyTypes([a, b], clock).args as [Typed, Typed];
}

/** A quoted literal and NULL stay untyped until they are used with a typed operand. */
function bindLiteral({ type, text }: Expr & { kind: 'literal' }): Typed {
  if (type === 'boolean') return constant(text.toLowerCase() === 'true', BOOLEAN);
  if (type !== 'number') return constant(type === 'null' ? null : text, UNTYPED);
  const number = parseDecimal(text);
  if (!number) throw new TestError(`${quoted(text)} is not a number that can be held exactly.`);
  return /[.e]/i.test(text) ? constant(number, DECIMAL) : constant(number.units, INTEGER);
}

function bindArguments(written: readonly Expr[], scope: Scope): Typed[] {
  const args = written.map((arg) => bind(arg, scope));
  if (args[0]?.type.kind !== 'untyped') return args;
  return written.map((arg, index) =>
    arg.kind === 'literal' && arg.unquoted ? bindLiteral({ ...arg, type: arg.unquoted }) : args[index]!,
  );
}

function bindCase({ branches, otherwise }: Expr & { kind: 'case' }, scope: Scope): Typed {
  const results = [...branches.map(({ result }) => result), otherwise].map((result) => bind(result, scope));
  const { args, type } = unifyTypes(results, scope.clock);
  return {
    kind: 'case',
    type,
    branches: branches.map(({ when }, index) => ({ when: bindCondition(when, scope), result: args[index]! })),
    otherwise: args.at(-1)!,
  };
}

function fold(node: Typed, clock: Clock): Typed {
  if (!childrenOf<Typed>(node).every(({ kind }) => kind === 'constant')) return node;
  try {
    return constant(
      compileEvaluator(node, clock)(() => null),
      node.type,
    );
  } catch (error) {
    // The expression may be in a branch that no row takes, so the fault is left until it is evaluated.
    if (error instanceof RowFault) return node;
    throw error;
  }
}
