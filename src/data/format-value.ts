import { civilFromMicros, microsOfDay } from './calendar.js';
import { Decimal } from './decimal.js';
import { instantToLocal } from './time-zone.js';
import { Interval, isInfinite, Moment, type Value } from './value.js';

/**
 * Formats a value in the standard form, which `readValue` parses back exactly. An instant shows its offset in
 * `timezone`.
 */
export function formatValue(value: Value, timezone: string): string | null {
  if (value === null || typeof value === 'string') return value;
  if (value instanceof Moment && isInfinite(value)) return value.micros < 0n ? '-infinity' : 'infinity';
  if (value instanceof Moment) return formatMoment(value, timezone);
  return value instanceof Interval ? formatInterval(value) : value.toString();
}

/** A single-column RECORD_ID. Dates and instants read as timestamps, `yyyy-MM-dd HH:mm:ss`. */
export function recordIdText(value: Value, timezone: string): string | null {
  if (!(value instanceof Moment) || value.kind === 'time' || isInfinite(value)) return formatValue(value, timezone);
  return formatTimestamp(value.kind === 'instant' ? instantToLocal(value.micros, timezone) : value.micros);
}

/** A value inside a composite RECORD_ID. Numbers keep every digit. */
export function recordIdJson(value: Value, timezone: string): string {
  const bare = typeof value === 'boolean' || typeof value === 'bigint' || value instanceof Decimal;
  return bare || Number.isFinite(value) ? String(value) : JSON.stringify(recordIdText(value, timezone));
}

function formatMoment({ kind, micros }: Moment, timezone: string): string {
  if (kind === 'date') return formatDate(micros);
  if (kind === 'time') return formatClock(micros);
  if (kind === 'timestamp') return formatTimestamp(micros);
  const local = instantToLocal(micros, timezone);
  const offset = formatClock(local < micros ? micros - local : local - micros).replace(/:00$/, '');
  return `${formatTimestamp(local)}${local < micros ? '-' : '+'}${offset}`;
}

function formatTimestamp(micros: bigint): string {
  return `${formatDate(micros)} ${formatClock(microsOfDay(micros))}`;
}

function formatDate(micros: bigint): string {
  const { year, month, day } = civilFromMicros(micros);
  return `${year < 0 ? '-' : ''}${String(Math.abs(year)).padStart(4, '0')}-${twoDigits(month)}-${twoDigits(day)}`;
}

function formatClock(micros: bigint): string {
  const seconds = Number(micros / 1_000_000n);
  const fraction = Number(micros % 1_000_000n);
  const minutes = Math.floor(seconds / 60);
  const clock = `${twoDigits(Math.floor(minutes / 60))}:${twoDigits(minutes % 60)}:${twoDigits(seconds % 60)}`;
  return fraction === 0 ? clock : `${clock}.${String(fraction).padStart(6, '0').replace(/0+$/, '')}`;
}

function twoDigits(value: number): string {
  return value < 10 ? `0${value}` : String(value);
}

function formatInterval({ months, days, micros }: Interval): string {
  const counted = (count: number, unit: string): string[] =>
    count === 0 ? [] : [`${count} ${unit}${count === 1 ? '' : 's'}`];
  const parts = [...counted(Math.trunc(months / 12), 'year'), ...counted(months % 12, 'mon'), ...counted(days, 'day')];
  if (micros !== 0n || parts.length === 0) parts.push(micros < 0n ? `-${formatClock(-micros)}` : formatClock(micros));
  return parts.join(' ');
}
