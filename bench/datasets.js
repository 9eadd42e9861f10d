import { execFileSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { COLUMNS } from './workload/job.js';

export const DATA = process.env.BENCH_DATA ?? 'bench/data';

/** Makes a dataset unless it is there. `planted.json`, which holds the defects by test, is written last. */
export async function dataset(name, make) {
  const directory = join(DATA, name);
  const planted = join(directory, 'planted.json');
  if (!existsSync(planted)) {
    console.error(`Generating ${directory}`);
    mkdirSync(directory, { recursive: true });
    const counts = await make(directory);
    if (counts) writeFileSync(planted, JSON.stringify(counts));
  }
  return { directory, planted: JSON.parse(readFileSync(planted, 'utf8')) };
}

export async function workload(rows, defectRate = 0.002) {
  const { directory, planted } = await dataset(`orders-${rows}-${defectRate}`, (folder) => {
    execFileSync(process.execPath, ['bench/workload/generate.mjs', folder, rows, defectRate]);
  });
  // Each planted repeat puts its key on two records.
  return { directory, expected: { ...planted, key_unique: planted.key_unique * 2 } };
}

/** A hundred records, with only the customers that they name. */
export async function small() {
  const source = await workload(100, 0.02);
  const { directory, planted } = await dataset('small', (folder) => {
    const [orders, customers] = ['order_lines', 'customers'].map((name) =>
      readFileSync(`${source.directory}/${name}.csv`, 'utf8'),
    );
    const named = new Set(orders.split('\n').map((line) => line.split(',')[2]));
    const lines = customers.split('\n').filter((line) => line && named.has(line.split(',')[0]));
    writeFileSync(join(folder, 'order_lines.csv'), orders);
    writeFileSync(join(folder, 'customers.csv'), `${lines.join('\n')}\n`);
    return source.expected;
  });
  return { directory, expected: planted };
}

/** A table of integers with a `not_null` test on every column. Each tenth column has one NULL. */
export async function testedColumns(count, records) {
  const { directory, planted } = await dataset(`columns-${count}-${records}`, (folder) => {
    const names = Array.from({ length: count }, (_, place) => `c${place}`);
    const cell = (row, place) => (place % 10 === 0 && row === place % records ? '' : (row * 7 + place) % 1000);
    const rows = Array.from({ length: records }, (_, row) => names.map((_, place) => cell(row, place)));
    writeFileSync(join(folder, 'wide.csv'), [names, ...rows].map((row) => `${row.join()}\n`).join(''));
    const columns = names.map((name) => `      - { name: ${name}, data_type: integer, tests: [not_null] }\n`);
    writeFileSync(join(folder, 'rules.yml'), `models:\n  - name: wide\n    columns:\n${columns.join('')}`);
    return Object.fromEntries(names.map((name, place) => [`not_null_wide_${name}`, Number(place % 10 === 0)]));
  });
  return { directory, expected: planted };
}

const CONVERSIONS = {
  jsonl: (folder) => `copy order_lines to '${folder}/order_lines.jsonl' (format json)`,
  parquet: (folder) => `copy order_lines to '${folder}/order_lines.parquet'`,
};

/** The workload in another format, as DuckDB writes it. */
export async function converted(rows, format) {
  const source = await workload(rows);
  const { directory, planted } = await dataset(`orders-${rows}-${format}`, async (folder) => {
    const instance = await DuckDBInstance.create(':memory:', { autoinstall_known_extensions: 'false' });
    const database = await instance.connect();
    await database.run(
      `create table order_lines as from read_csv('${source.directory}/order_lines.csv', columns = ${COLUMNS})`,
    );
    await database.run(`create table customers as from read_csv('${source.directory}/customers.csv')`);
    await database.run(CONVERSIONS[format](folder));
    await database.run(`copy customers to '${folder}/customers.csv'`);
    database.closeSync();
    instance.closeSync();
    return source.expected;
  });
  return { directory, expected: planted };
}

/** The workload in a DuckDB file. */
export async function loaded(rows) {
  const source = await workload(rows);
  const fileIn = (folder) => join(folder, 'orders.duckdb');
  const { directory, planted } = await dataset(`orders-${rows}-duckdb`, (folder) => {
    execFileSync(process.execPath, ['bench/peers/load-duckdb.js', source.directory, fileIn(folder)]);
    return source.expected;
  });
  return { database: fileIn(directory), expected: planted };
}

/** A job's own table. `job.record` gets a row's number and a `plant(test)` that says whether to break that test. */
export async function generated(name, job) {
  const { directory, planted } = await dataset(name, (folder) => {
    const counts = Object.fromEntries(job.tests.map(([test]) => [test, 0]));
    const random = seeded(1);
    const plant = (test, records = 1) => {
      if (random() >= 0.002) return false;
      counts[test] += records;
      return true;
    };
    const file = openSync(join(folder, 'records.csv'), 'w');
    let text = `${Object.keys(job.columns).join()}\n`;
    for (let row = 0; row < job.rows; row++) {
      text += `${job.record(row, plant, random)}\n`;
      if (text.length < 1 << 20 && row < job.rows - 1) continue;
      writeSync(file, text);
      text = '';
    }
    closeSync(file);
    return counts;
  });
  return { directory, expected: planted };
}

function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x85ebca6b) >>> 0) / 2 ** 32;
  };
}
