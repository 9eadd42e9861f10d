import { type MonoTypeOperatorFunction, map, pipe } from 'rxjs';
import { failsByIssue } from '../../rules/shape.js';
import { tablesReadBy } from '../../rules/suite.js';
import type { BatchPlace } from '../checks/check.js';
import type { Failures } from '../evidence/failures.js';
import { evidenceAt, failuresWhere } from '../evidence/failures.js';
import type { BatchMessage, Found, Message } from '../messages.js';
import type { RecordMarks } from '../records/record-marks.js';
import { judgeParts } from '../state/part-checks.js';
import type { Run } from '../state/run.js';
import type { TableState } from '../state/table-state.js';
import { rowsAboutTable, TestRows } from '../state/test-rows.js';
import { atTestEnd } from './tally.js';

/**
 * The counter. It adds up each test's results, in input order, and gives every message the invalid rows that it brings.
 * At a run's end it evaluates `warn_if` and `error_if`, and sends the summary.
 */
export function count(): MonoTypeOperatorFunction<Message> {
  return pipe(
    map((message): Message => {
      const { run } = message;
      if (message.kind === 'table-end') message.table.close();
      if (message.kind === 'batch') return { ...message, rows: countBatch(message, run) };
      if (message.kind === 'found')
        return { ...message, rows: message.found.flatMap((found) => countFound(found, run)) };
      if (message.kind === 'input-end')
        return { ...message, rows: run.tables.flatMap((table) => judgeParts(run, table)) };
      return message.kind === 'run-end' ? { ...message, kind: 'summary', summary: run.summary() } : message;
    }),
    // The sinks get their turn between the pieces of a stored table.
    atTestEnd((test) => test.results?.finish()),
  );
}

function countBatch({ table, place, result, found }: BatchMessage, run: Run): TestRows[] {
  const { checks } = table;
  table.note(result, place);
  for (const planned of checks) {
    const { error } = result.checks[planned.index]!;
    if (error !== undefined) planned.fail(error);
  }
  // A stream goes on after a lookup has failed once, and what it finds later is still evidence.
  const counts = (check: number): boolean => table.plan.eager || checks[check]!.problem === undefined;
  const isWhole = checks.every(({ index }) => counts(index)) || result.failures.checks.every(counts);
  const failures = isWhole ? result.failures : failuresWhere(result.failures, counts);
  const rows =
    failures.length === 0
      ? []
      : [countFailures(new TestRows(failures, table.tests, place, run.settings.identity), table, place)];
  for (const planned of checks) {
    if (planned.problem === undefined) planned.count(result.checks[planned.index]!);
    if (planned.test?.wantsSample === false) table.sampled[planned.index] = 1;
  }
  for (const each of found) for (const late of countFound(each, run)) rows.push(late);
  run.scratch.rebalance();
  return rows;
}

function countFound(
  { test, failures = [], aboutTable = [], resultRows = [], passingRows, resultCount = 0 }: Found,
  run: Run,
): TestRows[] {
  const name = tablesReadBy(test.test)[0];
  const table = name === undefined ? undefined : run.table(name);
  const rows = failures
    .filter((each) => each.failures.length > 0)
    .map(({ place, failures }) =>
      countFailures(new TestRows(failures, test.alone, place, run.settings.identity), table!, place),
    );
  if (aboutTable.length > 0) rows.push(rowsAboutTable(test, aboutTable, table?.path ?? null, run.settings.identity));
  try {
    test.results!.judge.addCount(resultCount);
    for (const row of resultRows) {
      if (passingRows?.has(row)) test.results!.judge.add(row);
      else test.results!.add(row);
    }
  } catch (error) {
    test.stopOn(error);
  }
  return rows;
}

function countFailures(rows: TestRows, table: TableState, { firstIndex }: BatchPlace): TestRows {
  const { tests, length, failures } = rows;
  const counts = new Int32Array(tests.length);
  // Apart from the rest, since this loop runs for every failure and that one seldom.
  markFailures(
    failures,
    counts,
    tests.map((test) => test?.wholeTable),
    tests.map((test) => test && failsByIssue(test.test.shape)),
    table.invalid,
    firstIndex,
  );
  let hasTakers = false;
  for (const [check, test] of tests.entries()) {
    if (test) test.failed += counts[check]!;
    hasTakers ||= counts[check]! > 0 && test?.wantsRows === true;
  }
  for (let index = 0; index < length && hasTakers; index++) {
    const test = tests[failures.checks[index]!]!;
    const evidence = test.wantsRows ? evidenceAt(failures, index) : undefined;
    if (evidence) test.see(rows.sampleAt(index, evidence), evidence);
  }
  return rows;
}

/** @param countsOnce By check: whether a record's failures, which are neighbours, count as one. */
function markFailures(
  { length, checks, rows }: Failures,
  counts: Int32Array,
  marksNothing: readonly (boolean | undefined)[],
  countsOnce: readonly (boolean | undefined)[],
  invalid: RecordMarks,
  firstIndex: number,
): void {
  for (let index = 0; index < length; index++) {
    const isRepeat = index > 0 && rows[index] === rows[index - 1] && checks[index] === checks[index - 1];
    if (isRepeat && countsOnce[checks[index]!]) continue;
    counts[checks[index]!]!++;
    if (!marksNothing[checks[index]!]) invalid.mark(firstIndex + rows[index]!);
  }
}
