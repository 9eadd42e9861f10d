import type { Spans } from '../../data/batch.js';
import { Alphabet } from './alphabet.js';
import type { Matcher } from './matcher.js';
import { type Condition, Nfa } from './nfa.js';
import { ANCHORS, type LookAround, type Side } from './pattern-tree.js';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Marks the positions, from 0 to the text's length, at which a match ends. */
type Pass = (codePoints: Int32Array) => Uint8Array;

/**
 * For patterns that look ahead or behind. Each look-around is decided for every position in one pass of its own,
 * backwards for a look-ahead, so time stays linear. Nothing is cached, which makes it far slower than the table.
 */
export class LookAroundMatcher implements Matcher {
  private readonly pass: Pass;

  constructor(nfa: Nfa, word: RegExp) {
    this.pass = compilePass(nfa, word, false);
  }

  test(text: string): boolean {
    const codePoints = new Int32Array(text.length);
    let length = 0;
    for (const character of text) codePoints[length++] = character.codePointAt(0)!;
    return this.pass(codePoints.subarray(0, length)).includes(1);
  }

  testBytes(bytes: Uint8Array, start: number, end: number): boolean {
    return this.test(decoder.decode(bytes.subarray(start, end)));
  }

  testSpans({ bytes, starts, ends }: Spans, length: number, out: Uint8Array): void {
    for (let row = 0; row < length; row++) {
      out[row] = starts[row]! < 0 ? 2 : Number(this.testBytes(bytes, starts[row]!, ends[row]!));
    }
  }
}

export function lookAroundsOf(nfa: Nfa): LookAround[] {
  return [...nfa.conditions].filter((condition) => typeof condition !== 'string');
}

function compilePass(nfa: Nfa, word: RegExp, backward: boolean): Pass {
  const alphabet = new Alphabet(nfa, word);
  const inner = lookAroundsOf(nfa).map(
    (look) => [look, compilePass(new Nfa(look.item, look.ahead), word, look.ahead)] as const,
  );
  return (codePoints) => {
    const looks = new Map(inner.map(([look, pass]) => [look, pass(codePoints)]));
    const ends = new Uint8Array(codePoints.length + 1);
    let at = backward ? codePoints.length : 0;
    const sideOf = (index: number): Side =>
      index < 0 || index >= codePoints.length ? 'edge' : alphabet.classOf(codePoints[index]!).side;
    const holds = (condition: Condition): boolean =>
      typeof condition === 'string'
        ? ANCHORS[condition](sideOf(at - 1), sideOf(at))
        : (looks.get(condition)![at] === 1) !== condition.negated;
    for (let steps: number[] = []; ; at += backward ? -1 : 1) {
      const closure = nfa.closure(steps, holds);
      ends[at] = Number(closure.matched);
      const codePoint = codePoints[backward ? at - 1 : at];
      if (codePoint === undefined) return ends;
      steps = nfa.advance(closure, alphabet.classOf(codePoint).inSet);
    }
  };
}
