import { Namespace } from './builtins/globals.js';
import { evaluate, evaluateArguments, evaluateCallee, type Scope } from './evaluate-expression.js';
import { fail } from './jinja-error.js';
import { bounded, limited, moveTo, spend } from './limits.js';
import { BODY, type Body, type Expression, type ForLoop, type MacroTree, type Statement } from './syntax/tree.js';
import {
  Callable,
  call,
  Dict,
  equals,
  type Generator,
  isTrue,
  iterate,
  JinjaObject,
  type Keywords,
  own,
  readerOf,
  str,
  Tuple,
  Undefined,
  type Value,
} from './values.js';

/** Takes each piece of text and the value of each `{{ }}`. */
export type Write = (value: Value) => void;

type Jump = 'break' | 'continue' | undefined;

export function execute(body: Body, scope: Scope, write: Write): Jump {
  for (const statement of body) {
    moveTo(statement.place);
    spend(1);
    const jump = executeOne(statement, scope, write);
    if (jump) return jump;
  }
  return undefined;
}

/** The text that `work` writes. */
export function captured(work: (write: Write) => void): string {
  let text = '';
  work((value) => {
    text = bounded(text + str(value));
  });
  return text;
}

function executeOne(node: Statement, scope: Scope, write: Write): Jump {
  switch (node.kind) {
    case 'text':
      write(node.text);
      break;
    case 'output':
      write(evaluate(node.value, scope));
      break;
    case 'do':
      evaluate(node.value, scope);
      break;
    case 'set':
      assign(node.target, evaluate(node.value, scope), scope);
      break;
    case 'if':
      return execute(isTrue(evaluate(node.test, scope)) ? node.body : node.otherwise, scope, write);
    case 'for':
      return executeLoop(node, evaluate(node.items, scope), 0, scope, write);
    case 'break':
    case 'continue':
      return node.kind;
    case 'capture': {
      const inner = scope.inner();
      let jump: Jump;
      const text = captured((writeInner) => {
        jump = execute(node.body, inner, writeInner);
      });
      if (jump) return jump;
      inner.variables.set(BODY, text);
      moveTo(node.place);
      if (node.target) assign(node.target, evaluate(node.value, inner), scope);
      else write(evaluate(node.value, inner));
      break;
    }
    case 'with': {
      const inner = scope.inner();
      for (const [target, value] of node.assignments) assign(target, evaluate(value, scope), inner);
      return execute(node.body, inner, write);
    }
    case 'macro':
      scope.variables.set(node.macro.name, localMacro(node.macro, scope));
      break;
    case 'call': {
      const callee = evaluateCallee(node.call.callee, scope);
      const [args, keywords] = evaluateArguments(node.call.args, scope);
      write(call(callee, args, keywords.set('caller', localMacro(node.caller, scope))));
    }
  }
  return undefined;
}

function assign(target: Expression, value: Value, scope: Scope): void {
  if (target.kind === 'name') {
    scope.variables.set(target.name, value);
  } else if (target.kind === 'attribute') {
    const namespace = evaluate(target.object, scope);
    if (!(namespace instanceof Namespace)) fail("only a namespace()'s attributes can be set.");
    namespace.values.set(target.name, value);
  } else if (target.kind === 'tuple') {
    const items = iterate(value);
    if (items.length !== target.items.length)
      fail(`expected ${target.items.length} values, but found ${items.length}.`);
    for (const [index, part] of target.items.entries()) assign(part, items[index]!, scope);
  }
}

function executeLoop(node: ForLoop, source: Value, depth: number, scope: Scope, write: Write): Jump {
  const scopeOf = (item: Value): Scope => {
    const inner = scope.inner();
    assign(node.target, item, inner);
    return inner;
  };
  const recurse = ([items = null]: readonly Value[]): Value => {
    if (!node.recursive) fail("only a loop marked 'recursive' can call loop().");
    return limited(() => captured((writeInner) => executeLoop(node, items, depth + 1, scope, writeInner)));
  };
  const { test } = node;
  const loop = new Loop(readerOf(source), depth, recurse, test && ((item) => isTrue(evaluate(test, scopeOf(item)))));
  // As in Jinja, `else` runs unless some round reached the end of the body.
  let completed = false;
  for (let item = loop.advance(); item !== undefined; item = loop.advance()) {
    const inner = scopeOf(item);
    inner.variables.set('loop', loop);
    const jump = execute(node.body, inner, write);
    if (jump === 'break') break;
    completed ||= jump === undefined;
  }
  return completed ? undefined : execute(node.otherwise, scope.inner(), write);
}

