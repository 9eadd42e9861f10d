// The keywords about a value's type, and about numbers and strings.
import { isSurrogate } from '../../../../config/json-schema/exact-numbers.js';
import type { Spans } from '../../../../data/batch.js';
import { compileJavaScriptRegex } from '../../../../expression/pattern/pattern.js';
import type { Arena } from '../../../../wasm/arena.js';
import * as Kind from '../../../../wasm/assembly/json/codes.js';
import { kernels } from '../../../../wasm/heap.js';
import { addressesOf } from '../../../../wasm/spans.js';
import { ByteSet } from '../../../kernels/byte-set.js';
import { FALSE, NULL, TRUE, UNSURE } from '../../../kernels/kernel.js';
import type { Outcomes } from '../../../kernels/truths.js';
import {
  allOf,
  byKind,
  type Compiler,
  compareWith,
  forKinds,
  type Keywords,
  type KindTest,
  type Screen,
} from './keyword.js';
import { isNumber } from './values.js';

const KINDS_OF_TYPE: Readonly<Record<string, readonly number[]>> = {
  null: [Kind.NULL_VALUE],
  boolean: [Kind.FALSE_VALUE, Kind.TRUE_VALUE],
  integer: [Kind.INTEGER, Kind.LONG_INTEGER],
  number: [Kind.INTEGER, Kind.FRACTION, Kind.LONG_INTEGER, Kind.LONG_FRACTION],
  string: [Kind.STRING],
  array: [Kind.ARRAY],
  object: [Kind.OBJECT],
};
const MOST_STEP_PLACES = 15;
/** No text in the heap is as long. */
const NO_LIMIT = 2 ** 31 - 1;

const DAY = '(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)';
const DATE = `(?:\\d{4}-${DAY}|\\d\\d(?:0[48]|[2468][048]|[13579][26])-02-29)`;
const HOUR = '(?:[01]\\d|2[0-3])';
const TIME = `${HOUR}:[0-5]\\d:[0-5]\\d(?:\\.\\d{1,9})?`;
const ZONE = `(?:Z|[+-]${HOUR}(?::?[0-5]\\d)?)`;
const HEX = '[0-9a-fA-F]';
const OCTET = '(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';
const WORD = '[a-zA-Z0-9]+';
const LABEL = `${WORD}(?:-${WORD})*`;
const SHORT_LABEL = '[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,38}[a-zA-Z0-9])?';
const ESCAPED = `(?:[\\w.~!$&'()*+,;=:@/-]|%${HEX}{2})`;
const PATH = `(?:/${ESCAPED}*)?(?:\\?(?:${ESCAPED}|\\?)*)?(?:#${ESCAPED}*)?`;
const URI = `[a-z]+://[\\w.-]+(?::\\d+)?${PATH}`;
const URI_REFERENCE = `(?:${URI}|/\\w${ESCAPED}*)`;
const EMAIL = `[\\w+'-]+(?:\\.[\\w+'-]+)*@${LABEL}(?:\\.${LABEL})+`;
/** With two hyphens in a row it may be Punycode, which needs decoding. */
const UNENCODED_LABEL = '[a-zA-Z\\d]{1,20}(?:-[a-zA-Z\\d]{1,19})?';

/** The usual spellings of each format. Each is valid to Ajv, which judges any other text. */
export const PLAIN_FORMATS: Readonly<Record<string, string>> = {
  date: DATE,
  time: TIME + ZONE,
  'date-time': `${DATE}[T ]${TIME}${ZONE}`,
  'iso-time': `${TIME}${ZONE}?`,
  'iso-date-time': `${DATE}[T ]${TIME}${ZONE}?`,
  email: EMAIL,
  'idn-email': EMAIL,
  'idn-hostname': `${UNENCODED_LABEL}(?:\\.${UNENCODED_LABEL}){0,5}`,
  hostname: `${SHORT_LABEL}(?:\\.${SHORT_LABEL}){0,5}`,
  ipv4: `${OCTET}(?:\\.${OCTET}){3}`,
  ipv6: `${HEX}{1,4}(?::${HEX}{1,4}){7}`,
  uuid: `${HEX}{8}(?:-${HEX}{4}){3}-${HEX}{12}`,
  uri: URI,
  'uri-reference': URI_REFERENCE,
  iri: URI,
  'iri-reference': URI_REFERENCE,
  url: `https?://(?:${LABEL}\\.)+[a-z]{2,}(?::\\d{2,5})?(?:/[!-~]*)?`,
};

const isLong = (kind: number): boolean => kind === Kind.LONG_INTEGER || kind === Kind.LONG_FRACTION;

/** A keyword that says nothing of values other than numbers. */
function onNumbers(
  test: (numbers: Float64Array, arena: Arena) => Uint8Array,
  outcome: (truth: number, kind: number) => number,
): Screen {
  return forKinds(isNumber, ({ cells: { numbers } }, arena) => numbers && test(numbers, arena), outcome);
}

/** Rounding keeps numbers in order, so doubles that differ settle it. Equal ones do only if neither was rounded. */
function bound(limit: number, [less, equal, greater]: Outcomes, { schema: { numbers } }: Compiler): Screen | undefined {
  const nearest = Number(numbers.stringify(limit));
  if (!Number.isFinite(nearest)) return undefined;
  return onNumbers(
    (values, arena) => compareWith(values, nearest, [less, NULL, greater], arena),
    (truth, kind) => (truth !== NULL ? truth : isLong(kind) || isSurrogate(limit) ? UNSURE : equal),
  );
}

