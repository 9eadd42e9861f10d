// The workload's hand-written SQL, on a database that load-duckdb.js has already loaded.
// usage: duckdb-loaded.js DATABASE OUT.csv THREADS
import { RECORD_ID, TESTS } from '../workload/job.js';
import { runJob } from './duckdb-job.js';

const [database, out, threads] = process.argv.slice(2);
await runJob({
  load: [
    `attach '${database}' as loaded (read_only)`,
    'create view o as from loaded.analytics.order_lines',
    'create view c as from loaded.analytics.customers',
  ],
  recordId: RECORD_ID,
  tests: TESTS,
  out,
  threads,
});