/** The variable `loop`. Items are filtered only as they are needed, since the body may change what the filter reads. */
class Loop extends JinjaObject {
  readonly type = 'LoopContext';
  readonly #kept: Value[] = [];

  #index = -1;
  #lastChanged: Value | undefined;

  constructor(
    private readonly source: Generator,
    private readonly depth: number,
    override readonly call: (args: readonly Value[]) => Value,
    private readonly keeps?: (item: Value) => boolean,
  ) {
    super();
  }

  advance(): Value | undefined {
    return this.#at(++this.#index);
  }

  #at(index: number): Value | undefined {
    while (this.#kept.length <= index) {
      const item = this.source.next();
      if (item === undefined) break;
      if (this.keeps?.(item) ?? true) this.#kept.push(item);
    }
    return this.#kept[index];
  }

  #length(): number {
    this.#at(Number.POSITIVE_INFINITY);
    return this.#kept.length;
  }

  override attribute(name: string): Value | undefined {
    return own(Loop.#attributes, name)?.(this, this.#index);
  }

  static readonly #attributes: Readonly<Record<string, (loop: Loop, index: number) => Value | undefined>> = {
    index: (_, index) => BigInt(index + 1),
    index0: (_, index) => BigInt(index),
    revindex: (loop, index) => BigInt(loop.#length() - index),
    revindex0: (loop, index) => BigInt(loop.#length() - index - 1),
    first: (_, index) => index === 0,
    last: (loop, index) => loop.#at(index + 1) === undefined,
    length: (loop) => BigInt(loop.#length()),
    depth: (loop) => BigInt(loop.depth + 1),
    depth0: (loop) => BigInt(loop.depth),
    previtem: (loop, index) => loop.#at(index - 1),
    nextitem: (loop, index) => loop.#at(index + 1),
    cycle: (_, index) =>
      new Callable('cycle', (args) => (args.length > 0 ? args[index % args.length]! : fail('cycle() needs items.'))),
    changed: (loop) =>
      new Callable('changed', (args) => {
        const before = loop.#lastChanged;
        loop.#lastChanged = new Tuple(args);
        return before === undefined || !equals(before, loop.#lastChanged);
      }),
  };
}

/** A macro that is defined inside a template, or the body of a `{% call %}`. It sees the variables around it. */
function localMacro(macro: MacroTree, scope: Scope): Value {
  return new Callable(macro.name, (args, keywords) =>
    limited(() => runMacro(macro, scope, args, keywords), macro.name),
  );
}

export function runMacro(macro: MacroTree, outer: Scope, args: readonly Value[], keywords: Keywords): string {
  const { name, parameters } = macro;
  const scope = outer.inner();
  const { variables } = scope;
  const extra = new Map(keywords);
  const take = (parameter: string): Value | undefined => {
    const value = extra.get(parameter);
    extra.delete(parameter);
    return value;
  };
  moveTo(macro.place);
  spend(parameters.length + 4);
  const absent = parameters.filter((parameter, index) => {
    const value = index < args.length ? args[index] : take(parameter.name);
    variables.set(parameter.name, value === undefined ? new Undefined(parameter.name) : value);
    return value === undefined;
  });
  if (macro.caller) variables.set('caller', take('caller') ?? new Undefined('caller'));
  const refuse = (problem: string): never =>
    fail(`${name}() ${problem}. It takes ${parameters.map((each) => each.name).join(', ') || 'no arguments'}.`);
  const [unknown] = extra.keys();
  if (macro.kwargs) variables.set('kwargs', new Dict(extra));
  else if (unknown !== undefined)
    refuse(variables.has(unknown) ? `has '${unknown}' twice` : `has no argument '${unknown}'`);
  if (macro.varargs) variables.set('varargs', new Tuple(args.slice(parameters.length)));
  else if (args.length > parameters.length) refuse('has too many arguments');
  for (const { name, fallback } of absent) if (fallback) variables.set(name, evaluate(fallback, scope));
  return captured((write) => execute(macro.body, scope, write));
}
