// What keywords are built from.
import type { CompiledSchema } from '../../../../config/json-schema/compiled-schema.js';
import type { SchemaObject } from '../../../../config/json-schema/subschemas.js';
import { type Arena, withArena } from '../../../../wasm/arena.js';
import { ABSENT, UNKNOWN } from '../../../../wasm/assembly/json/codes.js';
import { kernels } from '../../../../wasm/heap.js';
import { FALSE, TRUE, UNSURE } from '../../../kernels/kernel.js';
import { CONSTANT_LENGTH, compare, wholes } from '../../../kernels/numbers.js';
import { type Outcomes, type TruthTable, truthTable } from '../../../kernels/truths.js';
import { kindTable, lookUp, type Values } from './values.js';

/**
 * Says of each value whether Ajv would find it valid: TRUE, FALSE or UNSURE. That of an absent value means nothing.
 * The result lasts as long as the arena, and must not be changed.
 */
export type Screen = (values: Values, arena: Arena) => Uint8Array;

export interface Compiler {
  readonly schema: CompiledSchema;
  screenOf(schema: unknown): Screen;
}

/** Each takes its own setting, which is valid for the draft. It gives undefined for one that only Ajv can check. */
export type Keywords = Readonly<
  Record<string, (setting: never, compile: Compiler, schema: SchemaObject) => Screen | undefined>
>;

/** Either operand can settle these. */
export const BOTH = truthTable((a, b) => (a === FALSE || b === FALSE ? FALSE : Math.max(a, b)));
export const EITHER = truthTable((a, b) => (a === TRUE || b === TRUE ? TRUE : Math.max(a, b)));

/** Combines the truths of some parts, and frees the vectors of each before the next. */
export function fold<Part>(
  parts: Iterable<Part>,
  truthsOf: (part: Part, arena: Arena) => Uint8Array,
  table: TruthTable,
  out: Uint8Array,
): Uint8Array {
  const { byteOffset, length } = out;
  for (const part of parts) {
    withArena((arena) =>
      kernels()!.combineTruths(byteOffset, truthsOf(part, arena).byteOffset, table, length, byteOffset),
    );
  }
  return out;
}

export function folding(screens: readonly Screen[], table: TruthTable, first: number): Screen {
  return (values, arena) =>
    fold(screens, (screen, inner) => screen(values, inner), table, arena.filledBytes(values.length, first));
}

export function allOf(screens: readonly Screen[]): Screen {
  return screens.length === 1 ? screens[0]! : folding(screens, BOTH, TRUE);
}

/** A keyword that the kind of a value settles. */
export function byKind(truthOf: (kind: number) => number): Screen {
  const table = kindTable((kind) => (kind === ABSENT ? TRUE : kind === UNKNOWN ? UNSURE : truthOf(kind)));
  return ({ kinds }, arena) => lookUp(table, kinds, undefined, arena);
}

/** A screen of the values of some kinds. It may give undefined if there are none. */
export type KindTest = (values: Values, arena: Arena) => Uint8Array | undefined;

/** A keyword that applies to some kinds of value, and passes the others. */
export function forKinds(
  applies: (kind: number) => boolean,
  test: KindTest,
  outcome = (truth: number, _kind: number): number => truth,
): Screen {
  const table = kindTable((kind, truth) => (kind === UNKNOWN ? UNSURE : applies(kind) ? outcome(truth, kind) : TRUE));
  return (values, arena) => lookUp(table, values.kinds, test(values, arena), arena);
}

export function listRows(truths: Uint8Array, truth: number, arena: Arena): Int32Array {
  const rows = arena.words(truths.length);
  return rows.subarray(0, kernels()!.listRows(truths.byteOffset, truth, 0, truths.length, rows.byteOffset));
}

const UNLESS_ABSENT = kindTable((kind, truth) => (kind === ABSENT ? TRUE : truth));

export function unlessAbsent(truths: Uint8Array, { kinds }: Values, arena: Arena): Uint8Array {
  return lookUp(UNLESS_ABSENT, kinds, truths, arena);
}

export function compareWith(numbers: Float64Array, limit: number, outcomes: Outcomes, arena: Arena): Uint8Array {
  return compare(wholes(numbers), wholes(arena.filledNumbers(CONSTANT_LENGTH, limit)), outcomes, arena);
}
