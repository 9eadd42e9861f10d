// One of bench/jobs, written by hand for DuckDB. It loads only the columns that the tests need.
// usage: duckdb.js JOB DATA_DIR OUT.csv THREADS
import { runJob } from './duckdb-job.js';

const [name, directory, out, threads] = process.argv.slice(2);
const { default: job } = await import(`../jobs/${name}.js`);
const types = Object.entries(job.columns).map(([column, type]) => `${column}: '${type}'`);
const needed = new Set(['id', ...job.tests.map(([, column]) => column)]);
const reader = `read_csv('${directory}/records.csv', header = true, auto_detect = false, columns = { ${types.join()} })`;
await runJob({
  load: [`create table o as select ${[...needed].join()} from ${reader}`],
  recordId: 'id',
  tests: job.tests,
  out,
  threads,
});
