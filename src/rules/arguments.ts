import { TestError } from '../data/errors.js';
import { and, expr, subject } from '../expression/build.js';
import { parseExpression, parseWritten, refuseTooDeep } from '../expression/parse.js';
import type { Expr } from '../expression/tree.js';
import { partsOf } from './needs-database.js';
import { type Argument, type Arguments, MAX_DEPTH, NumberArgument, TableArgument } from './rule.js';
import type { NamedExpr, Shape } from './shape.js';

/** An argument's text as Jinja would paste it into SQL. */
export function argumentText(value: Argument, name: string): string {
  if (typeof value === 'string') return value;
  if (value instanceof NumberArgument) return value.text;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null) return 'None';
  throw new TestError(`${name} takes plain values, not a list, a mapping or a table`);
}

/** As in dbt, an argument that is null is one that was left out. */
export function isGiven(args: Arguments, name: string): boolean {
  return (args[name] ?? null) !== null;
}

function required(args: Arguments, name: string): Argument {
  if (isGiven(args, name)) return args[name]!;
  const remedy = name === 'column_name' ? ': put the test under a column, or give column_name' : '';
  throw new TestError(`the argument ${name} is missing${remedy}`);
}

export function textOf(args: Arguments, name: string, fallback?: string): string {
  return fallback !== undefined && !isGiven(args, name) ? fallback : argumentText(required(args, name), name);
}

export function flagOf(args: Arguments, name: string, fallback: boolean): boolean {
  const text = textOf(args, name, String(fallback));
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  throw new TestError(`${name} must be true or false, not '${text}'`);
}

export function choiceOf<Choice extends string>(
  args: Arguments,
  name: string,
  choices: readonly Choice[],
  fallback?: Choice,
): Choice {
  const text = textOf(args, name, fallback);
  const choice = choices.find((candidate) => candidate === text.toLowerCase());
  if (choice === undefined) throw new TestError(`${name} must be one of ${choices.join(', ')}, not '${text}'`);
  return choice;
}

export function wholeNumberOf(args: Arguments, name: string, fallback?: number): number {
  const text = textOf(args, name, fallback?.toString());
  if (/^-?\d{1,15}(\.0+)?$/.test(text)) return Number(text);
  throw new TestError(`${name} must be a whole number, not '${text}'`);
}

export function optionalWholeNumberOf(args: Arguments, name: string): number | undefined {
  return isGiven(args, name) ? wholeNumberOf(args, name) : undefined;
}

export function listOf(args: Arguments, name: string): readonly Argument[] {
  const value = required(args, name);
  if (!Array.isArray(value)) throw new TestError(`${name} must be a list, such as [a, b]`);
  if (value.length === 0) throw new TestError(`${name} is empty: list at least one value`);
  return value;
}

export function textsOf(args: Arguments, name: string): string[] {
  return listOf(args, name).map((value) => argumentText(value, name));
}

export function tableOf(args: Arguments, name: string, fallback?: string): string {
  if (fallback !== undefined && !isGiven(args, name)) return fallback;
  const value = required(args, name);
  if (value instanceof TableArgument) return value.table;
  if (typeof value === 'string' && /^[\w.-]+$/.test(value)) return value;
  throw new TestError(`${name} must name a table, such as ref('customers')`);
}

/** A column or an expression, under the name that its author wrote. */
export function namedSubject(text: string): NamedExpr {
  return { name: /^"((?:[^"]|"")+)"$/.exec(text)?.[1]?.replaceAll('""', '"') ?? text, expr: subject(text) };
}

export function columnOf(args: Arguments, name = 'column_name'): Expr {
  return subject(textOf(args, name));
}

/** Where a key must be unique, if not in the whole table. */
export const WITHIN_NEEDS_ELEMENTS =
  '`within: record` compares the elements of an array. Name their field, as in items[].sku.';

export function withinOf(args: Arguments): 'record' | undefined {
  const within = args.within === undefined ? 'table' : textOf(args, 'within');
  if (within !== 'table' && within !== 'record')
    throw new TestError(`within is '${within}'. Set it to record or table.`);
  return within === 'record' ? within : undefined;
}

export function columnListOf(args: Arguments, name: string): NamedExpr[] {
  return textsOf(args, name).map(namedSubject);
}

/** A list, or one string with commas. Without either, the whole table is one group. */
export function groupsOf(args: Arguments, name: string): NamedExpr[] {
  const value = args[name] ?? [];
  const texts = Array.isArray(value)
    ? value.map((item) => argumentText(item, name))
    : splitAtCommas(argumentText(value, name));
  return texts.map(namedSubject);
}

/** Commas inside quotes or parentheses separate nothing. */
function splitAtCommas(text: string): string[] {
  const items = [''];
  let depth = 0;
  for (const [token] of text.matchAll(/'[^']*'|"[^"]*"|./gs)) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    if (token === ',' && depth === 0) items.push('');
    else items[items.length - 1] += token;
  }
  return items.map((item) => item.trim()).filter((item) => item !== '');
}

