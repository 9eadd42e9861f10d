import type { Value } from '../../data/value.js';
import type { Present } from '../values/comparing.js';

/**
 * An aggregate, apart from its state. A state survives `structuredClone`, and merging the states of two runs of
 * values gives the state of the whole run, exactly. `add` and `merge` may reuse their first argument.
 */
export interface Accumulator<State = unknown> {
  empty(): State;
  /** May throw a `RowFault`, and then leaves the state as it was. */
  add(state: State, value: Present): State;
  merge(earlier: State, later: State): State;
  /** May throw a `RowFault`. */
  finish(state: State): Value;
}
