import { lastValueFrom, map, Observable, toArray } from 'rxjs';
import { expect, onTestFinished, test } from 'vitest';
import { loadRules } from '../../../src/config/load-rules.js';
import { DEFAULT_LIMITS } from '../../../src/data/reading-options.js';
import { loadBuilders } from '../../../src/engine/checks/build-check.js';
import { evaluateRows } from '../../../src/engine/operators/evaluate-rows.js';
import { cutIntoWindows } from '../../../src/engine/operators/windows.js';
import { acknowledge, pullMessages } from '../../../src/engine/pull.js';
import { Run } from '../../../src/engine/state/run.js';
import { objectBatch } from '../../../src/formats/objects/object-batch.js';
import { openInput } from '../../../src/formats/open-input.js';
import { newIdentity, settingsOf } from '../../../src/run/defaults.js';
import { scratch } from '../../support/cli.js';

/** Makes runs of some rules. `tables` names those that have an input. */
export async function runsOf(rules, tables = ['t'], settings = {}) {
  const suite = await loadRules(scratch({ 'rules.yml': rules }).path('rules.yml'));
  const builders = await loadBuilders(suite.tests);
  const headers = new Map(tables.map((name) => [name, { name, columns: undefined }]));
  return () => {
    const usual = settingsOf({ threads: 1, export: 'any' }, newIdentity(suite));
    const run = new Run(suite, suite.tests, headers, { ...usual, builders, ...settings });
    onTestFinished(() => run.release());
    return run;
  };
}

export const part = (table = 't') => ({ kind: 'part', table, part: { name: table, columns: undefined, firstLine: 1 } });

export function records(objects, table = 't') {
  const cut = (from, to) => objectBatch(objects.slice(from, to), { timezone: 'UTC' });
  return { kind: 'records', table, records: { length: objects.length, cut } };
}

/** The messages of a whole table, with one batch for each list of records. */
export const tableOf = (table, ...batches) => [
  part(table),
  ...batches.map((objects) => records(objects, table)),
  { kind: 'table-end', table },
];

export async function jsonLines(objects, blockBytes) {
  const path = scratch({ 't.jsonl': objects.map((each) => `${JSON.stringify(each)}\n`).join('') }).path('t.jsonl');
  const input = await openInput({ path }, { reading: {}, declaredColumns: [], limits: DEFAULT_LIMITS, blockBytes });
  onTestFinished(() => input.close());
  return { kind: 'content', table: 't', input };
}

/** The two stages that every later operator needs before it. */
export const evaluated = (windows, source) =>
  (source instanceof Observable ? source : pullMessages(source)).pipe(cutIntoWindows(windows), evaluateRows());

/** What `pick` gives for each message, where that is not undefined. It is called while the message is on loan. */
export async function collect(messages, pick) {
  const picked = messages.pipe(
    map((message) => ({ value: pick(message), done: () => message.done() })),
    acknowledge(),
    toArray(),
  );
  return (await lastValueFrom(picked)).map(({ value }) => value).filter((value) => value !== undefined);
}

/** The indexes, in their table, of the records that a message has found to fail. */
export const foundRecords = ({ found = [] }) =>
  found.flatMap(({ failures = [] }) =>
    failures.flatMap(({ place, failures }) => Array.from(failures.rows, (row) => place.firstIndex + row)),
  );

export const nextTurn = () => new Promise((resolve) => setTimeout(resolve, 5));

/** Tests what every operator owes its neighbours. `build` puts the operator, and the stages it needs, on a source. */
export function testAsOperator(rules, build) {
  const endless = (state) =>
    (function* () {
      try {
        yield part();
        for (;;) yield records([{ id: ++state.pulled }]);
      } finally {
        state.isClosed = true;
      }
    })();

  test('pulls nothing more until a batch is done, and closes its source when unsubscribed from', async () => {
    const state = { pulled: 0, isClosed: false };
    const held = [];
    const subscription = build({ open: await runsOf(rules) }, pullMessages(endless(state))).subscribe((message) =>
      ['records', 'batch'].includes(message.kind) ? held.push(message) : message.done(),
    );
    await expect.poll(() => held.length, { timeout: 20_000 }).toBe(1);
    await nextTurn();
    expect(state).toEqual({ pulled: 1, isClosed: false });
    held[0].done();
    await expect.poll(() => held.length).toBe(2);
    subscription.unsubscribe();
    held[1].done();
    await nextTurn();
    expect([state, held.length]).toEqual([{ pulled: 2, isClosed: true }, 2]);
  });

  test("passes its source's error on, and ends no test", async () => {
    function* failing() {
      yield* [part(), records([{ id: 1 }, { id: 1 }])];
      throw new Error('The source broke.');
    }
    const kinds = [];
    const messages = build({ open: await runsOf(rules) }, pullMessages(failing()));
    await expect(collect(messages, ({ kind }) => kinds.push(kind))).rejects.toThrow('The source broke.');
    expect(kinds).toEqual(['run-start', 'part', expect.stringMatching(/records|batch/)]);
  });

  test('gives the same again to a second subscriber', async () => {
    const messages = build({ open: await runsOf(rules) }, pullMessages(tableOf('t', [{ id: 1 }], [{ id: 1 }, {}])));
    const describe = (message) => [message.kind, foundRecords(message), message.summary?.results];
    const first = await collect(messages, describe);
    expect(first.length).toBeGreaterThan(6);
    expect(await collect(messages, describe)).toEqual(first);
  });
}
