import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arena } from '../../src/wasm/arena.js';
import { heap } from '../../src/wasm/heap.js';

test('arrays keep their bytes while others come and go, and released space is used again', () => {
  const start = new Arena();
  const first = start.allocate(1);
  start.release();
  const step = fc.record({ arena: fc.nat(3), size: fc.option(fc.oneof(fc.nat(100), fc.nat(400_000)), { freq: 3 }) });
  const property = fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
    const owners = Array.from({ length: 4 }, () => ({ arena: new Arena(), arrays: [] }));
    for (const [mark, { arena, size }] of steps.entries()) {
      const owner = owners[arena];
      if (size === null) owner.arena.release();
      owner.arrays = size === null ? [] : [...owner.arrays, [owner.arena.filledBytes(size, mark), mark]];
    }
    for (const [bytes, mark] of owners.flatMap(({ arrays }) => arrays)) {
      expect(heap().holds(bytes) && Buffer.alloc(bytes.length, mark).equals(bytes)).toBe(true);
    }
    for (const { arena } of owners) arena.release();
    expect(start.allocate(5_000_000)).toBe(first);
    start.release();
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a batch that the heap cannot hold is an error that names the remedy', () => {
  expect(() => new Arena().allocate(2 ** 31)).toThrow(/2 GB.*--block-size/);
});
