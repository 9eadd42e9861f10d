import type { NamedType } from '../data/data-type.js';
import { TestError } from '../data/errors.js';
import { type SplitAggregates, splitAggregates } from '../expression/aggregates/split-aggregates.js';
import { bind } from '../expression/bind.js';
import { bindAggregate, hasAggregate } from '../expression/binding/aggregate-type.js';
import { numberArgument } from '../expression/binding/coerce.js';
import { parseWithoutLimit } from '../expression/parse.js';
import type { Clock, Scope, Typed } from '../expression/tree.js';
import { DEFAULT_THRESHOLDS } from '../rules/suite.js';

/**
 * A test's `fail_calc`, which turns its result rows into the figure: the number that the thresholds are compared with.
 */
export interface FailCalc extends SplitAggregates {
  /** The whole figure, as one expression over the result rows. */
  readonly aggregated: Typed;
  /** It has no aggregate, so, as in dbt, it can only be read from a single result row. */
  readonly needsSingleRow: boolean;
}

let rowCount: FailCalc | undefined;

export function bindFailCalc(
  text: string,
  columns: readonly NamedType[],
  clock: Clock,
  open = false,
  storedName?: Scope['storedName'],
): FailCalc {
  if (text !== DEFAULT_THRESHOLDS.failCalc) return bindFigure(text, { columns, clock, open, storedName });
  // Nearly every test has the default, which reads neither a column nor the clock.
  rowCount ??= bindFigure(text, { columns: [], clock, open: false });
  return rowCount;
}

function bindFigure(text: string, result: Omit<Scope, 'table'>): FailCalc {
  const { clock } = result;
  try {
    const scope = { ...result, table: "the test's result" };
    const figure = numberArgument(bind(parseWithoutLimit(text), scope), 'The figure', clock);
    const needsSingleRow = !hasAggregate(figure);
    const aggregated = needsSingleRow ? bindAggregate('max', figure, false, clock) : figure;
    return { ...splitAggregates([aggregated], clock), aggregated, needsSingleRow };
  } catch (error) {
    if (error instanceof TestError) error.message = `fail_calc "${text}": ${error.message}`;
    throw error;
  }
}
