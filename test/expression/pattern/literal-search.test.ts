import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileLike, compileRegex } from '../../../src/expression/pattern/pattern.js';
import { textColumn } from '../../../src/formats/text-column.js';

const PATTERNS = ['<[a-z]+>', 'é<b', 'a?b>', '(ab|é)<', 'ab*', '^.*<a', '(?i)AB<', 'a(?=b)', '<$'];
const matchers = [
  ...PATTERNS.map((pattern) => compileRegex(pattern, '')),
  compileLike('%é_<%', '', false),
  compileLike('%AB%', '', true),
];

test('long values match in bulk as they do one by one', () => {
  const value = fc.string({ unit: fc.constantFrom(...'ab<>é'), maxLength: 6 }).map((text) => 'ж'.repeat(80) + text);
  const property = fc.property(fc.array(fc.option(value), { minLength: 1 }), (cells) => {
    for (const matcher of matchers) {
      const out = new Uint8Array(cells.length);
      matcher.testSpans(textColumn(cells).spans(), cells.length, out);
      expect([...out]).toEqual(cells.map((cell) => (cell === null ? 2 : +matcher.test(cell))));
    }
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});
