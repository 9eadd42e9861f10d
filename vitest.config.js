import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Spark's tests take the longest by far, so the others must run beside them and not before. */
class SparkFirst extends BaseSequencer {
  async sort(files) {
    const rank = ({ moduleId }) => Number(!moduleId.endsWith('pushdown-spark.test.ts'));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

// No test reaches an outside host, and loading extra certificates would add 0.1 s to each of thousands of commands.
const common = { testTimeout: 120_000, hookTimeout: 240_000, env: { NODE_EXTRA_CA_CERTS: '' } };

const OTHER_PROJECTS = /^test\/(?:engines|warehouse)\//;
const unitTests = readdirSync('test', { recursive: true })
  .map((path) => `test/${path.replaceAll('\\', '/')}`)
  .filter((path) => path.endsWith('.test.ts') && !OTHER_PROJECTS.test(path));
const mocksModules = (path) => readFileSync(path, 'utf8').includes('vi.mock(');

export default defineConfig({
  test: {
    // By default a core is left idle, which is half of a small machine.
    maxWorkers: '100%',
    sequence: { sequencer: SparkFirst },
    projects: [
      {
        test: {
          ...common,
          name: 'unit',
          include: unitTests.filter((path) => !mocksModules(path)),
          // Loading the source anew for each file would take a quarter of the time.
          isolate: false,
          setupFiles: ['test/support/tidy-up.ts'],
        },
      },
      { test: { ...common, name: 'mocked', include: unitTests.filter(mocksModules) } },
      { test: { ...common, name: 'engines', include: ['test/engines/*.test.ts'] } },
      {
        test: {
          testTimeout: 3_600_000,
          hookTimeout: 3_600_000,
          name: 'warehouse',
          include: ['test/warehouse/*.test.ts'],
        },
      },
    ],
  },
});
