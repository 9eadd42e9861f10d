// Ordinary rules on ordinary tables. A job has:
//   name, table, tests   a table has a `name`, `columns` with an `id` among them, and a `select` that generates it
//   format               the input's extension, csv unless given
//   exportFormat         the export's extension, csv unless given
//   untyped              true if neither side is told the columns' types
//   gate                 true if the valid records are written too, in order
//   schema               a JSON Schema that stands for the tests in rowgate
import { MIXED_COLUMNS, mixed } from './tables/mixed.js';
import { people, SEGMENTS } from './tables/people.js';
import { trips } from './tables/trips.js';
import {
  aggregate,
  between,
  expression,
  failsWhen,
  matches,
  notNull,
  oneOf,
  sequential,
  sqlList,
  unique,
} from './tests.js';

const TRIP_TESTS = [
  oneOf('vendor_known', 'vendor', [1, 2]),
  notNull('passengers_set', 'passengers'),
  between('passengers_range', 'passengers', 1, 6),
  between('distance_range', 'distance', 0, 100),
  between('lat_range', 'lat', 40.4, 41),
  between('lon_range', 'lon', -74.3, -73.6),
  between('fare_range', 'fare', 0, 500),
  oneOf('payment_known', 'payment', ['card', 'cash', 'dispute']),
  expression('ends_later', 'dropoff', 'dropoff > pickup'),
  expression('total_adds', 'total', 'abs(total - (fare + tip + tolls)) < 0.01'),
];

const TIME_TESTS = [
  expression('short', 'dropoff', "dropoff <= pickup + interval '6 hours'"),
  expression('same_day', 'trip_date', 'cast(pickup as date) = trip_date'),
  expression('this_year', 'pickup', 'extract(year from pickup) = 2025'),
  expression(
    'speed',
    'distance',
    'dropoff <= pickup or distance / (extract(epoch from dropoff - pickup) / 3600) < 100',
  ),
  expression('rounded', 'total', 'round(cast(fare + tip + tolls as numeric(10,2)), 2) = cast(total as numeric(10,2))'),
];

const COUNTRIES = ['US', 'DE', 'CZ', 'FR'];
const PEOPLE_SCHEMA = {
  type: 'object',
  required: ['id', 'name', 'email'],
  properties: {
    id: { type: 'integer', minimum: 1 },
    name: { type: 'string', minLength: 3, maxLength: 60, pattern: '^\\S' },
    email: { type: 'string', pattern: '^[a-z0-9.]+@[a-z.]+$' },
    country: { enum: COUNTRIES },
    zip: { type: 'string', minLength: 5 },
    segment: { enum: SEGMENTS },
    url: { type: 'string', pattern: '^https://' },
    credit: { type: 'number', minimum: 0, maximum: 50000 },
    orders: { type: 'integer', minimum: 2 },
  },
};

/** A keyword of PEOPLE_SCHEMA in SQL, under the name that rowgate gives its test. */
const keyword = (name, column, fails) => failsWhen(`${name}_people_${column}`, column, fails);
const SCHEMA_TESTS = [
  keyword('required', 'id', 'id is null'),
  keyword('required', 'name', 'name is null'),
  keyword('required', 'email', 'email is null'),
  keyword('minimum', 'id', 'id < 1'),
  keyword('min_length', 'name', 'length(name) < 3'),
  keyword('max_length', 'name', 'length(name) > 60'),
  keyword('pattern', 'name', "not regexp_matches(name, '^\\S')"),
  keyword('pattern', 'email', "not regexp_matches(email, '^[a-z0-9.]+@[a-z.]+$')"),
  keyword('enum', 'country', `country not in ${sqlList(COUNTRIES)}`),
  keyword('min_length', 'zip', 'length(zip) < 5'),
  keyword('enum', 'segment', `segment not in ${sqlList(SEGMENTS)}`),
  keyword('pattern', 'url', "not regexp_matches(url, '^https://')"),
  keyword('minimum', 'credit', 'credit < 0'),
  keyword('maximum', 'credit', 'credit > 50000'),
  keyword('minimum', 'orders', 'orders < 2'),
];

