import { ANY_CHARACTER, type Anchor } from './pattern-tree.js';

/**
 * How PostgreSQL's and JavaScript's regular expressions differ. Each class is written as the inside of JavaScript
 * brackets.
 */
export interface Flavor {
  readonly dot: string;
  /** By the letter of the escape: `d`, `s` and `w`. */
  readonly shorthands: Readonly<Record<string, string>> & { readonly w: string };
  readonly anchors: Readonly<Record<string, Anchor>>;
  /**
   * POSIX classes such as `[:alpha:]`. In a flavor that has them, a leading `]` in brackets is a member, and `\x` takes
   * any number of digits.
   */
  readonly posixClasses?: ReadonlyMap<string, string>;
}

const LETTER_OR_DIGIT = '\\p{Alphabetic}\\p{Nd}';
const NO_BREAK = '\\u00a0\\u2007\\u202f';
const SPACE = ' \\t-\\r\\u2028\\u2029\\u1680\\u2000-\\u2006\\u2008-\\u200a\\u205f\\u3000';
const VISIBLE = `\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}${NO_BREAK}`;

/** PostgreSQL in a UTF-8 locale: `é` is a letter, and a no-break space is no space. */
export const POSTGRES: Flavor = {
  dot: ANY_CHARACTER,
  shorthands: { d: '0-9', s: SPACE, w: `${LETTER_OR_DIGIT}_` },
  anchors: {
    A: 'textStart',
    Z: 'textEnd',
    z: 'textEnd',
    m: 'wordStart',
    M: 'wordEnd',
    y: 'boundary',
    Y: 'noBoundary',
    // PostgreSQL reads `\b` as a backspace, which nobody means and which would never match.
    b: 'boundary',
    B: 'noBoundary',
  },
  posixClasses: new Map([
    ['alnum', LETTER_OR_DIGIT],
    ['alpha', '\\p{Alphabetic}'],
    ['ascii', '\\x00-\\x7f'],
    ['blank', ' \\t'],
    ['cntrl', '\\p{Cc}'],
    ['digit', '0-9'],
    ['graph', VISIBLE],
    ['lower', '\\p{Lowercase}'],
    ['print', `${VISIBLE}\\p{Zs}`],
    ['punct', `\\p{P}\\p{S}${NO_BREAK}`],
    ['space', SPACE],
    ['upper', '\\p{Uppercase}'],
    ['word', `${LETTER_OR_DIGIT}_`],
    ['xdigit', '0-9A-Fa-f'],
  ]),
};

/** ECMAScript with the `u` flag, which JSON Schema prescribes. */
export const JAVASCRIPT: Flavor = {
  dot: '.',
  shorthands: { d: '0-9', s: '\\s', w: '\\w' },
  anchors: { b: 'boundary', B: 'noBoundary' },
};
