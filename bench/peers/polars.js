// The workload, written by hand for Polars. Money is compared in whole cents.
// usage: polars.js DATA_DIR OUT.csv
import pl from 'nodejs-polars';

const [directory, out] = process.argv.slice(2);
const { col, lit } = pl;
const orders = pl.scanCSV(`${directory}/order_lines.csv`, { parseDates: true }).drop('note').collectSync().lazy();
const customers = pl.scanCSV(`${directory}/customers.csv`).select('customer_id');

const key = ['order_id', 'line_no'];
const cents = (name) => col(name).mul(100).add(0.5).floor();
const outside = (name, least, most) => orders.filter(col(name).lt(least).or(col(name).gt(most)));
const unlisted = (name, values) => orders.filter(col(name).isIn(values).not());
const missing = (name) => orders.filter(col(name).isNull());
const repeatedKeys = orders.groupBy(key).agg(col('order_id').count().alias('n')).filter(col('n').gt(1));
const known = orders.filter(col('customer_id').isNotNull());

const tests = [
  ['key_unique', 'order_id', orders.join(repeatedKeys, { on: key, how: 'semi' })],
  ['customer_not_null', 'customer_id', missing('customer_id')],
  ['customer_exists', 'customer_id', known.join(customers, { on: 'customer_id', how: 'anti' })],
  ['email_not_null', 'email', missing('email')],
  [
    'email_format',
    'email',
    orders.filter(
      col('email')
        .str.contains(/^[a-z0-9._]+@[a-z0-9]+[.][a-z]+$/)
        .not(),
    ),
  ],
  ['country_known', 'country', unlisted('country', ['US', 'DE', 'FR', 'GB', 'CZ', 'JP', 'BR', 'IN', 'CA', 'AU'])],
  ['status_known', 'status', unlisted('status', ['placed', 'shipped', 'completed', 'return_pending', 'returned'])],
  ['quantity_range', 'quantity', outside('quantity', 1, 100)],
  ['price_range', 'unit_price', outside('unit_price', 0, 1000)],
  ['total_matches', 'line_total', orders.filter(cents('line_total').neq(cents('unit_price').mul(col('quantity'))))],
  ['refund_within_total', 'refund', orders.filter(col('refund').gt(col('line_total')))],
  ['ordered_at_not_null', 'ordered_at', missing('ordered_at')],
];
const frames = tests.map(([name, column, rows]) =>
  rows
    .select(
      ...key,
      lit(name).alias('rule_name'),
      lit(column).alias('attribute'),
      col(column).cast(pl.Utf8).alias('invalid_value'),
    )
    .collectSync(),
);
pl.concat(frames).writeCSV(out);
console.log(JSON.stringify(Object.fromEntries(tests.map(([name], place) => [name, frames[place].height]))));
