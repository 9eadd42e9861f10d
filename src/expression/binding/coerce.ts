import { type DataType, DECIMAL, TEXT, UNTYPED } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { formatValue } from '../../data/format-value.js';
import { inferOrderedValue } from '../../data/infer-ordered.js';
import { inferValue } from '../../data/read-value.js';
import { describeType } from '../../data/type-names.js';
import { Moment } from '../../data/value.js';
import { type Clock, RowFault, type Typed } from '../tree.js';
import { castValue } from '../values/cast.js';
import { quoted } from '../values/comparing.js';
import { isNumeric } from '../values/numbers.js';
import { canCast, constant, isDateLike, isNumber, TIMESTAMP, unsized, wider } from './types.js';

/** "amount (numeric)" */
export function describeOperand(node: Typed): string {
  const type = node.type.kind === 'untyped' ? 'text' : describeType(node.type);
  if (node.kind === 'constant') return `${quoted(formatValue(node.value, 'UTC') ?? 'null')} (${type})`;
  return node.kind === 'column' ? `${node.name} (${type})` : `a value of type ${type}`;
}

export function cast(arg: Typed, type: DataType, clock: Clock, implicit: boolean): Typed {
  if (!canCast(arg.type, type)) throw new TestError(`Can't cast ${describeOperand(arg)} to ${describeType(type)}.`);
  if (arg.kind !== 'constant') return { kind: 'cast', arg, type, implicit };
  try {
    return constant(castValue(arg.value, type, clock), type);
  } catch (error) {
    throw error instanceof RowFault ? new TestError(`The constant ${error.reason}.`) : error;
  }
}

/** Casts an untyped operand to suit the type that it is used with. Any other operand is left as it is. */
export function coerceUntyped(node: Typed, other: DataType, clock: Clock): Typed {
  if (node.type.kind !== 'untyped' || other.kind === 'untyped') return node;
  if (node.kind === 'constant') return cast(node, unsized(other), clock, true);
  // The wider type is used, so that no fraction or time of day is lost.
  const type = other.kind === 'integer' ? DECIMAL : other.kind === 'date' ? TIMESTAMP : unsized(other);
  return cast(node, type, clock, true);
}

/** Checks that an argument has the type, or can take it. */
export function argument(node: Typed, type: DataType, place: string, clock: Clock): Typed {
  if (node.type.kind === type.kind) return node;
  if (node.type.kind === 'untyped' || (isNumber(node.type) && isNumber(type))) return cast(node, type, clock, true);
  throw new TestError(
    `${place} needs ${describeType(type)}, but got ${describeOperand(node)}. Cast it, or compare it.`,
  );
}

export function numberArgument(node: Typed, place: string, clock: Clock): Typed {
  const number = coerceUntyped(node, DECIMAL, clock);
  if (isNumber(number.type)) return number;
  throw new TestError(`${place} needs a number, but got ${describeOperand(node)}. Cast it, or change its data_type.`);
}

export function asText(node: Typed, clock: Clock): Typed {
  return node.type.kind === 'text' ? node : cast(node, TEXT, clock, true);
}

export interface Unified {
  readonly args: Typed[];
  readonly type: DataType;
}

/** Casts operands to a common type, for a comparison or as alternatives in CASE and `coalesce`. */
export function unifyTypes(nodes: readonly Typed[], clock: Clock): Unified {
  const declared = commonType(nodes.map((node) => coerceUntypedSum(node, nodes)));
  const args = nodes.map((node) => {
    const adopted = coerceUntyped(coerceUntypedSum(node, nodes), declared, clock);
    const needsZone = declared.kind === 'instant' && adopted.type.kind !== 'instant';
    const foldsToFloat = declared.kind === 'float' && adopted.kind === 'constant';
    return needsZone || foldsToFloat ? cast(adopted, declared, clock, true) : adopted;
  });
  return { args, type: commonType(args) };
}

/** Like `unifyTypes`, for ordering. If every operand is untyped, a quoted literal's type is inferred from its text. */
export function unifyForOrdering(nodes: readonly Typed[], clock: Clock): Unified {
  const untyped = nodes.every(({ type }) => type.kind === 'untyped');
  if (!untyped) return unifyTypes(nodes, clock);
  const allLiterals = nodes.every(({ kind }) => kind === 'constant');
  const inferred = nodes.map((node) => {
    if (node.kind !== 'constant' || typeof node.value !== 'string') return node;
    const value = allLiterals ? node.value : inferValue(node.value, clock);
    if (value instanceof Moment) return constant(value, { kind: value.kind });
    // A time, an amount or `05/06/2024` stays untyped, and is read as the column's values are.
    if (!allLiterals && typeof value === 'string' && inferOrderedValue(value, clock) !== value) return node;
    return cast(node, isNumeric(value) ? DECIMAL : TEXT, clock, true);
  });
  return unifyTypes(inferred, clock);
}

/** A sum or difference of two untyped values. It counts as a decimal unless it is used with a date or an interval. */
function isUntypedSum(node: Typed): boolean {
  const additive = node.kind === 'call' && (node.name === '+' || node.name === '-');
  return additive && node.args.every(({ type }) => type.kind === 'untyped');
}

function coerceUntypedSum(node: Typed, others: readonly Typed[]): Typed {
  if (!isUntypedSum(node)) return node;
  const other = others.find(({ type }) => isDateLike(type) || type.kind === 'interval')?.type;
  return other ? { ...node, type: other.kind === 'date' ? TIMESTAMP : other } : node;
}

function commonType(nodes: readonly Typed[]): DataType {
  const typed = nodes.filter(({ type }) => type.kind !== 'untyped');
  return typed.reduce((type, node) => {
    const both = wider(type, node.type);
    if (both) return both;
    throw new TestError(
      `${describeOperand(typed[0]!)} and ${describeOperand(node)} are of types that don't match. Cast one of them.`,
    );
  }, typed[0]?.type ?? UNTYPED);
}
