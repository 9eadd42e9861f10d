import type { Nfa } from './nfa.js';
import type { Side } from './pattern-tree.js';

/** A group of characters that a pattern treats alike. */
export interface CharacterClass {
  readonly side: Side;
  readonly inSet: readonly boolean[];
}

/** Assigns each character its class when it is first seen, so that no Unicode table has to be scanned. */
export class Alphabet {
  private readonly byCodePoint = new Map<number, CharacterClass>();
  private readonly bySignature = new Map<string, CharacterClass>();

  constructor(
    private readonly nfa: Nfa,
    private readonly word: RegExp,
  ) {}

  classOf(codePoint: number): CharacterClass {
    return this.byCodePoint.get(codePoint) ?? this.classify(codePoint);
  }

  private classify(codePoint: number): CharacterClass {
    const character = String.fromCodePoint(codePoint);
    const inSet = this.nfa.sets.map((set) => set.test(character));
    const side = this.sideOf(character);
    const signature = side + inSet.map(Number).join('');
    const characterClass = this.bySignature.get(signature) ?? { side, inSet };
    this.bySignature.set(signature, characterClass);
    if (this.byCodePoint.size >= 2 ** 16) this.byCodePoint.clear();
    this.byCodePoint.set(codePoint, characterClass);
    return characterClass;
  }

  private sideOf(character: string): Side {
    if (character === '\n') return 'newline';
    return this.word.test(character) ? 'word' : 'other';
  }
}
