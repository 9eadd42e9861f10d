// In-memory objects through rowgate's operator, Zod and a bare Ajv loop. Rates are records per second of CPU time.
// usage: node bench/library/objects.js [RECORDS=1000000] [ROUNDS=5]
import assert from 'node:assert/strict';
import Ajv from 'ajv';
import { from } from 'rxjs';
import { z } from 'zod';
import { recordChecker, validate } from '../../dist/library/index.js';
import { COUNTRIES, median, orderLines, rounded, rules, SINGLE_COLUMN_TESTS, STATUSES, total } from './workload.js';

const [count = 1_000_000, rounds = 5] = process.argv.slice(2).map(Number);
const EMAIL = /^[a-z0-9._]+@[a-z0-9]+[.][a-z]+$/;
const SINGLE_CALLS = 20_000;
const planted = {};
// Parsed, as a service gets them.
const records = Array.from(orderLines(count, planted), (line) => JSON.parse(JSON.stringify(line)));
const options = { table: 'order_lines', select: SINGLE_COLUMN_TESTS };

const zodSchema = z.object({
  customer_id: z.int(),
  email: z.string().regex(EMAIL),
  country: z.enum(COUNTRIES),
  status: z.enum(STATUSES),
  quantity: z.int().min(1).max(100),
  unit_price: z.number().min(0).max(1000),
  ordered_at: z.string(),
});
const ajvCheck = new Ajv({ allErrors: true }).compile({
  type: 'object',
  required: ['customer_id', 'email', 'ordered_at'],
  properties: {
    customer_id: { type: 'integer' },
    email: { type: 'string', pattern: EMAIL.source },
    country: { enum: COUNTRIES },
    status: { enum: STATUSES },
    quantity: { type: 'integer', minimum: 1, maximum: 100 },
    unit_price: { type: 'number', minimum: 0, maximum: 1000 },
    ordered_at: { type: 'string' },
  },
});

/** Each gives the number of failures that it found. */
const contenders = {
  async rowgate() {
    const found = {};
    await from(records)
      .pipe(validate(rules, options))
      .forEach(({ RULE_NAME }) => {
        found[RULE_NAME] = (found[RULE_NAME] ?? 0) + 1;
      });
    assert.deepEqual(found, planted);
    return total(found);
  },
  zod() {
    let found = 0;
    for (const record of records) found += zodSchema.safeParse(record).error?.issues.length ?? 0;
    return found;
  },
  ajv() {
    let found = 0;
    for (const record of records) if (!ajvCheck(record)) found += ajvCheck.errors.length;
    return found;
  },
};

async function cpuSeconds(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const rates = { rowgate: [], zod: [], ajv: [] };
for (let round = 0; round < rounds; round++) {
  for (const [name, run] of Object.entries(contenders)) {
    rates[name].push(count / (await cpuSeconds(async () => assert.equal(await run(), total(planted), name))));
  }
}

const check = recordChecker(rules, options);
const some = records.slice(0, SINGLE_CALLS);
const countInvalid = () => some.filter((record) => !check(record).valid).length;
assert.equal(countInvalid(), some.filter((record) => !ajvCheck(record)).length);
const singleSeconds = await cpuSeconds(countInvalid);

const ratio = (peer) => rounded(median(rates.rowgate.map((rate, round) => rate / rates[peer][round])));
console.log(
  JSON.stringify({
    records: count,
    rowgate_per_second: rounded(median(rates.rowgate)),
    zod_per_second: rounded(median(rates.zod)),
    ajv_per_second: rounded(median(rates.ajv)),
    speed_over_zod: ratio('zod'),
    speed_over_ajv: ratio('ajv'),
    one_record_microseconds: rounded((singleSeconds / some.length) * 1e6),
  }),
);
