import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it } from 'vitest';
import { allRows } from '../../../src/databases/database.js';
import { connect, dialectFor } from '../../../src/databases/registry.js';
import { createExportTable } from '../../../src/export/database/export-table.js';
import { runTests } from '../../../src/run/run-tests.js';
import { exportRows, invalidRows } from '../../export/support/rows.js';
import { SHOP_TABLES, writeShop } from '../../pushdown/support/shop.js';
import { connected, createTables, run, scratchFolder } from '../../pushdown/support/source.js';
import { holds } from '../../support/rules.js';
import { CLUSTER, PRINCIPAL, TOKEN, WAREHOUSE } from './databricks.js';

/** What is Databricks' own, beyond the contract. */
export function behavesAsDatabricks(spark, workspace) {
  const scratch = scratchFolder();
  const dialectAt = (url) => connected(url, (_, { name }) => name);
  afterEach(() => {
    workspace().fault = () => undefined;
  });

  it('takes its dialect from the catalog, over either kind of compute and over sc://', async () => {
    const unity = { token: TOKEN, catalog: 'main' };
    const urls = [
      workspace().url(WAREHOUSE, unity),
      workspace().url(CLUSTER, unity),
      `${spark().url}/;x-databricks-cluster-id=1;catalog=main`,
    ];
    for (const url of urls) expect(await dialectAt(url)).toBe('databricks');
    expect(await dialectAt(`${spark().url}/;x-databricks-cluster-id=1`)).toBe('databricks-hive');
  });

  it("clusters Unity Catalog's export table in a way that Spark takes", async () => {
    const create = createExportTable({ schema: 'default' }, 'clustered', dialectFor('databricks'));
    const lines = await connected(spark().url, (database) =>
      database.execute(create).then(() => allRows(database, 'describe table clustered')),
    );
    expect(lines.slice(-4).map(([name]) => name)).toEqual([
      'CONFIGURATION_ID',
      'PROCESSING_TIME',
      'TABLE_PATH',
      'RULE_NAME',
    ]);
  });

  it.each([
    ['warehouse', WAREHOUSE, (id) => ({ QUERY_TAGS: `app:rowgate,configuration_id:shop,processing_id:${id}` })],
    ['cluster', CLUSTER, () => ({ 'x-databricks-cluster-id': '0101-abc', 'x-databricks-org-id': '42' })],
  ])("runs a profile's tests on a %s as a service principal", async (schema, http_path, marks) => {
    await createTables(spark().url, schema, SHOP_TABLES.slice(0, 1));
    const rules = writeShop(join(scratch, schema), { tests: [holds('positive', 'volume > 0')] });
    const dev = {
      type: 'databricks',
      host: `https://${workspace().host}/`,
      http_path,
      catalog: 'spark_catalog',
      schema,
      ...PRINCIPAL,
    };
    writeFileSync(join(rules, 'profiles.yml'), JSON.stringify({ shop: { target: 'dev', outputs: { dev } } }));
    const { summary } = await runTests({ rules, source: 'dbt', profile: 'shop', export: true });
    expect(summary.results).toMatchObject([{ status: 'fail', failures: 1 }]);
    expect(workspace().seen.at(-1)).toMatchObject(marks(summary.processing_id));
    expect(await run(spark().url, `select invalid_value from ${schema}.ata_invalid_records_shop`)).toEqual([
      ['-1.000'],
    ]);
  });

  it.each([WAREHOUSE, CLUSTER])('shows no credential that %s refuses', async (path) => {
    for (const wrong of [{ token: 'wrong-s3cret' }, { ...PRINCIPAL, client_secret: 'wrong-s3cret' }]) {
      const error = await connect(workspace().url(path, wrong)).catch((thrown) => thrown);
      expect(error.message).toMatch(/^Can't connect to databricks:.*(401|OAuth sign-in failed: unknown: Basic \*{3}$)/);
      expect(error.stack).not.toContain('s3cret');
    }
  });

  it('waits for a warehouse that is starting', async () => {
    const answers = [503];
    workspace().fault = (call) => (call === 'OpenSession' ? answers.shift() : undefined);
    expect([await run(workspace().url(WAREHOUSE), 'select 1'), answers]).toEqual([[['1']], []]);
  });

  it('sends a statement whose answer is lost only once', async () => {
    let sent = 0;
    const count = () => run(spark().url, 'select count(*) from lost.ata_invalid_records_shop');
    const written = () => expect.poll(count, { timeout: 100_000, interval: 500 }).toEqual([['2']]);
    workspace().fault = (sql) => (/^INSERT INTO \S*ATA_/.test(sql) && ++sent ? written : undefined);
    await exportRows(workspace().url(WAREHOUSE), invalidRows(2), { schema: 'lost' });
    expect(await run(spark().url, 'show tables in lost')).toEqual([['lost', 'ata_invalid_records_shop', 'false']]);
    expect(sent).toBe(1);
  });
}
