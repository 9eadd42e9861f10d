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
  const { first, second, thresholds } = limitsOf(args);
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
    scaffolding: second ? [{ name: 'limits_passed', expr: expr`case when ${isWithin(second)} then 1 else 2 end` }] : [],
  };
  return { ...thresholds, shape };
}

/**
 * The same check for a `loaded_at_query`, as a test's Jinja. It fetches the time and works out the age itself, so the SQL
 * suits any database and any type of that time.
 */
export function freshnessByQuery(
  query: string,
  args: Arguments,
): { jinja: string; complaint: string; thresholds: Thresholds } {
  const { first, second, thresholds } = limitsOf(args);
  const limits = [first, second].flatMap((limit) => limit?.seconds ?? []);
  // It follows the query on one line, so that an error has a line of the query.
  const judged = `{% set found = run_query(query) %}{% if execute %}
    {% set latest = found[0][0] if found | length else none %}
    {% if found | length > 1 or found.columns | length != 1 or latest is number %}
      {{ exceptions.raise_compiler_error('a loaded_at_query must give one timestamp.') }}
    {% endif %}
    {% if latest is none %}{% set age, passed = 'null', ${limits.length} %}{% else %}
      {% set latest = modules.datetime.datetime.fromisoformat(latest | string) %}
      {% set age = (run_started_at - latest.replace(tzinfo=latest.tzinfo or modules.pytz.utc)).total_seconds() | int %}
      {% set passed = [${limits.join(', ')}] | select('lt', age) | list | length %}
    {% endif %}
    select * from (select cast({{ age }} as {{ dbt.type_bigint() }}) as seconds_since_load, {{ passed }} as limits_passed) as age
    where limits_passed > 0{% endif %}`.replaceAll(/\s*\n\s*/g, ' ');
  return {
    jinja: `{% do this %}{% set query %}${query}{% endset %}${judged}`,
    complaint: `The time that loaded_at_query gives is not within ${first.description}.`,
    thresholds,
  };
}

/** There is a second limit only if the first one warns. */
function limitsOf(args: Arguments): { first: Limit; second?: Limit; thresholds: Thresholds } {
  const [warn, error] = [limitOf(args.warn_after), limitOf(args.error_after)];
  if (warn === undefined || error === undefined || warn.seconds >= error.seconds)
    return { first: error ?? warn!, thresholds: { ...DEFAULT_THRESHOLDS, severity: error ? 'error' : 'warn' } };
  const thresholds = { ...DEFAULT_THRESHOLDS, failCalc: 'sum(limits_passed)', errorIf: '= 2' };
  return { first: warn, second: error, thresholds };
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
