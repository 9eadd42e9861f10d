import { expect, it } from 'vitest';
import { TestError } from '../../src/data/errors.js';
import { parseExpression } from '../../src/expression/parse.js';
import { DEFAULT_THRESHOLDS } from '../../src/rules/suite.js';
import { decide } from '../../src/verdict/decide.js';
import { Judge } from '../../src/verdict/judge.js';
import { overallStatus } from '../../src/verdict/summary.js';
import { clock, scopeOf } from '../expression/evaluating.js';

const { columns } = scopeOf(['diff int', 'note text']);
const judgeOf = (config) => new Judge({ ...DEFAULT_THRESHOLDS, ...config }, columns, clock);

function onCount(config, failed, evaluated = 1000, warnError = false) {
  const judge = judgeOf(config);
  judge.addCount(failed);
  return judge.decide({ failedRecords: failed, evaluatedRecords: evaluated }, warnError);
}

function onRows(config, diffs) {
  const judge = judgeOf(config);
  for (const diff of diffs) judge.add([diff, 'a']);
  return judge.decide({ failedRecords: null, evaluatedRecords: null }, false);
}

it.each([
  [{}, { 0: 'pass', 1: 'fail' }],
  [
    { warnIf: '>0', errorIf: '>12' },
    { 0: 'pass', 12: 'warn', 13: 'fail' },
  ],
  [
    { severity: 'warn', warnIf: '>100', errorIf: '>1' },
    { 5: 'pass', 101: 'warn' },
  ],
  [
    { errorIf: '= 0', warnIf: '< 0' },
    { 0: 'fail', 1: 'pass' },
  ],
  [
    { errorIf: 'not between 5 and 10', warnIf: 'IN (5, 6)' },
    { 4: 'fail', 5: 'warn', 10: 'pass' },
  ],
  [
    { errorIf: '> 0.7%', warnIf: 'between 0.3 % and 1%' },
    { 2: 'pass', 3: 'warn', 7: 'warn', 8: 'fail' },
  ],
  [{ errorIf: '> 10 % 4' }, { 2: 'warn', 3: 'fail' }],
  [{ errorIf: '> 5', limit: 5 }, { 11: 'warn' }],
  [{ errorIf: '> null' }, { 1: 'error' }],
  [{ errorIf: '> 1 / 0' }, { 0: 'error' }],
])('decides by %j', (config, statuses) => {
  for (const [count, status] of Object.entries(statuses))
    expect([count, onCount(config, Number(count)).status]).toEqual([count, status]);
});

it('says which threshold held', () => {
  expect(onCount({ errorIf: '>12' }, 13).message).toBe('Got 13 results, configured to fail if >12');
  expect(onCount({ severity: 'warn' }, 1, 10, true)).toMatchObject({
    status: 'fail',
    message: expect.stringContaining('warn if != 0'),
  });
  expect(onCount({ errorIf: '>= 1%' }, 0, 0)).toMatchObject({ status: 'pass', message: null });
  expect(onRows({ errorIf: '> 1%' }, ['1']).message).toContain('about a whole table');
});

it.each([
  { errorIf: 'lots' },
  { errorIf: '5' },
  { warnIf: '' },
  { warnIf: '+ 1' },
  { failCalc: 'sum(dif)' },
  { failCalc: 'max(note)' },
  { failCalc: 'diff + count(*)' },
])('refuses %j at once', (config) => expect(() => judgeOf(config)).toThrow(TestError));

it.each([
  ['coalesce(sum(abs(diff)), 0)', ['-30', '5', null], 35],
  ['sum(abs(diff)) * 0.1', ['-30', '5'], 3.5],
  ['round(avg(diff))', ['1', '2'], 2],
  ['case when count(*) > 0 then min(diff) else 0 end', ['-3', '2'], -3],
  ['count(distinct case when diff = 1 then 1.0 else diff / 2 end)', ['1', '2', '4'], 2],
  ['sum(distinct diff)', ['1', '1', '20', null], 21],
  ['avg(distinct diff / 4.0)', ['2', '2', '4'], 0.75],
  ['sum(distinct cast(diff as float) / 2)', ['1', '1', '4'], 2.5],
  ['count(distinct diff) * 10', ['1', '1', '2', null], 20],
  ['sum(diff)', [], 0],
  ['diff', ['4'], 4],
])('computes %s', (failCalc, diffs, failures) => expect(onRows({ failCalc }, diffs).failures).toBe(failures));

it.each([
  ['sum(diff)', [null], 'is NULL although rows failed'],
  ['sum(1 / diff)', ['1', '0'], 'division by zero'],
  ['sum(diff)', ['many'], 'is not an integer'],
  ['diff', ['0', '0'], 'has no aggregate'],
])('never passes when %s has no figure', (failCalc, diffs, reason) => {
  expect(onRows({ failCalc }, diffs)).toMatchObject({
    status: 'error',
    failures: null,
    message: expect.stringContaining(reason),
  });
});

it('applies the limit before fail_calc', () => {
  const judge = judgeOf({ failCalc: 'sum(diff)', limit: 2 });
  expect([judge.needsRows, judgeOf({ failCalc: 'count(*) * 2' }).needsRows]).toEqual([true, false]);
  expect(['1', '2', '4'].map((diff) => judge.add([diff, null]))).toEqual([true, true, false]);
  expect(judge.decide({ failedRecords: 3, evaluatedRecords: 3 }, false).failures).toBe(3);
});

it('keeps a masked value out of its message', () => {
  const judge = new Judge({ ...DEFAULT_THRESHOLDS, failCalc: 'sum(diff)' }, [{ ...columns[0], masked: true }], clock);
  judge.add(['secret']);
  expect(judge.decide({ failedRecords: 1, evaluatedRecords: 1 }, false).message).toMatch(/masked value\.$/);
});

it.each([
  [{ warnIf: '>100' }, 1000, 'error_if is still "!= 0"'],
  [{ errorIf: '>12', limit: 10 }, 1000, 'can never hold'],
  [{ where: parseExpression('false') }, 0, 'where leaves no records'],
  [{ errorIf: '>12' }, 1000, 'below the tolerance'],
])('has a notice for %j', (config, evaluated, notice) => {
  expect(onCount(config, 0, evaluated).notices).toEqual([expect.stringContaining(notice)]);
});

it.each([
  {},
  { warnIf: '>0' },
  { warnIf: '>100', severity: 'warn' },
  { errorIf: '>12', limit: 13 },
  { errorIf: '= 5000', limit: 9000 },
])('has no notice for %j', (config) => expect(onCount(config, 12).notices).toEqual([]));

it('decides on a figure from elsewhere, and sums up a run', () => {
  const status = (figure, failedRecords) =>
    decide(DEFAULT_THRESHOLDS, figure, { failedRecords, evaluatedRecords: 9 }, false).status;
  expect([status(null, 0), status(null, 1), status(Number.NaN, 1), status(0.5, 1)]).toEqual([
    'pass',
    'error',
    'error',
    'fail',
  ]);
  const runs = [['skipped'], ['pass', 'warn'], ['warn', 'fail'], ['error', 'fail']];
  expect(runs.map((run) => overallStatus(run.map((status) => ({ status }))))).toEqual([
    'pass',
    'warn',
    'fail',
    'error',
  ]);
});
