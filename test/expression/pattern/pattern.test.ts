import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TestError } from '../../../src/data/errors.js';
import { compileJavaScriptRegex, compileLike, compileRegex } from '../../../src/expression/pattern/pattern.js';
import { textColumn } from '../../../src/formats/text-column.js';

/** The matcher's answers, which must be the same through all three of its methods. */
function answers(matcher, texts) {
  const bytes = Buffer.from(texts.join(''));
  const starts = new Int32Array(texts.length + 1).fill(-1);
  const ends = new Int32Array(texts.length + 1);
  texts.forEach((text, row) => {
    starts[row] = row === 0 ? 0 : ends[row - 1];
    ends[row] = starts[row] + Buffer.byteLength(text);
  });
  const out = new Uint8Array(starts.length);
  matcher.testSpans({ bytes, starts, ends }, out.length, out);
  const results = texts.map((text) => matcher.test(text));
  expect([...out]).toEqual([...results.map(Number), 2]);
  expect(texts.map((_, row) => matcher.testBytes(bytes, starts[row], ends[row]))).toEqual(results);
  matcher.testSpans({ bytes, starts, ends }, out.length, out);
  expect([...out]).toEqual([...results.map(Number), 2]);
  return results;
}

function expectSplit(matcher, matching, others) {
  expect(answers(matcher, [...matching, ...others])).toEqual([...matching.map(() => true), ...others.map(() => false)]);
}

const textsOf = (...characters) =>
  fc.array(fc.string({ unit: fc.constantFrom(...characters), maxLength: 7 }), { minLength: 12, maxLength: 12 });

