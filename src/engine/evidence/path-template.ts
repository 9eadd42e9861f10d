import { arrayOf, levelsTo } from '../../data/element-path.js';
import { indexColumn } from '../../expression/array-paths.js';
import { arrayCallOf } from '../../expression/bind.js';
import { levelIn } from '../../expression/binding/array-calls.js';
import type { Scope } from '../../expression/tree.js';
import { columnField, type Template } from './template.js';

/** The columns that `pathTemplate` reads. */
export function indexColumnsOf(name: string, scope: Scope): string[] {
  return levelsOf(name, scope).map(indexColumn);
}

/** A column's name, with each element's place between the brackets of a path: `items[2].qty`. */
export function pathTemplate(name: string, scope: Scope): Template {
  let from = 0;
  const parts = levelsOf(name, scope).flatMap((level) => {
    const before = name.slice(from, arrayOf(level).length + 1);
    from += before.length;
    return [before, columnField(indexColumn(level), 'plain')];
  });
  return [...parts, name.slice(from)];
}

function levelsOf(name: string, scope: Scope): string[] {
  return arrayCallOf(name, scope) ? [] : levelsTo(levelIn(name, scope));
}
