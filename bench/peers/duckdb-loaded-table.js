// The loaded workload in DuckDB, writing what pushdown writes: every column of the export, to a table in that database.
// usage: duckdb-loaded-table.js DATABASE THREADS
import { connect, printCounts } from './duckdb-job.js';
import { failingRows, runColumns } from './export-rows.js';

const [database, threads] = process.argv.slice(2);
const db = await connect(database, threads);
await db.run(`set preserve_insertion_order = false;
  create temporary view o as from analytics.order_lines;
  create temporary view c as from analytics.customers;
  create table invalid as select ${runColumns('analytics.order_lines')}, * exclude (rule) from (${failingRows('null')})`);
await printCounts(db);
