import { expect, onTestFinished, test } from 'vitest';
import { SharedStrings } from '../../../src/formats/xlsx/shared-strings.js';

test('strings that do not fit in memory come back from disk, in any order', () => {
  const strings = new SharedStrings(1000);
  onTestFinished(() => strings.close());
  const texts = Array.from({ length: 20_011 }, (_, at) =>
    at % 7 === 0 ? '' : `"${at}\n\ud800é${'x'.repeat(at % 300)}`,
  );
  for (const text of texts) strings.add(text);
  const order = [...texts.keys(), ...texts.slice(0, 3000).map((_, at) => (at * 7919) % texts.length)];
  expect(order.filter((at) => strings.at(at) !== texts[at])).toEqual([]);
  expect([-1, 20.5, 5000.5, Number.NaN, texts.length].map((at) => strings.at(at))).toEqual(Array(5).fill(undefined));
});
