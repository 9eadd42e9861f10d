import { BOOLEAN, DECIMAL, INTEGER, type NamedType } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { TIMESTAMP } from '../../expression/binding/types.js';
import { expr, stringLiteral } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { call, columnOf, conditionOf, datePartOf, isGiven, textOf, wholeNumberOf } from '../arguments.js';
import { constant, expectationSource, type Query, selectFrom, sql } from '../query-builder.js';
import type { Rule } from '../rule.js';

/** Gives consecutive periods consecutive numbers. 1970 began three days after a Monday. */
const NUMBERING: Readonly<Record<string, (moment: Expr) => Expr>> = {
  second: (moment) => expr`floor(extract(epoch from ${moment}))`,
  minute: (moment) => expr`floor(extract(epoch from ${moment}) / 60.0)`,
  hour: (moment) => expr`floor(extract(epoch from ${moment}) / 3600.0)`,
  day: (moment) => expr`cast(${moment} as date) - date '1970-01-01'`,
  week: (moment) => expr`floor((cast(${moment} as date) - date '1970-01-01' + 3) / 7.0)`,
  month: (moment) => expr`extract(year from ${moment}) * 12 + extract(month from ${moment})`,
  quarter: (moment) => expr`extract(year from ${moment}) * 4 + extract(quarter from ${moment})`,
  year: (moment) => expr`extract(year from ${moment})`,
};

/** A Monday that starts a year, and so a period of every kind. */
const ORIGIN = expr`timestamp '2001-01-01 00:00:00'`;

/** A result row is a gap, so no calendar has to be generated. The figure is dbt's: the periods in all the gaps. */
const GAPS = sql`
  slots as (
    select slot, min(moment) as earliest, max(moment) as latest
    from placed cross join ending where slot >= 0 and slot < last_slot group by slot
    union all select -1, null, null from ending
    union all select last_slot, null, null from ending where last_slot > 0
  ), gaps as (
    select cast(slot - lag(slot) over (order by slot) - 1 as bigint) as missing_periods,
      lag(latest) over (order by slot) as gap_after, earliest as gap_before
    from slots
  )
  select gap_after, gap_before, missing_periods from gaps where missing_periods > 0`;

const SLOT_DIGITS = 10;

/** The numbers below `last_slot`, grown one digit at a time, since no way to make a series is portable. */
function everySlot(): string {
  const digits = Array.from({ length: 10 }, (_, digit) => `select ${digit} as digit`).join(' union all ');
  let numbers = 'select 0 as slot, last_slot from ending';
  for (let left = SLOT_DIGITS - 1; left >= 0; left--) {
    const next = 'cast(slot as bigint) * 10 + digit';
    numbers = `select ${next} as slot, last_slot from (${numbers}) as shorter cross join digits where (${next}) * ${10 ** left} < last_slot`;
  }
  return `digits as (${digits}), calendar as (${numbers})`;
}

/** A result row is a period, as in dbt, whose columns the condition names. */
function missingPeriods(condition: Expr, part: string, step: number, table: string): Query {
  const name = `date_${part}`;
  const start = call('dateadd', stringLiteral(part), expr`place - ${NUMBERING[part]!(ORIGIN)}`, ORIGIN);
  const columns: NamedType[] = [
    { name, type: TIMESTAMP },
    { name: 'is_missing', type: BOOLEAN },
    { name: 'row_cnt', type: INTEGER },
  ];
  return sql`
    ${everySlot()}, empty_slots as (
      select low + calendar.slot * ${`${step}`} as place
      from calendar cross join bounds left join (select distinct slot from placed) as filled on calendar.slot = filled.slot
      where filled.slot is null
    ), periods as (
      select ${{ expr: start, over: table, columns: [{ name: 'place', type: DECIMAL }] }} as ${name},
        true as is_missing, 0 as row_cnt, 1 as missing_periods
      from empty_slots
    )
    select * from periods where ${name} is null or ${{ expr: condition, over: table, columns }}`;
}

export const rowValuesToHaveDataForEveryNDatepart: Rule = {
  name: 'dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart',
  arguments: [
    ...['date_col', 'date_part', 'interval', 'test_start_date', 'test_end_date'],
    ...['row_condition', 'exclusion_condition'],
  ],
  shape(args, table) {
    const part = datePartOf(args, 'date_part', 'day');
    const numberOf = NUMBERING[part]!;
    const step = wholeNumberOf(args, 'interval', 1);
    if (step < 1) throw new TestError(`interval must be at least 1, not ${step}`);
    const subject = columnOf(args, 'date_col');
    const moment = expr`cast(${subject} as timestamp)`;
    const bound = (name: string, otherwise: string): Query =>
      isGiven(args, name)
        ? constant(numberOf(expr`cast(${stringLiteral(textOf(args, name))} as timestamp)`), table)
        : [otherwise];
    // As in dbt, the data's own bounds are midnights, even for periods shorter than a day.
    const places = { place: numberOf(moment), day_place: numberOf(expr`date_trunc('day', ${moment})`) };
    const exclusion = conditionOf(args, 'exclusion_condition');
    const parts = sql`
      with tested as (
        ${selectFrom(expectationSource(args, table), { moment, ...places })}
      ), extent as (
        select min(day_place) as lowest, max(day_place) as highest from tested
      ), bounds as (
        select ${bound('test_start_date', 'lowest')} as low, ${bound('test_end_date', 'highest')} as high from extent
      ), placed as (
        select floor((place - low) / ${`${step}.0`}) as slot, moment from tested cross join bounds
      ), ending as (
        select coalesce(ceil((high - low) / ${`${step}.0`}), 1) as last_slot from bounds
      ), ${exclusion ? missingPeriods(exclusion, part, step, table) : GAPS}`;
    return {
      kind: 'query',
      parts,
      subject,
      valueColumn: exclusion ? `date_${part}` : 'gap_after',
      failCalc: 'coalesce(sum(missing_periods), 0)',
      complaint: `${textOf(args, 'date_col')} lacks a value for ${step === 1 ? `each ${part}` : `every ${step} ${part}s`}.`,
    };
  },
};
