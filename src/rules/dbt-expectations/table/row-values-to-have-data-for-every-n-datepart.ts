import { TestError } from '../../../data/errors.js';
import { expr, stringLiteral } from '../../../expression/build.js';
import type { Expr } from '../../../expression/tree.js';
import { columnOf } from '../../arguments/columns.js';
import { choiceOf, isGiven, textOf, wholeNumberOf } from '../../arguments/plain.js';
import { constant, expectationSource, type Query, selectFrom, sql } from '../../forms/query.js';
import type { Rule } from '../../rule.js';

/** Numbers the periods in a row. 1970 began three days after a Monday. */
const NUMBERING = {
  hour: (moment: Expr): Expr => expr`floor(extract(epoch from ${moment}) / 3600.0)`,
  day: (moment: Expr): Expr => expr`cast(${moment} as date) - date '1970-01-01'`,
  week: (moment: Expr): Expr => expr`floor((cast(${moment} as date) - date '1970-01-01' + 3) / 7.0)`,
  month: (moment: Expr): Expr => expr`extract(year from ${moment}) * 12 + extract(month from ${moment})`,
  quarter: (moment: Expr): Expr => expr`extract(year from ${moment}) * 4 + extract(quarter from ${moment})`,
  year: (moment: Expr): Expr => expr`extract(year from ${moment})`,
};

/** A result row is a gap, so no calendar has to be generated. The figure is dbt's: the periods in all the gaps. */
export const rowValuesToHaveDataForEveryNDatepart: Rule = {
  name: 'dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart',
  arguments: ['date_col', 'date_part', 'interval', 'test_start_date', 'test_end_date', 'row_condition'],
  shape(args, table) {
    const part = choiceOf(args, 'date_part', Object.keys(NUMBERING) as (keyof typeof NUMBERING)[], 'day');
    const step = wholeNumberOf(args, 'interval', 1);
    if (step < 1) throw new TestError(`interval must be at least 1, not ${step}`);
    const subject = columnOf(args, 'date_col');
    const moment = expr`cast(${subject} as timestamp)`;
    const bound = (name: string, otherwise: string): Query =>
      isGiven(args, name)
        ? constant(NUMBERING[part](expr`cast(${stringLiteral(textOf(args, name))} as timestamp)`), table)
        : [otherwise];
    const parts = sql`
      with tested as (
        ${selectFrom(expectationSource(args, table), { moment, place: NUMBERING[part](moment) })}
      ), extent as (
        select min(place) as lowest, max(place) as highest from tested
      ), bounds as (
        select ${bound('test_start_date', 'lowest')} as low, ${bound('test_end_date', 'highest')} as high from extent
      ), placed as (
        select floor((place - low) / ${`${step}.0`}) as slot, moment from tested cross join bounds
      ), ending as (
        select coalesce(ceil((high - low) / ${`${step}.0`}), 1) as last_slot from bounds
      ), slots as (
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
    return {
      kind: 'query',
      parts,
      subject,
      valueColumn: 'gap_after',
      failCalc: 'coalesce(sum(missing_periods), 0)',
      complaint: `${textOf(args, 'date_col')} lacks a value for ${step === 1 ? `each ${part}` : `every ${step} ${part}s`}.`,
    };
  },
};
