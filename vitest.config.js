import { defineConfig } from 'vitest/config';

const patient = { testTimeout: 120_000, hookTimeout: 240_000 };

export default defineConfig({
  test: {
    // By default a core is left idle, which is half of a small machine.
    maxWorkers: '100%',
    projects: [
      { test: { ...patient, name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/engines/**'] } },
      { test: { ...patient, name: 'engines', include: ['test/engines/**/*.test.ts'] } },
    ],
  },
});
