import { TestError } from '../../data/errors.js';
import { Alphabet } from './alphabet.js';
import { POSTGRES } from './flavors.js';
import { lookAroundsOf } from './look-around-matcher.js';
import { type Condition, Nfa } from './nfa.js';
import { parseRegex } from './parse-regex.js';
import { ANCHORS, type Anchor, type Side } from './pattern-tree.js';

const ESCAPE_OR_BRACKETS = /\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]/gs;
const NO_MATCH = -1;

/**
 * Gives the text around the first match, or around every match with the flag `g`. As in PostgreSQL, a match is
 * the longest that starts at the earliest place.
 */
export function compileSplitter(pattern: string, flags: string): (text: string) => string[] {
  const nfa = new Nfa(parseRegex(pattern, flags, POSTGRES), true);
  const isLazy = !flags.includes('q') && /[*+?}]\?/.test(pattern.replaceAll(ESCAPE_OR_BRACKETS, '.'));
  if (isLazy || lookAroundsOf(nfa).length > 0) {
    throw new TestError("regexp_replace() takes no lazy repeat or look-around. A singular test's SQL may.");
  }
  const alphabet = new Alphabet(nfa, new RegExp(`[${POSTGRES.shorthands.w}]`, 'u'));
  return (text) => {
    const characters = [...text];
    const ends = longestMatches(characters, nfa, alphabet);
    const pieces: string[] = [];
    let kept = 0;
    for (let at = 0; at < ends.length; at = Math.max(at + 1, kept)) {
      if (ends[at] === NO_MATCH) continue;
      pieces.push(characters.slice(kept, at).join(''));
      kept = ends[at]!;
      if (!flags.includes('g')) break;
    }
    return [...pieces, characters.slice(kept).join('')];
  };
}

/**
 * For each start, where its longest match ends. One backward pass finds them all, where a search from each start would
 * be quadratic.
 */
function longestMatches(characters: readonly string[], backward: Nfa, alphabet: Alphabet): Int32Array {
  const ends = new Int32Array(characters.length + 1);
  const classes = characters.map((character) => alphabet.classOf(character.codePointAt(0)!));
  const sideOf = (index: number): Side => classes[index]?.side ?? 'edge';
  let paths: { readonly steps: readonly number[]; readonly end: number }[] = [];
  for (let at = characters.length; at >= 0; at--) {
    const holds = (anchor: Condition): boolean => ANCHORS[anchor as Anchor](sideOf(at - 1), sideOf(at));
    const origins = [...paths.map(({ end }) => end), at];
    const closures = backward.closures(
      paths.map(({ steps }) => steps),
      holds,
    );
    ends[at] = origins[closures.findIndex(({ matched }) => matched)] ?? NO_MATCH;
    paths = closures
      .map((closure, index) => ({
        steps: backward.advance(closure, classes[at - 1]?.inSet ?? []),
        end: origins[index]!,
      }))
      .filter(({ steps }) => steps.length > 0);
  }
  return ends;
}
