const LAST_CODE_POINT = 0x10ffff;
const CHUNK = 0x800;
const SURROGATES = 0xd800;

let everyCharacter: string[] | undefined;
const known = new Map<string, string>();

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
 * The inside of brackets that list a set's members by number, for a library that has no name for the set.
 * @param source A JavaScript pattern for one character.
 */
export function codePointRanges(source: string): string {
  if (!known.has(source)) {
    everyCharacter ??= allCharacters();
    const runs = everyCharacter.flatMap((text) => text.match(new RegExp(`(?:${source}){1,${CHUNK}}`, 'gu')) ?? []);
    known.set(source, runs.map(rangeOf).join(''));
  }
  return known.get(source)!;
}

function rangeOf(run: string): string {
  const ends = new Set([run.codePointAt(0)!, [...run.slice(-2)].at(-1)!.codePointAt(0)!]);
  return [...ends].map((code) => `\\x{${code.toString(16)}}`).join('-');
}
