import { DECIMAL, FLOAT } from '../../data/data-type.js';
import { asInteger, type CallRenderer, cast, guarded, type Operand, type SqlTarget } from '../operand.js';
import { convert } from '../render-cast.js';
import { isFiniteFloat } from '../render-value.js';

const LARGEST_EXPONENT = 709.782712893384;

/** To round a float to some decimal places, it is cast to a decimal and back. */
function rounding(
  ofExact: (exact: string, places: string, target: SqlTarget) => string,
  ofFloat: CallRenderer,
): CallRenderer {
  return (args, target, type) => {
    const [value, given] = args as [Operand, Operand?];
    const places = given ? asInteger(given, target) : '0';
    if (type.kind !== 'float') return ofExact(convert(value, DECIMAL, target), places, target);
    if (!given) return ofFloat(args, target, type);
    const rounded = cast(ofExact(cast(value.sql, DECIMAL, target), places, target), FLOAT, target);
    const hasFraction = `${isFiniteFloat(value.sql, target)} AND ABS(${value.sql}) < 1e15`;
    return `(CASE WHEN ${hasFraction} THEN ${rounded} ELSE ${value.sql} END)`;
  };
}

/** Spark gives a BIGINT for a float. */
function whole(name: string): CallRenderer {
  return ([value], target, type) => {
    const { sql } = value!;
    if (type.kind !== 'float') return value!.type.kind === 'integer' ? sql : `${name}(${sql})`;
    return `(CASE WHEN ABS(${sql}) < 1e18 THEN ${cast(`${name}(${sql})`, FLOAT, target)} ELSE ${sql} END)`;
  };
}

function approximate(name: string, undefinedWhere: (...args: string[]) => string): CallRenderer {
  return (args, target, type) => {
    const values = args.map((arg) =>
      type.kind === 'float' ? convert(arg, type, target) : target.dialect.toDecimal(arg.sql),
    );
    const reasons = { [`${name}() has no finite value`]: undefinedWhere(...values) };
    return guarded(`${name.toUpperCase()}(${values.join(', ')})`, target, reasons);
  };
}

export const MATH_CALLS = {
  abs: ([value]) => `ABS(${value!.sql})`,
  sign: ([value], target, type) =>
    type.kind === 'float' ? `SIGN(${value!.sql})` : cast(`SIGN(${value!.sql})`, { kind: 'integer', bits: 32 }, target),
  round: rounding(
    (exact, places) => `ROUND(${exact}, ${places})`,
    ([value], { dialect }) => dialect.roundFloat(value!.sql),
  ),
  trunc: rounding(
    (exact, places, { dialect }) => dialect.truncate(exact, places),
    ([value], { dialect }) => dialect.truncateFloat(value!.sql),
  ),
  floor: whole('FLOOR'),
  ceil: whole('CEIL'),
  sqrt: approximate('sqrt', (value) => `${value} < 0`),
  power: approximate('power', (base, exponent) => {
    return `((${base} = 0 AND ${exponent} < 0) OR (${base} < 0 AND ${exponent} <> FLOOR(${exponent})))`;
  }),
  exp: approximate('exp', (value) => `${value} > ${LARGEST_EXPONENT}`),
  ln: approximate('ln', (value) => `${value} <= 0`),
  log10: ([value], target) =>
    guarded(target.dialect.log10(convert(value!, FLOAT, target)), target, {
      'log10() has no finite value': `${value!.sql} <= 0`,
    }),
} satisfies Record<string, CallRenderer>;
