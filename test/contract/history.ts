import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { latestRuns } from '../../src/history/latest-runs.js';
import { openHistoryStore } from '../../src/history/stores/open-store.js';
import { runTests } from '../../src/run/run-tests.js';
import { createTables, run, scratchFolder, scratchSchema } from '../pushdown/support/source.js';

const COLUMNS = Object.entries({
  id: 'bigint',
  price: 'numeric(9,2)',
  ratio: 'double precision',
  kind: 'text',
  day: 'date',
  ok: 'boolean',
});
const ROWS = Array.from({ length: 24 }, (_, at) => [
  at,
  ((at % 6) * 1.25 - 2.5).toFixed(2),
  2 ** ((at % 8) * 5 - 20),
  at % 4 === 0 ? null : `it's ${at % 4}`,
  `2025-01-1${at % 3}`,
  at % 3 === 0,
]);

/** `--history`, with the database as its source and as its store. */
export function keepsAHistory(url) {
  const scratch = scratchFolder();

  it('profiles a table as streaming does, keeps the history, and exports an alarm', async () => {
    const schema = scratchSchema('monitored');
    const [rules, input] = [join(scratch, 'shop.yml'), join(scratch, 't.csv')];
    const csv = (rows) => [COLUMNS.map(([name]) => name), ...rows].map((cells) => `${cells.join()}\n`).join('');
    const columns = COLUMNS.map(([name, data_type]) => ({ name, data_type }));
    writeFileSync(
      rules,
      JSON.stringify({ models: [{ name: 't', meta: { rowgate: { monitors: { min_runs: 4 } } }, columns }] }),
    );
    await createTables(url(), schema, [{ name: 't', columns: COLUMNS, rows: ROWS }]);
    const directory = join(scratch, 'history');
    const options = { rules, schema, timezone: 'UTC', select: 'volume_t schema_t drift_t_kind' };
    const latest = async (place) => (await latestRuns(await openHistoryStore(place, schema), 1))[0].tables[0].columns;
    writeFileSync(input, csv(Array(10).fill(ROWS).flat()));
    for (const day of [1, 2, 3, 4])
      await runTests({ ...options, inputs: [input], history: directory, asOf: `2025-02-0${day}` });

    const { summary } = await runTests({ ...options, source: url(), history: directory, export: true });
    expect(
      summary.results.map(({ status }) => status),
      summary.notices.join(),
    ).toEqual(['warn', 'pass', 'pass']);
    expect(
      await run(url(), `select "INVALID_VALUE", "EXPLANATION" from "${schema}"."ATA_INVALID_RECORDS_shop"`),
    ).toEqual([['24', 'The number of records in t is 24; in the last 4 runs it was 240.']]);
    writeFileSync(input, csv(ROWS));
    await runTests({ ...options, inputs: [input], history: url() });
    expect(await latest(url())).toEqual(await latest(directory));
  });
}
