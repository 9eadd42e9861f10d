import { expect, test } from 'vitest';
import { holds, rulesFor } from '../../support/rules.js';
import { collect, evaluated, jsonLines, part, records, runsOf, testAsOperator } from './harness.js';

const RULES = rulesFor(
  { id: { data_tests: [{ not_null: { name: 'set' } }] } },
  { data_tests: [holds('small', 'id < 3')] },
);
const OBJECTS = [{ id: 1 }, { id: null }, { id: 7 }, { id: 2 }, { id: 9 }];

function failuresIn({ kind, table, place, result }) {
  if (kind !== 'batch') return undefined;
  const { rows, checks } = result.failures;
  return Array.from(rows, (row, at) => `${place.firstIndex + row} ${table.tests[checks[at]].test.name}`);
}

testAsOperator(RULES, evaluated);

test('each batch of records gets the failures of every row rule, in record order', async () => {
  const source = [part(), records(OBJECTS.slice(0, 3)), records(OBJECTS.slice(3))];
  expect(await collect(evaluated({ open: await runsOf(RULES) }, source), failuresIn)).toEqual([
    ['1 set', '2 small'],
    ['4 small'],
  ]);
});

test("a file's content becomes batches", async () => {
  const source = [part(), await jsonLines(OBJECTS, 12)];
  const batches = await collect(evaluated({ open: await runsOf(RULES) }, source), failuresIn);
  expect(batches.length).toBeGreaterThan(2);
  expect(batches.flat()).toEqual(['1 set', '2 small', '4 small']);
});

test('unsubscribing stops the reading of a file', async () => {
  const content = await jsonLines(
    Array.from({ length: 1000 }, (_, id) => ({ id })),
    100,
  );
  let batches = 0;
  const subscription = evaluated({ open: await runsOf(RULES) }, [part(), content]).subscribe((message) => {
    if (message.kind === 'batch' && ++batches === 2) subscription.unsubscribe();
    message.done();
  });
  await expect.poll(() => subscription.closed).toBe(true);
  expect(batches).toBe(2);
  expect(content.input.progress()).toBeLessThan(0.1);
});

test('an error in reading a batch is the error of the pipeline', async () => {
  const broken = {
    get id() {
      throw new Error('A getter broke.');
    },
  };
  const source = [part(), records([broken])];
  await expect(collect(evaluated({ open: await runsOf(RULES) }, source), failuresIn)).rejects.toThrow(
    'A getter broke.',
  );
});
