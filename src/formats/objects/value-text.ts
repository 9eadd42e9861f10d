import { formatValue } from '../../data/format-value.js';
import { Moment } from '../../data/value.js';
import { doubleText } from '../columnar/doubles.js';

/** Formats a caller's value as standard text. */
export function valueText(value: unknown, timezone: string): string | null {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return doubleText(value);
  if (value === null || value === undefined) return null;
  if (typeof value !== 'object') return String(value);
  if (value instanceof Date) {
    const millis = value.getTime();
    return Number.isNaN(millis) ? 'Invalid Date' : formatValue(new Moment('instant', BigInt(millis) * 1000n), timezone);
  }
  if (value instanceof Uint8Array) return `\\x${Buffer.from(value).toString('hex')}`;
  const plain = unwrapped(value);
  return typeof plain === 'object' && plain !== null ? compactJson(plain, []) : valueText(plain, timezone);
}

/** Whether `valueText` gives NULL. */
export function isNull(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === null || value === undefined;
  return !(value instanceof Date || value instanceof Uint8Array) && (unwrapped(value) ?? null) === null;
}

/** Whether the value would be a number, boolean, array or object in JSON. */
export function isLiteral(value: unknown): boolean {
  if (value === null || value === undefined || value instanceof Date || value instanceof Uint8Array) return false;
  return typeof unwrapped(value) !== 'string';
}

/** Decimal and id classes say what they hold through `toJSON`. */
function unwrapped(value: unknown): unknown {
  const toJson = (value as { toJSON?: unknown } | null | undefined)?.toJSON;
  return typeof toJson === 'function' ? toJson.call(value) : value;
}

const DEEPEST = 1000;

/** As `JSON.stringify`, but it takes a bigint, a Map, a Set and a cycle. */
function compactJson(value: unknown, ancestors: object[]): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (ancestors.includes(value)) return '"[Circular]"';
  if (ancestors.length > DEEPEST) return '"[Too deep]"';
  const inner = (member: unknown): string => compactJson(unwrapped(member), ancestors);
  ancestors.push(value);
  const text =
    Array.isArray(value) || value instanceof Set
      ? `[${Array.from(value, inner).join(',')}]`
      : `{${(value instanceof Map ? [...value] : Object.entries(value))
          .filter(([, member]) => member !== undefined)
          .map(([key, member]) => `${JSON.stringify(String(key))}:${inner(member)}`)
          .join(',')}}`;
  ancestors.pop();
  return text;
}
