import { INTEGER } from '../../data/data-type.js';
import { arrayOf, levelOf, levelsTo } from '../../data/element-path.js';
import type { SqlTarget } from '../../sql/operand.js';
import { renderAsText } from '../../sql/render-value.js';
import { findColumn, type SourceTable } from './source-table.js';

/** A piece of an explanation: literal text, or SQL that is never NULL. */
export type Piece = string | { readonly sql: string };

/** The levels that a column lies in. A call has none, and nor has a stored column with brackets in its name. */
export function levelsOf(name: string, { unnested }: SourceTable): string[] {
  return !unnested || name.endsWith(')') || findColumn(unnested.table, name) ? [] : levelsTo(levelOf(name));
}

/** A column's name, with each element's place between the brackets of a path: `items[2].qty`. */
export function placedName(name: string, table: SourceTable, target: SqlTarget): Piece[] {
  let from = 0;
  const pieces = levelsOf(name, table).flatMap((level, depth) => {
    const before = name.slice(from, arrayOf(level).length + 1);
    from += before.length;
    return [before, { sql: renderAsText({ sql: table.unnested!.indexes[depth]!, type: INTEGER }, target) }];
  });
  return [...pieces, name.slice(from)];
}
