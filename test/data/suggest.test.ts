import { expect, it } from 'vitest';
import { nearest } from '../../src/data/suggest.js';

it.each([
  ['not_nul', 'not_null'],
  ['NotNull', 'not_null'],
  ['uniqeu', 'unique'],
  ['di', 'id'],
  ['z', undefined],
  ['freshness', undefined],
])('suggests for %s', (word, expected) => {
  expect(nearest(word, ['x', 'id', 'unique', 'not_null'])).toBe(expected);
});
