import { expect, it } from 'vitest';
import { auditSchema } from '../../../src/rules/suite.js';
import { runTests } from '../../../src/run/run-tests.js';
import { loadCase, streamed, verdictsOf } from './compare.js';
import { run, scratchFolder, scratchSchema } from './source.js';

/** Exports and stores inside the source. `choose` may narrow each suite to fewer tests. */
export function agreesWithStreaming(names, url, choose = (suite) => suite) {
  const scratch = scratchFolder();
  it.each(names)('%s gives the streaming verdicts and failing records', async (name) => {
    const loaded = await loadCase(name, url(), scratch);
    const { schema } = loaded;
    const suite = choose(loaded.suite);
    for (const test of suite.tests) scratchSchema(auditSchema(test, schema));
    const outputs = { export: true, exportName: 'case', store: true };
    const { summary } = await runTests({ rules: suite, source: url(), schema, timezone: 'UTC', ...outputs });
    const exported = await run(url(), `select "RULE_NAME", "RECORD_ID" from ${schema}."ATA_INVALID_RECORDS_case"`);
    const rows = exported.map(([RULE_NAME, RECORD_ID]) => ({ RULE_NAME, RECORD_ID }));
    expect(verdictsOf({ summary, rows })).toEqual(verdictsOf(await streamed({ ...loaded, suite })));
  });
}
