import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runTests } from '../../../src/run/run-tests.js';
import { SHOP_TABLES, writeShop } from '../../pushdown/support/shop.js';
import { createTables, run, scratchFolder } from '../../pushdown/support/source.js';
import { holds } from '../../support/rules.js';

/** Spark's tables here are Parquet, so it refuses Iceberg's DELETE and CREATE OR REPLACE, and the fall-backs run. */
export function behavesAsIomete(url) {
  const scratch = scratchFolder();
  it("runs an IOMETE profile's tests, and replaces its export and its stored table", async () => {
    await createTables(url(), 'lake', SHOP_TABLES.slice(0, 1));
    const rules = writeShop(scratch, { tests: [holds('positive', 'volume > 0')] });
    const dev = { type: 'iomete', schema: 'lake', server_side_parameters: { 'spark.remote': url() } };
    writeFileSync(join(rules, 'profiles.yml'), JSON.stringify({ shop: { target: 'dev', outputs: { dev } } }));
    const options = { rules, source: 'dbt', profile: 'shop', export: true, storeFailures: true };
    await runTests(options);
    const { summary } = await runTests({ ...options, writeStrategy: 'replace' });
    const written = 'select processing_id, seq from lake.ata_invalid_records_shop, lake_dbt_test__audit.positive';
    expect(await run(url(), written)).toEqual([[summary.processing_id, '11']]);
  });
}
