import { JinjaError } from '../jinja-error.js';
import { isTrue, iterate, str, type Value } from '../values.js';
import { translateType } from './column.js';
import { type MacroBody, type SuppliedMacro, sql } from './scope.js';

// dbt's cross-database macros. What they give for `postgres` means the same in DuckDB and in an expression.

const list = (items: Value | undefined): string[] => iterate(items ?? []).map(str);

const SECONDS = new Map(Object.entries({ hour: 3600, minute: 60, second: 1, millisecond: 1e-3, microsecond: 1e-6 }));

/** What `boundariesCrossed` needs of a dialect. */
interface Calendar {
  days(first: string, second: string): string;
  weekday: string;
  /** The whole units between two timestamps that have been truncated to that unit. */
  units(part: string, start: string, end: string): string;
}

/** As in dbt, 23:59 and 00:01 are a day apart, and a week starts on Sunday. */
function boundariesCrossed(first: string, second: string, part: string, calendar: Calendar): string {
  const [from, to] = [first, second].map((moment) => `cast(${moment} as timestamp)`);
  const change = (field: string): string => `(extract(${field} from ${to}) - extract(${field} from ${from}))`;
  const days = calendar.days(`cast(${first} as date)`, `cast(${second} as date)`);
  if (part === 'day') return days;
  if (part === 'week') return `cast((${days} - ${change(calendar.weekday)}) / 7 as bigint)`;
  if (part === 'year') return change('year');
  if (part === 'quarter' || part === 'month')
    return `(${change('year')} * ${part === 'month' ? 12 : 4} + ${change(part)})`;
  if (!SECONDS.has(part)) throw new JinjaError(`datediff() takes a part from year to microsecond, not '${part}'.`);
  return calendar.units(part, `date_trunc('${part}', ${from})`, `date_trunc('${part}', ${to})`);
}

const POSTGRES_CALENDAR: Calendar = {
  days: (first, second) => `(${second} - ${first})`,
  weekday: 'dow',
  units: (part, start, end) => `(extract(epoch from ${end} - ${start}) / ${SECONDS.get(part)!.toFixed(6)})`,
};

const SPARK_CALENDAR: Calendar = {
  days: (first, second) => `datediff(${second}, ${first})`,
  weekday: 'dayofweek',
  units: (part, start, end) => `timestampdiff(${part}, ${start}, ${end})`,
};

/** dbt gives a fractional type for all but days and weeks, so dividing the result drops nothing. */
function postgresDatediff(first: string, second: string, written: string): string {
  const part = written.toLowerCase();
  const count = boundariesCrossed(first, second, part, POSTGRES_CALENDAR);
  return part === 'day' || part === 'week' ? count : `cast(${count} as numeric(19,0))`;
}

function listagg(write: (measure: string, delimiter: string, order: string, limit: string) => string): MacroBody {
  return (_, args) => write(...(args.map((arg) => (isTrue(arg) ? str(arg) : '')) as Parameters<typeof write>));
}

const withinGroup = (order: string): string => order && ` within group (${order})`;
const isoDate = (parts: readonly string[]): string => parts.map((part) => part.padStart(2, '0')).join('-');
const backslashed = sql((text) => text.replaceAll("'", "\\'"));

function typeMacro(label: string): SuppliedMacro {
  return { parameters: '', default: (scope) => translateType(scope.sqlOf, label) };
}

