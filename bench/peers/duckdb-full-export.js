// The workload in DuckDB, writing what rowgate writes: every column of the export table, in record order.
// DuckDB has no line numbers, so that column stays empty.
// usage: duckdb-full-export.js DATA_DIR OUT.csv THREADS
import { randomUUID } from 'node:crypto';
import { DuckDBInstance } from '@duckdb/node-api';
import { COLUMNS, RECORD_ID, TESTS } from '../workload/job.js';

const [directory, out, threads] = process.argv.slice(2);
const path = `${directory}/order_lines.csv`;
const OTHER_INPUTS = {
  key_unique: ['line_no'],
  total_matches: ['quantity', 'unit_price'],
  refund_within_total: ['line_total'],
};

const failingRows = TESTS.map(([name, column, filter], place) => {
  const others = OTHER_INPUTS[name]?.map((other) => `'${other}', ${other}::varchar`);
  return `select ${RECORD_ID} as record_id, '${name}' as rule_name, '${column}' as "attribute", ${column}::varchar as invalid_value,
    null as score, concat('${column} ''', ${column}, ''' fails ${name}.') as explanation,
    ${others ? `json_object(${others})` : 'null'} as additional_attributes, 'order_lines' as table_name, 'error' as severity,
    o.rowid + 1 as record_number, null as line_number, ${place} as rule from o ${filter}`;
});

const instance = await DuckDBInstance.create(':memory:', { threads, autoinstall_known_extensions: 'false' });
const db = await instance.connect();
await db.run(`create table o as select * exclude (note) from read_csv('${path}', header = true, auto_detect = false, columns = ${COLUMNS});
  create table c as select customer_id from read_csv('${directory}/customers.csv');
  create table invalid as ${failingRows.join(' union all ')};
  copy (select '${path}' as table_path, '${new Date().toISOString()}' as processing_time, '${randomUUID()}' as processing_id,
    'schema' as configuration_id, * exclude (rule) from invalid order by record_number, rule) to '${out}'`);
const counts = await db.runAndReadAll('select rule_name, count(*)::integer from invalid group by 1');
console.log(JSON.stringify(Object.fromEntries(counts.getRows())));
