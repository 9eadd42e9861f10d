import { MICROS_PER_DAY, type Moment } from '../../data/value.js';
import type { Arena } from '../../wasm/arena.js';
import { apply, type VectorKernel } from '../records/number-vector.js';
import type { Records } from '../records/records.js';
import { toInstants, toLocal } from '../records/time-zones.js';

export const SECOND = 1e6;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = Number(MICROS_PER_DAY);

/** Where each field lies among the bits of `civilOf`, in wasm/assembly/calendar.ts. */
const CIVIL_BITS = { year: 9, month: 5, day: 0 };

type Vector = Float64Array;

/** Arithmetic on one batch's dates and times, which are vectors of microseconds. */
export class Calendar {
  readonly timezone: string;
  private readonly arena: Arena;

  constructor({ layout, temporary }: Records) {
    this.timezone = layout.parseOptions.timezone;
    this.arena = temporary;
  }

  apply(kernel: VectorKernel, values: Vector, operand: Vector | number): Vector {
    return apply(kernel, values, operand, this.arena);
  }

  /** A sum that a vector can't hold is `UNUSUAL`. */
  plus(values: Vector, amounts: Vector | number): Vector {
    const others = typeof amounts === 'number' ? this.arena.filledNumbers(values.length, amounts) : amounts;
    return this.apply('addMicros', values, others);
  }

  minus(values: Vector, amounts: Vector): Vector {
    return this.plus(values, this.apply('multiplyFloatsBy', amounts, -1));
  }

  times(values: Vector, factor: number): Vector {
    return this.apply('scaleNumbers', values, factor);
  }

  /** How many whole units each value holds, rounded down. */
  count(values: Vector, unit: number): Vector {
    return this.apply('roundDown', values, unit);
  }

  /** What is left above the last whole unit. */
  rest(values: Vector, unit: number): Vector {
    return this.apply('takeRests', values, unit);
  }

  midnight(moments: Vector): Vector {
    return this.minus(moments, this.rest(moments, DAY));
  }

  field(moments: Vector, name: keyof typeof CIVIL_BITS): Vector {
    return this.apply('civilFields', moments, CIVIL_BITS[name]);
  }

  daysSinceMonday(moments: Vector): Vector {
    return this.rest(this.plus(this.count(moments, DAY), 3), 7);
  }

  monday(moments: Vector): Vector {
    return this.minus(this.midnight(moments), this.times(this.daysSinceMonday(moments), DAY));
  }

  /** From 0. */
  dayOfYear(moments: Vector): Vector {
    return this.count(this.minus(moments, this.apply('startsOfMonths', moments, 12)), DAY);
  }

  /** As `convertMoment` does. */
  convert(moments: Vector, from: Moment['kind'], to: Moment['kind'], timezone = this.timezone): Vector {
    if (from === to) return moments;
    if (to === 'instant') return toInstants(moments, timezone, this.arena);
    const local = from === 'instant' ? toLocal(moments, timezone, this.arena) : moments;
    return to === 'date' ? this.midnight(local) : to === 'time' ? this.rest(local, DAY) : local;
  }
}
