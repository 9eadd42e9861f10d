import { parseNumber } from '../arguments.js';
import { fail } from '../jinja-error.js';
import { joined, repeated, scanned, spend } from '../limits.js';
import { Dict, JinjaObject, numeric, repr, Tuple, typeName, type Value } from '../values.js';
import { replaceEach } from './format.js';
import { compare } from './operators.js';

export interface JsonOptions {
  readonly sortKeys?: boolean;
  /** One level's indentation. Without it the JSON is on one line. */
  readonly indent?: string | undefined;
}

/** Python's `json.dumps`. */
export function toJson(value: Value, options: JsonOptions = {}, depth = 0): string {
  spend(1);
  if (typeof value === 'string') return escapeJson(JSON.stringify(scanned(value)), /[^ -~]/g);
  if (value === null || typeof value === 'boolean') return String(value);
  if (numeric(value) !== undefined) return repr(value).replace('inf', 'Infinity').replace('nan', 'NaN');
  const { indent, sortKeys } = options;
  const inner = (item: Value): string => toJson(item, options, depth + 1);
  const enclosed = <T>(brackets: string, items: readonly T[], textOf: (item: T) => string): string => {
    if (items.length === 0) return brackets;
    const line = (level: number): string => (indent === undefined ? '' : `\n${repeated(indent, level)}`);
    return (
      brackets[0] + line(depth + 1) + joined(items, `,${line(depth + 1) || ' '}`, textOf) + line(depth) + brackets[1]
    );
  };
  if (Array.isArray(value)) return enclosed('[]', value, inner);
  if (value instanceof Tuple && value.type === 'tuple') return enclosed('[]', value.items, inner);
  if (!(value instanceof Dict)) return fail(`${typeName(value)} can't be written as JSON.`);
  const pairs = sortKeys ? value.entries().sort(([a], [b]) => compare(a, b)) : value.entries();
  return enclosed('{}', pairs, ([key, item]) => {
    if (key instanceof JinjaObject) fail(`${typeName(key)} can't be a key in JSON.`);
    return `${inner(typeof key === 'string' ? key : inner(key))}: ${inner(item)}`;
  });
}

export function escapeJson(json: string, characters: RegExp): string {
  return replaceEach(json, characters, ([character]) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Python's `json.loads`. Unlike `JSON.parse`, it keeps the order of keys and the digits of numbers. */
export function fromJson(text: string): Value {
  spend(text.length / 4);
  try {
    JSON.parse(text);
  } catch {
    fail('the text is not valid JSON.');
  }
  // A first letter marks each string and number, which also keeps keys such as "1" in their place.
  const marked = text.replaceAll(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[-+.\deE]*/g, (token) =>
    token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`,
  );
  return unmarked(JSON.parse(marked));
}

function unmarked(json: unknown): Value {
  if (json === null || typeof json === 'boolean') return json;
  if (Array.isArray(json)) return json.map(unmarked);
  if (typeof json !== 'string')
    return new Dict(Object.entries(json!).map(([key, item]) => [key.slice(1), unmarked(item)]));
  return json[0] === 's' ? json.slice(1) : parseNumber(json.slice(1));
}
