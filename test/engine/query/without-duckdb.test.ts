import { expect, it, vi } from 'vitest';
import { TestError } from '../../../src/data/errors.js';
import { openQueryEngine } from '../../../src/engine/query/query-engine.js';

vi.mock('node:module', () => ({
  createRequire: () => () => {
    throw new Error('Cannot find module');
  },
}));

it('says what to install when DuckDB is missing', async () => {
  const opening = openQueryEngine({ clock: { now: 0, timezone: 'UTC' }, memoryBytes: 2 ** 28, threads: 1 });
  await expect(opening).rejects.toThrow(TestError);
  await expect(opening).rejects.toThrow('npm install @duckdb/node-api');
});
