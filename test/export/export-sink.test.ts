import { setTimeout as sleep } from 'node:timers/promises';
import type { Table } from 'apache-arrow';
import { from, lastValueFrom, take, toArray } from 'rxjs';
import { afterEach, expect, test, vi } from 'vitest';
import { openExport } from '../../src/export/open-export.js';
import { exportRows, invalidRow, invalidRows, OPTIONS, sequence, startExport } from './support/rows.js';

afterEach(() => vi.useRealTimers());

const numbersIn = (tables: Table[]) => tables.flatMap((table) => [...table.getChild('RECORD_NUMBER')!].map(Number));

/** A destination whose writes finish when the test says so. */
function heldWriter() {
  const tables: Table[] = [];
  const releases: (() => void)[] = [];
  const write = (table: Table) => {
    tables.push(table);
    return new Promise<void>((resolve) => releases.push(resolve));
  };
  return { tables, write, release: () => releases.shift()!(), commit: vi.fn(), abort: vi.fn() };
}

test('passes each row on, and hands Arrow tables to a function', async () => {
  const tables: Table[] = [];
  const sink = await openExport((table) => tables.push(table), OPTIONS);
  const rows = invalidRows(3000);
  expect(await lastValueFrom(from(rows).pipe(sink.operator, toArray()))).toEqual(rows);
  expect(tables.length).toBeGreaterThan(1);
  expect(numbersIn(tables)).toEqual(sequence(3000));
  await expect(sink.durable()).resolves.toBeUndefined();
  await expect(lastValueFrom(from(rows).pipe(sink.operator))).rejects.toThrow(/one subscription/);
});

test('cuts batches by size when values are large', async () => {
  const sizes: number[] = [];
  await exportRows((table) => sizes.push(table.numRows), invalidRows(5, { INVALID_VALUE: 'x'.repeat(600_000) }));
  expect(sizes).toEqual([2, 2, 1]);
});

test('commits a completed run and aborts any other, never both', async () => {
  const completed = { write: vi.fn(), commit: vi.fn(), abort: vi.fn() };
  await exportRows(completed, invalidRows(1));
  expect([completed.commit.mock.calls.length, completed.abort.mock.calls.length]).toEqual([1, 0]);

  const cutShort = { write: vi.fn(), commit: vi.fn(), abort: vi.fn() };
  const sink = await openExport(cutShort, OPTIONS);
  await lastValueFrom(from(invalidRows(5000)).pipe(sink.operator, take(1)));
  await expect(sink.durable()).rejects.toThrow(/closed before/);
  expect([cutShort.commit.mock.calls.length, cutShort.abort.mock.calls.length]).toEqual([0, 1]);
});

test("a destination's error ends the run and unsubscribes from the source", async () => {
  const run = await startExport(() => Promise.reject(new Error('refused')), { endless: true });
  run.push(invalidRows(1));
  await expect(run.sink.durable()).rejects.toThrow('refused');
  expect((await run.outcome)?.message).toBe('refused');
  expect(run.source.observed).toBe(false);
});

test('an endless stream writes an idle row within 50 ms, and leaves no timer', async () => {
  vi.useFakeTimers();
  const write = vi.fn();
  const run = await startExport(write, { endless: true });
  run.push(invalidRows(1));
  vi.advanceTimersByTime(50);
  expect(write).toHaveBeenCalledTimes(1);
  run.push(invalidRows(1));
  run.subscription.unsubscribe();
  expect(vi.getTimerCount()).toBe(0);
});

test('durable() waits for the write, and callers that wait together share one batch', async () => {
  const writer = heldWriter();
  const run = await startExport(writer, { endless: true });
  const durable: number[] = [];
  for (const number of sequence(4)) {
    run.push([invalidRow(number)]);
    run.sink.durable().then(() => durable.push(number));
  }
  await sleep(1);
  expect(durable).toEqual([]);
  writer.release();
  await sleep(1);
  expect(durable).toEqual([1]);
  writer.release();
  await sleep(1);
  expect(durable).toEqual([1, 2, 3, 4]);
  expect(writer.tables.map((table) => table.numRows)).toEqual([1, 3]);
});

test('a source that awaits whenReady() loses nothing to a far slower destination, and stays close behind it', async () => {
  const tables: Table[] = [];
  let written = 0;
  const slow = async (table: Table) => {
    await sleep(30);
    tables.push(table);
    written += table.numRows;
  };
  const run = await startExport(slow, { endless: true, bufferBytes: 2 ** 20 });
  let lead = 0;
  for (const number of sequence(20_000)) {
    run.push([invalidRow(number)]);
    lead = Math.max(lead, number - written);
    await run.sink.whenReady();
  }
  await run.finish();
  expect(numbersIn(tables)).toEqual(sequence(20_000));
  expect(lead).toBeLessThan(4000);
});

test('a push source that outruns the buffer gets an error, not a gap', async () => {
  const writer = heldWriter();
  const run = await startExport(writer, { bufferBytes: 2 ** 20 });
  run.push(invalidRows(20_000));
  expect((await run.outcome)?.message).toMatch(/faster than their destination takes them/);
  expect(writer.commit).not.toHaveBeenCalled();
  expect(writer.abort).toHaveBeenCalledTimes(1);
});
