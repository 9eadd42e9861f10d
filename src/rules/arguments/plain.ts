import { TestError } from '../../data/errors.js';
import { type Argument, type Arguments, NumberArgument, TableArgument } from '../rule.js';

/** An argument's text as Jinja would paste it into SQL. */
export function pasted(value: Argument, name: string): string {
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
  return fallback !== undefined && !isGiven(args, name) ? fallback : pasted(required(args, name), name);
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
  return listOf(args, name).map((value) => pasted(value, name));
}

export function tableOf(args: Arguments, name: string, fallback?: string): string {
  if (fallback !== undefined && !isGiven(args, name)) return fallback;
  const value = required(args, name);
  if (value instanceof TableArgument) return value.table;
  if (typeof value === 'string' && /^[\w.-]+$/.test(value)) return value;
  throw new TestError(`${name} must name a table, such as ref('customers')`);
}
