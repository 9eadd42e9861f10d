import type { Spans } from '../../data/batch.js';
import { toWtf8 } from '../../data/wtf8.js';
import type { Matcher } from './matcher.js';
import { ANY_CHARACTER, type PatternNode } from './pattern-tree.js';

/** Below this, calling the native search costs more than the automaton's steps. */
const LONG_BYTES = 96;
const SAMPLED_ROWS = 16;

/**
 * Speeds up long values: if every match must contain some literal text, a value without it is rejected by a plain byte
 * search.
 */
export function withLiteralSearch(matcher: Matcher, tree: PatternNode): Matcher {
  const literal = toWtf8(requiredLiteral(itemsOf(tree)));
  if (literal.length === 0) return matcher;
  return {
    test: (text) => matcher.test(text),
    testBytes: (bytes, start, end) => matcher.testBytes(bytes, start, end),
    testSpans(spans, length, out) {
      if (!areLong(spans, length)) return matcher.testSpans(spans, length, out);
      const { bytes, starts, ends } = spans;
      for (let row = 0; row < length; row++) {
        const start = starts[row]!;
        if (start < 0) {
          out[row] = 2;
          continue;
        }
        const cell = Buffer.from(bytes.buffer, bytes.byteOffset + start, ends[row]! - start);
        out[row] = +(
          cell.includes(literal.length === 1 ? literal[0]! : literal) && matcher.testBytes(bytes, start, ends[row]!)
        );
      }
    },
  };
}

function areLong({ starts, ends }: Spans, length: number): boolean {
  let excess = 0;
  for (let row = 0; row < Math.min(length, SAMPLED_ROWS); row++) {
    if (starts[row]! >= 0) excess += ends[row]! - starts[row]! - LONG_BYTES;
  }
  return excess > 0;
}

function itemsOf(node: PatternNode): readonly PatternNode[] {
  if (node.kind === 'sequence' || (node.kind === 'choice' && node.items.length === 1))
    return node.items.flatMap(itemsOf);
  return [node];
}

/** The longest run of plain characters. A pattern tied to the start fails early by itself, so it gets none. */
function requiredLiteral(items: readonly PatternNode[]): string {
  const [first, second] = items;
  const skipsAnything = second?.kind === 'repeat' && second.item.kind === 'set' && second.item.source === ANY_CHARACTER;
  if (first?.kind === 'anchor' && first.anchor === 'textStart' && !skipsAnything) return '';
  const runs = [''];
  for (const item of items) {
    const digits = item.kind === 'set' && !item.ignoreCase ? /^\\u\{(\w+)\}$/.exec(item.source)?.[1] : undefined;
    if (digits === undefined) runs.push('');
    else runs[runs.length - 1] += String.fromCodePoint(Number.parseInt(digits, 16));
  }
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest));
}
