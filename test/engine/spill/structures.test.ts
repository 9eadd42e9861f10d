import { expect, onTestFinished, test } from 'vitest';
import { KEY, sealEntry } from '../../../src/engine/keys/key-entry.js';
import { ABSENT } from '../../../src/engine/keys/key-table.js';
import { RecentKeys } from '../../../src/engine/keys/recent-keys.js';
import { SpillingKeyTable } from '../../../src/engine/keys/spilling-key-table.js';
import { PagedWords } from '../../../src/engine/spill/paged-words.js';
import { Scratch } from '../../../src/engine/spill/scratch.js';
import { SortedLines } from '../../../src/engine/spill/sorted-lines.js';
import { seededBelow } from '../../support/seeded.js';

/** A scratch that counts the files it has lent. */
function counted() {
  const scratch = new Scratch(0);
  onTestFinished(() => scratch.release());
  const createFile = scratch.createFile.bind(scratch);
  const files = [];
  scratch.createFile = () => files[files.push(createFile()) - 1];
  return { scratch, files };
}

/** Keys vary in length, and one is too long for an entry's length field. */
function entryOf(key, row = 0) {
  const length = key === 7 ? 70_000 : 1 + (key % 5);
  const words = new Int32Array(KEY + length + 1).fill(key);
  return words.subarray(0, sealEntry(words, 0, KEY + length, row));
}

test('a key table that spills keeps each key’s count, first batch and latest spare word', () => {
  const { scratch, files } = counted();
  const keys = new SpillingKeyTable(scratch, 2 ** 18, 1);
  const below = seededBelow(1);
  const model = new Map();
  const wrong = [];
  for (let step = 0; step < 90_000; step++) {
    const key = step % 30_000 === 0 ? 7 : below(60_000);
    const known = model.get(key) ?? { count: 0, batch: step };
    const entry = keys.add(entryOf(key), 0, step);
    const { table } = keys;
    const isRight = table.countOf(entry) === ++known.count && table.batchOf(entry) === known.batch;
    if (!isRight || (known.count > 1 && table.arena[entry - 3] !== known.spare)) wrong.push(step);
    table.arena[entry - 3] = known.spare = step;
    model.set(key, known);
  }
  keys.compact();
  for (let key = 0; key < 60_000; key += 3) {
    const entry = keys.find(entryOf(key), 0);
    if ((entry === ABSENT ? undefined : keys.found[entry - 3]) !== model.get(key)?.spare) wrong.push(key);
  }
  expect(wrong).toEqual([]);
  expect(files.length).toBeGreaterThan(20);
});

test('the keys within a horizon give the same repeats on disk as in memory', () => {
  const repeatsWith = (memory) => {
    const { scratch, files } = counted();
    const keys = new RecentKeys(8000, scratch, memory);
    const below = seededBelow(2);
    const repeats = Array.from({ length: 30_000 }, (_, step) => {
      const place = { window: step >> 12, stampOf: () => step, positionOf: () => step % 3 };
      return keys.add(entryOf(8 + below(20_000), step % 100), step, place);
    });
    return { repeats: JSON.stringify(repeats.flat()), files: files.length };
  };
  const [held, spilled] = [repeatsWith(2 ** 30), repeatsWith(1)];
  expect([held.files, spilled.files > 10, held.repeats.length > 100_000]).toEqual([0, true, true]);
  expect(spilled.repeats).toBe(held.repeats);
});

test('paged words read as an array does', () => {
  const { scratch, files } = counted();
  const [paged, plain] = [new PagedWords(scratch, 1), new Int32Array(200_000)];
  const below = seededBelow(3);
  const wrong = [];
  for (let step = 1; step < 20_000; step++) {
    const [read, written] = [below(plain.length), below(step * 10)];
    if (paged.get(read) !== plain[read]) wrong.push(step);
    paged.set(written, -step);
    plain[written] = -step;
  }
  expect([...wrong, plain.findIndex((word, index) => paged.get(index) !== word)]).toEqual([-1]);
  expect(files).toHaveLength(1);
});

test.each([1, 20_000, 2 ** 30])('lines come back as Array.sort has them, with %i bytes', (memory) => {
  const sorted = new SortedLines(counted().scratch, memory);
  const below = seededBelow(4);
  const pieces = ['a', 'b', '\t', '\r', 'é', '\uffff', '😀', 'x'.repeat(700)];
  const groups = { b: [], a: [] };
  for (let step = 0; step < 2000; step++) {
    const name = below(3) === 0 ? 'a' : 'b';
    const line = Array.from({ length: below(5) }, () => pieces[below(pieces.length)]).join('');
    groups[name].push(line);
    sorted.add(name, line);
  }
  expect(sorted.groups().map((name) => [...sorted.linesOf(name)])).toEqual([groups.a.sort(), groups.b.sort()]);
});
