import { TestError } from '../../data/errors.js';
import { stringLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import type { Arguments } from '../rule.js';
import { parseArgument } from './expressions.js';
import { flagOf, listOf, pasted } from './plain.js';

const SHOWN_VALUES = 10;

export interface ValueSet {
  readonly values: readonly Expr[];
  /** One for each value, as it would stand in a file. */
  readonly texts: readonly string[];
  /** For an explanation: "'a', 'b' and 3 more". */
  readonly description: string;
}

/** dbt pastes text between quotes, so its users write `O''Hara`. That and `O'Hara` mean the same here. */
export function undoubleQuotes(text: string): string {
  return text.replaceAll("''", "'");
}

/** The values are text, which takes the column's type; if the flag `quoteName` is false, they are SQL. */
export function valueSetOf(args: Arguments, name: string, quoteName: string): ValueSet {
  const quoted = flagOf(args, quoteName, true);
  // A NULL in the list would make `in` NULL for every bad value, and so pass them all.
  const listed = listOf(args, name).filter((value) => quoted || value !== null);
  if (listed.length === 0) throw new TestError(`${name} holds only null: list at least one value`);
  const written = listed.map((value) => pasted(value, name));
  const values = written.map((text) => (quoted ? stringLiteral(undoubleQuotes(text)) : parseArgument(text, name)));
  const texts = values.map((value, index) => (value.kind === 'literal' ? value.text : written[index]!));
  return { values, texts, description: describeList(quoted ? texts.map((text) => `'${text}'`) : written) };
}

export function describeList(items: readonly string[]): string {
  const more = items.length > SHOWN_VALUES ? ` and ${items.length - SHOWN_VALUES} more` : '';
  return items.slice(0, SHOWN_VALUES).join(', ') + more;
}
