import type { Run } from '../engine/state/run.js';
import { TestState } from '../engine/state/test-state.js';
import { isTypeCheckPlaceholder } from '../rules/built-in-checks.js';
import type { Test } from '../rules/suite.js';
import type { Summary } from '../verdict/summary.js';
import type { RunOutcome } from './options.js';

/** @param skipped Selected tests that are about tables with no input. */
export function outcomeOf(run: Run, summary: Summary, skipped: readonly Test[]): RunOutcome {
  const others = skipped
    .filter((test) => !isTypeCheckPlaceholder(test))
    .map((test) => {
      const state = new TestState(test);
      state.stop('skipped', null);
      return state.conclude(false).result;
    });
  const results = [...summary.results, ...others];
  const reported = run.reported();
  return { summary: { ...summary, results }, samples: results.map((_, place) => reported[place]?.samples ?? []) };
}
