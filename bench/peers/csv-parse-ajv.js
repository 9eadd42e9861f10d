// The workload as a plain loop: csv-parse, Ajv and a Map, record by record.
// usage: csv-parse-ajv.js DATA_DIR OUT.csv
import { once } from 'node:events';
import { createReadStream, createWriteStream } from 'node:fs';
import Ajv from 'ajv';
import { parse } from 'csv-parse';

const [directory, out] = process.argv.slice(2);
const records = (name) => createReadStream(`${directory}/${name}.csv`).pipe(parse({ columns: true }));
const present = { type: 'string', minLength: 1 };
const validate = new Ajv({ allErrors: true, coerceTypes: true }).compile({
  type: 'object',
  properties: {
    customer_id: present,
    email: { ...present, pattern: '^$|^[a-z0-9._]+@[a-z0-9]+[.][a-z]+$' },
    country: { enum: ['US', 'DE', 'FR', 'GB', 'CZ', 'JP', 'BR', 'IN', 'CA', 'AU'] },
    status: { enum: ['placed', 'shipped', 'completed', 'return_pending', 'returned'] },
    quantity: { type: 'integer', minimum: 1, maximum: 100 },
    unit_price: { type: 'number', minimum: 0, maximum: 1000 },
    ordered_at: present,
  },
});
const RULES = {
  'customer_id/minLength': 'customer_not_null',
  'email/minLength': 'email_not_null',
  'email/pattern': 'email_format',
  'country/enum': 'country_known',
  'status/enum': 'status_known',
  'quantity/maximum': 'quantity_range',
  'quantity/minimum': 'quantity_range',
  'unit_price/maximum': 'price_range',
  'unit_price/minimum': 'price_range',
  'ordered_at/minLength': 'ordered_at_not_null',
};

const customers = new Set();
for await (const { customer_id } of records('customers')) customers.add(customer_id);

const file = createWriteStream(out);
const counts = {};
const seen = new Map();
const cents = (money) => Math.round(money * 100);
for await (const record of records('order_lines')) {
  const key = `${record.order_id}/${record.line_no}`;
  const fail = (rule, column) => {
    counts[rule] = (counts[rule] ?? 0) + 1;
    file.write(`${key},${rule},${column},${record[column]}\n`);
  };
  for (const { instancePath, keyword } of validate(record) ? [] : validate.errors) {
    fail(RULES[`${instancePath.slice(1)}/${keyword}`], instancePath.slice(1));
  }
  if (record.customer_id !== '' && !customers.has(record.customer_id)) fail('customer_exists', 'customer_id');
  if (cents(record.line_total) !== record.quantity * cents(record.unit_price)) fail('total_matches', 'line_total');
  if (cents(record.refund) > cents(record.line_total)) fail('refund_within_total', 'refund');
  const earlier = seen.get(key) ?? 0;
  seen.set(key, earlier + 1);
  if (earlier === 1) fail('key_unique', 'order_id');
  if (earlier >= 1) fail('key_unique', 'order_id');
}
await once(file.end(), 'close');
console.log(JSON.stringify(counts));
