import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../support/cli.js';

test('a real file, piped in, gives the counts that DuckDB gives', () => {
  const input = readFileSync('node_modules/vega-datasets/data/birdstrikes.csv');
  const { status, summary, rows } = scratch().test(['--rules', resolve('test/cli/fixtures/birdstrikes.yml')], {
    input,
  });

  expect(status).toBe(1);
  expect(summary.results.map((result) => [result.name, result.status, result.failures, result.failed_records])).toEqual(
    [
      ['one_strike_per_aircraft_and_day', 'warn', 183, 375],
      ['costs_add_up', 'pass', 0, 0],
      ['no_repair_without_damage', 'fail', 27, 27],
      ['damage_known', 'fail', 2, 15],
      ['speed_recorded', 'warn', 2836, 2836],
      ['speed_plausible', 'warn', 47, 47],
    ],
  );
  expect(rows).toHaveLength(3300);
  expect(rows.map((row) => row.RECORD_ID)).toContain(
    '{"Airport Name":"ATLANTIC CITY INTL","Flight Date":"1990-09-26 00:00:00","Aircraft Make Model":"C-137C"}',
  );
});
