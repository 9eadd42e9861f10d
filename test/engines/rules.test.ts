import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { runTests } from '../../src/run/run-tests.js';
import { readCsv } from '../pushdown/support/compare.js';
import { createTables, scratchFolder } from '../pushdown/support/source.js';
import { TYPES } from '../rules/behaviour-cases.js';
import { cases, writeProject } from '../rules/behaviour-project.js';
import { startPostgres } from './support/postgres.js';
import { startSpark } from './support/spark.js';

const scratch = scratchFolder();
const ENGINES = {
  duckdb: async () => ({ url: `duckdb:${join(scratch, 'rules.duckdb')}`, stop() {} }),
  postgres: startPostgres,
  spark: startSpark,
};

it.each(Object.keys(ENGINES))('gives each rule its figure in %s', { timeout: 600_000 }, async (engine) => {
  const { url, stop } = await ENGINES[engine]();
  onTestFinished(stop);
  const folder = join(scratch, engine);
  writeProject(folder, 'declared');
  const tables = Object.entries(TYPES).map(([name, types]) => ({
    name,
    columns: Object.entries(types),
    rows: readCsv(join(folder, `${name}.csv`)).slice(1),
  }));
  await createTables(url, 'analytics', tables);
  const { summary } = await runTests({ rules: folder, source: url, timezone: 'UTC' });
  const figures = summary.results.map(({ name, status, failures, message }) => [
    name,
    status === 'error' ? message : failures,
  ]);
  expect(Object.fromEntries(figures)).toEqual(Object.fromEntries(cases.map(({ name, failures }) => [name, failures])));
});
