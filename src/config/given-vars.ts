import { RowgateError } from '../data/errors.js';
import { isMapping } from '../rules/python-text.js';
import { type Argument, NumberArgument } from '../rules/rule.js';
import { Problems } from './problems.js';
import { parseYaml } from './yaml/parse-yaml.js';

/** The caller's variables: an object, or YAML text as dbt's `--vars` takes it. */
export function givenVars(vars: Readonly<Record<string, unknown>> | string, maxBytes: number): Map<string, Argument> {
  const value = typeof vars === 'string' ? parseYaml(vars, 'vars', maxBytes, new Problems())?.value : argumentOf(vars);
  if (!isMapping(value))
    throw new RowgateError('The variables must be a mapping, such as "{start: 2025-01-01, most: 10}".');
  return new Map(Object.entries(value));
}

function argumentOf(value: unknown): Argument {
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number' || typeof value === 'bigint') return new NumberArgument(String(value));
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(argumentOf);
  if (typeof value !== 'object' || value === null) return null;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, argumentOf(item)]));
}
