import { UNUSUAL } from '../../data/batch.js';
import { type DataType, DECIMAL } from '../../data/data-type.js';
import { Decimal } from '../../data/decimal.js';
import type { Value } from '../../data/value.js';
import type { Typed } from '../../expression/tree.js';
import type { Arena } from '../../wasm/arena.js';
import { kernels } from '../../wasm/heap.js';
import { MAX_VECTOR_SCALE, readingOf, toNumber } from '../records/number-reading.js';
import type { NumberVector } from '../records/typed-column.js';
import { allOf, type NumberKernel } from './kernel.js';
import { compileText } from './text-kernel.js';
import { countCharacters } from './text-loops.js';

type Call = Extract<Typed, { kind: 'call' }>;

export const isExact = ({ kind }: DataType): boolean => kind === 'integer' || kind === 'decimal' || kind === 'untyped';
const isLocalMoment = ({ kind }: DataType): boolean => kind === 'date' || kind === 'timestamp';

/** An untyped column is read as exact numbers. Undefined when the expression has no kernel. */
export function compileNumber(node: Typed): NumberKernel | undefined {
  if (!kernels()) return undefined;
  if (node.kind === 'column' && node.type.kind === 'untyped') return spelled(node.name, DECIMAL);
  if (readingOf(node.type, 0) === undefined) return undefined;
  switch (node.kind) {
    case 'column':
      return (records) => records.column(node.name).numbers()!;
    case 'constant':
      return constant(node.value);
    case 'cast':
      return cast(node.arg, node.type, node.implicit);
    case 'call':
      return call(node);
    default:
      return undefined;
  }
}

/** Kernels whose numbers can be compared with each other, once their scales are aligned. */
export function compileComparable(nodes: readonly Typed[]): NumberKernel[] | undefined {
  const types = nodes.map((node) => node.type);
  if (types.some((type) => type.kind === 'float')) return allOf(nodes, asFloat);
  const alike =
    types.every(isExact) || types.every(isLocalMoment) || types.every(({ kind }) => kind === types[0]?.kind);
  return alike ? allOf(nodes, compileNumber) : undefined;
}

function spelled(name: string, type: DataType): NumberKernel {
  return (records) => records.column(name).numbersAs(type)!;
}

function constant(value: Value): NumberKernel {
  const filled = constantNumbers(value);
  return ({ length, temporary }) => filled(length, temporary);
}

export function constantNumbers(value: Value): (length: number, arena: Arena) => NumberVector {
  const scale = value instanceof Decimal ? Math.min(value.scale, MAX_VECTOR_SCALE) : 0;
  const number = toNumber(value, scale);
  return (length, arena) => {
    const values = arena.numbers(length);
    kernels()!.fillNumbers(number, length, values.byteOffset);
    return { values, scale };
  };
}

function cast(arg: Typed, to: DataType, implicit: boolean): NumberKernel | undefined {
  if (Object.values(to).filter((property) => property !== undefined).length > 1) return undefined;
  if (arg.type.kind === 'untyped') return arg.kind === 'column' && implicit ? spelled(arg.name, to) : undefined;
  if (to.kind === 'float') return asFloat(arg);
  const widens = (to.kind === 'decimal' && isExact(arg.type)) || (to.kind === 'timestamp' && isLocalMoment(arg.type));
  return widens ? compileNumber(arg) : undefined;
}

function asFloat(node: Typed): NumberKernel | undefined {
  if (node.type.kind === 'float') return compileNumber(node);
  const exact = isExact(node.type) ? compileNumber(node) : undefined;
  return (
    exact &&
    mapped(
      exact,
      (value, scale) => value / 10 ** scale,
      () => 0,
    )
  );
}

function mapped(
  kernel: NumberKernel,
  change: (value: number, scale: number) => number,
  scaleOf = (scale: number): number => scale,
): NumberKernel {
  return (records) => {
    const { values, scale } = kernel(records);
    const out = records.temporary.numbers(records.length);
    for (let row = 0; row < records.length; row++) {
      out[row] = values[row] === UNUSUAL ? UNUSUAL : change(values[row]!, scale);
    }
    return { values: out, scale: scaleOf(scale) };
  };
}

