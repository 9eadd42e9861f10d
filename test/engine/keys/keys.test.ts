import { expect, onTestFinished, test } from 'vitest';
import { HASH, KEY, sealEntry } from '../../../src/engine/keys/key-entry.js';
import { KeyIndex } from '../../../src/engine/keys/key-index.js';
import { KeyLog } from '../../../src/engine/keys/key-log.js';
import { rowsMissingFrom, toKeySet } from '../../../src/engine/keys/key-set.js';
import { Scratch } from '../../../src/engine/spill/scratch.js';

/** One entry for each key, a list of words. Every hash is put in one partition, with only `hashes` values. */
function entriesOf(keys, hashes) {
  const words = new Int32Array(keys.reduce((sum, key) => sum + key.length + KEY + 1, 0));
  let at = 0;
  for (const [row, key] of keys.entries()) {
    words.set(key, at + KEY);
    const next = sealEntry(words, at, at + KEY + key.length, row);
    words[at + HASH] = (words[at + HASH] >>> 0) % hashes;
    at = next;
  }
  return words.subarray(0, at);
}

function scratchOf(allowance) {
  const scratch = new Scratch(allowance);
  onTestFinished(() => scratch.release());
  return scratch;
}

const range = (from, to) => Array.from({ length: to - from }, (_, place) => [from + place]);
const long = (last) => [...new Array(70_000).fill(1), last];
const SETTINGS = [
  ['in memory', 2 ** 30],
  ['on disk', 1],
];

test.each(SETTINGS)('colliding hashes and very long keys are told apart %s', (_, allowance) => {
  const scratch = scratchOf(allowance);
  const log = new KeyLog(scratch);
  const batches = [
    [...range(0, 9000), long(1), long(2)],
    [[9000], [17], long(2), [17]],
  ];
  for (const [batch, keys] of batches.entries()) {
    log.append(entriesOf(keys, 4099), batch);
    scratch.rebalance();
  }
  const repeated = new Set();
  let distinct = 0;
  for (const _ of log.slices((batch, row) => repeated.add(`${batch}:${row}`)));
  for (const { table } of log.slices()) distinct += table.size;
  expect([...repeated].sort()).toEqual(['0:17', '0:9001', '1:1', '1:2', '1:3']);
  expect(distinct).toBe(9003);

  const set = toKeySet(log, scratch);
  expect('runs' in set).toBe(allowance === 1);
  expect(rowsMissingFrom(set, entriesOf([[5], [9001], long(1), long(3), [5, 0]], 4099))).toEqual([1, 3, 4]);
});

test.each(SETTINGS)('the index names the first record of a repeat %s', (_, allowance) => {
  const scratch = scratchOf(allowance);
  const index = new KeyIndex(scratch);
  const repeats = [range(0, 5000), range(5000, 10_000), [[3], [10_000], [5001], [10_000]]].flatMap((keys, batch) => {
    const found = index.add(entriesOf(keys, 2 ** 20), batch);
    scratch.rebalance();
    return found;
  });
  expect(repeats).toEqual([
    { row: 0, firstBatch: 0, firstRow: 3 },
    { row: 2, firstBatch: 1, firstRow: 1 },
    { row: 3, firstBatch: 2, firstRow: 1 },
  ]);
});
