import { isObservable } from 'rxjs';
import { RowgateError } from '../data/errors.js';
import type { BatchResult } from '../engine/batch-result.js';
import {
  type Doubts,
  EVERY_DOUBT,
  type PrecheckSummary,
  SHARED_DOUBT,
  type Suspects,
} from '../engine/checks/prechecked.js';
import { Run } from '../engine/state/run.js';
import { objectBatch } from '../formats/objects/object-batch.js';
import { isRecordTest, requireRecordTests, verdictsOf } from '../gate/verdicts.js';
import { isInCode } from '../rules/shape.js';
import type { SuiteOf, Test } from '../rules/suite.js';
import { isIterable } from '../run/references/snapshots.js';
import { loadParents, outsideParents } from '../run/stream.js';
import { refuseTests, whyNotEndless } from '../run/stream-tests.js';
import { type Checked, checkedOf, ValidAnswer } from './checked.js';
import type { RecordOptions } from './options.js';
import { compilePrecheck, type Precheck } from './precheck/precheck.js';
import { type ValueReader, valueReader } from './record-value.js';
import { planStream, type StreamPlan } from './stream-plan.js';
import { UnseenFields } from './unseen-fields.js';

/** Rules hold `current_timestamp` as a constant, so they are bound again when it is this old. */
const CLOCK_MS = 1000;
/** A checker that is called fewer times is done sooner than its precheck is generated. */
const CALLS_BEFORE_PRECHECK = 16;

export interface CheckerOptions extends RecordOptions {
  /** Unsubscribes from the references that are Observables. */
  readonly signal?: AbortSignal | undefined;
}

/**
 * Gives a synchronous check of one record, for a request handler. It keeps no record from call to call, so it refuses
 * rules that need other records or must wait: leave those out with `exclude`.
 *
 * @example
 * const check = recordChecker(rules, { exclude: 'test_name:unique' });
 * const { valid, failures } = check(request.body);
 */
export function recordChecker<Row = unknown>(
  rules: SuiteOf<Row>,
  options: CheckerOptions = {},
): <T extends Row>(record: T) => Checked<T> {
  const planned = planStream(rules, options, false);
  const plan = { ...planned, tests: planned.tests.map(withoutWaiting) };
  const endless = whyNotEndless([...plan.references.keys()], options.skipUnrunnable ?? false);
  refuseTests('A check of one record', plan.tests, (test) => whyNotOneRecord(test, plan) ?? endless(test));
  const parents = plan.openParents((change) => change());
  const refused = new AbortController();
  options.signal?.addEventListener('abort', () => refused.abort(), { once: true });
  const settings = { ...plan.settings, outsideParent: outsideParents(parents), isGated: () => true };
  let bound: Bound;
  try {
    if (loadParents({ ...plan, parents }, refused.signal)) {
      throw new RowgateError(
        'A check of one record needs its references at once. Use a BehaviorSubject, or await the first snapshot.',
      );
    }
    bound = bindRules({ ...plan, settings });
  } catch (error) {
    refused.abort();
    throw error;
  }
  const { unseen } = bound;
  let calls = 0;
  let precheck: Precheck | undefined;
  const followClock = (): void => {
    if (Math.abs(Date.now() - bound.at) <= CLOCK_MS) return;
    bound = bindRules({ ...plan, settings }, unseen);
    if (precheck?.readsClock) precheck = bound.precheck();
  };
  return (record) => {
    if (precheck?.readsClock) followClock();
    const doubts = precheck ? precheck.doubts(record) : EVERY_DOUBT;
    if (doubts === 0 && precheck!.coversAll && unseen.allows(record)) return new ValidAnswer(record, bound.readValue);
    const summary = doubts & SHARED_DOUBT ? undefined : precheck?.takeSummary();
    followClock();
    if (++calls === CALLS_BEFORE_PRECHECK) precheck = bound.precheck();
    return bound.check(record, doubts, summary);
  };
}

function whyNotOneRecord(test: Test, { references }: StreamPlan): string | undefined {
  const { shape } = test;
  if (shape.kind === 'duplicate' && !shape.within) return 'it compares records with each other';
  if (isInCode(shape) && shape.concurrency !== undefined) return 'it is asynchronous';
  if (!isRecordTest(test)) return 'it is about the whole table';
  const source = shape.kind === 'lookup' ? references.get(shape.parent.table) : undefined;
  return source === undefined || isIterable(source) || isObservable(source)
    ? undefined
    : 'its reference must be an iterable or an Observable';
}

function withoutWaiting(test: Test): Test {
  return test.shape.kind === 'standard-schema' ? { ...test, shape: { ...test.shape, mustNotWait: true } } : test;
}

interface Bound {
  readonly at: number;
  readonly unseen: UnseenFields;
  readonly readValue: ValueReader;
  precheck(): Precheck | undefined;
  /** @param summary Without it, every test is run. */
  check<T>(record: T, doubts: Doubts, summary: PrecheckSummary | undefined): Checked<T>;
}

function bindRules(
  { suite, table, header, tests, settings, references, reading }: StreamPlan,
  earlier?: UnseenFields,
): Bound {
  const clock = { ...settings.clock, now: Date.now() };
  const run = new Run(suite, tests, new Map([[table, header]]), { ...settings, clock });
  const state = run.table(table);
  state.beginPart({ ...header, firstLine: 1 });
  requireRecordTests(run);
  const unseen = earlier ?? new UnseenFields(state);
  const readValue = valueReader(state.plan);
  return {
    at: clock.now,
    unseen,
    readValue,
    precheck: () => compilePrecheck(run, state, { hasKeysAtHand: ({ parent }) => references.has(parent.table) }),
    check(record, doubts, summary) {
      const batch = objectBatch([record], reading);
      const suspects = (doubt: Doubts): Suspects | undefined => (doubts & doubt ? { batch, rows: [0] } : undefined);
      const verdicts = verdictsOf(state, state.evaluate(batch, summary && { summary, suspects }) as BatchResult);
      unseen.note(batch, verdicts);
      return checkedOf([record], verdicts, readValue)[0]!;
    },
  };
}
