import { Decimal } from '../../data/decimal.js';
import { RowFault } from '../tree.js';
import { aligned, divideDecimals, type Numeric, nonZero, toDecimal, toFloat } from './numbers.js';

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';

interface Operation {
  integers(a: bigint, b: bigint): bigint;
  floats(a: number, b: number): number;
  /** Without it, the integer operation serves at a common scale. */
  decimals?(a: Decimal, b: Decimal): Decimal;
}

const OPERATIONS: Readonly<Record<ArithmeticOperator, Operation>> = {
  '+': { integers: (a, b) => a + b, floats: (a, b) => a + b },
  '-': { integers: (a, b) => a - b, floats: (a, b) => a - b },
  '*': {
    integers: (a, b) => a * b,
    floats: (a, b) => a * b,
    decimals: (a, b) => new Decimal(a.units * b.units, a.scale + b.scale),
  },
  '/': { integers: (a, b) => a / nonZero(b), floats: (a, b) => a / nonZero(b), decimals: divideDecimals },
  '%': { integers: (a, b) => a % nonZero(b), floats: (a, b) => a % nonZero(b) },
};

/** Works in the wider of the two kinds: integer, then decimal, then float. */
export function calculate(operator: ArithmeticOperator, a: Numeric, b: Numeric): Numeric {
  const { integers, floats, decimals } = OPERATIONS[operator];
  if (typeof a === 'bigint' && typeof b === 'bigint') return integers(a, b);
  if (typeof a !== 'number' && typeof b !== 'number') {
    return decimals ? decimals(toDecimal(a), toDecimal(b)) : aligned(toDecimal(a), toDecimal(b), integers);
  }
  const [x, y] = [toFloat(a), toFloat(b)];
  const result = floats(x, y);
  if (!Number.isFinite(result) && Number.isFinite(x) && Number.isFinite(y)) {
    throw new RowFault('the result is too large for a float');
  }
  const underflows = result === 0 && x !== 0 && y !== 0 && Number.isFinite(y) && (operator === '*' || operator === '/');
  if (underflows) throw new RowFault('the result is too small for a float');
  return result;
}

export function negate(value: Numeric): Numeric {
  return typeof value === 'object' ? new Decimal(-value.units, value.scale) : -value;
}
