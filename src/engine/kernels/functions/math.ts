import { UNUSUAL } from '../../../data/batch.js';
import type { Call } from '../../../expression/functions/definition.js';
import type { Arena } from '../../../wasm/arena.js';
import { kernels } from '../../../wasm/heap.js';
import { MAX_VECTOR_SCALE, toNumber } from '../../records/number-reading.js';
import { apply, boundsOf, type NumberVector, type VectorKernel, widenBounds } from '../../records/number-vector.js';
import { calculate } from '../calculate.js';
import { type CallKernels, type Compiler, constantOf, type NumberKernel } from '../kernel.js';
import { round, toDecimals, toFloats, wholes } from '../numbers.js';

const LARGEST_EXACT_EXPONENT = 16;

/** The count of places must be a constant. */
function rounding(
  ofDecimals: VectorKernel,
  ofFloats = ofDecimals,
): (call: Call, compile: Compiler) => NumberKernel | undefined {
  return ({ type, args: [value, stated] }, compile) => {
    const places = stated ? Number(constantOf(stated) ?? Number.NaN) : 0;
    if (!(Math.abs(places) < MAX_VECTOR_SCALE)) return undefined;
    const numbers = compile.numbers(value!);
    return (records) => {
      const [vector, { temporary }] = [numbers(records), records];
      if (type.kind !== 'float') return round(vector, ofDecimals, places, temporary);
      if (!stated) return round(vector, ofFloats, 0, temporary);
      const decimals = toDecimals(vector, Math.max(places + 1, 0), temporary);
      return toFloats(round(decimals, ofDecimals, places, temporary), temporary);
    };
  };
}

/** In JavaScript, so that each result has the very bits that the exact evaluator's has. */
function mapFloats(
  compute: (a: number, b: number) => number,
  left: Float64Array,
  right: Float64Array,
  arena: Arena,
): Float64Array {
  const out = arena.numbers(left.length);
  for (let row = 0; row < out.length; row++) {
    const a = left[row]!;
    const b = right[row]!;
    const result = compute(a, b);
    if (a === UNUSUAL || b === UNUSUAL) out[row] = UNUSUAL;
    else out[row] = Number.isNaN(a + b) ? Number.NaN : Number.isFinite(result) ? result : UNUSUAL;
  }
  return out;
}

/** A function that never decreases. The root of a decimal has more digits than a vector, so only bounds. */
function increasing(compute: (value: number) => number): (call: Call, compile: Compiler) => NumberKernel {
  return ({ type, args }, compile) => {
    const floats = compile.floats(args[0]!);
    return (records) => {
      const [vector, { length, temporary }] = [floats(records), records];
      const of = (values: Float64Array): Float64Array => mapFloats(compute, values, values, temporary);
      const bounds = (): Float64Array => widenBounds(of(boundsOf(vector, temporary)), temporary);
      if (type.kind !== 'float') return { values: temporary.filledNumbers(length, UNUSUAL), scale: 0, bounds };
      return { values: of(vector.values), scale: 0, bounds: vector.bounds && bounds };
    };
  };
}

export const MATH: CallKernels<NumberVector> = {
  abs({ args }, compile) {
    const numbers = compile.numbers(args[0]!);
    return (records) => {
      const [{ values, scale, bounds }, { length, temporary }] = [numbers(records), records];
      const magnitudes = (): Float64Array => {
        const [given, out] = [bounds!(), temporary.numbers(2 * length)];
        kernels()!.boundMagnitudes(given.byteOffset, length, out.byteOffset);
        return out;
      };
      return { values: apply('takeMagnitudes', values, 0, temporary), scale, bounds: bounds && magnitudes };
    };
  },
  sign: rounding('takeSigns'),
  round: rounding('roundHalfAway', 'roundHalfEven'),
  trunc: rounding('roundToZero'),
  floor: rounding('roundDown'),
  ceil: rounding('roundUp'),
  sqrt: increasing(Math.sqrt),
  exp: increasing(Math.exp),
  ln: increasing(Math.log),
  log10: increasing(Math.log10),
  /** Of a decimal, only a small whole power that is a constant. */
  power({ type, args }, compile) {
    if (type.kind === 'float') {
      const [bases, exponents] = args.map(compile.floats);
      return (records) =>
        wholes(mapFloats(Math.pow, bases!(records).values, exponents!(records).values, records.temporary));
    }
    const exponent = toNumber(constantOf(args[1]) ?? null, 0);
    if (!(exponent >= 1 && exponent <= LARGEST_EXACT_EXPONENT)) return undefined;
    const bases = compile.numbers(args[0]!);
    return (records) =>
      Array<NumberVector>(exponent)
        .fill(bases(records))
        .reduce((product, base) => calculate('*', 'decimal', product, base, records.temporary));
  },
};
