import { Subject } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cutIntoWindows } from '../../../src/engine/operators/windows.js';
import { acknowledge, pullMessages } from '../../../src/engine/pull.js';
import { rulesFor } from '../../support/rules.js';
import { collect, part, records, runsOf, testAsOperator } from './harness.js';

const RULES = rulesFor({ id: { data_tests: ['not_null'] } });
const ids = (count) => Array.from({ length: count }, (_, id) => ({ id }));
const outline = ({ kind, batch }) => (kind === 'records' ? batch.length : kind === 'run-end' ? 'end' : undefined);

testAsOperator(RULES, (windows, source) => source.pipe(cutIntoWindows(windows)));

test('a bounded input is one run, with the messages that start and end it', async () => {
  const messages = pullMessages([part(), records(ids(2))]).pipe(cutIntoWindows({ open: await runsOf(RULES) }));
  expect((await collect(messages, ({ kind }) => kind)).join(' ')).toBe(
    'run-start part records table-end input-end test-end run-end',
  );
});

test.each([
  [
    [2, 5],
    [2, 1, 'end', 3, 'end', 1, 'end'],
  ],
  [
    [3, 3],
    [3, 'end', 3, 'end'],
  ],
  [[], ['end']],
])('batches of %j are cut into windows of three', async (sizes, expected) => {
  const windows = { open: await runsOf(RULES), window: { unit: 'records', amount: 3 } };
  const source = pullMessages([part(), ...sizes.map((size) => records(ids(size)))]);
  expect(await collect(source.pipe(cutIntoWindows(windows)), outline)).toEqual(expected);
});

test('time ends a window of a silent source, and unsubscribing clears the timer and releases the run', async () => {
  const open = await runsOf(RULES);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  const [source, seen, releases] = [new Subject(), [], []];
  const openWatched = () => {
    const run = open();
    releases.push(vi.spyOn(run, 'release'));
    return run;
  };
  const subscription = source
    .pipe(cutIntoWindows({ open: openWatched, window: { unit: 'milliseconds', amount: 1000 } }), acknowledge())
    .subscribe((message) => seen.push(outline(message)));
  for (const message of [part(), records(ids(2))]) source.next({ ...message, done() {} });
  await vi.advanceTimersByTimeAsync(2500);
  expect(seen.filter(Boolean)).toEqual([2, 'end', 'end']);
  subscription.unsubscribe();
  expect([vi.getTimerCount(), source.observed]).toEqual([0, false]);
  expect(releases.map(({ mock }) => mock.calls.length)).toEqual([1, 1, 1]);
});

test('a run that cannot be opened is the error of the pipeline', async () => {
  const open = () => {
    throw new Error('No run.');
  };
  await expect(collect(pullMessages([part()]).pipe(cutIntoWindows({ open })), outline)).rejects.toThrow('No run.');
});
