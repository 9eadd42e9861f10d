// The workload's failing rows with every column of rowgate's export table, as hand-written SQL over `o` and `c`.
// DuckDB has no line numbers, so that column stays empty.
import { randomUUID } from 'node:crypto';
import { RECORD_ID, TESTS } from '../workload/job.js';

const OTHER_INPUTS = {
  key_unique: ['line_no'],
  total_matches: ['quantity', 'unit_price'],
  refund_within_total: ['line_total'],
};

/** The columns that are the same on every row of a run. */
export const runColumns = (path) =>
  `'${path}' as table_path, '${new Date().toISOString()}' as processing_time, '${randomUUID()}' as processing_id,
    'schema' as configuration_id`;

/** The other columns, and `rule`, which numbers the tests. */
export function failingRows(recordNumber) {
  const selects = TESTS.map(([name, column, filter], place) => {
    const others = OTHER_INPUTS[name]?.map((other) => `'${other}', ${other}::varchar`);
    return `select ${RECORD_ID} as record_id, '${name}' as rule_name, '${column}' as "attribute", ${column}::varchar as invalid_value,
      null as score, concat('${column} ''', ${column}, ''' fails ${name}.') as explanation,
      ${others ? `json_object(${others})` : 'null'} as additional_attributes, 'order_lines' as table_name, 'error' as severity,
      ${recordNumber} as record_number, null as line_number, ${place} as rule from o ${filter}`;
  });
  return selects.join(' union all ');
}
