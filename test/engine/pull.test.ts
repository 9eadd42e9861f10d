import { from, lastValueFrom, map, Subject, toArray } from 'rxjs';
import { expect, test } from 'vitest';
import { acknowledge, expand, pullMessages, queue, waitFor } from '../../src/engine/pull.js';
import { collect, nextTurn } from './operators/harness.js';

const numbered = (count) => Array.from({ length: count }, (_, n) => ({ n }));
const number = ({ n }) => n;

test('synchronous work stays synchronous, however many messages there are', () => {
  let seen = 0;
  pullMessages(numbered(100_000))
    .pipe(
      expand((message) => [message, message]),
      waitFor(() => undefined),
      queue(),
      acknowledge(),
    )
    .subscribe(() => seen++);
  expect(seen).toBe(200_000);
});

test('a promise among the items is waited for, and an asynchronous source is closed early', async () => {
  expect(await collect(pullMessages([{ n: 0 }, nextTurn(), Promise.resolve({ n: 1 }), { n: 2 }]), number)).toEqual([
    0, 1, 2,
  ]);
  let isClosed = false;
  async function* source() {
    try {
      yield* numbered(5);
    } finally {
      isClosed = true;
    }
  }
  const subscription = pullMessages(source()).subscribe();
  await nextTurn();
  expect(isClosed).toBe(false);
  subscription.unsubscribe();
  await expect.poll(() => isClosed).toBe(true);
});

test('an expanded message is done only when all that replaced it are', async () => {
  const [done, held] = [[], []];
  from([{ n: 1, done: () => done.push(1) }])
    .pipe(expand(() => numbered(2)))
    .subscribe((message) => held.push(message));
  held[0].done();
  await nextTurn();
  expect([held.length, done]).toEqual([2, []]);
  held[1].done();
  await expect.poll(() => done).toEqual([1]);
});

test.each([
  ['expand', expand(() => [Promise.reject(new Error('It broke.'))])],
  ['waitFor', waitFor(() => Promise.reject(new Error('It broke.')))],
])('an error in %s reaches the subscriber', async (_, operator) => {
  await expect(collect(pullMessages(numbered(2)).pipe(operator), number)).rejects.toThrow('It broke.');
});

test('a queue keeps the order of a source that does not wait, and completes once it is empty', async () => {
  const source = new Subject();
  const seen = lastValueFrom(
    source.pipe(
      queue(),
      waitFor(({ n }) => (n === 0 ? nextTurn() : undefined)),
      acknowledge(),
      map(number),
      toArray(),
    ),
  );
  for (const message of numbered(50_000)) source.next({ ...message, done() {} });
  source.complete();
  expect(await seen).toEqual(numbered(50_000).map(number));
});

test('a message that need not wait stays behind one that does, and so does the end', async () => {
  const slowly = waitFor(({ n }) => (n % 3 === 0 ? nextTurn() : undefined));
  expect(await lastValueFrom(from(numbered(10)).pipe(slowly, map(number), toArray()))).toEqual(
    numbered(10).map(number),
  );
});

test('what a stage throws reaches the subscriber, and no later message does', async () => {
  const seen = [];
  const breaking = waitFor(({ n }) => {
    if (n === 1) throw new Error('It broke.');
  });
  await expect(
    from(numbered(3))
      .pipe(breaking)
      .forEach(({ n }) => void seen.push(n)),
  ).rejects.toThrow('It broke.');
  expect(seen).toEqual([0]);
});
