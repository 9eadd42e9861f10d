import { from, lastValueFrom, Subject, tap, toArray } from 'rxjs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { defineRules, exportTo, gate, notNull, openGate, unique, validate } from '../../src/index.js';

const rules = defineRules({ table: 'orders', primaryKey: 'id', tests: [notNull('email'), unique('id')] });
const all = (source, ...operators) => lastValueFrom(from(source).pipe(...operators, toArray()));

function* reusing(object, changes) {
  for (const change of changes) yield Object.assign(object, change);
}

describe("a caller's object", () => {
  it('is checked as it was when it was emitted', async () => {
    const records = reusing({}, [
      { id: 1, email: null },
      { id: 2, email: 'a' },
    ]);
    expect(await all(records, validate(rules))).toMatchObject([{ RECORD_ID: '1', RULE_NAME: 'not_null_orders_email' }]);
  });

  it('has the position that it had then, and comes back as it was', async () => {
    const object = { id: 1, email: 'a' };
    const records = reusing(object, [{ offset: 1 }, { offset: 1 }, { offset: 1 }, { offset: 2 }]);
    const checked = await all(records, gate(rules, { window: 3, horizon: 9, position: ({ offset }) => offset }));
    expect(checked.map(({ valid }) => valid)).toEqual([true, true, true, false]);
    expect(checked.map(({ record }) => record.offset)).toEqual([1, 1, 1, 2]);
  });
});

describe("a caller's function that fails", () => {
  const fail = () => {
    throw new Error('Mine.');
  };

  it.each([
    ['position', { position: fail }],
    ['an async onResult', { onResult: async () => fail() }],
  ])('fails the stream: %s', async (_, options) => {
    const source = new Subject();
    const ended = all(source, validate(rules, { window: 1, ...options }));
    source.next({ id: 1, email: 'a' });
    await expect(ended).rejects.toThrow('Mine.');
  });

  it('fails a bounded stream too, which waits for its onResult', async () => {
    await expect(all([{ id: 1, email: 'a' }], validate(rules, { onResult: async () => fail() }))).rejects.toThrow(
      'Mine.',
    );
  });
});

it('lets onResult close its own gate', async () => {
  const orders = openGate(rules, { window: 1, onResult: () => orders.close() });
  await orders.check([{ id: 1, email: 'a' }]);
  await orders.close();
  expect(orders.counters().windows).toBe(1);
});

describe('exportTo after a window', () => {
  it('writes without waiting for the end', async () => {
    const [source, written] = [new Subject(), []];
    const sink = exportTo((table) => written.push(table.numRows));
    const subscription = source.pipe(validate(rules, { window: 9 }), sink).subscribe();
    onTestFinished(() => subscription.unsubscribe());
    source.next({ id: 1, email: null });
    await vi.waitFor(() => expect(written).toEqual([1]), { timeout: 4000 });
  });

  it('must be told, when another operator hides the window', async () => {
    const run = (options) =>
      all(
        [{ id: 1, email: null }],
        validate(rules, { window: 9 }),
        tap(() => {}),
        exportTo(() => {}, options),
      );
    await expect(run({})).rejects.toThrow('{ endless: true }');
    for (const endless of [true, false]) expect(await run({ endless })).toHaveLength(1);
  });
});
