// Loads the workload into the schema analytics of a DuckDB file, for pushdown and its peer to share.
// usage: load-duckdb.js DATA_DIR DATABASE
import { DuckDBInstance } from '@duckdb/node-api';
import { COLUMNS } from '../workload/job.js';

const [directory, database] = process.argv.slice(2);
const instance = await DuckDBInstance.create(database, { autoinstall_known_extensions: 'false' });
const db = await instance.connect();
await db.run(`create schema if not exists analytics;
  create or replace table analytics.order_lines as
    from read_csv('${directory}/order_lines.csv', header = true, auto_detect = false, columns = ${COLUMNS});
  create or replace table analytics.customers as
    select customer_id::integer as customer_id from read_csv('${directory}/customers.csv');
  checkpoint`);
db.closeSync();
instance.closeSync();
