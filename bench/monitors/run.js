// usage: npm run bench -- monitors, or node bench/monitors/run.js [--alarms] [TRIAL...]
// How often monitors raise a false alarm, and how many planted changes they catch on the first night.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { loadRules, runTests } from '../../dist/library/index.js';
import { SIMULATED_COLUMNS, SIMULATED_RULES, simulatedNights } from './nights.js';
import { trial } from './trial.js';

const LEARNING_NIGHTS = 7;
const VEGA = 'node_modules/vega-datasets/data';

const simulated = (seed, records) => ({
  rules: SIMULATED_RULES,
  columns: SIMULATED_COLUMNS,
  nights: () => simulatedNights({ seed, records, count: LEARNING_NIGHTS + 200 }),
});

/** United States flights in 2001, from the Bureau of Transportation Statistics, a day at a time. */
const flights = (table) => ({
  rules: 'models: [{ name: t, meta: { rowgate: { monitors: true } } }]',
  columns: {
    sizes: ['delay', 'distance'],
    nullable: ['delay', 'distance', 'origin', 'destination'],
    categories: { origin: 'ORD', destination: 'DFW' },
    numbers: ['delay', 'distance'],
  },
  async nights() {
    const connection = await (await DuckDBInstance.create()).connect();
    const sql = `select strftime(time, '%Y-%m-%d') as day, time::text as date, delay::text as delay, distance::text as distance,
      origin, destination from (${table}) order by all`;
    const days = new Map();
    for await (const rows of (await connection.stream(sql)).yieldRowObjects())
      for (const { day, ...row } of rows) if (!days.get(day)?.push(row)) days.set(day, [row]);
    return [...days].map(([asOf, rows]) => ({ asOf, rows }));
  },
});

const TRIALS = {
  ...Object.fromEntries([1, 2, 3, 4, 5].map((seed) => [`simulated-${seed}`, simulated(seed, 2000)])),
  'simulated-small': simulated(6, 200),
  'flights-3m': flights(`select date as time, * from '${VEGA}/flights-3m.parquet'`),
  'flights-20k': flights(
    `select strptime(date::text, ['%Y/%m/%d %H:%M', '%Y-%m-%d %H:%M:%S']) as time, * from '${VEGA}/flights-20k.json'`,
  ),
};

const { values, positionals } = parseArgs({ options: { alarms: { type: 'boolean' } }, allowPositionals: true });
console.log(
  '| Trial | Nights judged | With an alarm | Planted | Caught | Missed |\n| --- | --- | --- | --- | --- | --- |',
);
for (const name of positionals.length > 0 ? positionals : Object.keys(TRIALS)) {
  const { rules, columns, nights } = TRIALS[name];
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-monitors-'));
  try {
    writeFileSync(join(folder, 'rules.yml'), rules);
    const { judged, alarmed, planted } = await trial({
      ...{ runTests, folder, columns, seed: 1, nights: await nights() },
      rules: await loadRules(join(folder, 'rules.yml')),
      plantsOn: (night) => Number(night >= LEARNING_NIGHTS),
    });
    const total = (key) => Object.values(planted).reduce((sum, each) => sum + each[key], 0);
    const missed = Object.entries(planted).flatMap(([change, { count, caught }]) =>
      caught < count ? `${change} ${count - caught} of ${count}` : [],
    );
    console.log(
      `| ${[name, judged, alarmed.length, total('count'), total('caught'), missed.join(', ')].join(' | ')} |`,
    );
    if (values.alarms) for (const { asOf, messages } of alarmed) console.log(asOf, messages);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
