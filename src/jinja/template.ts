import type { FileLine } from '../rules/file-line.js';
import { type Argument, TableArgument } from '../rules/rule.js';
import { toArgument } from './arguments.js';
import { Return } from './builtins/globals.js';
import { SETTING_FILTERS } from './builtins/setting-filters.js';
import { type Context, Scope } from './evaluate-expression.js';
import { captured, execute, runMacro } from './execute.js';
import { limited } from './limits.js';
import { hasJinja, type Piece, scan } from './scan.js';
import { keywordOf, parseStatements, SKIPPED_BLOCKS } from './syntax/parse-statements.js';
import type { Body, MacroTree } from './syntax/tree.js';
import { JinjaObject, type Keywords, type UndefinedMode, type Value } from './values.js';

export type { Context };

export type Template = Body;

/** Throws a `JinjaError` if the syntax is wrong. `place` is where the source starts. */
export function parseTemplate(source: string, place?: FileLine): Template {
  return limited(() => parseStatements(scan(normalized(source), place?.line), place?.file));
}

/** Jinja reads every line break as `\n`, and drops one at the very end. */
function normalized(source: string): string {
  const text = source.includes('\r') ? source.replaceAll(/\r\n?/g, '\n') : source;
  return text.endsWith('\n') ? text.slice(0, -1) : text;
}

export function render(template: Template, context: Context, options: { undefined?: UndefinedMode } = {}): string {
  return limited(() => captured((write) => execute(template, new Scope({ context, ...options }), write)));
}

/** Renders a YAML setting. A lone `{{ … }}` keeps its value's type, as in dbt. Anything else gives text. */
export function renderText(text: string, context: Context): Argument {
  if (!hasJinja(text)) return text;
  return limited(() => {
    const values: Value[] = [];
    const scope = new Scope({ context, undefined: 'strict', filters: SETTING_FILTERS });
    execute(parseTemplate(text), scope, (value) => value === '' || values.push(value));
    const visible = values.filter((value) => typeof value !== 'string' || value.trim() !== '');
    const lone = visible.length === 1 ? toArgument(visible[0]!) : undefined;
    if (lone !== undefined && (values.length === 1 || lone instanceof TableArgument)) return lone;
    return captured((write) => values.forEach(write));
  });
}

/** A `{% macro %}` or `{% test %}` block. It is parsed when it is first used, so a broken one fails alone. */
export class Definition {
  #tree: MacroTree | undefined;

  constructor(
    readonly kind: 'macro' | 'test',
    /** As written, so a test's has no `test_`. */
    readonly name: string,
    readonly place: FileLine,
    readonly source: string,
  ) {}

  get tree(): MacroTree {
    this.#tree ??= (parseTemplate(this.source, this.place)[0] as { macro: MacroTree }).macro;
    return this.#tree;
  }
}

/** The macros and tests in a file. As in dbt, they are never nested, and whatever lies between them is ignored. */
export function findDefinitions(source: string, file: string): Definition[] {
  const definitions: Definition[] = [];
  let open: (Piece & { kind: 'output' | 'statement' }) | undefined;
  const close = (end: number): void => {
    const [kind, name] = open?.tokens.map(({ text }) => text) ?? [];
    if (open && name && (kind === 'macro' || kind === 'test')) {
      definitions.push(new Definition(kind, name, { file, line: open.line }, source.slice(open.start, end)));
    }
    open = undefined;
  };
  for (const piece of scan(source)) {
    if (piece.kind !== 'statement') continue;
    const [keyword = '', opened = ''] = [keywordOf(piece), keywordOf(open)];
    if (keyword === `end${opened}`) close(piece.end);
    else if (opened !== 'docs' && (keyword === 'macro' || keyword === 'test' || SKIPPED_BLOCKS.has(keyword))) {
      close(piece.start);
      open = piece;
    }
  }
  close(source.length);
  return definitions;
}

/** Throws a `JinjaError` if the definition is broken. */
export function parametersOf({ tree }: Definition): { names: string[]; varargs: boolean; kwargs: boolean } {
  return { names: tree.parameters.map(({ name }) => name), varargs: tree.varargs, kwargs: tree.kwargs };
}

/** A definition as a function. A call gives its text, or else what it passed to `return()`. */
export class Macro extends JinjaObject {
  readonly type = 'Macro';

  constructor(
    readonly definition: Definition,
    private readonly context: Context,
  ) {
    super();
  }

  override call(args: readonly Value[], keywords: Keywords): Value {
    const { definition, context } = this;
    return limited(
      () => Return.catch(() => runMacro(definition.tree, new Scope({ context }), args, keywords)),
      definition.name,
    );
  }

  override repr(): string {
    return `<Macro '${this.definition.name}'>`;
  }
}
