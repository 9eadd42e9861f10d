import { POSTGRES } from '../../expression/pattern/flavors.js';
import { parseRegex } from '../../expression/pattern/parse-regex.js';
import type { Anchor, PatternNode } from '../../expression/pattern/pattern-tree.js';
import { type CodePointRange, rangesOf } from '../../sql/code-points.js';
import { refusePattern, withoutOuterBoundaries } from '../../sql/translate-pattern.js';

const ANCHORS: Readonly<Partial<Record<Anchor, string>>> = {
  textStart: '^',
  textEnd: '$',
  lineStart: '^',
  lineEnd: '$',
  boundary: '\\b',
  noBoundary: '\\B',
};

/** Characters that mean something in brackets, in an order in which none does. Libraries differ on one backslash. */
const IN_BRACKETS = { ']': ']', '\\': '\\\\', '[': '[', '^': '^', '-': '-' };

/**
 * Writes a PostgreSQL regular expression for REGEXP_LIKE, which matches whole values. Snowflake documents only POSIX's
 * extended syntax, with an ASCII `\w`, so each class and each letter of either case is spelt out as its characters.
 */
export function snowflakePattern(pattern: string, flags: string): { pattern: string; parameters: string } {
  const anchors = new Set<Anchor>();
  const write = (node: PatternNode): string => {
    switch (node.kind) {
      case 'set':
        return characters(node.source, node.ignoreCase);
      case 'anchor':
        anchors.add(node.anchor);
        return ANCHORS[node.anchor] ?? refusePattern(pattern, 'the start or end of a word');
      case 'sequence':
        // An empty pattern matches nothing there, and an empty group everywhere.
        return node.items.map(write).join('') || '()';
      case 'choice':
        return `(${node.items.map(write).join('|')})`;
      case 'repeat':
        return `${write(node.item)}{${node.min},${Number.isFinite(node.max) ? node.max : ''}}`;
      case 'look':
        return refusePattern(pattern, 'looking ahead or behind');
    }
  };
  const written = write(withoutOuterBoundaries(parseRegex(pattern, flags, POSTGRES)));
  const byLine = anchors.has('lineStart') || anchors.has('lineEnd');
  if (byLine && (anchors.has('textStart') || anchors.has('textEnd')))
    refusePattern(pattern, 'the ends of both a line and the whole text');
  return { pattern: `.*${written}.*`, parameters: byLine ? 'sm' : 's' };
}

function characters(source: string, ignoreCase: boolean): string {
  const ranges = rangesOf(source, ignoreCase);
  // NUL may end a pattern early, so a set that has it is written by what it lacks.
  if (ranges.length === 0 || ranges[0]![0] === 0) {
    const others = rangesOf(`(?!${source})[^]`, ignoreCase);
    if (others.length === 0) return '.';
    return ranges.length === 0 ? '(.\\b\\B)' : `[^${members(others)}]`;
  }
  const [[first, last]] = ranges as [CodePointRange];
  if (ranges.length === 1 && first === last) return String.fromCodePoint(first).replace(/[\\^$.|?*+()[{]/, '\\$&');
  const inside = members(ranges);
  return inside === '^-' ? '[-^]' : `[${inside}]`;
}

function members(ranges: readonly CodePointRange[]): string {
  const special = new Set<string>();
  const takeSpecial = (code: number): boolean => {
    const character = String.fromCodePoint(code);
    return character in IN_BRACKETS && special.add(character).size > 0;
  };
  const plain = ranges.map(([first, last]) => {
    let [low, high] = [first, last];
    while (low <= high && takeSpecial(low)) low++;
    while (low <= high && takeSpecial(high)) high--;
    if (low > high) return '';
    return low === high ? String.fromCodePoint(low) : `${String.fromCodePoint(low)}-${String.fromCodePoint(high)}`;
  });
  const [closing, ...rest] = Object.entries(IN_BRACKETS).map(([character, written]) =>
    special.has(character) ? written : '',
  );
  return [closing, ...plain, ...rest].join('');
}
