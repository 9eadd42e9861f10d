import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadRules } from '../../../src/config/load-rules.js';
import { runTests } from '../../../src/run/run-tests.js';
import { TYPES } from '../../rules/behaviour-cases.js';
import { cases, writeProject } from '../../rules/behaviour-project.js';
import { readCsv } from './compare.js';
import { createTables, scratchFolder, scratchSchema } from './source.js';

/** `choose` may narrow the suite to fewer tests. */
export function givesEachRuleItsFigure(url, choose = (suite) => suite) {
  const folder = join(scratchFolder(), 'rules');
  it('gives each rule its figure', async () => {
    writeProject(folder, 'declared');
    const tables = Object.entries(TYPES).map(([name, types]) => ({
      name,
      columns: Object.entries(types),
      rows: readCsv(join(folder, `${name}.csv`)).slice(1),
    }));
    const schema = scratchSchema('figures');
    await createTables(url(), schema, tables);
    const rules = choose(await loadRules(folder));
    const { summary } = await runTests({ rules, source: url(), schema, timezone: 'UTC' });
    const figures = summary.results.map(({ name, status, failures, message }) => [
      name,
      status === 'error' ? message : failures,
    ]);
    const wanted = rules.tests.map(({ name }) => [name, cases.find((each) => each.name === name).failures]);
    expect(Object.fromEntries(figures)).toEqual(Object.fromEntries(wanted));
  });
}
