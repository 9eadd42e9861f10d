import assert from 'node:assert/strict';
import { defineRules, notNull, runTests } from 'rowgate';

const rules = defineRules({ table: 'orders', tests: [notNull('id')] });
const run = runTests({ rules, inputs: ['orders.csv'], threads: 2, blockSize: 1024 });
process.exitCode = 1;
assert.rejects(run, { code: 'ENVIRONMENT_FAILED', message: /^A worker thread can't start/ }).then(() => {
  process.exitCode = 0;
});
