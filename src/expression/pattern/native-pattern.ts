import type { PatternNode } from './pattern-tree.js';

/**
 * A pattern as one of V8's, which are quicker than the automaton on a string. It knows only ASCII, so a match is a match
 * of the pattern, but a miss proves nothing.
 */
export interface NativePattern {
  readonly regExp: RegExp;
  /** The longest text on which its backtracking is sure to be cheap. */
  readonly longest: number;
  /** It can match only from the text's start. */
  readonly isAnchored: boolean;
}

/** By the number of places where it must guess. Each multiplies the worst case by the text's length. */
const LONGEST_TEXTS = [4096, 256, 64];
const MOST_NODES = 256;
const MOST_REPEATS = 1024;

/** Sets of ASCII characters are 128 bits. */
interface Piece {
  readonly source: string;
  /** The characters that it can start with. */
  readonly first: bigint;
  readonly canBeEmpty: boolean;
  /** The places where the next character does not settle which way to go, given those that can follow the piece. */
  guesses(following: bigint): number;
}

/** Undefined for a pattern that could backtrack at length, or that looks around. */
export function nativePattern(tree: PatternNode): NativePattern | undefined {
  const piece = sizeOf(tree) <= MOST_NODES ? pieceOf(tree) : undefined;
  const isAnchored = startsAtStart(tree);
  const longest = piece && LONGEST_TEXTS[piece.guesses(0n) + (isAnchored ? 0 : 1)];
  return longest ? { regExp: new RegExp(piece.source), longest, isAnchored } : undefined;
}

function sizeOf(node: PatternNode): number {
  if ('items' in node) return node.items.reduce((size, item) => size + sizeOf(item), 1);
  return 'item' in node ? 1 + sizeOf(node.item) : 1;
}

function startsAtStart(node: PatternNode): boolean {
  if (node.kind === 'choice') return node.items.every(startsAtStart);
  if (node.kind === 'sequence') return node.items.length > 0 && startsAtStart(node.items[0]!);
  return node.kind === 'anchor' && node.anchor === 'textStart';
}

function pieceOf(node: PatternNode): Piece | undefined {
  switch (node.kind) {
    case 'set':
      return setOf(new RegExp(`^(?:${node.source})$`, node.ignoreCase ? 'iu' : 'u'));
    case 'anchor': {
      const source = node.anchor === 'textStart' ? '^' : node.anchor === 'textEnd' ? '$' : undefined;
      return source && { source, first: 0n, canBeEmpty: true, guesses: () => 0 };
    }
    case 'repeat': {
      const item = pieceOf(node.item);
      return item && !item.canBeEmpty && node.min <= MOST_REPEATS ? repeatOf(item, node.min, node.max) : undefined;
    }
    case 'look':
      return undefined;
    default: {
      const items = node.items.flatMap((item) => pieceOf(item) ?? []);
      if (items.length < node.items.length) return undefined;
      return node.kind === 'choice'
        ? choiceOf(items)
        : items.reduceRight((rest, item) => sequenceOf(item, rest), EMPTY);
    }
  }
}

const EMPTY: Piece = { source: '', first: 0n, canBeEmpty: true, guesses: () => 0 };

function setOf(set: RegExp): Piece {
  const codes = [...Array(128).keys()].filter((code) => set.test(String.fromCharCode(code)));
  const members = codes.map((code) => `\\x${code.toString(16).padStart(2, '0')}`).join('');
  const first = codes.reduce((bits, code) => bits | (1n << BigInt(code)), 0n);
  return { source: codes.length === 1 ? members : `[${members}]`, first, canBeEmpty: false, guesses: () => 0 };
}

function sequenceOf(head: Piece, rest: Piece): Piece {
  return {
    source: head.source + rest.source,
    first: head.first | (head.canBeEmpty ? rest.first : 0n),
    canBeEmpty: head.canBeEmpty && rest.canBeEmpty,
    guesses: (following) => head.guesses(rest.first | (rest.canBeEmpty ? following : 0n)) + rest.guesses(following),
  };
}

function choiceOf(items: readonly Piece[]): Piece {
  let first = 0n;
  let overlaps = false;
  for (const item of items) {
    overlaps ||= (first & item.first) !== 0n || (item.canBeEmpty && items.length > 1);
    first |= item.first;
  }
  return {
    source: `(?:${items.map(({ source }) => source).join('|')})`,
    first,
    canBeEmpty: items.some(({ canBeEmpty }) => canBeEmpty),
    guesses: (following) => +overlaps + Math.max(...items.map((item) => item.guesses(following))),
  };
}

function repeatOf(item: Piece, min: number, max: number): Piece {
  return {
    source: `(?:${item.source}){${min},${Number.isFinite(max) ? max : ''}}`,
    first: item.first,
    canBeEmpty: min === 0,
    guesses(following) {
      const inner = item.guesses(max > 1 ? following | item.first : following);
      // A guess in every round makes it exponential.
      if (inner > 0 && max > 1) return Number.POSITIVE_INFINITY;
      return inner + +(min < max && (item.first & following) !== 0n);
    },
  };
}
