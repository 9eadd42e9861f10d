import { TestError } from '../data/errors.js';
import { expr, numberLiteral } from '../expression/build.js';
import type { Expr } from '../expression/tree.js';
import { choiceOf, columnOf, conditionOf, isGiven, wholeNumberOf } from './arguments.js';
import { isMapping } from './python-text.js';
import type { Argument, Arguments } from './rule.js';
import type { Shape } from './shape.js';
import { DEFAULT_THRESHOLDS, type Thresholds } from './suite.js';

export const FRESHNESS_RULE = 'freshness';

const SECONDS = { minute: 60, hour: 3600, day: 86_400 };

interface Limit {
  readonly seconds: number;
  readonly description: string;
}

/** Whether a source's `freshness` sets a limit. As in dbt, one without its count or period is none. */
export function hasFreshnessLimit(freshness: Argument | undefined): freshness is Arguments {
  return isMapping(freshness) && (isLimit(freshness.warn_after) || isLimit(freshness.error_after));
}

/**
 * A source's freshness check. Its figure is the number of limits that the latest record is older than. A table with no
 * such record is older than both.
 * @param args `loaded_at_field`, and the keys of `freshness`.
 */
export function freshnessCheck(args: Arguments): Thresholds & { shape: Shape } {
  if (!isGiven(args, 'loaded_at_field')) throw new TestError("a source's freshness needs its 'loaded_at_field'.");
  const [warn, error] = [limitOf(args.warn_after), limitOf(args.error_after)];
  const warnsFirst = warn !== undefined && error !== undefined && warn.seconds < error.seconds;
  const first = warnsFirst ? warn : (error ?? warn!);
  const isWithin = ({ seconds }: Limit): Expr =>
    expr`seconds_since_load is not null and seconds_since_load <= ${numberLiteral(String(seconds))}`;
  const loadedAt = columnOf(args, 'loaded_at_field');
  // As in dbt, a time without a zone is UTC, which is how its epoch reads it. Text with an offset needs the cast.
  const text = expr`cast(${loadedAt} as text)`;
  const epoch = expr`case when ${text} like '%:%+%' or ${text} like '%:%-%'
    then extract(epoch from cast(${loadedAt} as timestamptz)) else extract(epoch from ${loadedAt}) end`;
  const age = expr`floor(extract(epoch from current_timestamp) - max(${epoch}))`;
  const shape: Shape = {
    kind: 'aggregate',
    filter: conditionOf(args, 'filter'),
    groupBy: [],
    measures: [{ name: 'seconds_since_load', expr: age }],
    check: isWithin(first),
    subject: loadedAt,
    complaint: `is not within ${first.description}`,
    scaffolding: warnsFirst
      ? [{ name: 'limits_passed', expr: expr`case when ${isWithin(error)} then 1 else 2 end` }]
      : [],
  };
  if (warnsFirst) return { ...DEFAULT_THRESHOLDS, failCalc: 'sum(limits_passed)', errorIf: '= 2', shape };
  return { ...DEFAULT_THRESHOLDS, severity: error ? 'error' : 'warn', shape };
}

function isLimit(limit: Argument | undefined): limit is Arguments {
  return isMapping(limit) && isGiven(limit, 'count') && isGiven(limit, 'period');
}

function limitOf(limit: Argument | undefined): Limit | undefined {
  if (!isLimit(limit)) return undefined;
  const count = wholeNumberOf(limit, 'count');
  const period = choiceOf(limit, 'period', ['minute', 'hour', 'day'] as const);
  return { seconds: count * SECONDS[period], description: `${count} ${period}${count === 1 ? '' : 's'}` };
}
