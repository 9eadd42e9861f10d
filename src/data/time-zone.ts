import { RowgateError } from './errors.js';

const SECONDS_PER_DAY = 86_400;
/** The range of a `Date`, less a margin. Beyond it a zone keeps its last offset. */
const LAST_DAY = 99_000_000;
const CACHED_DAYS = 100_000;
const CACHED_NAMES = 1000;

/** Gives the seconds east of UTC at a number of seconds since 1970. */
export type Offsets = (seconds: number) => number;

const zones = new Map<string, Offsets>();
const unknownZones = new Set<string>();

/** Seconds east of UTC for `Z`, `UTC`, `+02`, `-0330`, `GMT+05:30` and the like. */
export function parseOffset(text: string): number | undefined {
  const match = /^(?:z|(?:utc|gmt)?(?:([+-])(\d{1,2}?)(?::?([0-5]\d)(?::([0-5]\d))?)?)?)$/i.exec(text);
  if (match === null || text === '') return undefined;
  const [, sign, hours = 0, minutes = 0, seconds = 0] = match;
  const offset = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  if (Number(hours) > 15) return undefined;
  return sign === '-' ? 0 - offset : offset;
}

/** The zone's wall clock at an instant. An unknown zone is a `RowgateError`. */
export function instantToLocal(instant: bigint, timezone: string): bigint {
  return instant + BigInt(offsetsOf(timezone)(wholeSeconds(instant)) * 1e6);
}

export function localToInstant(local: bigint, timezone: string): bigint {
  return local - BigInt(localOffset(offsetsOf(timezone), wholeSeconds(local)) * 1e6);
}

/** As in PostgreSQL, a skipped time takes the offset before the change, and a repeated one the offset after it. */
export function localOffset(offsetAt: Offsets, localSeconds: number): number {
  const after = offsetAt(localSeconds + SECONDS_PER_DAY);
  return offsetAt(localSeconds - after) === after ? after : offsetAt(localSeconds - SECONDS_PER_DAY);
}

/** The offset of a zone that has only one. */
export function fixedOffset(timezone: string): number | undefined {
  return parseOffset(timezone.replace(/^Etc\/(?=UTC$)/, ''));
}

export function wholeSeconds(micros: bigint): number {
  return Number(micros / 1_000_000n) - (micros % 1_000_000n < 0n ? 1 : 0);
}

/** Whether there is a zone of this name. Intl is slow to say no, so that is remembered. */
export function isTimeZone(name: string): boolean {
  if (unknownZones.has(name)) return false;
  try {
    return offsetsOf(name) !== undefined;
  } catch {
    if (unknownZones.size === CACHED_NAMES) unknownZones.clear();
    unknownZones.add(name);
    return false;
  }
}

export function offsetsOf(timezone: string): Offsets {
  let offsets = zones.get(timezone);
  if (offsets === undefined) {
    const fixed = fixedOffset(timezone);
    offsets = fixed === undefined ? cachedByDay(askIntl(timezone)) : () => fixed;
    zones.set(timezone, offsets);
  }
  return offsets;
}

function askIntl(timeZone: string): Offsets {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new RowgateError(`Unknown time zone '${timeZone}'. Use a name such as UTC or Europe/Prague, or +02:00.`);
  }
  return (seconds) => parseOffset(format.format(seconds * 1000).replace(/.*(?=GMT)/, '')) ?? 0;
}

/**
 * Intl is slow, so each midnight's offset is cached. Other times are looked up only on a day when the offset changes.
 */
function cachedByDay(ask: Offsets): Offsets {
  const midnights = new Map<number, number>();
  const atMidnight = (day: number): number => {
    let offset = midnights.get(day);
    if (offset === undefined) {
      if (midnights.size >= CACHED_DAYS) midnights.clear();
      offset = ask(Math.max(-LAST_DAY, Math.min(day, LAST_DAY)) * SECONDS_PER_DAY);
      midnights.set(day, offset);
    }
    return offset;
  };
  return (seconds) => {
    const day = Math.floor(seconds / SECONDS_PER_DAY);
    const offset = atMidnight(day);
    return offset === atMidnight(day + 1) ? offset : ask(seconds);
  };
}
