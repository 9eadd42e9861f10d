import { decide, notAFigure, undecided, type Verdict } from '../verdict/thresholds.js';
import type { TestMeasure } from './measure.js';
import type { PlannedTest } from './plan.js';

export function judgeMeasure({ test, figure }: PlannedTest, measure: TestMeasure, warnError: boolean): Verdict {
  if (measure.figure === null && measure.rows > 0) return undecided(notAFigure(test.failCalc, null));
  if (figure.needsSingleRow && measure.rows > 1) {
    const reason = `it has no aggregate such as sum or max, and there are ${measure.rows} result rows`;
    return undecided(`fail_calc "${test.failCalc}" can't be computed: ${reason}.`);
  }
  return decide(test, measure.figure ?? 0n, measure, warnError);
}
