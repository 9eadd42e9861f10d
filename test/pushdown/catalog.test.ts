import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { runTests } from '../../src/run/run-tests.js';
import { holds, rulesFor } from '../support/rules.js';
import { run, scratchFolder } from './support/source.js';

const folder = scratchFolder();
const source = `duckdb:${join(folder, 'keys.duckdb')}`;

function written(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

beforeAll(() => run(source, 'create table t (a int unique, b int, primary key (b, a))', 'insert into t values (1, 2)'));

it("takes a DuckDB table's key from the catalog, in key order", async () => {
  const rules = written('keyed.yml', rulesFor({}, { data_tests: [holds('never', 'a < 0')] }));
  await runTests({ rules, source, schema: 'main', export: true });
  expect(await run(source, 'select record_id from ata_invalid_records_keyed')).toEqual([['{"b":2,"a":1}']]);
});

it('says that a JSON Schema is not for a database', async () => {
  const rules = written('t.json', '{ "type": "object", "required": ["a"] }');
  const { summary } = await runTests({ rules, source, schema: 'main' });
  expect(summary.results).toMatchObject([
    { status: 'error', message: expect.stringContaining("A JSON Schema can't run inside a database") },
  ]);
});
