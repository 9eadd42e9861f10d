import type { Typed } from '../../expression/tree.js';
import { renderExpression } from '../../sql/render-expression.js';
import { bindFailCalc } from '../../verdict/fail-calc.js';
import type { CompiledTest } from './compiled-test.js';
import type { Compilation } from './source-table.js';

/** A test's `fail_calc`, as an aggregate over `fromJudgedRows`. */
export interface Figure {
  readonly sql: string;
  readonly type: Typed['type'];
  /** It is `count(*)`, which a table's scan can tell. */
  readonly isCount: boolean;
  readonly needsSingleRow: boolean;
}

export function figureOf({ test, results }: CompiledTest, compilation: Compilation): Figure {
  const { aggregated, needsSingleRow } = bindFailCalc(
    test.failCalc,
    results.columns,
    compilation.clock,
    !!results.open,
  );
  const isCount = aggregated.kind === 'aggregate' && aggregated.arg === null;
  return { sql: renderExpression(aggregated, compilation), type: aggregated.type, isCount, needsSingleRow };
}