function multipleOf(step: number, { schema: { numbers } }: Compiler): Screen | undefined {
  if (!Number.isFinite(step) || isSurrogate(step)) return undefined;
  const exact = numbers.exact(step);
  const places = Math.max(exact.scale, 0);
  const units = Number(exact.withScale(places).units);
  if (places > MOST_STEP_PLACES || !Number.isSafeInteger(units)) return undefined;
  const test = ({ byteOffset, length }: Float64Array, arena: Arena): Uint8Array => {
    const out = arena.bytes(length);
    kernels()!.findMultiples(byteOffset, units, Number(`1e${places}`), length, out.byteOffset);
    return out;
  };
  return onNumbers(test, (truth, kind) => (isLong(kind) ? UNSURE : truth));
}

/** A keyword that says nothing of values other than strings. */
function onStrings(
  write: (texts: Spans, out: Uint8Array, arena: Arena) => void,
  outcome?: (truth: number) => number,
): Screen {
  const test: KindTest = ({ cells: { spans }, length }, arena) => {
    const out = spans && arena.bytes(length);
    if (out) write(spans, out, arena);
    return out;
  };
  return forKinds((kind) => kind === Kind.STRING, test, outcome);
}

function lengthWithin(least: number, most: number): Screen {
  return onStrings((texts, out) =>
    kernels()!.findLengthsWithin(...addressesOf(texts), least, most, out.length, out.byteOffset),
  );
}

function matches(pattern: string, otherwise: number): Screen {
  const matcher = compileJavaScriptRegex(pattern);
  return onStrings(
    (texts, out) => matcher.testSpans(texts, out.length, out),
    (truth) => (truth === TRUE ? TRUE : otherwise),
  );
}

function format(name: string, compile: Compiler): Screen | undefined {
  if (Object.hasOwn(PLAIN_FORMATS, name)) return matches(`^${PLAIN_FORMATS[name]}$`, UNSURE);
  if (['float', 'double', 'password', 'binary'].includes(name) || !compile.schema.formats.includes(name))
    return allOf([]);
  if (name !== 'int32' && name !== 'int64') return undefined;
  const limit = name === 'int32' ? 2 ** 31 : 2 ** 63;
  const isWhole = (kind: number): boolean => KINDS_OF_TYPE.integer!.includes(kind);
  const within = (edge: number, outcomes: Outcomes): Screen =>
    onNumbers(
      (numbers, arena) => compareWith(numbers, edge, outcomes, arena),
      (truth, kind) => (isWhole(kind) ? truth : UNSURE),
    );
  return allOf([within(-limit, [UNSURE, UNSURE, TRUE]), within(limit, [TRUE, UNSURE, UNSURE])]);
}

function among(members: readonly unknown[], { schema: { numbers } }: Compiler): Screen | undefined {
  const doubles = members.filter((member) => typeof member === 'number');
  const nearest = Float64Array.from(doubles, (double) => Number(numbers.stringify(double))).sort();
  if (!nearest.every(Number.isFinite)) return undefined;
  const isRounded = doubles.some(isSurrogate);
  const findNumbers = ({ byteOffset, length }: Float64Array, arena: Arena): Uint8Array => {
    const out = arena.bytes(length);
    kernels()!.findAmong(byteOffset, arena.addressOf(nearest), nearest.length, FALSE, length, out.byteOffset);
    return out;
  };
  const texts = members.filter((member) => typeof member === 'string');
  const set = new ByteSet(texts);
  const ofTexts = onStrings((spans, out, arena) => set.test(spans, FALSE, out, arena));
  const hasNested = members.some((member) => typeof member === 'object' && member !== null);
  const others = byKind((kind) => {
    if (kind === Kind.ARRAY || kind === Kind.OBJECT) return hasNested ? UNSURE : FALSE;
    if (kind === Kind.STRING) return +(texts.length > 0);
    if (isNumber(kind)) return +(doubles.length > 0);
    return +members.includes(kind === Kind.NULL_VALUE ? null : kind === Kind.TRUE_VALUE);
  });
  const ofNumbers = onNumbers(findNumbers, (truth, kind) =>
    truth === TRUE && (isRounded || isLong(kind)) ? UNSURE : truth,
  );
  return allOf([others, ...(texts.length > 0 ? [ofTexts] : []), ...(doubles.length > 0 ? [ofNumbers] : [])]);
}

export const SCALAR_KEYWORDS: Keywords = {
  type(types: string | string[], _, { nullable }) {
    const kinds = [types, nullable === true ? 'null' : []].flat().flatMap((type) => KINDS_OF_TYPE[type]!);
    return byKind((kind) => +kinds.includes(kind));
  },
  enum: among,
  const: (value: unknown, compile) => among([value], compile),
  minimum: (limit: number, compile) => bound(limit, [FALSE, TRUE, TRUE], compile),
  maximum: (limit: number, compile) => bound(limit, [TRUE, TRUE, FALSE], compile),
  exclusiveMinimum: (limit: number, compile) => bound(limit, [FALSE, FALSE, TRUE], compile),
  exclusiveMaximum: (limit: number, compile) => bound(limit, [TRUE, FALSE, FALSE], compile),
  multipleOf,
  minLength: (least: number) => lengthWithin(Math.min(least, NO_LIMIT), NO_LIMIT),
  maxLength: (most: number) => lengthWithin(0, Math.min(most, NO_LIMIT)),
  pattern: (pattern: string) => matches(pattern, FALSE),
  format,
};
