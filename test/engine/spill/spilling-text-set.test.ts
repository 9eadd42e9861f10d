import { expect, onTestFinished, test, vi } from 'vitest';
import { Scratch } from '../../../src/engine/spill/scratch.js';
import { SpillingTextSet } from '../../../src/engine/spill/spilling-text-set.js';

test('a set that has spilled gives each text once', () => {
  const scratch = new Scratch(2 ** 20);
  onTestFinished(() => scratch.release());
  const createFile = vi.spyOn(scratch, 'createFile');
  const set = new SpillingTextSet(scratch);
  expect([...set]).toEqual([]);
  const texts = Array.from({ length: 12_000 }, (_, at) => `${at}\n\ud800`);
  for (const text of [...texts, ...texts]) set.add(text);
  expect(createFile).toHaveBeenCalled();
  expect([...set].sort()).toEqual(texts.sort());
});
