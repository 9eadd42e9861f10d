import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { OUT, peer, rowgate } from './contenders.js';
import { converted, DATA, generated, loaded, small, testedColumns, workload } from './datasets.js';
import { ELEMENT_CASES } from './elements.js';
import { EVERYDAY_CASES } from './everyday/cases.js';
import { TYPED_GATE_CASES } from './typed-gate.js';

const ROWS = 2_000_000;
/** Twelve tests that each fail this share of the records leave half of them valid. */
const HALF_FAILING_RATE = 0.058;
const RULES = 'bench/workload/schema.yml';

const duckdb = (directory, cores, format = 'csv') =>
  peer('DuckDB', ['bench/workload/duckdb-peer.mjs', directory, OUT, cores, format]);

const onWorkload = (load, format) => async (cores) => {
  const { directory, expected } = await load();
  return { expected, contenders: [duckdb(directory, cores, format), rowgate([directory], RULES, cores)] };
};

const onJob = (name) => async (cores) => {
  const { directory, expected } = await generated(name, (await import(`./jobs/${name}.js`)).default);
  const contenders = [
    peer('DuckDB', ['bench/peers/duckdb.js', name, directory, OUT, cores]),
    rowgate([directory], `bench/jobs/${name}.yml`, cores),
  ];
  return { expected, contenders };
};

/** Each file in bench/memory exports one case, which is named after the file. */
const memoryCases = await Promise.all(
  readdirSync(new URL('memory', import.meta.url))
    .filter((file) => file.endsWith('.js'))
    .map(async (file) => ({
      name: basename(file, '.js'),
      group: 'memory',
      ...(await import(`./memory/${file}`)).default,
    })),
);

/**
 * A case's `prepare` gives its contenders, and the counts of failures that are `expected` of them. The others are
 * compared with the first contender: in time, in memory, and in counts too if none are expected.
 */
export const CASES = [
  {
    name: 'workload',
    cores: [1, 2],
    runs: 11,
    async prepare(cores) {
      const { directory, expected } = await workload(ROWS);
      const piped = { name: 'rowgate, from a pipe', feeder: ['cat', join(directory, 'order_lines.csv')] };
      const contenders = [
        duckdb(directory, cores),
        rowgate([directory], RULES, cores),
        rowgate(['-', join(directory, 'customers.csv')], RULES, cores, piped),
        peer('Polars', ['bench/peers/polars.js', directory, OUT]),
        ...(cores === 1
          ? [peer('csv-parse + Ajv', ['bench/peers/csv-parse-ajv.js', directory, OUT], { runs: 1 })]
          : []),
      ];
      return { expected, contenders };
    },
  },
  {
    name: 'history',
    cores: [1, 2],
    runs: 11,
    async prepare(cores) {
      const { directory, expected } = await workload(ROWS);
      const history = join(DATA, 'history');
      rmSync(history, { recursive: true, force: true });
      const flags = ['--export', OUT, '--history', history];
      const profiled = rowgate([directory], RULES, cores, { name: 'rowgate --history', flags });
      return { expected, contenders: [rowgate([directory], RULES, cores), profiled] };
    },
  },
  {
    name: 'half-failing',
    cores: [1, 2],
    async prepare(cores) {
      const { directory, expected } = await workload(ROWS, HALF_FAILING_RATE);
      const full = peer('DuckDB, every column', ['bench/peers/duckdb-full-export.js', directory, OUT, cores]);
      return { expected, contenders: [duckdb(directory, cores), rowgate([directory], RULES, cores), full] };
    },
  },
  ...['wide', 'text', 'uuid'].map((name) => ({ name, cores: [1, 2], prepare: onJob(name) })),
  ...['jsonl', 'parquet'].map((name) => ({
    name,
    cores: [1, 2],
    runs: 11,
    prepare: onWorkload(() => converted(ROWS, name), name),
  })),
  ...EVERYDAY_CASES,
  ...TYPED_GATE_CASES,
  ...ELEMENT_CASES,
  {
    name: 'pushdown',
    cores: [2],
    runs: 21,
    async prepare(cores) {
      const { database, expected } = await loaded(ROWS);
      // The export stays in the database, so each run gets a fresh copy. It is synced, or the commit would pay for that.
      const copy = join(DATA, 'pushdown.duckdb');
      const before = () => {
        rmSync(`${copy}.wal`, { force: true });
        writeFileSync(copy, readFileSync(database), { flush: true });
      };
      const contenders = [
        peer('DuckDB', ['bench/peers/duckdb-loaded.js', copy, OUT, cores], { before }),
        peer('DuckDB, every column to a table', ['bench/peers/duckdb-loaded-table.js', copy, cores], { before }),
        rowgate([], RULES, cores, { flags: ['--source', `duckdb:${copy}`, '--export'], before }),
      ];
      return { expected, contenders };
    },
  },
  {
    name: 'small',
    cores: [2],
    runs: 21,
    async prepare(cores) {
      const { directory, expected } = await small();
      const node = { name: 'node -e 0', args: ['-e', '0'] };
      return { expected, contenders: [node, rowgate([directory], RULES, cores)] };
    },
  },
  {
    name: 'columns',
    cores: [2],
    async prepare(cores) {
      const contenders = [];
      for (const count of [300, 3000]) {
        const { directory, expected } = await testedColumns(count, 20_000);
        const options = { name: `rowgate, ${count} columns`, expected };
        contenders.push(rowgate([directory], join(directory, 'rules.yml'), cores, options));
      }
      return { contenders };
    },
  },
  ...memoryCases,
  {
    // From four threads on, the workers take every block. The share of the main thread bounds what more cores can give.
    name: 'main-thread',
    cores: [2],
    runs: 3,
    async prepare() {
      const { directory, expected } = await workload(ROWS * 10);
      const contenders = [1, 4].map((threads) =>
        rowgate([directory], RULES, threads, { name: `rowgate, --threads ${threads}` }),
      );
      return { expected, contenders };
    },
  },
  {
    name: 'many-keys',
    cores: [2],
    runs: 1,
    onRequest: true,
    async prepare(cores) {
      const records = 200_000_000;
      const feeder = [process.execPath, 'bench/jobs/print-keys.js', records];
      const contender = rowgate(['-'], 'bench/jobs/keys.yml', cores, { feeder, flags: ['--export', '/dev/null'] });
      return { expected: { id_unique: records / 2 }, contenders: [contender] };
    },
  },
];