/** Parses an argument that dbt pastes into SQL without quotes: `5`, `ceiling`, `'2024-02-25'`. */
export function parseArgument(text: string, name: string, args: Arguments = {}): Expr {
  if (/^\d{4}-\d\d-\d\d([ T][\d:.]+)?$/.test(text)) {
    throw new TestError(`${name} is SQL, where ${text} is no date: quote it twice, as "'${text}'"`);
  }
  return parseWritten({ text }, args[MAX_DEPTH], `${name}: `);
}

export function expressionOf(args: Arguments, name: string, fallback?: string): Expr {
  return parseArgument(textOf(args, name, fallback), name, args);
}

export function conditionOf(args: Arguments, name = 'row_condition'): Expr | undefined {
  return textOf(args, name, '') === '' ? undefined : expressionOf(args, name);
}

/** Parses a condition whose left side is `value` and whose remainder the user wrote, such as `>= 1`. */
export function completeCondition(value: Expr, rest: string): Expr {
  return parseWritten({ text: rest, after: value });
}

export function call(name: string, ...args: Expr[]): Expr {
  return { kind: 'call', name, args };
}

export function allOf(conditions: readonly Expr[]): Expr {
  return and(...conditions) ?? expr`true`;
}

export function anyOf(conditions: readonly Expr[]): Expr {
  return conditions.length === 1 ? conditions[0]! : { kind: 'call', name: 'or', args: conditions };
}

const DATE_PARTS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'];

/** Databases take the plural too. */
export function datePartOf(args: Arguments, name: string, fallback?: string): string {
  const text = textOf(args, name, fallback);
  return DATE_PARTS.find((part) => `${part}s` === text.toLowerCase()) ?? choiceOf(args, name, DATE_PARTS, fallback);
}

export interface Period {
  readonly interval: Expr;
  /** "3 days". */
  readonly description: string;
}

/** From `interval` and `datepart`. */
export function periodOf(args: Arguments, defaultCount?: number): Period {
  const count = wholeNumberOf(args, 'interval', defaultCount);
  const part = datePartOf(args, 'datepart');
  return {
    interval: intervalOf(count, part),
    description: `${count} ${part}${count === 1 ? '' : 's'}`,
  };
}

export function intervalOf(count: number, part: string): Expr {
  return parseExpression(part === 'quarter' ? `interval '${count * 3} month'` : `interval '${count} ${part}'`);
}

export interface Range {
  holds(value: Expr): Expr;
  /** The operator and the bound of each end that was given. */
  readonly ends: readonly { readonly operator: string; readonly bound: Expr }[];
  /** "between 1 and 5", "at least 1". */
  readonly description: string;
}

const WORDS = { '>': 'greater than', '>=': 'at least', '<': 'less than', '<=': 'at most' };

/** From `min_value` and `max_value`, either or both of which may be missing. */
export function rangeOf(args: Arguments, strict: boolean): Range {
  const candidates = [
    { name: 'min_value', operator: strict ? '>' : '>=' },
    { name: 'max_value', operator: strict ? '<' : '<=' },
  ] as const;
  const ends = candidates
    .filter(({ name }) => isGiven(args, name))
    .map(({ name, operator }) => ({ operator, bound: expressionOf(args, name), text: textOf(args, name) }));
  return {
    ends,
    holds: (value) => allOf(ends.map(({ operator, bound }) => call(operator, value, bound))),
    description:
      ends.length === 2
        ? `${strict ? 'strictly ' : ''}between ${ends[0]!.text} and ${ends[1]!.text}`
        : ends.map(({ operator, text }) => `${WORDS[operator]} ${text}`).join(),
  };
}

export const BETWEEN_ARGUMENTS = ['min_value', 'max_value', 'strictly'];

/** The range of dbt_expectations, which needs at least one end. */
export function betweenOf(args: Arguments): Range {
  requireBound(args);
  return rangeOf(args, flagOf(args, 'strictly', false));
}

export function requireBound(args: Arguments): void {
  if (!isGiven(args, 'min_value') && !isGiven(args, 'max_value')) {
    throw new TestError('give min_value, max_value or both');
  }
}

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
  const written = listed.map((value) => argumentText(value, name));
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
 * The type to parse an untyped column as, to compare it with the list: `[true]` must accept `true`, though dbt writes
 * `'True'`. Forbidden integers are compared as text, since the column may also hold codes that are not numbers.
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

/**
 * Applies the depth limit to each `column_name` at load time. It is otherwise parsed only after the header is read,
 * when its file and line are no longer known.
 */
export function refuseDeepSubjects(shape: Shape, maxDepth?: number): void {
  for (const part of partsOf(shape))
    if ('kind' in part && part.kind === 'subject' && 'text' in part) refuseTooDeep(String(part.text), maxDepth);
}
