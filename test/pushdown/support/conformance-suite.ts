import { expect, it } from 'vitest';
import { auditSchema } from '../../../src/rules/suite.js';
import { runTests } from '../../../src/run/run-tests.js';
import { loadCase, streamed, verdictsOf } from './compare.js';
import { connected, run, scratchFolder, scratchSchema } from './source.js';

/** Exports and stores inside the source. `choose` may narrow each suite to fewer tests. */
export function agreesWithStreaming(names, url, choose = (suite) => suite) {
  const scratch = scratchFolder();
  it.each(names)('%s gives the streaming verdicts and failing records', async (name) => {
    const loaded = await loadCase(name, url(), scratch);
    const { schema } = loaded;
    // A table's name that the database would cut makes its test an error there, and not in a directory.
    const catalog = await connected(url(), (database) => database.catalog);
    const isStorable = ({ storeAs, alias }) => !storeAs || !catalog.nameProblem?.(alias, 'table');
    const suite = choose({ ...loaded.suite, tests: loaded.suite.tests.filter(isStorable) });
    for (const test of suite.tests) scratchSchema(auditSchema(test, schema));
    const outputs = { export: true, exportName: 'case', store: true };
    const { summary } = await runTests({ rules: suite, source: url(), schema, timezone: 'UTC', ...outputs });
    const exported = await run(url(), `select "RULE_NAME", "RECORD_ID" from ${schema}."ATA_INVALID_RECORDS_case"`);
    const rows = exported.map(([RULE_NAME, RECORD_ID]) => ({ RULE_NAME, RECORD_ID }));
    expect(verdictsOf({ summary, rows })).toEqual(verdictsOf(await streamed({ ...loaded, suite })));
  });
}
