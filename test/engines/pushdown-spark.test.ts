import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { RULES } from '../../src/rules/registry.js';
import { describeContract } from '../contract/contract.js';
import { outcomeOf, verdictsOf } from '../pushdown/support/compare.js';
import { runsMacros } from '../pushdown/support/macros-suite.js';
import { run, scratchFolder } from '../pushdown/support/source.js';
import { startWorkspace, WAREHOUSE } from './support/databricks.js';
import { behavesAsDatabricks } from './support/databricks-suite.js';
import { behavesAsIomete } from './support/iomete-suite.js';
import { keepsRowsInside } from './support/rows-stay-suite.js';
import { startSpark } from './support/spark.js';
import { survivesOutages } from './support/spark-outages.js';
import { comparesValues } from './support/spark-values.js';

vi.setConfig({ testTimeout: 400_000 });

const scratch = scratchFolder();
let server: Awaited<ReturnType<typeof startSpark>>;
let workspace: Awaited<ReturnType<typeof startWorkspace>>;
beforeAll(async () => {
  server = await startSpark();
  workspace = await startWorkspace(server, scratch);
});
afterAll(() => {
  workspace?.stop();
  return server?.stop();
});

keepsRowsInside(() => server.url);
runsMacros(() => server.url);

it('gives the streaming verdicts and failing records on the workload', async () => {
  execFileSync(process.execPath, ['bench/workload/generate.mjs', scratch, '5000', '0.005']);
  const columns = `order_id bigint, line_no int, customer_id int, email string, country string, status string, quantity int,
    unit_price decimal(10,2), line_total decimal(12,2), refund decimal(12,2), ordered_at timestamp_ntz, note string`;
  const csv = (name) =>
    `using csv options (path '${join(scratch, `${name}.csv`)}', header true, multiLine true, escape '"')`;
  await run(
    server.url,
    'create schema analytics',
    `create table analytics.order_lines (${columns}) ${csv('order_lines')}`,
    `create table analytics.customers (customer_id int) ${csv('customers')}`,
  );
  const rules = 'bench/workload/schema.yml';
  const pushed = verdictsOf(await outcomeOf({ rules, source: server.url }));
  expect(pushed).toEqual(verdictsOf(await outcomeOf({ rules, inputs: [scratch] })));
  expect(pushed.email_format.failed_records).toBe(
    JSON.parse(readFileSync(join(scratch, 'planted.json'), 'utf8')).email_format,
  );
});

// Each statement costs Spark a job, so it gets one test of each rule, where the other engines get them all.
const tried = new Set();
const untried = (suite) => ({ ...suite, tests: suite.tests.filter(({ rule }) => !tried.has(rule) && tried.add(rule)) });

// The two ways into this Spark send the same SQL, so they divide the contract between them.
describeContract({
  dialect: 'spark',
  leaves: ['as a destination'],
  url: () => server.url,
  projects: ['core-builtins', 'utils-rows', 'utils-compare', 'expectations-values', 'expectations-aggregates'],
  choose: untried,
});

describeContract({
  dialect: 'databricks-hive',
  leaves: ['as a source', 'conformance'],
  url: () => workspace.url(WAREHOUSE),
  projects: ['core-minimal'],
  gaps: { 'prints scripts': 'A script replaces and deletes as only Delta tables can.' },
});

describe('values', () =>
  comparesValues({ Spark: () => server.url, 'a SQL warehouse': () => workspace.url(WAREHOUSE) }));
describe('Spark Connect', () => survivesOutages(() => server.url));
describe('Databricks', () =>
  behavesAsDatabricks(
    () => server,
    () => workspace,
  ));
behavesAsIomete(() => server.url);

it('has tried every rule', () => {
  expect(RULES.map(({ name }) => name.replace(/^\w+\./, '')).filter((name) => !tried.has(name))).toEqual([]);
});
