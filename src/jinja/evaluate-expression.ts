import { didYouMean } from '../data/suggest.js';
import { filterNamed, filterNames } from './builtins/filters.js';
import { globalNamed } from './builtins/globals.js';
import { testNamed } from './builtins/tests.js';
import { fail } from './jinja-error.js';
import { spend } from './limits.js';
import { getAttribute, getItem, getSlice } from './python/access.js';
import { applySign, holds, operate } from './python/operators.js';
import type { CallArgument, Expression } from './syntax/tree.js';
import {
  call,
  Dict,
  expectText,
  isTrue,
  iterate,
  own,
  repr,
  Tuple,
  Undefined,
  type UndefinedMode,
  type Value,
  wrongType,
} from './values.js';

/** Gives the value of each name that a template does not set itself. `names` lists them, to suggest one for a typo. */
export type Context = ((name: string) => Value | undefined) & { readonly names?: () => Iterable<string> };

export interface Environment {
  readonly context: Context;
  readonly undefined?: UndefinedMode | undefined;
  /** Filters that take the place of the usual ones. */
  readonly filters?: Readonly<Record<string, (value: Value) => Value>>;
}

/** The variables of a template, a macro, one round of a loop or another block. It also sees those around it. */
export class Scope {
  readonly variables = new Map<string, Value>();

  constructor(
    readonly environment: Environment,
    private readonly outer?: Scope,
  ) {}

  inner(): Scope {
    return new Scope(this.environment, this);
  }

  get(name: string): Value {
    const own = this.variables.get(name);
    if (own !== undefined) return own;
    if (this.outer) return this.outer.get(name);
    const { context, undefined: mode } = this.environment;
    const given = context(name);
    if (given !== undefined) return given;
    return globalNamed(name) ?? new Undefined(name, mode, () => didYouMean(name, context.names?.() ?? []));
  }
}

export function evaluate(node: Expression, scope: Scope): Value {
  spend(1);
  switch (node.kind) {
    case 'literal':
      return node.value;
    case 'name':
      return scope.get(node.name);
    case 'list':
      return evaluateAll(node.items, scope);
    case 'tuple':
      return new Tuple(evaluateAll(node.items, scope));
    case 'dict':
      return new Dict(node.pairs.map(([key, value]) => [evaluate(key, scope), evaluate(value, scope)]));
    case 'attribute':
      return orUndefined(getAttribute(evaluate(node.object, scope), node.name), node, scope);
    case 'item':
      return orUndefined(getItem(evaluate(node.object, scope), evaluate(node.key, scope)), node, scope);
    case 'slice':
      return getSlice(evaluate(node.object, scope), evaluateAll(node.bounds, scope));
    case 'call':
      return call(evaluateCallee(node.callee, scope), ...evaluateArguments(node.args, scope));
    case 'filter': {
      const [args, keywords] = evaluateArguments(node.args, scope);
      const replacement = own(scope.environment.filters ?? {}, node.name);
      return replacement ? replacement(args[0]!) : filterNamed(node.name).call(args, keywords);
    }
    case 'test':
      return testNamed(node.name, filterNames).call(...evaluateArguments(node.args, scope));
    case 'unary': {
      const operand = evaluate(node.operand, scope);
      return node.operator === 'not' ? !isTrue(operand) : applySign(node.operator, operand);
    }
    case 'binary': {
      const left = evaluate(node.left, scope);
      if (node.operator !== 'and' && node.operator !== 'or')
        return operate(node.operator, left, evaluate(node.right, scope));
      return isTrue(left) === (node.operator === 'or') ? left : evaluate(node.right, scope);
    }
    case 'compare': {
      let right = evaluate(node.operands[0]!, scope);
      return node.operators.every((operator, index) => {
        const left = right;
        right = evaluate(node.operands[index + 1]!, scope);
        return holds(operator, left, right);
      });
    }
    case 'choice':
      if (isTrue(evaluate(node.test, scope))) return evaluate(node.yes, scope);
      return node.no ? evaluate(node.no, scope) : new Undefined('an if without else');
  }
}

function evaluateAll(nodes: readonly Expression[], scope: Scope): Value[] {
  return nodes.map((node) => evaluate(node, scope));
}

function orUndefined(value: Value | undefined, node: Expression, scope: Scope): Value {
  return value === undefined ? new Undefined(describe(node), scope.environment.undefined) : value;
}

/** `package.macro()` without its package is reported as an unknown macro, like any other. */
export function evaluateCallee(node: Expression, scope: Scope): Value {
  if (node.kind !== 'attribute' || node.object.kind !== 'name') return evaluate(node, scope);
  const object = scope.get(node.object.name);
  if (object instanceof Undefined && object.mode === 'lenient') return object;
  return orUndefined(object instanceof Undefined ? undefined : getAttribute(object, node.name), node, scope);
}

export function evaluateArguments(nodes: readonly CallArgument[], scope: Scope): [Value[], Map<string, Value>] {
  let args: Value[] = [];
  const keywords = new Map<string, Value>();
  const addKeyword = (name: string, value: Value): void => {
    if (keywords.has(name)) fail(`the argument '${name}' is given twice.`);
    keywords.set(name, value);
  };
  for (const { name, value: node } of nodes) {
    const value = evaluate(node, scope);
    if (name === undefined) args.push(value);
    else if (name === '*') args = args.concat(iterate(value));
    else if (name !== '**') addKeyword(name, value);
    else if (!(value instanceof Dict)) wrongType(value, 'a dictionary after **');
    else for (const [key, item] of value.entries()) addKeyword(expectText(key), item);
  }
  return [args, keywords];
}

/** Enough of an expression for the reader of an error to find it. */
function describe(node: Expression): string {
  if (node.kind === 'name') return node.name;
  if (node.kind === 'literal') return repr(node.value);
  if (node.kind === 'attribute') return `${describe(node.object)}.${node.name}`;
  if (node.kind === 'item') return `${describe(node.object)}[${describe(node.key)}]`;
  return node.kind === 'call' ? `${describe(node.callee)}()` : '…';
}
