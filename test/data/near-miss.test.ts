import { expect, it } from 'vitest';
import { nearMiss } from '../../src/data/near-miss.js';

const ACCEPTED = ['placed', 'on hold', 'café'];

it.each([
  ['Placed', "differs from 'placed' only in letter case"],
  [' placed\t', "differs from 'placed' only in surrounding spaces"],
  ['PLACED ', "differs from 'placed' only in surrounding spaces and letter case"],
  ['on\u00a0hold', "differs from 'on hold' only in no-break spaces"],
  ['placed\u00a0', "differs from 'placed' only in no-break spaces and surrounding spaces"],
  ['\ufeffplaced', "differs from 'placed' only in invisible characters"],
  ['cafe\u0301', "differs from 'café' only in Unicode form"],
  ['cafe', undefined],
  ['placed', undefined],
])('names how %j misses', (value, expected) => {
  expect(nearMiss(value, ACCEPTED)).toBe(expected);
});
