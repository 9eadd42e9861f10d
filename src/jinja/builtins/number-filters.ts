import { fail } from '../jinja-error.js';
import { checkDigits, spend } from '../limits.js';
import type { Methods } from '../python/collections.js';
import { divideHalfEven, percentFormat, scaled, truncated } from '../python/format.js';
import { applySign, compare, operate, toFloat } from '../python/operators.js';
import { strip } from '../python/strings.js';
import {
  expectInteger,
  expectNumber,
  isTrue,
  JinjaObject,
  numeric,
  Tuple,
  Undefined,
  type Value,
  wrongType,
} from '../values.js';

const PREFIXES: Readonly<Record<string, number>> = { '0b': 2, '0o': 8, '0x': 16 };

/** A number's text without its white space, and without the underscores that Python allows between digits. */
function bare(text: string): string {
  return strip(text, null)
    .toLowerCase()
    .replaceAll(/(?<=[\da-f])_(?=[\da-f])/g, '');
}

/** Python's `float()`, or undefined where that refuses. */
function floatOf(value: Value): number | undefined {
  if (value instanceof Undefined) value.refuse();
  if (typeof value !== 'string') return numeric(value) === undefined ? undefined : toFloat(numeric(value)!);
  const text = bare(value).replace(/inf(?:inity)?$/, 'Infinity');
  return /^[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|Infinity|nan)$/.test(text) ? Number(text) : undefined;
}

function parseInteger(text: string, base: number): bigint | undefined {
  const [, sign, written = ''] = /^([-+]?)([\da-z]*)$/.exec(bare(text)) ?? [];
  const prefixed = PREFIXES[written.slice(0, 2)];
  const radix = base || (prefixed ?? 10);
  const digits = written.slice(prefixed === radix ? 2 : 0);
  checkDigits(digits.length);
  spend(digits.length);
  const values = [...digits].map((digit) => Number.parseInt(digit, radix));
  if (values.length === 0 || values.some(Number.isNaN)) return undefined;
  const size = values.reduce<Value>((sum, digit) => operate('+', (sum as bigint) * BigInt(radix), BigInt(digit)), 0n);
  return applySign(sign!, size) as bigint;
}

function toInteger(value: Value, fallback: Value = 0n, base: Value = 10n): Value {
  const exact = typeof value === 'string' ? parseInteger(value, expectInteger(base)) : numeric(value);
  const number = exact ?? floatOf(value);
  return typeof number === 'bigint' || Number.isFinite(number) ? truncated(number!) : fallback;
}

function round(value: Value, precision: Value = 0n, method: Value = 'common'): Value {
  const [number, places] = [expectNumber(value), expectInteger(precision)];
  if (method === 'ceil' || method === 'floor') {
    const factor = operate('**', 10n, precision);
    const product = expectNumber(operate('*', number, factor));
    return operate('/', typeof product === 'bigint' ? product : truncated(Math[method](product)), factor);
  }
  if (method !== 'common') fail("round()'s method is 'common', 'ceil' or 'floor'.");
  if (typeof number === 'bigint') {
    const unit = operate('**', 10n, BigInt(Math.max(0, -places))) as bigint;
    return divideHalfEven(number, unit) * unit;
  }
  if (!Number.isFinite(number) || places > 330) return number;
  return Number(`${scaled(number, Math.max(places, -330))}e${-places}`) || 0 * number;
}

function fileSize(value: Value, binary: Value = false): string {
  const bytes = floatOf(value) ?? wrongType(value, 'a number');
  const base = isTrue(binary) ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? '1 Byte' : `${truncated(bytes)} Bytes`;
  let power = 1;
  while (power < 8 && bytes >= base ** (power + 1)) power++;
  const unit = isTrue(binary) ? `${'KMGTPEZY'[power - 1]}iB` : `${'kMGTPEZY'[power - 1]}B`;
  return percentFormat('%.1f %s', new Tuple([bytes / base ** power, unit]));
}

function absolute(value: Value): Value {
  if (typeof value === 'number') return Math.abs(value);
  const zero = value instanceof JinjaObject && value.operate ? operate('*', value, 0n) : 0n;
  return applySign(compare(value, zero) < 0 ? '-' : '+', value);
}

export const NUMBER_FILTERS: Methods<Value> = {
  abs: ['', absolute],
  filesizeformat: ['binary?', fileSize],
  float: ['default?', (value, fallback = 0) => floatOf(value) ?? fallback],
  int: ['default?, base?', toInteger],
  round: ['precision?, method?', round],
};
