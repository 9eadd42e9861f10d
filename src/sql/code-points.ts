const LAST_CODE_POINT = 0x10ffff;
const CHUNK = 0x800;
const SURROGATES = 0xd800;

let everyCharacter: string[] | undefined;
const known = new Map<string, readonly CodePointRange[]>();

export type CodePointRange = readonly [first: number, last: number];

/** Every Unicode character, as two strings: those before the surrogates, and those after. */
function allCharacters(): string[] {
  const runs = ['', ''];
  for (let start = 0; start <= LAST_CODE_POINT; start += CHUNK) {
    if (start === SURROGATES) continue;
    const codes = new Array<number>(CHUNK);
    for (let index = 0; index < CHUNK; index++) codes[index] = start + index;
    runs[Number(start > SURROGATES)] += String.fromCodePoint(...codes);
  }
  return runs;
}

/**
 * A set's members by number, in order, for a library that has no name for the set.
 * @param source A JavaScript pattern for one character.
 */
export function rangesOf(source: string, ignoreCase = false): readonly CodePointRange[] {
  const single = !ignoreCase && /^\\u\{(\w+)\}$/.exec(source)?.[1];
  if (single) return [[Number.parseInt(single, 16), Number.parseInt(single, 16)]];
  const pattern = new RegExp(`(?:${source}){1,${CHUNK}}`, ignoreCase ? 'giu' : 'gu');
  const key = String(pattern);
  if (!known.has(key)) {
    everyCharacter ??= allCharacters();
    known.set(key, joined(everyCharacter.flatMap((text) => text.match(pattern) ?? [])));
  }
  return known.get(key)!;
}

function joined(runs: readonly string[]): CodePointRange[] {
  const ranges: [number, number][] = [];
  for (const run of runs) {
    const [first, last] = [run.codePointAt(0)!, [...run.slice(-2)].at(-1)!.codePointAt(0)!];
    const previous = ranges.at(-1);
    if (previous?.[1] === first - 1) previous[1] = last;
    else ranges.push([first, last]);
  }
  return ranges;
}

/** `rangesOf` as the inside of brackets. */
export function codePointRanges(source: string): string {
  return rangesOf(source)
    .map((ends) => [...new Set(ends)].map((code) => `\\x{${code.toString(16)}}`).join('-'))
    .join('');
}
