import type { Decimal } from './decimal.js';

export const MICROS_PER_DAY = 86_400_000_000n;

/** Microseconds since 1970-01-01 (for a time, since midnight). Only an instant is tied to UTC. */
export class Moment {
  constructor(
    readonly kind: 'date' | 'time' | 'timestamp' | 'instant',
    readonly micros: bigint,
  ) {}
}

export class Interval {
  constructor(
    readonly months: number,
    readonly days: number,
    readonly micros: bigint,
  ) {}
}

/** Integers are `bigint` and floats are `number`. Text and untyped values are `string`. */
export type Value = null | boolean | string | bigint | number | Decimal | Moment | Interval;

/** Text that does not spell a value of the type asked for. */
export class Unreadable {
  /** @param reason Follows the quoted value: "is not an integer; it looks like a decimal comma: set --decimal ,". */
  constructor(readonly reason: string) {}
}

/** How an input spells its values. */
export interface ParseOptions {
  readonly timezone: string;
  readonly decimal?: string | undefined;
  readonly thousands?: string | undefined;
  readonly dateFormat?: string | undefined;
}

/** A row of results, each value in its standard spelling. It can cross threads, and be read back exactly. */
export type TextRow = readonly (string | null)[];