function call(node: Call): NumberKernel | undefined {
  if (node.name === 'length') return textLength(node.args[0]!);
  const args = compileComparable(node.args);
  if (args === undefined) return undefined;
  if (node.name === 'coalesce')
    return node.args.some((arg) => arg.type.kind === 'untyped') ? undefined : coalesce(args);
  if (!node.args.every(({ type }) => isExact(type) || type.kind === 'float')) return undefined;
  if (node.name === 'negate') return mapped(args[0]!, (value) => -value);
  if (node.name === 'abs') return mapped(args[0]!, Math.abs);
  return args.length === 2 ? arithmetic(node, args[0]!, args[1]!) : undefined;
}

const FLOAT_OPERATIONS: Readonly<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  // A result that underflows is an error, which is the exact evaluator's to report.
  '*': (a, b) => (a * b === 0 && a !== 0 && b !== 0 ? UNUSUAL : a * b),
  '/': (a, b) => (a / b === 0 && a !== 0 ? UNUSUAL : a / b),
};

const INTEGER_OPERATIONS: Readonly<Record<string, (a: number, b: number) => number>> = {
  '/': (a, b) => (a - (a % b)) / b,
  '%': (a, b) => a % b,
};

function arithmetic({ name, type }: Call, left: NumberKernel, right: NumberKernel): NumberKernel | undefined {
  const operations = type.kind === 'float' ? FLOAT_OPERATIONS : type.kind === 'integer' ? INTEGER_OPERATIONS : {};
  const operation = operations[name];
  if (operation === undefined && !['+', '-', '*'].includes(name)) return undefined;
  return (records) => {
    const [a, b, values] = [left(records), right(records), records.temporary.numbers(records.length)];
    const scale = name === '*' ? a.scale + b.scale : Math.max(a.scale, b.scale);
    if (scale > MAX_VECTOR_SCALE) return { values: values.fill(UNUSUAL), scale: 0 };
    if (operation) combineNumbers(a.values, b.values, operation, values, records.length);
    else if (name === '*')
      kernels()!.multiplyNumbers(a.values.byteOffset, b.values.byteOffset, records.length, values.byteOffset);
    else {
      const rightFactor = (name === '-' ? -1 : 1) * 10 ** (scale - b.scale);
      kernels()!.addNumbers(
        a.values.byteOffset,
        10 ** (scale - a.scale),
        b.values.byteOffset,
        rightFactor,
        records.length,
        values.byteOffset,
      );
    }
    return { values, scale };
  };
}

function coalesce(args: readonly NumberKernel[]): NumberKernel {
  return (records) => {
    const vectors = args.map((arg) => arg(records));
    const scale = Math.max(...vectors.map((vector) => vector.scale));
    const values = records.temporary.numbers(records.length).fill(Number.NaN);
    for (const vector of vectors) fillNulls(vector.values, 10 ** (scale - vector.scale), values, records.length);
    return { values, scale };
  };
}

function textLength(arg: Typed): NumberKernel | undefined {
  const text = compileText(arg);
  if (text === undefined) return undefined;
  return (records) => {
    const values = records.temporary.numbers(records.length);
    countCharacters(text(records), values, records.length);
    return { values, scale: 0 };
  };
}

function combineNumbers(
  left: Float64Array,
  right: Float64Array,
  combine: (a: number, b: number) => number,
  out: Float64Array,
  length: number,
): void {
  for (let row = 0; row < length; row++) {
    const a = left[row]!;
    const b = right[row]!;
    const result = combine(a, b);
    if (a === UNUSUAL || b === UNUSUAL) out[row] = UNUSUAL;
    else if (Number.isNaN(a) || Number.isNaN(b)) out[row] = Number.NaN;
    else out[row] = Math.abs(result) <= Number.MAX_SAFE_INTEGER ? result : UNUSUAL;
  }
}

/** Fills the NULLs of `out` from `values`. */
function fillNulls(values: Float64Array, factor: number, out: Float64Array, length: number): void {
  for (let row = 0; row < length; row++) {
    if (!Number.isNaN(out[row])) continue;
    const value = values[row]! * factor;
    out[row] = Math.abs(value) > Number.MAX_SAFE_INTEGER ? UNUSUAL : value;
  }
}
