import { DECIMAL, FLOAT, INTEGER } from '../../data/data-type.js';
import { Decimal, divideRounding, powerOfTen } from '../../data/decimal.js';
import { argument, numberArgument, unifyTypes } from '../binding/coerce.js';
import { unsized } from '../binding/types.js';
import { RowFault } from '../tree.js';
import {
  decimalRoot,
  divideDecimals,
  type Exact,
  floatToDecimal,
  MAX_DIGITS,
  magnitude,
  type Numeric,
  roundHalfEven,
  toDecimal,
  toFloat,
} from '../values/numbers.js';
import { type FunctionDefinition, strict } from './definition.js';

const keepsKind: FunctionDefinition['resolve'] = ([value, places], clock, name) => {
  const arg = numberArgument(value!, `${name}()`, clock);
  return { args: places ? [arg, argument(places, INTEGER, `${name}()`, clock)] : [arg], type: unsized(arg.type) };
};

/** Rounding gives a decimal even of an integer, so `round(n) / 2` keeps its fraction. */
function rounding(
  divide: (units: bigint, unit: bigint) => bigint,
  ofFloat: (value: number) => number,
  mostArguments: 1 | 2,
): FunctionDefinition {
  const toPlaces = ({ units, scale }: Decimal, places: number): Decimal => {
    if (Math.abs(places) > MAX_DIGITS) throw new RowFault(`${places} is too many places to round to`);
    if (places >= scale) return new Decimal(units, scale).withScale(places);
    const kept = divide(units, powerOfTen(scale - places));
    return places >= 0 ? new Decimal(kept, places) : new Decimal(kept * powerOfTen(-places), 0);
  };
  return {
    arity: [1, mostArguments],
    resolve(given, clock, name) {
      const { args, type } = keepsKind(given, clock, name);
      return { args, type: type.kind === 'float' ? FLOAT : DECIMAL };
    },
    compile: strict(([value, places]: [Numeric, bigint?]) => {
      if (typeof value !== 'number') return toPlaces(toDecimal(value), Number(places ?? 0n));
      if (places === undefined || !Number.isFinite(value)) return ofFloat(value);
      return toFloat(toPlaces(floatToDecimal(value), Number(places)));
    }),
  };
}

/** As in PostgreSQL, decimals give a decimal, while integers and floats give a float. */
const decimalOrFloat: FunctionDefinition['resolve'] = (given, clock, name) => {
  const { args, type } = unifyTypes(
    given.map((arg) => numberArgument(arg, `${name}()`, clock)),
    clock,
  );
  return { args, type: type.kind === 'decimal' ? DECIMAL : FLOAT };
};

function approximately(name: string, args: readonly Numeric[], compute: (...args: number[]) => number): number {
  const floats = args.map(toFloat);
  const result = compute(...floats);
  if (Number.isFinite(result) || !floats.every(Number.isFinite)) return result;
  throw new RowFault(`${name}(${floats.join(', ')}) has no finite value`);
}

function approximate(compute: (value: number) => number): FunctionDefinition {
  return {
    arity: [1, 1],
    resolve: (args, clock, name) => ({ args: [numberArgument(args[0]!, `${name}()`, clock)], type: FLOAT }),
    compile: strict((args: [Numeric], _, { name }) => approximately(name, args, compute)),
  };
}

function exactPower(base: Decimal, exponent: Decimal): Decimal {
  const unit = powerOfTen(exponent.scale);
  if (exponent.units % unit !== 0n) return floatToDecimal(approximately('power', [base, exponent], Math.pow));
  const times = magnitude(exponent.units / unit);
  if (Math.max(String(base.units).length, base.scale) * Number(times) > MAX_DIGITS) {
    throw new RowFault('the power has too many digits to be held exactly');
  }
  const power = new Decimal(base.units ** times, base.scale * Number(times));
  return exponent.units < 0n ? divideDecimals(new Decimal(1n, 0), power) : power;
}

function signOf(units: bigint): bigint {
  return BigInt(units > 0n) - BigInt(units < 0n);
}

export const MATH = {
  abs: {
    arity: [1, 1],
    resolve: keepsKind,
    compile: strict(([value]: [Numeric]) => {
      if (typeof value === 'number') return Math.abs(value);
      return typeof value === 'bigint' ? magnitude(value) : new Decimal(magnitude(value.units), value.scale);
    }),
  },
  sign: {
    arity: [1, 1],
    resolve: keepsKind,
    compile: strict(([value]: [Numeric]) => {
      if (typeof value === 'number') return Math.sign(value);
      return typeof value === 'bigint' ? signOf(value) : new Decimal(signOf(value.units), 0);
    }),
  },
  round: rounding(divideRounding, roundHalfEven, 2),
  trunc: rounding((units, unit) => units / unit, Math.trunc, 2),
  floor: rounding((units, unit) => units / unit - BigInt(units % unit < 0n), Math.floor, 1),
  ceil: rounding((units, unit) => units / unit + BigInt(units % unit > 0n), Math.ceil, 1),
  sqrt: {
    arity: [1, 1],
    resolve: decimalOrFloat,
    compile: strict(([value]: [Numeric]) => {
      if (!(value instanceof Decimal)) return approximately('sqrt', [value], Math.sqrt);
      if (value.units < 0n) throw new RowFault('a negative number has no square root');
      return decimalRoot(value);
    }),
  },
  power: {
    arity: [2, 2],
    resolve: decimalOrFloat,
    compile: strict((args: [Numeric, Numeric], _, { type }) =>
      type.kind === 'float'
        ? approximately('power', args, Math.pow)
        : exactPower(toDecimal(args[0] as Exact), toDecimal(args[1] as Exact)),
    ),
  },
  exp: approximate(Math.exp),
  ln: approximate(Math.log),
  log10: approximate(Math.log10),
} satisfies Record<string, FunctionDefinition>;
