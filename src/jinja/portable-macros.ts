import type { Argument } from '../rules/rule.js';
import type { JinjaFunction } from './evaluate.js';
import { bounded, joined, textOf } from './filters.js';
import { JinjaError } from './jinja-error.js';

const TYPES = {
  bigint: 'bigint',
  boolean: 'boolean',
  float: 'float8',
  int: 'integer',
  numeric: 'numeric(28,6)',
  string: 'text',
  timestamp: 'timestamp',
};

const SECONDS = new Map(Object.entries({ hour: 3600, minute: 60, second: 1 }));

function dateadd(part: string, count: string, moment: string): string {
  return `(${moment} + interval '${part.toLowerCase() === 'quarter' ? '3 month' : `1 ${part}`}' * (${count}))`;
}

/** As in dbt, it counts the boundaries crossed: 23:59 and 00:01 are a day apart. A week starts on Sunday. */
function datediff(first: string, second: string, written: string): string {
  const part = written.toLowerCase();
  const [from, to] = [first, second].map((moment) => `cast(${moment} as timestamp)`);
  const change = (field: string): string => `(extract(${field} from ${to}) - extract(${field} from ${from}))`;
  const whole = (number: string): string => `cast(${number} as bigint)`;
  const days = `(cast(${second} as date) - cast(${first} as date))`;
  if (part === 'day') return days;
  if (part === 'week') return whole(`(${days} - ${change('dow')}) / 7`);
  if (part === 'year') return whole(change('year'));
  if (part === 'quarter' || part === 'month')
    return whole(`${change('year')} * ${part === 'month' ? 12 : 4} + ${change(part)}`);
  const unit = SECONDS.get(part);
  if (unit === undefined) throw new JinjaError(`datediff() takes a part from year to second, not '${written}'.`);
  const [start, end] = [from, to].map((moment) => `extract(epoch from date_trunc('${part}', ${moment}))`);
  return whole(`(${end} - ${start}) / ${unit}`);
}

/** Each macro's parameters, and its SQL, which means the same in PostgreSQL, in DuckDB and in an expression. */
const MACROS: Readonly<Record<string, [string[], (...args: string[]) => string]>> = {
  cast: [['field', 'type'], (value, type) => `cast(${value} as ${type})`],
  current_timestamp: [[], () => 'current_timestamp'],
  date_trunc: [['datepart', 'date'], (part, moment) => `date_trunc('${part}', ${moment})`],
  dateadd: [['datepart', 'interval', 'from_date_or_timestamp'], dateadd],
  datediff: [['first_date', 'second_date', 'datepart'], datediff],
  except: [[], () => 'except'],
  hash: [['field'], (value) => `md5(cast(${value} as text))`],
  intersect: [[], () => 'intersect'],
  length: [['expression'], (text) => `length(${text})`],
  position: [['substring_text', 'string_text'], (sought, text) => `position(${sought} in ${text})`],
  replace: [['field', 'old_chars', 'new_chars'], (...args) => `replace(${args.join(', ')})`],
  right: [['string_text', 'length_expression'], (...args) => `right(${args.join(', ')})`],
  split_part: [['string_text', 'delimiter_text', 'part_number'], (...args) => `split_part(${args.join(', ')})`],
  string_literal: [['value'], (text) => `'${text}'`],
  ...Object.fromEntries(Object.entries(TYPES).map(([name, type]) => [`type_${name}`, [[], () => type]])),
};

/** dbt's own cross-database macros, such as `dbt.dateadd()`. */
export function portableMacros(): [string, JinjaFunction][] {
  const macros = Object.entries(MACROS).map(([name, [parameters, sql]]): [string, JinjaFunction] => [
    `dbt.${name}`,
    (positional, named) => {
      const given = parameters.flatMap((key, index): Argument[] => {
        const value = positional[index] ?? named.get(key);
        return value === undefined ? [] : [value];
      });
      if (given.length === parameters.length && positional.length + named.size === given.length)
        return bounded(sql(...given.map(textOf)));
      throw new JinjaError(`dbt.${name}() takes ${parameters.join(', ') || 'no arguments'}.`);
    },
  ]);
  return [...macros, ['dbt.concat', ([fields = ''], named) => `(${joined(named.get('fields') ?? fields, ' || ')})`]];
}

/**
 * The dbt_date package's macros for the current time, in the zone that the call or the variable `dbt_date:time_zone`
 * names.
 */
export function clockMacros(variable: JinjaFunction): [string, JinjaFunction][] {
  const now = (zone: Argument | undefined): string =>
    `(current_timestamp at time zone '${textOf(zone ?? variable(['dbt_date:time_zone'], new Map())).replaceAll("'", "''")}')`;
  const today = (zone: Argument | undefined): string => `cast(${now(zone)} as date)`;
  const daysAgo = (days: Argument, date: Argument | undefined, zone: Argument | undefined): string =>
    `(${date === undefined || date === null ? today(zone) : `cast(${textOf(date)} as date)`} - (${textOf(days)}))`;
  return [
    ['dbt_date.now', ([zone], named) => now(zone ?? named.get('tz'))],
    ['dbt_date.today', ([zone], named) => today(zone ?? named.get('tz'))],
    ['dbt_date.yesterday', ([date, zone], named) => daysAgo('1', date ?? named.get('date'), zone ?? named.get('tz'))],
    [
      'dbt_date.n_days_ago',
      ([days, date, zone], named) =>
        daysAgo(days ?? named.get('n') ?? '', date ?? named.get('date'), zone ?? named.get('tz')),
    ],
  ];
}
