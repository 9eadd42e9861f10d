import { TestError } from '../../data/errors.js';
import { inferOrderedValue } from '../../data/infer-ordered.js';
import { type ParseOptions, Unreadable } from '../../data/value.js';
import type { Database } from '../../databases/database.js';
import { quoteName } from '../../databases/database.js';

const PLAIN = /^(?:[+-]?\d+(?:\.\d+)?|\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d(?:\.\d+)?Z?)?)$/;

export interface TextColumn {
  readonly name: string;
  readonly relation: string;
  readonly parseOptions: ParseOptions;
}

/**
 * An undeclared column that took no type is sorted as text, which puts 10 before 9. That is right for words, and for
 * codes of one width. Any other such column is refused, since a wrong order could pass a test. No message quotes a
 * value, which may be masked.
 * @param readsPlainValues The query compares plain numbers and ISO dates rightly by itself.
 */
export async function requireOrder(
  database: Database,
  { name, relation, parseOptions }: TextColumn,
  readsPlainValues: boolean,
): Promise<void> {
  const { rows } = await database.query(
    `SELECT cell FROM (SELECT CAST(${quoteName(name)} AS VARCHAR) AS cell FROM ${relation} GROUP BY 1), (
       SELECT bool_and(regexp_full_match(cell, '[0-9]+')) AND min(length(cell)) = max(length(cell)) AS are_codes
       FROM (SELECT CAST(${quoteName(name)} AS VARCHAR) AS cell FROM ${relation})
     ) WHERE NOT are_codes AND regexp_matches(cell, '\\p{Nd}') ORDER BY cell`,
  );
  let isMixed = false;
  for await (const chunk of rows) {
    for (const [cell] of chunk) {
      const value = inferOrderedValue(cell!, parseOptions);
      if (value instanceof Unreadable)
        throw new TestError(`${name} can't be sorted: one of its values ${value.reason}.`);
      isMixed ||= typeof value !== 'string' && !(readsPlainValues && PLAIN.test(cell!));
    }
  }
  if (!isMixed) return;
  throw new TestError(
    `${name} can't be sorted: only some of its values are plain numbers or dates. Declare its data_type.`,
  );
}
