import { UNUSUAL } from '../../data/batch.js';
import type { Typed } from '../../expression/tree.js';
import { toNumber } from '../records/number-reading.js';
import { writing } from './comparison-kernel.js';
import { FALSE, NULL, TRUE, type TruthKernel, UNSURE } from './kernel.js';
import { compileComparable } from './number-kernel.js';

/** `x >= low and x <= high`, which most range tests come to, in one pass instead of three. */
export function compileRange(conditions: readonly Typed[]): TruthKernel | undefined {
  const [lower, upper] = conditions;
  if (conditions.length !== 2 || lower?.kind !== 'call' || upper?.kind !== 'call') return undefined;
  const [[value, low], [same, high]] = [lower.args, upper.args];
  if (lower.name !== '>=' || upper.name !== '<=' || low?.kind !== 'constant' || high?.kind !== 'constant')
    return undefined;
  if (value?.kind !== 'column' || same?.kind !== 'column' || value.name !== same.name) return undefined;
  const [numbers] = compileComparable([value, low, high]) ?? [];
  const isFloat = [value, low, high].map(({ type }) => type.kind === 'float');
  if (numbers === undefined || isFloat.some((each) => each !== isFloat[0])) return undefined;
  // A bound with more fraction digits than the column is left to the separate comparisons.
  const scale = value.type.kind === 'decimal' ? value.type.scale : value.type.kind === 'untyped' ? undefined : 0;
  if (![low, high].every((bound) => toNumber(bound.value, scale ?? 0) < UNUSUAL)) return undefined;
  return writing((records, out) => {
    const vector = numbers(records);
    const [least, most] = [toNumber(low.value, vector.scale), toNumber(high.value, vector.scale)];
    if (least < UNUSUAL && most < UNUSUAL) markRange(vector.values, least, most, out, records.length);
    else out.fill(UNSURE);
  });
}

function markRange(values: Float64Array, least: number, most: number, out: Uint8Array, length: number): void {
  out.fill(TRUE);
  for (let row = 0; row < length; row++) {
    const value = values[row]!;
    if (!(value >= least && value <= most)) out[row] = value < UNUSUAL ? FALSE : value === UNUSUAL ? UNSURE : NULL;
  }
}
