import { fail } from '../jinja-error.js';
import { bounded, checkLength, repeated, scanned, spend } from '../limits.js';
import {
  Dict,
  escapeOf,
  expectInteger,
  expectNumber,
  JinjaObject,
  type Keywords,
  numeric,
  repr,
  str,
  Tuple,
  typeName,
  type Value,
} from '../values.js';

/** A double has no digits beyond this many places. */
const MAX_PRECISION = 1100;
const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, d: 10, n: 10, x: 16, X: 16 };

/** `text.replace(pattern, …)` for a global pattern, which stops at the limits and not after them. */
export function replaceEach(text: string, pattern: RegExp, replace: (match: RegExpExecArray) => string): string {
  let result = '';
  let kept = 0;
  for (const match of scanned(text).matchAll(pattern)) {
    spend(2);
    result = bounded(result + text.slice(kept, match.index) + replace(match));
    kept = match.index + match[0].length;
  }
  return bounded(result + text.slice(kept));
}

/** Rounds a fraction to the nearest integer, and a half to the even one. */
export function divideHalfEven(numerator: bigint, denominator: bigint): bigint {
  if (denominator < 0n) return divideHalfEven(-numerator, -denominator);
  if (numerator < 0n) return -divideHalfEven(-numerator, denominator);
  const [quotient, twice] = [numerator / denominator, 2n * (numerator % denominator)];
  return twice > denominator || (twice === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** `value * 10 ** places`, rounded from the double's exact value. JavaScript's `toFixed` rounds a half up instead. */
export function scaled(value: number, places: number): bigint {
  let [whole, twos] = [value, 0n];
  for (; !Number.isInteger(whole); twos++) whole *= 2;
  spend(Number(twos) + Math.abs(places));
  const ten = 10n ** BigInt(Math.abs(places));
  return divideHalfEven(BigInt(whole) * (places > 0 ? ten : 1n), (places > 0 ? 1n : ten) << twos);
}

function fixed(value: number, places: number): string {
  const digits = String(scaled(value, places)).padStart(places + 1, '0');
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

function scientific(value: number, places: number): [mantissa: string, exponent: number] {
  let exponent = Number(value.toExponential(100).split('e')[1]);
  if (String(scaled(value, places - exponent)).length > places + 1) exponent++;
  const digits = String(scaled(value, places - exponent)).padEnd(places + 1, '0');
  return [places === 0 ? digits : `${digits[0]}.${digits.slice(1)}`, exponent];
}

/** A float without its sign, in one of the styles `f`, `e`, `g` and `%`, or in none. */
function floatDigits(value: number, style: string, precision: number | undefined, keepsZeros: boolean): string {
  const places = precision ?? 6;
  if (places > MAX_PRECISION) fail(`a number's precision can't be more than ${MAX_PRECISION}.`);
  if (style === '%') return `${floatDigits(value * 100, 'f', places, keepsZeros)}%`;
  if (!Number.isFinite(value) || (style === '' && precision === undefined)) return repr(value);
  if (style === 'f') return fixed(value, places);
  const significant = style === 'e' ? places + 1 : Math.max(1, places);
  const [mantissa, exponent] = scientific(value, significant - 1);
  const trimmed = (text: string): string =>
    style === 'e' || keepsZeros || !text.includes('.') ? text : text.replace(/\.?0*$/, '');
  if (style === 'e' || exponent < -4 || exponent >= significant - (style === '' ? 1 : 0)) {
    return `${trimmed(mantissa)}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
  }
  const text = trimmed(fixed(value, significant - 1 - exponent));
  return style === '' && !text.includes('.') ? `${text}.0` : text;
}

/** The parts of Python's format specification, such as `*>+10,.2f`. */
interface Layout {
  readonly fill: string;
  readonly align: string | undefined;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping?: string | undefined;
  readonly precision: number | undefined;
  readonly style: string;
}

export function padded(text: string, width: number, fill: string, align: string): string {
  spend(text.length);
  const room = width - [...text].length;
  const before = align === '<' ? 0 : align === '^' ? Math.floor(room / 2) : room;
  return repeated(fill, before) + text + repeated(fill, room - before);
}

function formatText(text: string, { precision, width, fill, align }: Layout): string {
  return padded(
    precision === undefined ? text : [...scanned(text)].slice(0, precision).join(''),
    width,
    fill,
    align ?? '<',
  );
}

function formatNumber(number: bigint | number, layout: Layout): string {
  const { style, precision, alternate, grouping, fill, align = '>', width } = layout;
  checkLength(Math.max(width, precision ?? 0));
  const isNegative = number < 0 || Object.is(number, -0);
  const size = isNegative ? -number : number;
  const radix = typeof size === 'bigint' ? RADIXES[style || 'd'] : undefined;
  if (!radix && !/^[efgn%]?$/i.test(style)) fail(`the format '${style}' does not fit ${typeName(number)}.`);
  let digits = radix
    ? size.toString(radix).padStart(precision ?? 0, '0')
    : floatDigits(Number(size), style.toLowerCase().replace('n', 'g'), precision, alternate);
  if (alternate && !radix) digits = digits.replace(/^\d+(?![\d.])/, '$&.');
  let prefix =
    (isNegative ? '-' : layout.sign.replace('-', '')) + (alternate && radix && radix !== 10 ? `0${style}` : '');
  if (/[A-Z]/.test(style)) [prefix, digits] = [prefix.toUpperCase(), digits.toUpperCase()];
  if (grouping) {
    const whole = (radix ? digits : /^\d*/.exec(digits)![0]) || digits;
    const room = align === '=' && fill === '0' ? width - prefix.length - (digits.length - whole.length) : 0;
    digits = grouped(whole, grouping, radix && radix !== 10 ? 4 : 3, room) + digits.slice(whole.length);
  }
  return align === '='
    ? prefix + padded(digits, width - prefix.length, fill, '>')
    : padded(prefix + digits, width, fill, align);
}

/** Zeros that fill the width are grouped too. */
function grouped(whole: string, separator: string, size: number, width: number): string {
  const digits = whole.padStart(width - Math.floor((width - 1) / (size + 1)), '0');
  spend(digits.length);
  return [...digits]
    .map((digit, at) => (at > 0 && (digits.length - at) % size === 0 ? separator : '') + digit)
    .join('');
}

function converted(value: Value, conversion: string): string {
  if (conversion === 'a') return replaceEach(repr(value), /[^ -~]/gu, ([character]) => escapeOf(character));
  return conversion === 'r'
    ? repr(value)
    : conversion === 's'
      ? str(value)
      : fail(`'${conversion}' is not a conversion.`);
}

function characterOf(value: Value): string {
  const code = expectInteger(value);
  return code >= 0 && code <= 0x10ffff ? String.fromCodePoint(code) : fail(`${code} is not a character.`);
}

export function truncated(number: bigint | number): bigint {
  if (typeof number === 'bigint') return number;
  return Number.isFinite(number) ? BigInt(Math.trunc(number)) : fail(`${repr(number)} can't be an integer.`);
}

/** Python's `template % values`. */
export function percentFormat(template: string, values: Value): string {
  const args = values instanceof Tuple && values.type === 'tuple' ? values.items : [values];
  let used = 0;
  const next = (): Value => (used < args.length ? args[used++]! : fail('the format has too few arguments.'));
  const amount = (written: string): number => (written === '*' ? expectInteger(next()) : Number(written));
  const named = (key: string): Value =>
    values instanceof Dict && values.has(key) ? values.get(key)! : fail(`the format's key '${key}' is not given.`);
  const text = replaceEach(template, /%(?:\(([^()]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)/gs, (match) => {
    const [all, key, flags = '', written = '', places, style = ''] = match;
    if (all === '%%') return '%';
    if (!/^[srac diuoxXeEfFgG]$/.test(style) || style === ' ')
      fail(`'${all}' is not a format. Write %% for a percent sign.`);
    const width = amount(written);
    const precision = places === undefined ? undefined : Math.max(0, amount(places));
    const value = key === undefined ? next() : named(key);
    const align = flags.includes('-') || width < 0 ? '<' : '>';
    const sign = flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
    const layout = { fill: ' ', align, sign, alternate: flags.includes('#'), width: Math.abs(width), precision, style };
    if (style === 'c') return formatText(typeof value === 'string' ? value : characterOf(value), layout);
    if ('sra'.includes(style)) return formatText(converted(value, style), layout);
    const zeros = flags.includes('0') && align === '>' ? { fill: '0', align: '=' } : {};
    if (!'diu'.includes(style)) return formatNumber(expectNumber(value), { ...layout, ...zeros });
    return formatNumber(truncated(expectNumber(value)), { ...layout, ...zeros, style: 'd' });
  });
  // Python takes whatever has items for a mapping, whose keys need not be used.
  const isMapping = args[0] === values && (Array.isArray(values) || /^(?:dict|Undefined)$/.test(typeName(values)));
  return used < args.length && !isMapping ? fail('the format has too many arguments.') : text;
}

/** Python's `format(value, specification)`. */
function formatValue(value: Value, specification: string): string {
  if (specification === '') return str(value);
  const strftime = value instanceof JinjaObject && value.attribute('strftime');
  if (strftime instanceof JinjaObject && strftime.call) return str(strftime.call([specification], new Map()));
  const match = /^(?:(.)?([<>=^]))?([-+ ]?)(#?)(0?)(\d*)([,_])?(?:\.(\d+))?([a-zA-Z%]?)$/su.exec(specification);
  const refuse = (): never => fail(`the format '${specification}' does not fit ${typeName(value)}.`);
  const [, fill, align, sign = '', alternate, zero, width, grouping, places, style = ''] = match ?? refuse();
  const precision = places === undefined ? undefined : Number(places);
  const layout = {
    fill: fill ?? (zero || ' '),
    align,
    sign,
    alternate: !!alternate,
    width: Number(width),
    grouping,
    precision,
    style,
  };
  if (typeof value === 'string') return /^s?$/.test(style) && !sign && !grouping ? formatText(value, layout) : refuse();
  if (style === 'c') return formatText(characterOf(value), { ...layout, align: align ?? '>' });
  const number = numeric(value) ?? refuse();
  if (typeof number === 'bigint' && precision !== undefined && RADIXES[style || 'd']) refuse();
  return formatNumber(number, { ...layout, align: align ?? (zero ? '=' : '>') });
}

export type LookUp = (value: Value, key: Value, isAttribute: boolean) => Value;

/** Python's `template.format(…)`. */
export function braceFormat(template: string, args: readonly Value[], keywords: Keywords, lookUp: LookUp): string {
  let automatic = 0;
  const keyOf = (text: string): Value => (/^\d{1,9}$/.test(text) ? BigInt(text) : text);
  const replaceField = ([all, first = '', path = '', conversion, specification = '']: RegExpExecArray): string => {
    if (all === '{{' || all === '}}') return all[0]!;
    if (all.length === 1) fail(`a format has a single '${all}'. Double it.`);
    const given = /^\d*$/.test(first) ? args[first === '' ? automatic++ : Number(first)] : keywords.get(first);
    let value = given === undefined ? fail(`format() has no argument for ${all}.`) : given;
    for (const [, name, key] of path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g))
      value = lookUp(value, name ?? keyOf(key!), !key);
    return formatValue(
      conversion ? converted(value, conversion) : value,
      replaceEach(specification, FIELD, replaceField),
    );
  };
  return replaceEach(template, FIELD, replaceField);
}

const FIELD = /\{\{|\}\}|\{([^{}!:.[]*)([.[][^{}!:]*)?(?:!(.))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;
