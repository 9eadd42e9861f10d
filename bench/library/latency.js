// How long after its record an invalid row comes out, on a stream of one record every 20 ms.
// usage: node bench/library/latency.js [RECORDS=200]
import assert from 'node:assert/strict';
import { interval, map, take } from 'rxjs';
import { validate } from '../../dist/library/index.js';
import { median, orderLines, rounded, rules, SINGLE_COLUMN_TESTS } from './workload.js';

const count = Number(process.argv[2] ?? 200);
const lines = Array.from(orderLines(count, {}), (line) => ({ ...line, country: 'XX' }));
const sent = [];
const delays = [];

await interval(20)
  .pipe(
    take(count),
    map((at) => {
      sent.push(performance.now());
      return lines[at];
    }),
    validate(rules, { table: 'order_lines', select: [...SINGLE_COLUMN_TESTS, 'key_unique'], window: '1s' }),
  )
  .forEach((row) => {
    if (row.RULE_NAME === 'country_known') delays.push(performance.now() - sent[row.RECORD_NUMBER - 1]);
  });

assert.equal(delays.length, count);
console.log(
  JSON.stringify({ records: count, median_ms: rounded(median(delays)), worst_ms: rounded(Math.max(...delays)) }),
);
