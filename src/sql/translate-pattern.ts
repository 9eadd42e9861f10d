import { TestError } from '../data/errors.js';
import { POSTGRES } from '../expression/pattern/flavors.js';
import { parseRegex } from '../expression/pattern/parse-regex.js';
import { ANY_CHARACTER, type Anchor, type PatternNode } from '../expression/pattern/pattern-tree.js';
import { codePointRanges } from './code-points.js';

type Library = 're2' | 'java';

const RE2_ANCHORS: Readonly<Partial<Record<Anchor, string>>> = {
  textStart: '^',
  textEnd: '\\z',
  lineStart: '(?m:^)',
  lineEnd: '(?m:$)',
  boundary: '\\b',
  noBoundary: '\\B',
};

const ANCHORS: Readonly<Record<Library, typeof RE2_ANCHORS>> = {
  re2: RE2_ANCHORS,
  java: {
    textStart: '^',
    textEnd: '\\z',
    lineStart: '(?<![^\\n])',
    lineEnd: '(?![^\\n])',
    boundary: '(?U:\\b)',
    noBoundary: '(?U:\\B)',
    wordStart: '(?U:\\b(?=\\w))',
    wordEnd: '(?U:\\b(?<=\\w))',
  },
};

/** RE2 knows general categories, but no derived properties. */
const RE2_PROPERTIES: Readonly<Record<string, string>> = { Alphabetic: 'L', Lowercase: 'Ll', Uppercase: 'Lu' };

/** The inside of brackets: the nearest category, and what the property has beyond it, such as vowel signs. */
function re2Members(property: string): string {
  const category = RE2_PROPERTIES[property];
  return `\\p{${category}}${codePointRanges(`(?!\\p{${category}})\\p{${property}}`)}`;
}

/** The database would refuse the pattern as written too. */
export class UnsupportedPattern extends TestError {}

export function refusePattern(pattern: string, feature: string): never {
  throw new UnsupportedPattern(
    `the pattern '${pattern}' needs ${feature}, which this database's regular expressions lack`,
  );
}

/**
 * Writes a PostgreSQL regular expression for another library, whose `$`, `.`, `\w` and classes mean other things.
 * @param replaces What it matches will be replaced, so it must not take in the characters beside a word.
 */
export function translatePattern(pattern: string, flags: string, library: Library, replaces = false): string {
  const characters = (source: string): string =>
    source
      .replaceAll(/\\u(?:\{([\da-f]+)\}|([\da-f]{4}))/g, (_, braced?: string, plain?: string) => {
        const character = String.fromCodePoint(Number.parseInt(braced ?? plain!, 16));
        return /[\w@]/.test(character) ? character : `\\x{${braced ?? plain}}`;
      })
      .replaceAll(/\\([pP])\{(?:\w+=)?(\w+)\}/g, (_, sign: string, name: string) => {
        if (library === 'java') return `\\${sign}{Is${name}}`;
        if (!RE2_PROPERTIES[name]) return `\\${sign}{${name}}`;
        const members = sign === 'p' ? re2Members(name) : codePointRanges(`\\P{${name}}`);
        return source.startsWith('[') ? members : `[${members}]`;
      });

  const set = (source: string): string => {
    if (source === ANY_CHARACTER) return '(?s:.)';
    const excluded = /^\(\?!(.*)\)\[\^\]$/.exec(source)?.[1];
    const members = (excluded ?? source).split('|').map(characters);
    if (excluded === undefined && members.length === 1) return members[0]!;
    if (!members.some((member) => member.startsWith('[^'))) {
      return `[${excluded === undefined ? '' : '^'}${members.map((member) => member.replace(/^\[(.*)\]$/, '$1')).join('')}]`;
    }
    if (excluded === undefined) return `(?:${members.join('|')})`;
    if (library === 'java') return `(?:(?!${members.join('|')})(?s:.))`;
    return `[${codePointRanges(source) || '^\\x{0}-\\x{10ffff}'}]`;
  };

  const write = (node: PatternNode): string => {
    switch (node.kind) {
      case 'set':
        return node.ignoreCase ? `(?${library === 'java' ? 'iu' : 'i'}:${set(node.source)})` : set(node.source);
      case 'anchor':
        return ANCHORS[library][node.anchor] ?? refusePattern(pattern, 'the start or end of a word');
      case 'sequence':
        return node.items.map(write).join('');
      case 'choice':
        return `(?:${node.items.map(write).join('|')})`;
      case 'repeat':
        return `${write(node.item)}{${node.min},${Number.isFinite(node.max) ? node.max : ''}}`;
      case 'look':
        if (library === 're2') refusePattern(pattern, 'looking ahead or behind');
        return `(?:(?${node.ahead ? '' : '<'}${node.negated ? '!' : '='}${write(node.item)}))`;
    }
  };
  const tree = parseRegex(pattern, flags, POSTGRES);
  return write(library === 're2' && !replaces ? withoutOuterBoundaries(tree) : tree);
}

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
