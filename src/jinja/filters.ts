import { floatArgument, isList, pythonText } from '../rules/python-text.js';
import { type Argument, NumberArgument, TableArgument } from '../rules/rule.js';
import { JinjaError } from './jinja-error.js';

/** `{% set %}` can double a value on every line, so the rendered length needs its own limit. */
const MAX_LENGTH = 10_000_000;

/** Renders a value as text. */
export function textOf(value: Argument): string {
  if (value instanceof TableArgument) {
    throw new JinjaError('ref() and source() must stand alone here. A subquery needs a singular test.');
  }
  return bounded(value instanceof NumberArgument ? value.text : pythonText(value));
}

export function bounded(text: string): string {
  if (text.length > MAX_LENGTH) throw new JinjaError(`the Jinja gives more than ${MAX_LENGTH} characters.`);
  return text;
}

function asNumber(value: Argument): NumberArgument {
  const text = textOf(value).trim();
  if (/^[-+]?\d+$/.test(text)) return new NumberArgument(String(BigInt(text)));
  if (/^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text)) return floatArgument(text);
  throw new JinjaError(`'${text}' is not a number.`);
}

function asInteger(value: Argument): NumberArgument {
  const { text } = asNumber(value);
  const approximate = Number(text);
  if (!/[.e]/.test(text) || !Number.isFinite(approximate)) return new NumberArgument(text);
  return new NumberArgument(String(BigInt(Math.trunc(approximate))));
}

function asBoolean(value: Argument): boolean {
  const text = textOf(value);
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  throw new JinjaError(`'${text}' is neither True nor False.`);
}

export function joined(value: Argument, separator: Argument = ''): string {
  if (!isList(value)) throw new JinjaError('only a list can be joined in Jinja.');
  return value
    .map(textOf)
    .reduce((all, item, index) => (index === 0 ? item : bounded(all + textOf(separator) + item)), '');
}

export const FILTERS = new Map<string, (value: Argument, ...options: Argument[]) => Argument>([
  ['as_bool', asBoolean],
  ['as_number', asNumber],
  ['as_text', textOf],
  ['int', asInteger],
  ['join', joined],
  ['lower', (value) => textOf(value).toLowerCase()],
  ['string', textOf],
  ['trim', (value) => textOf(value).trim()],
  ['upper', (value) => textOf(value).toUpperCase()],
]);
