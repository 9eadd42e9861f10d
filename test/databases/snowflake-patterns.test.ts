import fc from 'fast-check';
import { expect, it } from 'vitest';
import { snowflakePattern } from '../../src/databases/snowflake/pattern.js';
import { compileRegex } from '../../src/expression/pattern/pattern.js';

/** What Snowflake documents: POSIX's extended syntax, in which `]` may come first in brackets, and `\b` and `\B`. */
const DOCUMENTED =
  /\[\^?\]?[^\]]*\]|\\[\\^$.|?*+()[{bB]|\{\d+,\d*\}(?![?*+{])|\((?![?|])|\|(?![|)])|\.\*|[^\\[{*+?(|]/gsu;

/** Matches as REGEXP_LIKE does: the whole value. A backslash in brackets is a member in POSIX, and an escape in Perl. */
function regexpLike(text: string, { pattern, parameters }, backslash: 'member' | 'escape'): boolean {
  const tokens = pattern.match(DOCUMENTED);
  expect(tokens.join('')).toBe(pattern);
  const source = tokens.map((token) => {
    if (token === '^' || token === '$')
      return parameters.includes('m') ? `(?${token === '^' ? '<' : ''}![^\\n])` : token;
    if (!token.startsWith('[')) return token.replace(/^[\]}]$/, '\\$&');
    return `${token.slice(0, -1).replaceAll(backslash === 'member' ? /[\\\]]/g : /\]/g, '\\$&')}]`;
  });
  return new RegExp(`^${source.join('')}$`, 'su').test(text);
}

it.each([
  ['^(?:ab|c)+?$', '', '.*(^(ab|c){1,}$).*', 's'],
  ['\\d{3}\\.', '', '.*([0-9]{3,3}\\.).*', 's'],
  ['ab', 'i', '.*([Aa][Bb]).*', 's'],
  ['(?i)é', '', '.*([Éé]).*', 's'],
  ['a.b', 'n', '.*(a[^\n]b).*', 's'],
  ['^a$', 'n', '.*(^a$).*', 'sm'],
  ['a+', 'q', '.*a\\+.*', 's'],
  ['', '', '.*(()).*', 's'],
  ['a|', '', '.*(a|()).*', 's'],
  ['[-a\\]\\\\^]', '', '.*([]a\\\\^-]).*', 's'],
  ['a\\y.', '', '.*(a\\b.).*', 's'],
])('writes %s with the flags "%s" in POSIX', (written, flags, pattern, parameters) => {
  expect(snowflakePattern(written, flags)).toEqual({ pattern, parameters });
});

it.each([
  ['^(?!0)\\d+$', '', 'looking ahead or behind'],
  ['(?<=a)b', '', 'looking ahead or behind'],
  ['a.\\mb', '', 'the start or end of a word'],
  ['^a\\Z', 'n', 'the ends of both a line and the whole text'],
  ['(a)\\1', '', 'back-references'],
])('refuses %s', (pattern, flags, reason) => {
  expect(() => snowflakePattern(pattern, flags)).toThrow(reason);
});

it('finds a word beside letters that are not ASCII', () => {
  const found = (text: string) => regexpLike(text, snowflakePattern('\\ycat\\y', ''), 'escape');
  expect(['a cat.', 'cat', 'caté', 'écat'].map(found)).toEqual([true, true, false, false]);
});

it('matches what a stream matches, however a backslash in brackets is read', () => {
  const atom = fc.constantFrom(
    ...String.raw`a K é 😀 . \. \\ \] } \{ - \d \D \s \S \w \W \n \0 \p{Lu} [[:upper:]] [^a] [\^-] [Z-\]] [\\-a] [^\]\\] [+--] [\[.] [^\d\D] (?:a|) (a|\\)`.split(
      ' ',
    ),
  );
  const piece = fc.tuple(atom, fc.constantFrom('', '', '*', '+?', '?', '{2}')).map((parts) => parts.join(''));
  const pattern = fc
    .tuple(fc.constantFrom('', '^'), fc.array(piece, { maxLength: 3 }), fc.constantFrom('', '$', '|^$'))
    .map((parts) => parts.flat().join(''));
  const text = fc.string({ unit: fc.constantFrom(...'aAkKéÉ😀.\\]}{[^-,_7 \n\0\u00a0'), maxLength: 3 });
  fc.assert(
    fc.property(pattern, fc.constantFrom('', 'i', 'n'), fc.array(text, { minLength: 8 }), (written, flags, texts) => {
      const [ours, theirs] = [compileRegex(written, flags), snowflakePattern(written, flags)];
      for (const backslash of ['member', 'escape'] as const)
        expect(texts.map((each) => regexpLike(each, theirs, backslash))).toEqual(texts.map((each) => ours.test(each)));
    }),
    { seed: 15, numRuns: 150 },
  );
});
