import type { RunIdentity } from '../data/invalid-row.js';
import type { Run } from '../engine/state/run.js';
import { TestState } from '../engine/state/test-state.js';
import { isTypeCheckPlaceholder } from '../rules/built-in-checks.js';
import type { Suite, Test } from '../rules/suite.js';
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

/** For a selection by state that leaves no test, as when a change touches no model. No output is opened. */
export function emptyOutcome({ notices }: Suite, { processingId }: RunIdentity): RunOutcome {
  const nothing = 'The selection leaves no test, so nothing was read or exported.';
  const empty = { tables: [], results: [], notices: [...notices, nothing] };
  return { summary: { version: 1, processing_id: processingId, status: 'pass', ...empty }, samples: [] };
}
