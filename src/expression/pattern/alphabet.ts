import type { Nfa } from './nfa.js';
import type { Side } from './pattern-tree.js';

/** Characters that a pattern can't tell apart. */
export interface CharacterClass {
  readonly side: Side;
  readonly inSet: readonly boolean[];
}

/** Sorts characters into letters as they turn up, so that no Unicode table is ever walked. */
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
    const letter = this.bySignature.get(signature) ?? { side, inSet };
    this.bySignature.set(signature, letter);
    if (this.byCodePoint.size >= 2 ** 16) this.byCodePoint.clear();
    this.byCodePoint.set(codePoint, letter);
    return letter;
  }

  private sideOf(character: string): Side {
    if (character === '\n') return 'newline';
    return this.word.test(character) ? 'word' : 'other';
  }
}