function patternsOf(atoms, anchors) {
  const repeat = fc.constantFrom('', '', '', '*', '+', '?', '*?', '{2}', '{0,2}', '{1,}');
  const joined = (...parts) => fc.tuple(...parts).map((pieces) => pieces.join(''));
  return fc.letrec((tie) => ({
    item: fc.oneof(
      { maxDepth: 2 },
      { weight: 8, arbitrary: joined(fc.constantFrom(...atoms), repeat) },
      { weight: 3, arbitrary: fc.constantFrom(...anchors) },
      { weight: 3, arbitrary: joined(fc.constantFrom('(', '(?:'), tie('pattern'), fc.constant(')'), repeat) },
      { weight: 1, arbitrary: joined(fc.constantFrom('(?=', '(?!', '(?<=', '(?<!'), tie('pattern'), fc.constant(')')) },
    ),
    pattern: fc
      .array(fc.array(tie('item'), { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 2 })
      .map((branches) => branches.map((items) => items.join('')).join('|')),
  })).pattern;
}

/** Tries each code point's start in turn, since an unanchored RegExp also tries the middle of a surrogate pair. */
const reference = (pattern, flags) => new RegExp(`^[^]*?(?:${pattern})`, flags);

describe('PostgreSQL regular expressions', () => {
  it.each([
    ['^\\d{5}$', '', ['12345'], ['1234', '12345\n', '١٢٣٤٥', '']],
    ['', '', ['', 'a'], []],
    ['^a.b$', '', ['a\nb', 'a😀b', 'aéb'], ['ab', 'aééb']],
    ['^[[:alpha:]]+$', '', ['Žluť', '日本'], ['a1', 'a b']],
    ['^[^[:digit:][:space:]]$', '', ['a', '\u00a0'], ['1', '\t']],
    ['^[]a-]+$', '', [']-a'], ['b']],
    ['^[\\w.-]+$', '', ['é_.-'], ['a b']],
    ['^[\\D]$', '', ['a'], ['1']],
    ['\\ycat\\y', '', ['a cat.', 'cat'], ['cats', 'écat']],
    ['\\bcat\\b', '', ['a cat.'], ['cats']],
    ['\\mcat|dog[[:>:]]', '', ['cats', 'hotdog'], ['scat', 'dogs']],
    ['^é[a-c]$', 'i', ['ÉB'], ['eb']],
    ['^[^a]$', 'i', ['b'], ['A']],
    ['^a$', 'ic', ['a'], ['A']],
    ['(?i)^a$', '', ['A'], ['b']],
    ['^(?i:a)b$', '', ['Ab'], ['AB']],
    ['^b.*c$', 'n', ['a\nbc\nd'], ['b\nc']],
    ['\\Ab[^x]\\Z', 'n', ['bc'], ['b\n', 'a\nbc']],
    ['^ a + # letters\n \\ b $', 'x', ['aa b'], ['aab']],
    ['a.(', 'q', ['xa.('], ['ab(']],
    ['^a{,2}}$', '', ['a{,2}}'], ['a']],
    ['^\\u00e9\\x41\\t\\U0001F600$', '', ['éA\t😀'], ['e']],
    ['^\\p{Greek}\\PL$', '', ['α1'], ['a1']],
    ['^(?=.*\\d)(?!.*admin).{4,}$', '', ['abc1'], ['abcd', 'admin1', 'a1']],
  ])('%s with flags "%s"', (pattern, flags, matching, others) => {
    expectSplit(compileRegex(pattern, flags), matching, others);
  });

  it.each([
    ['(a)\\1', '', /back-references/],
    ['(a', '', /never closed/],
    ['a)', '', /never opened/],
    ['[a', '', /never closed/],
    ['*a', '', /character 1: .*nothing to repeat/],
    ['a**', '', /nothing to repeat/],
    ['a{3,2}', '', /reversed/],
    ['[z-a]', '', /range/],
    ['[[:vowel:]]', '', /no known class/],
    ['\\q', '', /no known escape/],
    ['\\p{Nope}', '', /no Unicode property/],
    ['a\\', '', /ends with a backslash/],
    ['a(?i)b', '', /very start/],
    ['a', 'z', /no pattern flag/],
    ['((a{255}){255}){255}', '', /too large/],
    ['(){99999999999}', '', /too large/],
    ['('.repeat(300), '', /nested/],
  ])('refuses bad pattern %#', (pattern, flags, message) => {
    expect(() => compileRegex(pattern, flags)).toThrow(TestError);
    expect(() => compileRegex(pattern, flags)).toThrow(message);
  });

  it('compiles any text or refuses it with a TestError', () => {
    const unit = fc.constantFrom(...'()[]{}|\\^$.*+?-:=!<,019apxuUc😀');
    const property = fc.property(fc.string({ unit }), (pattern) => {
      try {
        answers(compileRegex(pattern, ''), ['', pattern]);
      } catch (error) {
        expect(error).toBeInstanceOf(TestError);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  it('agrees with RegExp where the two mean the same', () => {
    const patterns = patternsOf(['a', 'B', 'é', '日', '😀', '.', '[a-cÉ]', '[^b😀]', '\\d', '\\S'], ['^', '$']);
    const texts = textsOf(...'abBéÉ日😀1 \n');
    const property = fc.property(patterns, fc.constantFrom('', 'i'), texts, (pattern, flags, values) => {
      const expected = reference(pattern, `su${flags}`);
      expect(answers(compileRegex(pattern, flags), values)).toEqual(values.map((value) => expected.test(value)));
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });

  it('finishes on values that make a backtracking engine hang', () => {
    for (const pattern of ['^(a+)+$', '^(a|aa)*b', '^(?=(a*)*$)']) {
      expect(compileRegex(pattern, '').test(`${'a'.repeat(50_000)}!`)).toBe(false);
    }
  });

  it('stays right when the states outgrow their cache', () => {
    const values = fc.sample(fc.nat({ max: 2 ** 30 }).map(String), { seed: 3, numRuns: 500, unbiased: true });
    const texts = values.map((value) => Number(value).toString(2).replaceAll('0', 'é'));
    const expected = texts.map((text) => /1.{14}$/.test(text));
    expect(answers(compileRegex('1.{14}$', ''), texts)).toEqual(expected);
  });

  it('stays right with more letters than the table has columns', () => {
    const letters = Array.from({ length: 600 }, (_, index) => String.fromCodePoint(0x4e00 + index));
    expectSplit(
      compileRegex(`^${letters.join('')}$`, ''),
      [letters.join('')],
      [letters.with(-1, letters.at(-2)).join('')],
    );
  });

  it('reads a broken byte sequence as a replacement character, within its span', () => {
    const matcher = compileRegex('^\\ufffd+$', '');
    for (const bytes of [[0x80], [0xff], [0xe6, 0x97], [0xf7, 0xbf, 0xbf, 0xbf]]) {
      expect(matcher.testBytes(Uint8Array.from([...bytes, 0xa5]), 0, bytes.length)).toBe(true);
    }
  });
});

describe('JavaScript regular expressions', () => {
  it('agree with RegExp', () => {
    const atoms = ['a', 'é', '\\uD83D\\uDE00', '.', '[^]', '[]', '\\w', '\\W', '\\s', '[^\\w\\n]', '\\p{L}', '\\x61'];
    const texts = textsOf(...'abé😀1 \n\r\u00a0');
    const property = fc.property(patternsOf(atoms, ['^', '$', '\\b', '\\B']), texts, (pattern, values) => {
      const expected = reference(pattern, 'u');
      expect(answers(compileJavaScriptRegex(pattern), values)).toEqual(values.map((value) => expected.test(value)));
    });
    fc.assert(property, { seed: 4, numRuns: 500 });
  });
});

describe('LIKE', () => {
  it.each([
    ['a%', '\\', false, ['a', 'a\nb'], ['ba', 'A']],
    ['%é_', '\\', true, ['xÉ😀'], ['é', 'éab']],
    ['100\\%', '\\', false, ['100%'], ['1000']],
    ['a\\_', '', false, ['a\\b'], ['a_']],
    ['%%_', '%', false, ['%a'], ['aa']],
    ['.*', '\\', false, ['.*'], ['a']],
    ['', '\\', false, [''], ['a']],
    ['%', '\\', false, ['', 'a'], []],
  ])('%s', (pattern, escapeCharacter, ignoreCase, matching, others) => {
    expectSplit(compileLike(pattern, escapeCharacter, ignoreCase), matching, others);
  });

  it('refuses a dangling or long escape', () => {
    expect(() => compileLike('a\\', '\\', false)).toThrow(/ends with its escape/);
    expect(() => compileLike('a', '!!', false)).toThrow(/one character/);
  });
});

it.each(['^[a-zé€]+$', 'ж.€', '^.{3}$', '[^é]😀$'])('matches %s on many rows beyond ASCII as RegExp does', (source) => {
  const cell = fc.string({ unit: fc.constantFrom(...'abéж€😀'), minLength: 1, maxLength: 4 });
  const matcher = compileRegex(source, '');
  // The first batch fills the table, and the kernels decide most of the second.
  for (const seed of [1, 2]) {
    const cells = fc.sample(cell, { seed, numRuns: 600 });
    const out = new Uint8Array(cells.length);
    matcher.testSpans(textColumn(cells).spans(), cells.length, out);
    expect([...out]).toEqual(cells.map((text) => +new RegExp(source, 'u').test(text)));
  }
});
