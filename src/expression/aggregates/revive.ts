import { Decimal } from '../../data/decimal.js';
import { Interval, Moment, type Value } from '../../data/value.js';

/** Gives a value back the class that `structuredClone` took from it. */
export function revive<Kind extends Value>(value: Kind): Kind {
  const clone: Value = value;
  if (clone === null || typeof clone !== 'object') return value;
  if ('units' in clone) return new Decimal(clone.units, clone.scale) as Kind;
  return (
    'kind' in clone ? new Moment(clone.kind, clone.micros) : new Interval(clone.months, clone.days, clone.micros)
  ) as Kind;
}
