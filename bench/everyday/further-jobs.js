// Jobs on other tables and functions than those that the engine was tuned on. See jobs.js for what a job has.
import { CURRENCIES, payments } from './tables/payments.js';
import { readings } from './tables/readings.js';
import { requests } from './tables/requests.js';
import { between, expression, matches, notNull, oneOf, unique } from './tests.js';

export const FURTHER_JOBS = [
  {
    name: 'payments',
    table: payments,
    tests: [
      unique('id_unique', 'id'),
      matches('account_form', 'account', '^[A-Z]{2}[0-9]{15}$'),
      oneOf('currency_known', 'currency', CURRENCIES),
      expression('refund_sign', 'amount', 'sign(amount) = case when is_refund then -1 else 1 end'),
      expression('converted', 'amount_eur', 'amount_eur = round(amount * rate, 2)'),
      expression('fee_share', 'fee', 'coalesce(fee, 0) <= greatest(0.5, abs(amount) * 0.02)'),
      expression('settles', 'settled_on', 'settled_on - cast(booked_at as date) between 0 and 7', 'not is_refund'),
      expression('card_digits', 'card_end', "card_end = lpad(card_end, 4, '0')"),
    ],
  },
  {
    name: 'requests',
    table: requests,
    format: 'parquet',
    tests: [
      notNull('served', 'served_at'),
      expression('network', 'address', "cast(split_part(address, '.', 1) as integer) < 256"),
      expression('method_case', 'method', 'method = upper(method)'),
      expression('no_climbing', 'path', "starts_with(path, '/') and position('..' in path) = 0"),
      between('status_range', 'status', 100, 599),
      expression('no_body', 'size', 'size = 0', "method = 'HEAD' or status in (204, 304)"),
      expression('in_time', 'seconds', 'ceil(seconds * 1000) <= 60000'),
      expression('no_bots', 'agent', "agent not ilike '%bot%'"),
    ],
  },
  {
    name: 'readings',
    table: readings,
    format: 'jsonl',
    tests: [
      expression('on_the_minute', 'taken_at', "taken_at = date_trunc('minute', taken_at)"),
      between('celsius_range', 'celsius', -60, 60),
      expression('dew_below', 'dew_point', 'dew_point <= celsius'),
      between('humidity_range', 'humidity', 0, 100),
      expression('gust_above', 'gust', 'gust >= sqrt(power(wind_east, 2) + power(wind_north, 2))'),
      expression('sensor_name', 'sensor', "right(sensor, 4) between '1000' and '2999'"),
      expression('firmware_new', 'firmware', "ltrim(firmware, 'v') not like '1.%'"),
    ],
  },
];
