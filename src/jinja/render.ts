import type { FileLine } from '../rules/file-line.js';
import { pythonText } from '../rules/python-text.js';
import { type Argument, TableArgument } from '../rules/rule.js';
import { evaluate, type JinjaFunction } from './evaluate.js';
import { bounded, textOf } from './filters.js';
import { JinjaError } from './jinja-error.js';
import { hasJinja, type Piece, scan } from './scan.js';

export type JinjaFunctions = ReadonlyMap<string, JinjaFunction>;

/** Renders pieces in order, remembering what `set` assigns. */
export function pieceRenderer(functions: JinjaFunctions): (piece: Piece) => Argument {
  const variables = new Map<string, Argument>();
  const scope = { functions, variables };
  return (piece) => {
    if (piece.kind === 'text') return piece.text;
    if (piece.kind === 'unclosed') throw new JinjaError(`a Jinja tag is not closed. Add ${piece.closer}.`);
    if (piece.kind === 'output') return evaluate(piece.tokens, scope);
    const [keyword, name, equals, ...value] = piece.tokens;
    if (keyword?.text !== 'set' || name?.kind !== 'name' || equals?.text !== '=') {
      throw new JinjaError(
        `{% ${keyword?.text ?? ''} %} is not supported in this form. The statements are {% set name = value %} and {% raw %}. Write out what it gives, or pass --skip-unrunnable.`,
        true,
      );
    }
    const assigned = evaluate(value, scope);
    bounded(pythonText(assigned));
    variables.set(name.text, assigned);
    return '';
  };
}

/** A lone `{{ … }}` keeps its value's type, as in dbt. Anything else gives text. */
export function renderText(template: string, functions: JinjaFunctions): Argument {
  if (!hasJinja(template)) return template;
  const values = scan(template)
    .map(pieceRenderer(functions))
    .filter((value) => value !== '');
  const visible = values.filter((value) => typeof value !== 'string' || value.trim() !== '');
  if (visible.length === 1 && (values.length === 1 || visible[0] instanceof TableArgument)) return visible[0]!;
  return values.reduce<string>((text, value) => bounded(text + textOf(value)), '');
}

export function withFileLine(error: unknown, place: FileLine): JinjaError {
  if (!(error instanceof JinjaError)) throw error;
  return new JinjaError(error.reason, error.needsMacro, place);
}
