// The job of schema.yml, written by hand for DuckDB: one typed load, twelve tests, every failing row to a CSV.
export const COLUMNS = `{ order_id: 'bigint', line_no: 'integer', customer_id: 'integer', email: 'varchar', country: 'varchar',
  status: 'varchar', quantity: 'integer', unit_price: 'decimal(10,2)', line_total: 'decimal(12,2)',
  refund: 'decimal(12,2)', ordered_at: 'timestamp', note: 'varchar' }`;

export const RECORD_ID = "json_object('order_id', order_id, 'line_no', line_no)";

/** Each test's name, its column, and what follows `from o` to find its failing rows. */
export const TESTS = [
  [
    'key_unique',
    'order_id',
    'semi join (select order_id, line_no from o group by all having count(*) > 1) using (order_id, line_no)',
  ],
  ['customer_not_null', 'customer_id', 'where customer_id is null'],
  [
    'customer_exists',
    'customer_id',
    'where customer_id is not null and customer_id not in (select customer_id from c)',
  ],
  ['email_not_null', 'email', 'where email is null'],
  ['email_format', 'email', "where not regexp_matches(email, '^[a-z0-9._]+@[a-z0-9]+[.][a-z]+$')"],
  ['country_known', 'country', "where country not in ('US','DE','FR','GB','CZ','JP','BR','IN','CA','AU')"],
  ['status_known', 'status', "where status not in ('placed','shipped','completed','return_pending','returned')"],
  ['quantity_range', 'quantity', 'where quantity not between 1 and 100'],
  ['price_range', 'unit_price', 'where unit_price not between 0 and 1000'],
  ['total_matches', 'line_total', 'where line_total <> quantity * unit_price'],
  ['refund_within_total', 'refund', 'where refund > line_total'],
  ['ordered_at_not_null', 'ordered_at', 'where ordered_at is null'],
];
