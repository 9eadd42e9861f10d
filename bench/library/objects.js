// In-memory objects through rowgate's operator, Zod and a bare Ajv loop. Rates are records per second of CPU time.
// usage: node bench/library/objects.js [RECORDS=1000000] [ROUNDS=5]
import assert from 'node:assert/strict';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { from } from 'rxjs';
import { z } from 'zod';
import { recordChecker, validate } from '../../dist/library/index.js';
import {
  COUNTRIES,
  cpuSeconds,
  EMAIL,
  median,
  orderLines,
  rounded,
  rules,
  SINGLE_COLUMN_TESTS,
  STATUSES,
  total,
} from './workload.js';

const [count = 1_000_000, rounds = 5] = process.argv.slice(2).map(Number);
const planted = {};
// Parsed, as a service gets them.
const records = Array.from(orderLines(count, planted), (line) => JSON.parse(JSON.stringify(line)));
const options = { table: 'order_lines', select: SINGLE_COLUMN_TESTS };

const zodTests = {
  customer_id: z.int32(),
  email: z.string().regex(EMAIL),
  country: z.enum(COUNTRIES).nullish(),
  status: z.enum(STATUSES).nullish(),
  quantity: z.int().min(1).max(100).nullish(),
  unit_price: z.number().min(0).max(1000).nullish(),
  ordered_at: z.string(),
};
const ajvTests = {
  customer_id: { type: 'integer' },
  email: { type: 'string', pattern: EMAIL.source },
  country: { enum: [...COUNTRIES, null] },
  status: { enum: [...STATUSES, null] },
  quantity: { type: 'integer', minimum: 1, maximum: 100, nullable: true },
  unit_price: { type: 'number', minimum: 0, maximum: 1000, nullable: true },
  ordered_at: { type: 'string' },
};
// rowgate also checks the declared type of every column, the timestamp's included. The peers run with that and without.
const zodTypes = {
  order_id: z.int().nullish(),
  line_no: z.int32().nullish(),
  line_total: z.number().nullish(),
  refund: z.number().nullish(),
  ordered_at: z.iso.datetime({ local: true }),
};
const ajvTypes = {
  order_id: { type: 'integer', nullable: true },
  line_no: { type: 'integer', nullable: true },
  line_total: { type: 'number', nullable: true },
  refund: { type: 'number', nullable: true },
  ordered_at: { type: 'string', format: 'iso-date-time' },
};

function zodLoop(shape) {
  const schema = z.object(shape);
  return () => {
    let found = 0;
    for (const record of records) found += schema.safeParse(record).error?.issues.length ?? 0;
    return found;
  };
}

function ajvOf(properties) {
  const schema = { type: 'object', required: ['customer_id', 'email', 'ordered_at'], properties };
  return addFormats(new Ajv({ allErrors: true })).compile(schema);
}

function ajvLoop(properties) {
  const passes = ajvOf(properties);
  return () => {
    let found = 0;
    for (const record of records) if (!passes(record)) found += passes.errors.length;
    return found;
  };
}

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
  zod: zodLoop({ ...zodTests, ...zodTypes }),
  ajv: ajvLoop({ ...ajvTests, ...ajvTypes }),
  zod_without_types: zodLoop(zodTests),
  ajv_without_types: ajvLoop(ajvTests),
};

const rates = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
for (let round = 0; round < rounds; round++) {
  for (const [name, run] of Object.entries(contenders)) {
    rates[name].push(count / (await cpuSeconds(async () => assert.equal(await run(), total(planted), name))));
  }
}

const check = recordChecker(rules, options);
const passesAjv = ajvOf(ajvTests);
const [valid, invalid] = [true, false].map((wanted) => records.filter((record) => passesAjv(record) === wanted));
const secondsEach = async (some, isValid, expected) => {
  let found = 0;
  const seconds = await cpuSeconds(() => {
    for (const record of some) if (isValid(record) === expected) found++;
  });
  assert.equal(found, some.length);
  return seconds / some.length;
};
const isValid = (record) => check(record).valid;
const [singles, singlesByAjv] = [[], []];
for (let round = 0; round < rounds; round++) {
  singles.push(await secondsEach(valid, isValid, true));
  singlesByAjv.push(await secondsEach(valid, passesAjv, true));
}
const invalidSeconds = await secondsEach(invalid, isValid, false);

const figures = { records: count };
for (const [name, own] of Object.entries(rates)) {
  figures[`${name}_per_second`] = rounded(median(own));
  if (name !== 'rowgate')
    figures[`speed_over_${name}`] = rounded(median(own.map((rate, round) => rates.rowgate[round] / rate)));
}
console.log(
  JSON.stringify({
    ...figures,
    one_record_microseconds: rounded(median(singles) * 1e6),
    one_record_speed_over_ajv_without_types: rounded(median(singles.map((own, round) => singlesByAjv[round] / own))),
    one_invalid_record_microseconds: rounded(invalidSeconds * 1e6),
  }),
);
