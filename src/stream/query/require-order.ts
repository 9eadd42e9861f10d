import { TestError } from '../../data/errors.js';
import { allRows } from '../../database/all-rows.js';
import type { Database } from '../../database/database.js';
import { quoteName } from '../../database/quote.js';
import { bind } from '../../expression/bind.js';
import { columnsOf } from '../../expression/columns.js';
import type { Expr } from '../../expression/tree.js';
import type { SqlTable } from '../../sql/render-query.js';

/**
 * An undeclared column that took no type is sorted as text, which puts 10 before 9. That is right for words, and for
 * codes of one width. Any other such column is refused, since a wrong order could pass a test.
 */
export async function requireOrder(database: Database, sorted: Expr, { sql, scope }: SqlTable): Promise<void> {
  const typed = bind(sorted, scope);
  if (typed.type.kind !== 'untyped') return;
  for (const name of columnsOf(typed)) {
    const [row] = await allRows(
      database,
      `SELECT bool_or(regexp_matches(cell, '[0-9]') AND (TRY_CAST(cell AS DOUBLE) IS NOT NULL OR TRY_CAST(cell AS TIMESTAMP) IS NOT NULL))
         AND NOT (bool_and(regexp_full_match(cell, '[0-9]+')) AND min(length(cell)) = max(length(cell)))
       FROM (SELECT CAST(${quoteName(name)} AS VARCHAR) AS cell FROM ${sql})`,
    );
    if (row![0] !== 'true') continue;
    throw new TestError(
      `${name} can't be sorted: only some of its values are plain numbers or dates. Declare its data_type.`,
    );
  }
}
