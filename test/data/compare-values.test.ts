import { expect, it } from 'vitest';
import { compareValues, valueKey } from '../../src/data/compare-values.js';
import { Decimal } from '../../src/data/decimal.js';
import { Interval, Moment } from '../../src/data/value.js';

/** Each is a list of groups of equal values, in rising order. */
const LADDERS = {
  numbers: [
    [Number.NEGATIVE_INFINITY],
    [new Decimal(-15n, 1), -1.5],
    [0n, -0, new Decimal(0n, 3)],
    [1e-7, new Decimal(10n, 8)],
    [10n, 10, new Decimal(1000n, 2)],
    [9007199254740992n],
    [9007199254740993n, new Decimal(90071992547409930n, 1)],
    [1e21, 10n ** 21n],
    [Number.POSITIVE_INFINITY],
    [Number.NaN],
  ],
  text: [[''], ['007'], ['7'], ['Z'], ['a'], ['ab'], ['\ufffd'], ['😀'], ['😁']],
  booleans: [[false], [true]],
  moments: [[new Moment('date', 0n), new Moment('timestamp', 0n)], [new Moment('timestamp', 1n)]],
  intervals: [[new Interval(0, 29, 1n)], [new Interval(1, 0, 0n), new Interval(0, 30, 0n)]],
};

it.each(Object.entries(LADDERS))('orders and keys %s', (_, groups) => {
  const ranked = groups.flatMap((group, rank) => group.map((value) => [value, rank]));
  for (const [a, rankOfA] of ranked) {
    for (const [b, rankOfB] of ranked) {
      expect(compareValues(a, b)).toBe(Math.sign(rankOfA - rankOfB));
      expect(valueKey(a) === valueKey(b)).toBe(rankOfA === rankOfB);
    }
  }
});

it('keeps text apart from what it spells', () => {
  expect(new Set([null, 'null', true, 'true', 1n, '1'].map(valueKey)).size).toBe(6);
});
