import { POSTGRES } from '../expression/pattern/flavors.js';
import type { PatternNode } from '../expression/pattern/pattern-tree.js';
import { codePointRanges } from './code-points.js';

const NO_WORD = `[^${POSTGRES.shorthands.w}]`;

const ENDS = [
  { place: 0, word: 'wordStart', text: 'textStart' },
  { place: -1, word: 'wordEnd', text: 'textEnd' },
] as const;

type End = (typeof ENDS)[number];

/**
 * RE2's `\b` knows only ASCII, so it finds `\bcat\b` in "caté". At either end of a pattern nothing else needs the
 * neighbouring character, so a word's boundary can match that character instead.
 */
export function withoutOuterBoundaries(pattern: PatternNode): PatternNode {
  return ENDS.reduce(replaceAt, pattern);
}

function replaceAt(node: PatternNode, end: End): PatternNode {
  if (node.kind === 'choice') return { ...node, items: node.items.map((item) => replaceAt(item, end)) };
  if (node.kind !== 'sequence' || node.items.length === 0) return node;
  const outer = node.items.at(end.place)!;
  const isBoundary = outer.kind === 'anchor' && (outer.anchor === 'boundary' || outer.anchor === end.word);
  const neighbour: PatternNode = {
    kind: 'choice',
    items: [
      { kind: 'anchor', anchor: end.text },
      { kind: 'set', source: NO_WORD, ignoreCase: false },
    ],
  };
  const inner = node.items.toSpliced(end.place, 1).at(end.place);
  const replaced = isBoundary && endsInWord(inner, end) ? neighbour : replaceAt(outer, end);
  return { ...node, items: node.items.with(end.place, replaced) };
}

/** Whether all that the node matches has a word character at that end. */
function endsInWord(node: PatternNode | undefined, end: End): boolean {
  switch (node?.kind) {
    case 'set':
      return codePointRanges(`(?=${node.source})${NO_WORD}`) === '';
    case 'sequence':
      return endsInWord(node.items.at(end.place), end);
    case 'choice':
      return node.items.every((item) => endsInWord(item, end));
    case 'repeat':
      return node.min > 0 && endsInWord(node.item, end);
    default:
      return false;
  }
}
