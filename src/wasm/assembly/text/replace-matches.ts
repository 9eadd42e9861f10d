// The layout of the table is that of expression/pattern/anchored-table.ts.

import { copy } from './write';
import { codePointOf, nextCharacter } from './characters';
import { count, fits, lacking, mapTexts, second, secondEnd, space, span, table, text, textEnd, UNSURE } from './rows';

const KNOWN_CODE_POINTS: u32 = 0x800;
const ROW_BYTES: u32 = 64;
const MATCHES_INSIDE = 0;
const MATCHES_AT_END = 1;
const TEXT_START: u32 = 1;
const LATER_START: u32 = 2;
/** Trying each start in turn can take quadratic time. The exact evaluator is slower, but linear. */
const STEPS_PER_BYTE = 32;

/** Replaces the first match with the second operand, or every match if the count is 1. */
export function replaceMatches(call: u32): u32 {
  return mapTexts(call, () => {
    const size = f64(textEnd - text) + f64(secondEnd - second) * (count === 1 ? f64(textEnd - text) + 1 : 1);
    if (!fits(size)) return lacking(size);
    const rows = table + KNOWN_CODE_POINTS;
    let steps = i32(textEnd - text + 1) * STEPS_PER_BYTE;
    let kept = text;
    let out = space;
    for (let start = text; start <= textEnd; start = max(nextCharacter(start, textEnd), kept)) {
      let matchEnd: u32 = 0;
      let state = start === text ? TEXT_START : LATER_START;
      for (let at = start; state !== 0; ) {
        const row = rows + state * ROW_BYTES;
        if (load<u8>(row + (at === textEnd ? MATCHES_AT_END : MATCHES_INSIDE))) matchEnd = at;
        if (at === textEnd) break;
        const next = nextCharacter(at, textEnd);
        const codePoint = codePointOf(at, next);
        if (codePoint >= KNOWN_CODE_POINTS || --steps < 0) return UNSURE;
        state = load<u8>(row + load<u8>(table + codePoint));
        at = next;
      }
      if (matchEnd === 0) continue;
      out = copy(second, secondEnd - second, copy(kept, start - kept, out));
      kept = matchEnd;
      if (count !== 1) break;
    }
    return span(space, copy(kept, textEnd - kept, out));
  });
}
