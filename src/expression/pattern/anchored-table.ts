import { Alphabet, type CharacterClass } from './alphabet.js';
import { POSTGRES } from './flavors.js';
import { type Closure, Nfa } from './nfa.js';
import { parseRegex } from './parse-regex.js';

/** Latin, Greek, Cyrillic, Hebrew and Arabic: all that takes up to two bytes. */
const KNOWN_CODE_POINTS = 0x800;
const ROW_BYTES = 64;
const FIRST_CLASS_COLUMN = 2;
const MOST_STATES = 256;
const [DEAD, TEXT_START] = [0, 1];

/**
 * A whole DFA that finds the matches which start at one given place. First comes each known code point's column, and
 * then a row for each state: whether a match ends here inside the text, whether one does at its end, and the next
 * states. State 0 is dead, 1 starts at the text's start, and 2 anywhere else.
 * Undefined for a pattern that is too large, or that has any anchor other than `^` and `$`.
 */
export function anchoredTable(pattern: string, flags: string): Uint8Array | undefined {
  const nfa = new Nfa(parseRegex(pattern, flags, POSTGRES));
  if ([...nfa.conditions].some((condition) => condition !== 'textStart' && condition !== 'textEnd')) return undefined;
  const table = new Uint8Array(KNOWN_CODE_POINTS + MOST_STATES * ROW_BYTES);
  const alphabet = new Alphabet(nfa, new RegExp(`[${POSTGRES.shorthands.w}]`, 'u'));
  const classes: CharacterClass[] = [];
  for (let codePoint = 0; codePoint < KNOWN_CODE_POINTS; codePoint++) {
    const characterClass = alphabet.classOf(codePoint);
    if (!classes.includes(characterClass)) classes.push(characterClass);
    table[codePoint] = FIRST_CLASS_COLUMN + classes.indexOf(characterClass);
  }
  if (FIRST_CLASS_COLUMN + classes.length > ROW_BYTES) return undefined;

  // With no group of steps, the first closure is that of the pattern's start.
  const states: (readonly number[])[][] = [[[]], [], []];
  const stateByKey = new Map([['', DEAD]]);
  for (let state = TEXT_START; state < states.length; state++) {
    if (state === MOST_STATES) return undefined;
    const closure = (isAtEnd: boolean): Closure =>
      nfa.closures(states[state]!, (anchor) => (anchor === 'textStart' ? state === TEXT_START : isAtEnd))[0]!;
    const inside = closure(false);
    const following = classes.map(({ inSet }) => {
      const steps = [...new Set(nfa.advance(inside, inSet))].sort((a, b) => a - b);
      if (!stateByKey.has(steps.join())) stateByKey.set(steps.join(), states.push([steps]) - 1);
      return stateByKey.get(steps.join())!;
    });
    table.set([+inside.matched, +closure(true).matched, ...following], KNOWN_CODE_POINTS + state * ROW_BYTES);
  }
  return table.subarray(0, KNOWN_CODE_POINTS + states.length * ROW_BYTES);
}
