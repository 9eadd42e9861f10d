import { TestError } from '../../data/errors.js';
import { PatternCursor } from './cursor.js';
import type { Flavor } from './flavors.js';
import { parseBrackets, parseEscape, sourceOf } from './parse-characters.js';
import { literalNode, type PatternNode } from './pattern-tree.js';

const MAX_DEPTH = 200;

interface Mode {
  readonly ignoreCase?: boolean;
  readonly dotSkipsNewline?: boolean;
  readonly lineAnchors?: boolean;
  readonly expanded?: boolean;
  readonly literal?: boolean;
}

/** PostgreSQL's flags. `e` and `g` change nothing about whether there is a match. */
const FLAGS: Readonly<Record<string, Mode>> = {
  i: { ignoreCase: true },
  c: { ignoreCase: false },
  n: { dotSkipsNewline: true, lineAnchors: true },
  m: { dotSkipsNewline: true, lineAnchors: true },
  p: { dotSkipsNewline: true, lineAnchors: false },
  w: { dotSkipsNewline: false, lineAnchors: true },
  s: { dotSkipsNewline: false, lineAnchors: false },
  x: { expanded: true },
  t: { expanded: false },
  q: { literal: true },
  e: {},
  g: {},
};

function withFlags(mode: Mode, flags: string): Mode {
  const unknown = [...flags].find((flag) => !FLAGS[flag]);
  if (unknown) throw new TestError(`'${unknown}' is no pattern flag. Use ${Object.keys(FLAGS).join(', ')}.`);
  return Object.assign({}, mode, ...[...flags].map((flag) => FLAGS[flag]));
}

export function parseRegex(pattern: string, flags: string, flavor: Flavor): PatternNode {
  return new RegexParser(new PatternCursor(pattern), flavor, withFlags({}, flags)).parse();
}

class RegexParser {
  private depth = 0;

  constructor(
    private readonly cursor: PatternCursor,
    private readonly flavor: Flavor,
    private mode: Mode,
  ) {}

  parse(): PatternNode {
    const { cursor } = this;
    if (!this.mode.literal) this.mode = withFlags(this.mode, cursor.take(/^\(\?([a-z]+)\)/)?.[1] ?? '');
    if (this.mode.literal) {
      return { kind: 'sequence', items: [...cursor.take(/^.*/s)![0]].map((character) => this.literal(character)) };
    }
    const tree = this.choice();
    return cursor.take(/^\)/) ? cursor.fail('a ) was never opened; write \\) for the character itself') : tree;
  }

  private choice(): PatternNode {
    const items = [this.sequence()];
    while (this.cursor.take(/^\|/)) items.push(this.sequence());
    return { kind: 'choice', items };
  }

  private sequence(): PatternNode {
    const items: PatternNode[] = [];
    this.skipComments();
    while (this.cursor.sees(/^[^|)]/)) {
      const item = this.atom();
      this.skipComments();
      items.push(item.kind === 'anchor' ? item : this.repeated(item));
      this.skipComments();
    }
    return { kind: 'sequence', items };
  }

  private skipComments(): void {
    this.cursor.take(this.mode.expanded ? /^(?:\s|#.*|\(\?#[^)]*\))*/ : /^(?:\(\?#[^)]*\))*/);
  }

  /** A lazy repeat matches the same values as a greedy one. */
  private repeated(item: PatternNode): PatternNode {
    const match = this.cursor.take(/^(?:([*+?])|\{(\d+)(?:,(\d*))?\})\??/);
    if (match === null) return item;
    const [, sign, low = sign === '+' ? '1' : '0', high = sign ? '' : low] = match;
    const min = Number(low);
    const max = sign === '?' ? 1 : Number(high || Number.POSITIVE_INFINITY);
    return min <= max ? { kind: 'repeat', item, min, max } : this.cursor.fail('the bounds of a repeat are reversed');
  }

  private atom(): PatternNode {
    const { cursor, flavor, mode } = this;
    const word = flavor.posixClasses && cursor.take(/^\[\[:([<>]):\]\]/);
    if (word) return { kind: 'anchor', anchor: word[1] === '<' ? 'wordStart' : 'wordEnd' };
    if (cursor.take(/^(?:[*+?]|\{(?=\d))/)) {
      cursor.fail('a repeat is malformed or has nothing to repeat; put \\ before a character meant as itself');
    }
    const character = cursor.next('it ends too early');
    switch (character) {
      case '(':
        return this.group();
      case '[':
        return this.set(parseBrackets(cursor, flavor, mode.dotSkipsNewline === true));
      case '.':
        return this.set(mode.dotSkipsNewline ? '[^\\n]' : flavor.dot);
      case '^':
        return { kind: 'anchor', anchor: mode.lineAnchors ? 'lineStart' : 'textStart' };
      case '$':
        return { kind: 'anchor', anchor: mode.lineAnchors ? 'lineEnd' : 'textEnd' };
      case '\\': {
        const letter = cursor.take(new RegExp(`^[${Object.keys(flavor.anchors).join('')}]`))?.[0];
        if (letter !== undefined) return { kind: 'anchor', anchor: flavor.anchors[letter]! };
        return this.set(sourceOf(parseEscape(cursor, flavor)));
      }
      default:
        return this.literal(character);
    }
  }

  private group(): PatternNode {
    const { cursor, mode } = this;
    if (++this.depth > MAX_DEPTH) cursor.fail(`groups are nested more than ${MAX_DEPTH} deep`);
    const [, behind, look, flags = ''] = cursor.take(/^\?(?:(<?)([=!])|([a-z]*):|P?<\w+>)/) ?? [];
    if (cursor.sees(/^\?/)) cursor.fail('this kind of group is not known; flags such as (?i) go at the very start');
    this.mode = withFlags(mode, flags);
    const item = this.choice();
    if (!cursor.take(/^\)/)) cursor.fail('a ( is never closed; write \\( for the character itself');
    this.mode = mode;
    this.depth--;
    return look ? { kind: 'look', item, ahead: !behind, negated: look === '!' } : item;
  }

  private set(source: string): PatternNode {
    return { kind: 'set', source, ignoreCase: this.mode.ignoreCase === true };
  }

  private literal(character: string): PatternNode {
    return literalNode(character, this.mode.ignoreCase === true);
  }
}
