import { Decimal } from '../../data/decimal.js';
import { Interval, Moment, type Value } from '../../data/value.js';
import type { NonNullValue } from '../values/comparing.js';

/**
 * Computes an aggregate, with the state held by the caller. A state survives `structuredClone`, and merging the states
 * of two batches gives exactly the state of both together. `add` and `merge` may modify their first argument.
 */
export interface Accumulator<State = unknown> {
  empty(): State;
  /** May throw a `RowFault`, and then leaves the state as it was. */
  add(state: State, value: NonNullValue): State;
  merge(earlier: State, later: State): State;
  /** May throw a `RowFault`. */
  finish(state: State): Value;
}

/** Gives a value back the class that `structuredClone` took from it. */
export function restoreClass<Kind extends Value>(value: Kind): Kind {
  const clone: Value = value;
  if (clone === null || typeof clone !== 'object') return value;
  if ('units' in clone) return new Decimal(clone.units, clone.scale) as Kind;
  return (
    'kind' in clone ? new Moment(clone.kind, clone.micros) : new Interval(clone.months, clone.days, clone.micros)
  ) as Kind;
}
