import { type Argument, type Arguments, NumberArgument, TableArgument } from './rule.js';

export function isList(value: Argument | undefined): value is readonly Argument[] {
  return Array.isArray(value);
}

export function isMapping(value: Argument | undefined): value is Arguments {
  if (typeof value !== 'object' || value === null || isList(value)) return false;
  return !(value instanceof NumberArgument || value instanceof TableArgument);
}

/** What Python's `str` gives, which is how dbt formats a value in a test's name. */
export function pythonText(value: Argument): string {
  if (typeof value === 'string') return value;
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value instanceof NumberArgument) return /[.e]/.test(value.text) ? pythonFloat(Number(value.text)) : value.text;
  if (value instanceof TableArgument) return `ref(${quoted(value.table)})`;
  if (isList(value)) return `[${value.map(quoted).join(', ')}]`;
  const pairs = Object.entries(value).map(([key, item]) => `${quoted(key)}: ${quoted(item)}`);
  return `{${pairs.join(', ')}}`;
}

export function pythonFloat(value: number): string {
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (Math.abs(value) < 1e-4 || Math.abs(value) >= 1e16) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function quoted(value: Argument): string {
  if (typeof value !== 'string') return pythonText(value);
  const escaped = JSON.stringify(value);
  if (value.includes("'") && !value.includes('"')) return escaped;
  return `'${escaped.slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

/** A float formatted as Python would, unless that would drop digits. */
export function floatArgument(written: string): NumberArgument {
  const text = written.replaceAll(/^\+|_/g, '').toLowerCase();
  const python = pythonFloat(Number(text));
  const digits = (number: string): string => (number.split('e')[0] ?? '').replaceAll(/\D/g, '');
  const significant = (number: string): string => /[1-9](?:\d*[1-9])?/.exec(digits(number))?.[0] ?? '';
  return new NumberArgument(significant(python) === significant(text) ? python : text);
}
