// A Zod schema through `validate`, beside the same schema in a bare loop. Each round times both, in CPU time.
// usage: node bench/library/schemas.js [RECORDS=500000] [ROUNDS=7]
import assert from 'node:assert/strict';
import { from } from 'rxjs';
import { z } from 'zod';
import { defineRules, validate } from '../../dist/library/index.js';
import { COUNTRIES, cpuSeconds, EMAIL, median, orderLines, rounded, STATUSES, total } from './workload.js';

const [count = 500_000, rounds = 7] = process.argv.slice(2).map(Number);

const email = z.string().regex(EMAIL);
const [country, status] = [z.enum(COUNTRIES), z.enum(STATUSES)];
const [quantity, price] = [z.int().min(1).max(100), z.number().min(0).max(1000)];
const moment = z.iso.datetime({ local: true });

const WORKLOADS = {
  flat: {
    schema: z.object({
      ...{ order_id: z.int(), line_no: z.int32(), customer_id: z.int32(), email, country, status, quantity },
      ...{ unit_price: price, line_total: z.number(), refund: z.number(), ordered_at: moment },
      note: z.string().nullable(),
    }),
    recordOf: (line) => line,
  },
  nested: {
    schema: z.object({
      ...{ id: z.int(), status, ordered_at: moment },
      customer: z.object({ id: z.int32(), email, address: z.object({ country, zip: z.string().length(5) }) }),
      items: z.array(z.object({ sku: z.string().min(1), quantity, price })).min(1),
    }),
    recordOf: ({ order_id, line_no, status, ordered_at, customer_id, email, country, quantity, unit_price }) => ({
      ...{ id: order_id, status, ordered_at },
      customer: { id: customer_id, email, address: { country, zip: String(10_000 + (order_id % 90_000)) } },
      items: Array.from({ length: line_no }, (_, at) =>
        at === 0 ? { sku: 'A-1', quantity, price: unit_price } : { sku: `B-${at}`, quantity: at, price: 9.5 },
      ),
    }),
  },
};

for (const [workload, { schema, recordOf }] of Object.entries(WORKLOADS)) {
  const planted = {};
  // Parsed, as a service gets them.
  const records = Array.from(orderLines(count, planted), (line) => JSON.parse(JSON.stringify(recordOf(line))));
  const rules = defineRules({ table: 'orders', schema });
  const alone = () => {
    let issues = 0;
    for (const record of records) issues += schema.safeParse(record).error?.issues.length ?? 0;
    assert.equal(issues, total(planted));
  };
  const through = async () => {
    let rows = 0;
    await from(records)
      .pipe(validate(rules))
      .forEach(() => void rows++);
    assert.equal(rows, total(planted));
  };
  const pairs = [];
  for (let round = 0; round < rounds; round++) pairs.push([await cpuSeconds(alone), await cpuSeconds(through)]);
  const microseconds = (side) => rounded((median(pairs.map((pair) => pair[side])) / count) * 1e6);
  console.log(
    JSON.stringify({
      workload,
      records: count,
      invalid_records: total(planted),
      zod_microseconds: microseconds(0),
      rowgate_microseconds: microseconds(1),
      time_over_zod: rounded(median(pairs.map(([zod, rowgate]) => rowgate / zod))),
    }),
  );
}