export const CROSS_DATABASE_MACROS: Readonly<Record<string, SuppliedMacro>> = {
  any_value: {
    parameters: 'expression',
    default: sql((value) => `any_value(${value})`),
    postgres: sql((value) => `min(${value})`),
  },
  array_append: {
    parameters: 'array, new_element',
    default: sql((array, item) => `array_append(${array}, ${item})`),
    spark: sql((array, item) => `concat(${array}, array(${item}))`),
    bigquery: sql((array, item) => `array_concat(${array}, [${item}])`),
  },
  array_concat: {
    parameters: 'array_1, array_2',
    default: sql((left, right) => `array_cat(${left}, ${right})`),
    spark: sql((left, right) => `concat(${left}, ${right})`),
    bigquery: sql((left, right) => `array_concat(${left}, ${right})`),
  },
  array_construct: {
    parameters: 'inputs?, data_type?',
    defaults: { inputs: [], data_type: 'integer' },
    default: (_, [items, type]) => `array[${list(items).join(', ')}]${isTrue(items!) ? '' : `::${str(type!)}[]`}`,
    snowflake: (_, [items]) => `array_construct(${list(items).join(', ')})`,
    spark: (_, [items]) => `array(${list(items).join(', ')})`,
    bigquery: (_, [items, type]) => `${isTrue(items!) ? '' : `array<${str(type!)}>`}[${list(items).join(', ')}]`,
  },
  bool_or: {
    parameters: 'expression',
    default: sql((value) => `bool_or(${value})`),
    snowflake: sql((value) => `boolor_agg(${value})`),
    bigquery: sql((value) => `logical_or(${value})`),
  },
  cast: { parameters: 'field, type', default: sql((value, type) => `cast(${value} as ${type})`) },
  cast_bool_to_text: {
    parameters: 'field',
    default: (scope, [value]) => `cast(${str(value!)} as ${scope.dbt('type_string')})`,
  },
  concat: {
    parameters: 'fields',
    default: (_, [fields]) => `(${list(fields).join(' || ')})`,
    spark: (_, [fields]) => `concat(${list(fields).join(', ')})`,
  },
  current_timestamp: {
    parameters: '',
    default: () => 'current_timestamp',
    snowflake: () => "convert_timezone('UTC', current_timestamp())",
    spark: () => 'current_timestamp()',
    bigquery: () => 'current_timestamp()',
  },
  current_timestamp_backcompat: {
    parameters: '',
    default: (scope) => `cast(current_timestamp as ${scope.dbt('type_timestamp')})`,
  },
  current_timestamp_in_utc_backcompat: {
    parameters: '',
    default: (scope) => scope.dbt('current_timestamp_backcompat'),
    postgres: () => "cast(current_timestamp at time zone 'UTC' as timestamp)",
    snowflake: () => "cast(convert_timezone('UTC', current_timestamp()) as timestamp)",
  },
  date: { parameters: 'year, month, day', default: sql((...parts) => `cast('${isoDate(parts)}' as date)`) },
  date_spine: {
    parameters: 'datepart, start_date, end_date',
    default(scope, [part, start, end]) {
      const count = scope.callDbt('get_intervals_between', [start!, end!, part!]);
      const moment = scope.dbt('dateadd', part!, 'row_number() over (order by generated_number) - 1', start!);
      const name = `date_${str(part!)}`;
      const periods = `select ${moment} as ${name} from (${scope.dbt('generate_series', count)}) as numbers`;
      return `select * from (${periods}) as periods where ${name} <= ${str(end!)}`;
    },
  },
  date_trunc: {
    parameters: 'datepart, date',
    default: sql((part, moment) => `date_trunc('${part}', ${moment})`),
    bigquery: sql((part, moment) => `timestamp_trunc(cast(${moment} as timestamp), ${part})`),
  },
  dateadd: {
    parameters: 'datepart, interval, from_date_or_timestamp',
    default: sql((part, count, moment) => `dateadd(${part}, ${count}, ${moment})`),
    postgres: sql(
      (part, count, moment) =>
        `(${moment} + interval '${part.toLowerCase() === 'quarter' ? '3 month' : `1 ${part}`}' * (${count}))`,
    ),
    spark: sql((part, count, moment) => `timestampadd(${part}, cast(${count} as int), cast(${moment} as timestamp))`),
    bigquery: sql((part, count, moment) => `datetime_add(cast(${moment} as datetime), interval ${count} ${part})`),
  },
  datediff: {
    parameters: 'first_date, second_date, datepart',
    default: sql((first, second, part) => `datediff(${part}, ${first}, ${second})`),
    postgres: sql(postgresDatediff),
    spark: sql((first, second, part) => boundariesCrossed(first, second, part.toLowerCase(), SPARK_CALENDAR)),
    bigquery: sql(
      (first, second, part) => `datetime_diff(cast(${second} as datetime), cast(${first} as datetime), ${part})`,
    ),
  },
  equals: { parameters: 'expr1, expr2', default: sql((left, right) => `(${left} = ${right})`) },
  escape_single_quotes: {
    parameters: 'expression',
    default: sql((text) => text.replaceAll("'", "''")),
    snowflake: backslashed,
    spark: backslashed,
    bigquery: backslashed,
  },
  except: { parameters: '', default: () => ' except ', bigquery: () => ' except distinct ' },
  generate_series: {
    parameters: 'upper_bound',
    default(scope, [bound]) {
      const bits = Array.from({ length: Number(scope.dbt('get_powers_of_two', bound!)) }, (_, bit) => bit);
      const sum = bits.map((bit) => `bit_${bit}.n`).join(' + ');
      const joined = bits.map((bit) => `(select 0 as n union all select ${2n ** BigInt(bit)}) as bit_${bit}`);
      const numbers = `select ${sum} + 1 as generated_number from ${joined.join(' cross join ')}`;
      return `select * from (${numbers}) as numbers where generated_number <= ${str(bound!)} order by 1`;
    },
  },
  get_intervals_between: {
    parameters: 'start_date, end_date, datepart',
    default(scope, args) {
      const table = scope.callDbt('run_query', [`select ${scope.dbt('datediff', ...args)}`]);
      return table === null ? 1n : iterate(iterate(table)[0]!)[0]!;
    },
  },
  get_powers_of_two: {
    parameters: 'upper_bound',
    default(_, [written]) {
      const bound = Number(str(written!));
      if (!(bound > 0 && bound < 2 ** 63)) throw new JinjaError('the upper bound must be a positive number.');
      return BigInt(Math.max(1, Math.ceil(Math.log2(bound))));
    },
  },
  hash: {
    parameters: 'field',
    default: (scope, [value]) => `md5(cast(${str(value!)} as ${scope.dbt('type_string')}))`,
    bigquery: sql((value) => `to_hex(md5(cast(${value} as string)))`),
  },
  intersect: { parameters: '', default: () => ' intersect ', bigquery: () => ' intersect distinct ' },
  last_day: {
    parameters: 'date, datepart',
    default(scope, [date, part]) {
      const next = scope.dbt('dateadd', part!, '1', scope.dbt('date_trunc', part!, date!));
      return `cast(${scope.dbt('dateadd', 'day', '-1', next)} as date)`;
    },
  },
  length: { parameters: 'expression', default: sql((text) => `length(${text})`) },
  listagg: {
    parameters: 'measure, delimiter_text?, order_by_clause?, limit_num?',
    defaults: { delimiter_text: "','" },
    default: listagg((measure, delimiter, order, limit) =>
      limit
        ? `array_to_string(array_slice(array_agg(${measure})${withinGroup(order)}, 0, ${limit}), ${delimiter})`
        : `listagg(${measure}, ${delimiter})${withinGroup(order)}`,
    ),
    postgres: listagg((measure, delimiter, order, limit) =>
      limit
        ? `array_to_string((array_agg(${measure} ${order}))[1:${limit}], ${delimiter})`
        : `string_agg(${measure}, ${delimiter} ${order})`,
    ),
    // As in dbt, the order is not applied.
    spark: listagg((measure, delimiter, _, limit) =>
      limit
        ? `array_join(slice(collect_list(${measure}), 1, ${limit}), ${delimiter})`
        : `array_join(collect_list(${measure}), ${delimiter})`,
    ),
    bigquery: listagg(
      (measure, delimiter, order, limit) =>
        `string_agg(${measure}, ${delimiter} ${order}${limit && ` limit ${limit}`})`,
    ),
  },
  position: {
    parameters: 'substring_text, string_text',
    default: sql((sought, text) => `position(${sought} in ${text})`),
    bigquery: sql((sought, text) => `strpos(${text}, ${sought})`),
  },
  replace: { parameters: 'field, old_chars, new_chars', default: sql((...args) => `replace(${args.join(', ')})`) },
  right: { parameters: 'string_text, length_expression', default: sql((...args) => `right(${args.join(', ')})`) },
  safe_cast: {
    parameters: 'field, type',
    default: sql((value, type) => `cast(${value} as ${type})`),
    // Snowflake's try_cast takes only text.
    snowflake: sql((value, type) => `try_cast(${/^-?[\d.]+$/.test(value) ? `'${value}'` : value} as ${type})`),
    bigquery: sql((value, type) => `safe_cast(${value} as ${type})`),
  },
  split_part: {
    parameters: 'string_text, delimiter_text, part_number',
    default: sql((...args) => `split_part(${args.join(', ')})`),
    bigquery: sql((text, delimiter, number) => {
      const pieces = `split(${text}, ${delimiter})`;
      return number.startsWith('-')
        ? `array_reverse(${pieces})[safe_ordinal(${number.slice(1)})]`
        : `${pieces}[safe_ordinal(${number})]`;
    }),
  },
  string_literal: {
    parameters: 'value',
    default: sql((text) => `'${text}'`),
    bigquery: sql((text) => `'''${text}'''`),
  },
  type_bigint: typeMacro('bigint'),
  type_boolean: typeMacro('boolean'),
  // A `float` has half as many digits in DuckDB as in PostgreSQL.
  type_float: { ...typeMacro('float'), postgres: () => 'float8' },
  type_int: typeMacro('integer'),
  type_numeric: { parameters: '', default: () => 'numeric(28,6)', bigquery: () => 'numeric' },
  type_string: typeMacro('string'),
  type_timestamp: typeMacro('timestamp'),
};
