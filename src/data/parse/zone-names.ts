import { isTimeZone, localOffset, offsetsOf, parseOffset, wholeSeconds } from '../time-zone.js';

/** Hours east of UTC, as PostgreSQL reads these abbreviations. */
// biome-ignore format: one region to a line
const HOURS: Readonly<Record<string, number>> = {
  HST: -10, AKST: -9, AKDT: -8, PST: -8, PDT: -7, MST: -7, MDT: -6, CDT: -5, EST: -5, EDT: -4,
  AST: -4, ADT: -3, NST: -3.5, NDT: -2.5, COT: -5, PET: -5, BRT: -3, BRST: -2,
  UT: 0, WET: 0, BST: 1, CET: 1, CEST: 2, MET: 1, MEST: 2, MEZ: 1, MESZ: 2, EET: 2, EEST: 3,
  WAT: 1, SAST: 2, EAT: 3, IDT: 3, PKT: 5, NPT: 5.75, ICT: 7, HKT: 8, MYT: 8, PHT: 8, JST: 9, KST: 9,
  AWST: 8, ACST: 9.5, ACDT: 10.5, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13,
  // PostgreSQL lacks these.
  WEST: 1, CAT: 2, WIB: 7,
};

/** Their offsets have changed over the years. */
const REGIONS: Readonly<Record<string, string>> = { MSK: 'Europe/Moscow', SGT: 'Asia/Singapore' };

/** Several zones share each of these. IST is Ireland's and Israel's too, but an offset can't tell those from their neighbours. */
const SHARED_HOURS: Readonly<Record<string, readonly number[]>> = { CST: [-6, 8], IST: [5.5] };

/** Matches every name that `parseZone` may take, in a pattern that ignores case. */
export const ZONE_NAME = `${Object.keys({ ...HOURS, ...REGIONS, ...SHARED_HOURS }).join('|')}|[a-z]+/[\\w/+-]+`;

/** An offset in seconds east of UTC, or else a name whose offset depends on the date or on the run's zone. */
export type Zone = { readonly offset: number } | { readonly zone: string };

/** Reads `+02:00`, `CEST`, `Europe/Prague` and `+02:00[Europe/Prague]`. */
export function parseZone(text: string): Zone | undefined {
  const offset = parseOffset(text);
  if (offset !== undefined) return { offset };
  const name = text.toUpperCase();
  if (Object.hasOwn(HOURS, name)) return { offset: HOURS[name]! * 3600 };
  if (Object.hasOwn(SHARED_HOURS, name)) return { zone: name };
  if (Object.hasOwn(REGIONS, name)) return { zone: REGIONS[name]! };
  const [, stated, region] = /^([^[]+)\[([^\]]+)\]$/.exec(name) ?? [];
  if (region === undefined) return name.includes('/') && isTimeZone(name) ? { zone: name } : undefined;
  return parseOffset(stated!) !== undefined && isTimeZone(region) ? parseZone(stated!) : undefined;
}

/** The offset of a named zone at a local time. A shared abbreviation has one only if the run's zone is among its own. */
export function offsetIn(zone: string, local: bigint, timezone: string): number | undefined {
  const shared = SHARED_HOURS[zone];
  if (shared === undefined) return localOffset(offsetsOf(zone), wholeSeconds(local));
  // These are standard times, and the run's zone may be on summer time.
  const standard = Math.min(...[0, 182].map((days) => offsetsOf(timezone)(wholeSeconds(local) + days * 86_400)));
  return shared.includes(standard / 3600) ? standard : undefined;
}
