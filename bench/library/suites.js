// Other ordinary suites on in-memory objects, each beside a bare Ajv loop that asks the same. Speeds are by CPU time.
// usage: node bench/library/suites.js [RECORDS=500000] [ROUNDS=5] [SUITE...]
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { from } from 'rxjs';
import * as rowgate from '../../dist/library/index.js';
import { COUNTRIES, cpuSeconds, EMAIL, median, orderLines, rounded, STATUSES } from './workload.js';

const { acceptedRange, acceptedValues, dbtTest, defineRules, expressionIsTrue, matchesRegex, notNull } = rowgate;
const [count = 500_000, rounds = 5] = process.argv.slice(2, 4).map(Number);
const chosen = process.argv.slice(4);

// Every suite has these, and adds its own.
const TESTS = [
  ...['customer_id', 'email', 'ordered_at'].map((name) => notNull(name)),
  matchesRegex('email', EMAIL, { where: 'email is not null' }),
  acceptedValues('country', COUNTRIES),
  acceptedValues('status', STATUSES),
  acceptedRange('quantity', { min: 1, max: 100 }),
  acceptedRange('unit_price', { min: 0, max: 1000 }),
];
const PROPERTIES = {
  customer_id: { type: 'integer' },
  email: { type: 'string', pattern: EMAIL.source },
  country: { enum: COUNTRIES },
  status: { enum: STATUSES },
  quantity: { type: 'integer', minimum: 1, maximum: 100 },
  unit_price: { type: 'number', minimum: 0, maximum: 1000 },
  ordered_at: { type: 'string' },
};
const MONEY = {
  quantity: 'integer',
  unit_price: 'numeric(10,2)',
  line_total: 'numeric(12,2)',
  refund: 'numeric(12,2)',
};
const YEAR = { min: '2025-01-01', max: '2026-01-01' };

/** `peer` is a test that Ajv has no keyword for, and `change` makes the suite's own form of a record. */
const SUITES = {
  undeclared: {},
  lengths: {
    columns: { email: 'varchar(80)' },
    tests: [
      dbtTest('dbt_expectations.expect_column_value_lengths_to_be_between', {
        column_name: 'status',
        min_value: 2,
        max_value: 20,
      }),
      dbtTest('dbt_expectations.expect_column_value_lengths_to_equal', { column_name: 'country', value: 2 }),
    ],
    properties: {
      email: { maxLength: 80 },
      status: { minLength: 2, maxLength: 20 },
      country: { minLength: 2, maxLength: 2 },
    },
  },
  decimals: {
    columns: MONEY,
    tests: [expressionIsTrue('refund <= line_total'), expressionIsTrue('line_total <= quantity * unit_price')],
    properties: { line_total: { type: 'number' }, refund: { type: 'number', maximum: { $data: '1/line_total' } } },
    peer: (line) => Math.round(line.line_total * 100) <= line.quantity * Math.round(line.unit_price * 100),
  },
  timestamps: {
    columns: { ordered_at: 'timestamp' },
    tests: [acceptedRange('ordered_at', YEAR)],
    properties: { ordered_at: { format: 'iso-date-time' } },
    peer: (line) => line.ordered_at >= '2025-01-01' && line.ordered_at <= '2026-01-01',
  },
  dates: {
    change: (line) => Object.assign(line, { ordered_at: line.ordered_at && new Date(`${line.ordered_at}Z`) }),
    columns: { ordered_at: 'timestamptz' },
    tests: [acceptedRange('ordered_at', YEAR)],
    properties: { ordered_at: { type: 'object' } },
    peer: ({ ordered_at: at }) => at.getTime() >= 1_735_689_600_000 && at.getTime() <= 1_767_225_600_000,
  },
  absent_fields: {
    change: (line) => (line.line_no === 1 ? Object.assign(line, { coupon: 'SPRING' }) : line),
    tests: [acceptedValues('coupon', ['SPRING', 'FALL']), notNull('coupon', { where: 'line_no = 1' })],
    properties: { coupon: { enum: ['SPRING', 'FALL'] } },
    peer: (line) => line.line_no !== 1 || line.coupon !== undefined,
  },
  json_schema: { isSchema: true },
};

async function rulesOfSchema(schema) {
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-'));
  try {
    const model = { name: 'order_lines', config: { meta: { rowgate: { json_schema: schema } } } };
    writeFileSync(join(folder, 'schema.yml'), JSON.stringify({ version: 2, models: [model] }));
    return await rowgate.loadRules(join(folder, 'schema.yml'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function race({ columns, tests = [], properties = {}, peer, change = (line) => line, isSchema }) {
  const records = Array.from(orderLines(count, {}), (line) => change(JSON.parse(JSON.stringify(line))));
  const names = Object.keys({ ...PROPERTIES, ...properties });
  const schema = {
    type: 'object',
    required: ['customer_id', 'email', 'ordered_at'],
    properties: Object.fromEntries(names.map((name) => [name, { ...PROPERTIES[name], ...properties[name] }])),
  };
  const ajv = addFormats(new Ajv({ allErrors: true, $data: true, strictTypes: false })).compile(schema);
  const passes = peer ? (record) => ajv(record) && peer(record) : ajv;
  const rules = isSchema
    ? await rulesOfSchema(schema)
    : defineRules({ table: 'order_lines', columns, tests: [...TESTS, ...tests] });
  const check = rowgate.recordChecker(rules, { timezone: 'UTC' });
  const valid = records.filter((record) => passes(record));

  const validate = async () => {
    const operator = rowgate.validate(rules, { timezone: 'UTC' });
    await from(records)
      .pipe(operator)
      .forEach(() => {});
    assert.equal(operator.counters().invalid_records, count - valid.length);
  };
  const countValid = (list, isValid) => () => {
    let found = 0;
    for (const record of list) if (isValid(record)) found++;
    assert.equal(found, valid.length);
  };
  const speeds = { validate: [], record_checker: [] };
  for (let round = 0; round < rounds; round++) {
    speeds.validate.push((await cpuSeconds(countValid(records, passes))) / (await cpuSeconds(validate)));
    const own = await cpuSeconds(countValid(valid, (record) => check(record).valid));
    speeds.record_checker.push((await cpuSeconds(countValid(valid, passes))) / own);
  }
  return Object.fromEntries(
    Object.entries(speeds).map(([name, each]) => [`${name}_speed_over_ajv`, rounded(median(each))]),
  );
}

for (const name of chosen.length > 0 ? chosen : Object.keys(SUITES))
  console.log(JSON.stringify({ suite: name, records: count, ...(await race(SUITES[name])) }));
