import type { Decimal } from './decimal.js';

export const MICROS_PER_DAY = 86_400_000_000n;

/** Microseconds since 1970-01-01 (for a time, since midnight). Only an instant is tied to UTC. */
export class Moment {
  constructor(
    readonly kind: 'date' | 'time' | 'timestamp' | 'instant',
    readonly micros: bigint,
  ) {}
}

/** The date or timestamp `infinity`, as DuckDB holds it. Its negative is `-infinity`. */
export const INFINITE_MICROS = 2n ** 63n - 1n;

export function isInfinite({ micros }: Moment): boolean {
  return micros === INFINITE_MICROS || micros === -INFINITE_MICROS;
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

/** The result of parsing text that is not a value of the type asked for. */
export class Unreadable {
  /** @param reason Follows the quoted value: "is not an integer; it looks like a decimal comma: set --decimal ,". */
  constructor(readonly reason: string) {}
}

/** How to parse an input's numbers, dates and times. */
export interface ParseOptions {
  readonly timezone: string;
  readonly decimal?: string | undefined;
  readonly thousands?: string | undefined;
  readonly currency?: string | undefined;
  readonly percent?: boolean | undefined;
  readonly accounting?: boolean | undefined;
  readonly dateFormat?: string | undefined;
}

/** A result row, with each value as `formatValue` gives it. It can cross threads, and be parsed back exactly. */
export type TextRow = readonly (string | null)[];
