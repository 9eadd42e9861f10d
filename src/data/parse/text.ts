import { lazyPattern } from '../lazy-pattern.js';
import { Unreadable } from '../value.js';

function isSpace(code: number): boolean {
  return code === 32 || (code >= 9 && code <= 13);
}

/** Drops the outer spaces that PostgreSQL allows around a value. A no-break space stays, to be reported. */
export function trimSpaces(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isSpace(text.charCodeAt(start))) start++;
  while (end > start && isSpace(text.charCodeAt(end - 1))) end--;
  return end - start === text.length ? text : text.slice(start, end);
}

const NULL_MARKER = /^(?:null|none|nil|na|n\/a|#n\/a|nan|nat|\\n|-|\?)$/i;
const TOTAL = /^(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totaal|totale|celkem)\b[^\d]*$/i;
const UNIT = lazyPattern(
  String.raw`^(?:[([][^\d()[\]]{1,12}[)\]]|[%\p{Sc}]|°[CF]|[kmc]m|[km]g|lbs?|pcs|EUR|USD|GBP|CHF|[ymd]{2,4}(?:[-/.][ymd]{2,4}){2})$`,
  'iu',
);

/**
 * The reason "is not an integer" and the like, with the likely cause. It never quotes the text, which may be masked.
 */
export function notA(expected: string, text: string, hint?: string): Unreadable {
  const cause = hint ?? generalHint(text);
  return new Unreadable(cause === undefined ? `is not ${expected}` : `is not ${expected}; ${cause}`);
}

function generalHint(text: string): string | undefined {
  if (text === '') return 'it is blank: set --trim to read spaces as NULL';
  if (NULL_MARKER.test(text)) return 'it looks like a marker for NULL: name it in --null-values';
  if (TOTAL.test(text)) return 'it looks like the label of a total: leave that row out with --skip-footer 1';
  if (UNIT().test(text)) return 'it looks like a unit: leave a row of units out with --skip-after-header 1';
  if (/[\u00a0\u202f]/.test(text)) return 'it has a no-break space';
  return /\p{Cf}/u.test(text) ? 'it has an invisible character' : undefined;
}
