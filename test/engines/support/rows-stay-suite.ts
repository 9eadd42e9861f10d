import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runTests } from '../../../src/run/run-tests.js';
import { SHOP_TABLES, writeShop } from '../../pushdown/support/shop.js';
import { createTables, scratchFolder } from '../../pushdown/support/source.js';
import { recordingProxy } from './recording-proxy.js';

const MARKER = 'zz-telltale';

export function keepsRowsInside(url) {
  const scratch = scratchFolder();
  it('sends no failing row over the connection, unless a file asks for it', async () => {
    const [trades, venues] = SHOP_TABLES;
    const rows = [1, 2].map((seq) => [MARKER, seq, '1', 1, MARKER, MARKER]);
    await createTables(url(), 'inside', [{ ...trades, rows }, venues]);
    const rules = writeShop(join(scratch, 'rules'), {
      tests: [
        { accepted_values: { column_name: 'status', values: ['placed'] } },
        { unique: { column_name: 'note', config: { fail_calc: 'sum(n_records)' } } },
        { relationships: { column_name: 'venue', to: "ref('venues')", field: 'code' } },
      ],
      singular: { everything: "select * from {{ ref('trades') }}" },
    });
    const proxy = await recordingProxy(url());
    const options = { rules, source: proxy.url, schema: 'inside' };

    const { summary } = await runTests({ ...options, export: true, storeFailures: true });
    expect(summary.results.map(({ status }) => status)).toEqual(['fail', 'fail', 'fail', 'fail']);
    expect(proxy.takeReceived()).not.toContain(MARKER);

    await runTests({ ...options, export: join(scratch, 'invalid.csv') });
    expect(proxy.takeReceived()).toContain(MARKER);
    expect(readFileSync(join(scratch, 'invalid.csv'), 'utf8').trim().split('\n')).toHaveLength(1 + 8);
  });
}