export const JOBS = [
  { name: 'taxi-plain', table: trips, tests: TRIP_TESTS },
  { name: 'taxi-time', table: trips, tests: [...TRIP_TESTS, ...TIME_TESTS] },
  { name: 'taxi-untyped', table: trips, tests: TRIP_TESTS, untyped: true },
  { name: 'taxi-parquet', table: trips, tests: TRIP_TESTS, format: 'parquet' },
  { name: 'taxi-gzip', table: trips, tests: TRIP_TESTS, format: 'csv.gz' },
  { name: 'taxi-gate', table: trips, tests: TRIP_TESTS, gate: true },
  { name: 'taxi-parquet-gate', table: trips, tests: TRIP_TESTS, format: 'parquet', gate: true },
  {
    name: 'parquet-export',
    table: trips,
    tests: [...TRIP_TESTS, between('tip_range', 'tip', 0, 9)],
    exportFormat: 'parquet',
  },
  {
    name: 'text-basic',
    table: people,
    tests: [
      expression('trimmed', 'name', 'name = trim(name)'),
      expression('lowercase', 'email', 'email = lower(email)'),
      expression('has_at', 'email', "email like '%@%.%'"),
      expression('status_in', 'status', "lower(trim(status)) in ('active','paused','closed')"),
      expression('zip_len', 'zip', "case when country = 'CZ' then length(zip) = 6 else length(zip) = 5 end"),
      expression('name_len', 'name', 'length(trim(name)) between 3 and 60'),
      expression('secure', 'url', "url like 'https://%'"),
      expression('not_test', 'name', "lower(name) not like '%test%'"),
    ],
  },
  {
    name: 'text-functions',
    table: people,
    tests: [
      expression('sku_prefix', 'sku', 'left(sku, 2) = country'),
      expression('domain', 'email', "split_part(email, '@', 2) in ('example.com','mail.example.org','example.net')"),
      expression('digits', 'phone', "length(replace(phone, '-', '')) = 12"),
      expression('limit_by_segment', 'credit', "credit <= case when segment = 'retail' then 1000 else 20000 end"),
      expression('per_order', 'spent', 'spent / nullif(orders, 0) <= 500'),
      expression('sku_tail', 'sku', "substring(sku, 3, 1) = '-'"),
    ],
  },
  {
    name: 'where',
    table: people,
    tests: [
      matches('us_zip', 'zip', '^[0-9]{5}$', "country = 'US'"),
      between('retail_credit', 'credit', 0, 1000, "segment = 'retail'"),
      notNull('phone_set', 'phone', "lower(status) = 'active' and orders > 0"),
      unique('email_unique', 'email', "status <> 'closed'"),
      between('orders_range', 'orders', 2, 100, "seen_at >= '2025-03-01' and segment in ('smb','public')"),
      expression('recent', 'seen_at', "seen_at >= '2025-01-01'", "status not in ('closed','gone')"),
      oneOf('status_known', 'status', ['active', 'Active', 'ACTIVE ', 'paused', 'closed'], 'spent > 100'),
    ],
  },
  {
    name: 'groups',
    table: trips,
    tests: [
      aggregate('mean_fare', 'mean', 'fare', 32.5, 33.5, { by: ['zone'] }),
      aggregate('sum_total', 'sum', 'total', 1000, 70000, { by: ['trip_date', 'vendor'] }),
      aggregate('max_tip', 'max', 'tip', 0, 9, { by: ['payment'] }),
      aggregate('spread', 'stdev', 'distance', 3, 3.6, { by: ['zone'] }),
      aggregate('daily_rows', 'rows', undefined, 2875, 3000, { by: ['trip_date'] }),
      aggregate('zones_a_day', 'distinct', 'zone', 265, 265, { by: ['trip_date'] }),
    ],
  },
  {
    name: 'groups-many',
    table: trips,
    tests: [aggregate('sum_total', 'sum', 'total', 20.005, 900.005, { by: ['trip_date', 'zone'] })],
  },
  {
    name: 'sql',
    table: trips,
    tests: [
      aggregate('median_fare', 'median', 'fare', 10, 20, { by: ['payment'] }),
      aggregate('p99', 'quantile', 'distance', 0, 10, { quantile: 0.99 }),
      sequential('ids_run', 'id'),
    ],
  },
  {
    name: 'sixty-tests',
    table: mixed,
    tests: [
      unique('id_unique', 'id'),
      notNull('id_set', 'id'),
      ...MIXED_COLUMNS.flatMap(({ column, test }) => [notNull(`${column}_set`, column), test(`${column}_ok`, column)]),
    ],
  },
  { name: 'schema-jsonl', table: people, tests: SCHEMA_TESTS, schema: PEOPLE_SCHEMA, format: 'jsonl' },
  { name: 'schema-csv', table: people, tests: SCHEMA_TESTS, schema: PEOPLE_SCHEMA },
];
