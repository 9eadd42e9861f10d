import { textOf } from '../../jinja/filters.js';
import type { JinjaError } from '../../jinja/jinja-error.js';
import { type JinjaFunctions, pieceRenderer, withFileLine } from '../../jinja/render.js';
import { scan } from '../../jinja/scan.js';
import type { FileLine } from '../../rules/file-line.js';
import { isMapping } from '../../rules/python-text.js';
import { type Argument, TableArgument } from '../../rules/rule.js';
import { type Fields, type Setting, settingOf } from '../setting.js';

export interface RenderedSql {
  readonly parts: readonly (string | TableArgument)[];
  /** What each `config()` call set, in order. */
  readonly configs: readonly Fields[];
  /** The first thing that could not be rendered. The rest is still read, for the tables that it names. */
  readonly error: JinjaError | undefined;
}

export function renderSql(template: string, file: string, functions: JinjaFunctions): RenderedSql {
  const parts: (string | TableArgument)[] = [];
  const configs: Fields[] = [];
  let error: JinjaError | undefined;
  let place: FileLine = { file, line: 1 };
  let mayBeConditional = false;

  const config = ([first]: readonly Argument[], named: ReadonlyMap<string, Argument>): string => {
    const given = [...(isMapping(first) ? Object.entries(first) : []), ...named];
    const fields = given.map(([key, value]): [string, Setting] => [key, settingOf(value, place)]);
    if (!mayBeConditional) configs.push(new Map(fields));
    return '';
  };
  const render = pieceRenderer(new Map(functions).set('config', config));

  let counted = 0;
  for (const piece of scan(template)) {
    place = { file, line: place.line + template.slice(counted, piece.start).split('\n').length - 1 };
    counted = piece.start;
    try {
      const value = render(piece);
      parts.push(value instanceof TableArgument ? value : textOf(value));
    } catch (thrown) {
      const located = withFileLine(thrown, place);
      error ??= located;
      mayBeConditional ||= piece.kind === 'statement';
    }
  }
  return { parts, configs, error };
}
