import { TestError } from '../../data/errors.js';
import type { Expr } from '../../expression/tree.js';
import { type Argument, type Arguments, NumberArgument } from '../rule.js';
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
export function valueSetOf(args: Arguments, name: string, quoteName: string, { forbidden = false } = {}): ValueSet {
  const quoted = flagOf(args, quoteName, true);
  // A NULL in the list would make `in` NULL for every bad value, and so pass them all.
  const listed = listOf(args, name).filter((value) => quoted || value !== null);
  if (listed.length === 0) throw new TestError(`${name} holds only null: list at least one value`);
  const written = listed.map((value) => pasted(value, name));
  const unquoted = commonKind(listed, forbidden);
  const values = written.map(
    (text): Expr =>
      quoted
        ? { kind: 'literal', type: 'string', text: undoubleQuotes(text), unquoted }
        : parseArgument(text, name, args),
  );
  const texts = values.map((value, index) => (value.kind === 'literal' ? value.text : written[index]!));
  return { values, texts, description: describeList(quoted && !unquoted ? texts.map((text) => `'${text}'`) : written) };
}

/**
 * What an undeclared column is read as, to be compared with the list: `[true]` must accept `true`, though dbt writes
 * `'True'`. Forbidden integers stay text, since they may be codes among others that are no numbers.
 */
function commonKind(listed: readonly Argument[], forbidden: boolean): 'boolean' | 'number' | undefined {
  if (listed.every((value) => typeof value === 'boolean')) return 'boolean';
  if (!listed.every((value): value is NumberArgument => value instanceof NumberArgument)) return undefined;
  return forbidden && listed.every(({ text }) => /^-?\d+$/.test(text)) ? undefined : 'number';
}

export function describeList(items: readonly string[]): string {
  const more = items.length > SHOWN_VALUES ? ` and ${items.length - SHOWN_VALUES} more` : '';
  return items.slice(0, SHOWN_VALUES).join(', ') + more;
}
