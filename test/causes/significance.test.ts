import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrequentValues } from '../../src/causes/frequent-values.js';
import { isUnlikelyRun, logUpperTail, strengthOf } from '../../src/causes/significance.js';
import { percent } from '../../src/causes/wording.js';

function choose(n, k) {
  let result = k > n ? 0n : 1n;
  for (let i = 1; i <= k; i++) result = (result * BigInt(n - k + i)) / BigInt(i);
  return result;
}

test('the tail is that of exact arithmetic', () => {
  const cases = fc.tuple(fc.integer({ min: 2, max: 300 }), fc.nat(), fc.nat(), fc.nat());
  fc.assert(
    fc.property(cases, ([total, a, b, c]) => {
      const [marked, drawn] = [1 + (a % total), 1 + (b % total)];
      const [least, most] = [Math.ceil((marked * drawn) / total), Math.min(marked, drawn)];
      const hits = least + (c % (most - least + 1));
      let ways = 0n;
      for (let k = hits; k <= most; k++) ways += choose(marked, k) * choose(total - marked, drawn - k);
      expect(logUpperTail(hits, marked, drawn, total)).toBeCloseTo(
        Math.log(Number(ways) / Number(choose(total, drawn))),
        7,
      );
    }),
    { seed: 1 },
  );
});

test('a cause must be both unlikely and large', () => {
  const draw = (failing, groupSize = 1) => ({ records: 1_000_000, failing, groupSize });
  expect(strengthOf(17, 200_000, draw(17), 10)).toBeGreaterThan(0);
  expect(strengthOf(4, 200_000, draw(4), 10)).toBeUndefined();
  expect(strengthOf(25_000, 200_000, draw(100_000), 10)).toBeUndefined();
  expect(strengthOf(100, 700_000, draw(100), 10)).toBeGreaterThan(0);
  // More columns are more chances.
  expect(strengthOf(6, 200_000, draw(6), 5)).toBeGreaterThan(0);
  expect(strengthOf(6, 200_000, draw(6), 500)).toBeUndefined();
  expect(strengthOf(8, 200_000, draw(8), 10)).toBeGreaterThan(0);
  expect(strengthOf(8, 200_000, draw(8, 2), 10)).toBeUndefined();
});

test('a run is judged by how common failures are', () => {
  expect(isUnlikelyRun(4, { records: 10_000, failing: 10, groupSize: 1 })).toBe(true);
  expect(isUnlikelyRun(12, { records: 10_000, failing: 5000, groupSize: 1 })).toBe(false);
});

test('a frequent value survives among any number of rare ones', () => {
  const frequent = new FrequentValues();
  for (let index = 0; index < 10_000; index++) frequent.add(index < 1000 ? 'early' : `rare ${index}`);
  expect(frequent.countedAtLeast(400)).toEqual(['early']);
});

test('a percentage is never rounded to none or all', () => {
  expect([0, 0.00001, 0.0333, 0.2, 0.999, 1].map(percent)).toEqual(['0%', '<0.01%', '3.3%', '20%', '>99%', '100%']);
});
