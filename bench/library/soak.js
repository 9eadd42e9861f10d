// A long stream in windows, with a unique key within a horizon and an export. Memory is read after a collection.
// usage: node bench/library/soak.js [RECORDS=20000000]
import assert from 'node:assert/strict';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { pull, validate } from '../../dist/library/index.js';
import { median, orderLines, rounded, rules, SINGLE_COLUMN_TESTS, total } from './workload.js';

const count = Number(process.argv[2] ?? 20_000_000);
const WINDOWS = 200;
const WINDOWS_PER_READING = 10;
setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const planted = {};
const readings = [];
const windowSize = Math.ceil(count / WINDOWS);
let exported = 0;
const check = validate(rules, {
  table: 'order_lines',
  select: [...SINGLE_COLUMN_TESTS, 'key_unique'],
  window: windowSize,
  horizon: windowSize,
  export: (table) => {
    exported += table.numRows;
  },
});

/** Keys are forgotten a horizon at a time, so each reading is taken at the same point of a window. */
function* measured(lines) {
  let given = 0;
  for (const line of lines) {
    if (given++ % (windowSize * WINDOWS_PER_READING) === Math.floor(windowSize * 2.5)) {
      collectGarbage();
      readings.push(process.memoryUsage().heapUsed / 2 ** 20);
    }
    yield line;
  }
}

await pull(measured(orderLines(count, planted)), check)
  .pipe(check)
  .forEach(() => {});

const { records, windows, tests } = check.counters();
const failed = tests.filter((test) => test.failed_records > 0).map((test) => [test.name, test.failed_records]);
assert.deepEqual([records, exported, Object.fromEntries(failed)], [count, total(planted), planted]);

const quarter = readings.length >> 2;
const [early, late] = [median(readings.slice(0, quarter)), median(readings.slice(-quarter))];
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
console.log(
  JSON.stringify({
    records,
    windows,
    early_heap_mb: rounded(early),
    late_heap_mb: rounded(late),
    heap_growth: rounded(late / early),
    peak_rss_mb: rounded(maxRSS / 1024),
    cpu_seconds: rounded((userCPUTime + systemCPUTime) / 1e6),
  }),
);
