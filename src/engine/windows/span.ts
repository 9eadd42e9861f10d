import { randomUUID } from 'node:crypto';
import { RowgateError } from '../../data/errors.js';

/** A stretch of a stream. */
export interface Span {
  readonly unit: 'records' | 'milliseconds';
  readonly amount: number;
}

const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 6e4, min: 6e4, h: 36e5, d: 864e5 };

/** A number of records, or a duration such as `30s`. */
function parseSpan(given: number | string, option: string): Span {
  const [, digits, unit] = /^(\d+(?:\.\d+)?)\s*(ms|s|m|min|h|d)?$/.exec(String(given)) ?? [];
  const amount = unit === undefined ? Number(digits) : Math.round(Number(digits) * MILLISECONDS[unit]!);
  if (Number.isSafeInteger(amount) && amount >= 1) return { unit: unit ? 'milliseconds' : 'records', amount };
  throw new RowgateError(
    `The ${option} can't be ${JSON.stringify(given)}. Give a number of records, such as 10000, or a duration in ms, s, m, h or d, such as 30s.`,
  );
}

export function windowsOf({
  window,
  horizon,
}: Readonly<Partial<Record<'window' | 'horizon', number | string | undefined>>>): Record<
  'window' | 'horizon',
  Span | undefined
> {
  if (window === undefined && horizon !== undefined)
    throw new RowgateError('A horizon is for an endless stream. Give it a window too.');
  return {
    window: window === undefined ? undefined : parseSpan(window, 'window'),
    horizon: horizon === undefined ? undefined : parseSpan(horizon, 'horizon'),
  };
}

/**
 * The PROCESSING_ID of a window is a UUID of version 8, and that of a bounded run is of version 4. So a row itself
 * says that its stream may never end, however it has been copied or serialised.
 */
export function newWindowId(): string {
  const id = randomUUID();
  return `${id.slice(0, 14)}8${id.slice(15)}`;
}

export function isWindowId(id: string): boolean {
  return /^[\da-f]{8}-[\da-f]{4}-8[\da-f]{3}-/.test(id);
}
