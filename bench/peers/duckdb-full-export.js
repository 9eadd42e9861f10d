// The workload in DuckDB, writing what rowgate writes: every column of the export table, in record order.
// usage: duckdb-full-export.js DATA_DIR OUT.csv THREADS
import { COLUMNS } from '../workload/job.js';
import { connect, printCounts } from './duckdb-job.js';
import { failingRows, runColumns } from './export-rows.js';

const [directory, out, threads] = process.argv.slice(2);
const path = `${directory}/order_lines.csv`;
const db = await connect(':memory:', threads);
await db.run(`create table o as select * exclude (note) from read_csv('${path}', header = true, auto_detect = false, columns = ${COLUMNS});
  create table c as select customer_id from read_csv('${directory}/customers.csv');
  create table invalid as ${failingRows('o.rowid + 1')};
  copy (select ${runColumns(path)}, * exclude (rule) from invalid order by record_number, rule) to '${out}'`);
await printCounts(db);
