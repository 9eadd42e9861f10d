import { Alphabet, type CharacterClass } from './alphabet.js';
import type { Nfa } from './nfa.js';
import { ANCHORS, type Anchor, type Side } from './pattern-tree.js';

/** In the table, anything above these is a state: the offset of its row. */
export const UNKNOWN = 0;
const FAILED = -1;
export const MATCHED = -2;

/**
 * A row has a column for each byte (filled only for ASCII), these two, and one for each character class beyond ASCII.
 */
const END_COLUMN = 256;
/** Always `UNKNOWN`. Character classes use it once the row has no free column. */
const UNCACHED_COLUMN = 257;
/** Extra columns, since a pattern can have a few more character classes than it has sets. */
const SPARE_CLASSES = 15;
const MOST_CLASSES = 500;

/** Bounds the table's cells plus the steps that its states remember: a few megabytes. */
const CACHE_SIZE = 2 ** 20;

interface State {
  readonly steps: readonly number[];
  readonly before: Side;
}

/**
 * A lazy DFA. Each transition is computed when a value first needs it, and the table is cleared when it grows too
 * large.
 */
export class StateTable {
  /** Replaced as it grows. */
  cells: Int32Array;
  readonly start: number;
  /** 0 for a character that has not been met. Undefined until one beyond ASCII is. */
  columnByCodePoint: Uint16Array | undefined;
  private readonly width: number;
  private readonly alphabet: Alphabet;
  private readonly startsAnywhere: boolean;
  private readonly looksBack: boolean;
  private readonly stateByKey = new Map<string, number>();
  private readonly wideColumns = new Map<CharacterClass, number>();
  private states: State[] = [];
  private size = 0;

  constructor(
    private readonly nfa: Nfa,
    word: RegExp,
  ) {
    this.width = UNCACHED_COLUMN + SPARE_CLASSES + Math.min(nfa.sets.length, MOST_CLASSES);
    this.start = this.width;
    this.cells = new Int32Array(8 * this.width);
    this.alphabet = new Alphabet(nfa, word);
    const later = nfa.closure([], (condition) => condition !== 'textStart');
    this.startsAnywhere = later.matched || later.waiting.length > 0;
    this.looksBack = [...nfa.conditions].some((condition) => condition !== 'textStart' && condition !== 'textEnd');
    this.reset();
  }

  /** The state after a character. It may renumber every other state. */
  after(state: number, codePoint: number): number {
    const column = codePoint < 128 ? codePoint : this.wideColumn(codePoint);
    return this.cells[state + column] || this.learn(state, column, this.alphabet.classOf(codePoint));
  }

  matchesAtEnd(state: number): boolean {
    return (this.cells[state + END_COLUMN] || this.learn(state, END_COLUMN, undefined)) === MATCHED;
  }

  private wideColumn(codePoint: number): number {
    // Planes 0 and 1 hold the living scripts and the emoji.
    this.columnByCodePoint ??= new Uint16Array(2 ** 17);
    let column = this.columnByCodePoint[codePoint];
    if (!column) {
      const characterClass = this.alphabet.classOf(codePoint);
      column = this.wideColumns.get(characterClass) ?? UNCACHED_COLUMN + 1 + this.wideColumns.size;
      if (column < this.width) this.wideColumns.set(characterClass, column);
      else column = UNCACHED_COLUMN;
      this.columnByCodePoint[codePoint] = column;
    }
    return column;
  }

  private learn(state: number, column: number, characterClass: CharacterClass | undefined): number {
    const from = this.states[state / this.width - 1]!;
    const full = this.size > CACHE_SIZE;
    if (full) this.reset();
    const next = this.successor(from, characterClass);
    if (!full && column !== UNCACHED_COLUMN) this.cells[state + column] = next;
    return next;
  }

  private successor({ steps, before }: State, characterClass: CharacterClass | undefined): number {
    const closure = this.nfa.closure(steps, (anchor) =>
      ANCHORS[anchor as Anchor](before, characterClass?.side ?? 'edge'),
    );
    if (closure.matched) return MATCHED;
    if (characterClass === undefined) return FAILED;
    const following = [...new Set(this.nfa.advance(closure, characterClass.inSet))].sort((a, b) => a - b);
    if (following.length === 0 && !this.startsAnywhere) return FAILED;
    return this.intern({ steps: following, before: this.looksBack ? characterClass.side : 'other' });
  }

  private intern(state: State): number {
    const key = state.before + state.steps.join();
    let row = this.stateByKey.get(key);
    if (row === undefined) {
      row = this.states.push(state) * this.width;
      this.stateByKey.set(key, row);
      this.size += this.width + 4 * state.steps.length;
      if (row >= this.cells.length) {
        const grown = new Int32Array(2 * this.cells.length);
        grown.set(this.cells);
        this.cells = grown;
      }
    }
    return row;
  }

  private reset(): void {
    this.cells.fill(UNKNOWN);
    this.stateByKey.clear();
    this.states = [];
    this.size = 0;
    this.intern({ steps: [], before: 'edge' });
  }
}
