import { Unreadable } from '../value.js';

const NULL_MARKER = /^(?:null|none|nil|na|n\/a|#n\/a|nan|nat|\\n|-|\?)$/i;

/** Says what the text is not, with the likely cause. It never quotes the text, which may be masked. */
export function notA(expected: string, text: string, hint?: string): Unreadable {
  const cause = hint ?? generalHint(text);
  return new Unreadable(cause === undefined ? `is not ${expected}` : `is not ${expected}; ${cause}`);
}

function generalHint(text: string): string | undefined {
  if (text === '') return 'it is blank: set --trim to read spaces as NULL';
  if (NULL_MARKER.test(text)) return 'it looks like a marker for NULL: name it in --null-values';
  if (/[\u00a0\u202f]/.test(text)) return 'it has a no-break space';
  return /\p{Cf}/u.test(text) ? 'it has an invisible character' : undefined;
}
