import { defineConfig } from 'vitest/config';

const patient = { testTimeout: 120_000, hookTimeout: 240_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { ...patient, name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/engines/**'] } },
      { test: { ...patient, name: 'engines', include: ['test/engines/**/*.test.ts'] } },
    ],
  },
});
