import { existsSync, readdirSync } from 'node:fs';
import { setImmediate as turn } from 'node:timers/promises';
import { BehaviorSubject, concat, from, lastValueFrom, of, Subject, take, throwError, toArray } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import * as rowgate from '../../src/index.js';
import { scratch } from '../support/cli.js';

const { validate, defineRules, notNull, unique, relationships, custom, acceptedValues, dbtTest, exportTo, pull } =
  rowgate;
const rulesOf = (...tests) => defineRules({ table: 'orders', primaryKey: 'id', tests });
const all = (source, ...operators) => lastValueFrom(from(source).pipe(...operators, toArray()));
const ids = (rows) => rows.map((row) => row.RECORD_ID);

async function run(records, rules, options) {
  const summaries = [];
  const rows = await all(records, validate(rules, { ...options, onResult: (summary) => summaries.push(summary) }));
  return { rows, summaries, summary: summaries[0] };
}

function* endless(counter = { made: 0 }) {
  for (;;) yield { id: ++counter.made, email: null };
}

describe('validate', () => {
  it('runs loaded rules on one table, and skips the others', async () => {
    const dir = scratch({
      'schema.yml': `
models:
  - { name: orders, constraints: [{ type: primary_key, columns: [id] }], columns: [{ name: email, tests: [not_null] }] }
  - { name: customers, columns: [{ name: id, tests: [unique] }] }`,
    });
    const rules = await rowgate.loadRules(dir.path('schema.yml'));
    const { rows, summary } = await run([Object.freeze({ id: '007', email: null }), { id: 2, email: 'a' }], rules, {
      table: 'orders',
    });
    expect(rows).toMatchObject([
      { RECORD_ID: '007', RULE_NAME: 'not_null_orders_email', TABLE_PATH: 'orders', RECORD_NUMBER: 1 },
    ]);
    expect(summary.results.map(({ status }) => status)).toEqual(['fail', 'skipped']);
    expect(() => validate(rules)).toThrow('Say which table');
    expect(() => validate(rules, { table: 'order' })).toThrow("Did you mean 'orders'");
    expect(() => validate(rules, { table: 'orders', windows: 5 })).toThrow("Did you mean 'window'");
  });

  it('calls a field that no record has an error', async () => {
    const { summary } = await run([{ id: 1, emial: 'a' }], rulesOf(acceptedValues('email', ['a'])));
    expect(summary.results[0]).toMatchObject({ status: 'error', message: expect.stringContaining("'emial'") });
  });

  it.each([undefined, 100])('keeps pace with an endless synchronous source, and stops it (window %s)', (window) => {
    const [counter, rows] = [{ made: 0 }, []];
    from(endless(counter))
      .pipe(validate(rulesOf(notNull('email'), unique('id'), acceptedValues('id', [0])), { window }), take(10_000))
      .subscribe((row) => rows.push(row));
    expect(rows).toHaveLength(10_000);
    expect(counter.made).toBeLessThan(8000);
  });

  it('emits a row before the source completes, both records of a repeated key too', async () => {
    const [source, rows] = [new Subject(), []];
    source.pipe(validate(rulesOf(unique('id')))).subscribe((row) => rows.push(row.RECORD_NUMBER));
    for (const id of [1, 2, 1]) {
      source.next({ id });
      await turn();
    }
    expect(rows).toEqual([1, 3]);
  });

  it('keeps order and bounds concurrency for an async rule, and loses nothing of a hot source', async () => {
    let [pending, most] = [0, 0];
    const slow = async ({ id }) => {
      most = Math.max(most, ++pending);
      for (let wait = id % 3; wait > 0; wait--) await turn();
      pending--;
      return id % 2 === 0;
    };
    const source = new Subject();
    const rows = all(source, validate(rulesOf(custom('even', slow, { concurrency: 4 }))));
    for (let id = 0; id < 500; id++) source.next({ id });
    source.complete();
    expect(ids(await rows)).toEqual(Array.from({ length: 250 }, (_, at) => `${2 * at + 1}`));
    expect(most).toBe(4);
  });

  it('fails clearly when a push source outruns it, but not a synchronous or a pulled one', async () => {
    const records = Array.from({ length: 1000 }, (_, id) => ({ id }));
    const operator = () => validate(rulesOf(custom('slow', () => turn(true), { concurrency: 2 })), { bufferSize: 100 });
    const source = new Subject();
    const outrun = all(source, operator());
    await turn();
    for (const record of records) source.next(record);
    await expect(outrun).rejects.toThrow('more than 100 are waiting');
    expect(await all(records, operator())).toEqual([]);
    const check = operator();
    expect(await all(pull(records, check), check)).toEqual([]);
  });

  it('gives the rows found before the source failed, and no summary', async () => {
    const [rows, onResult] = [[], vi.fn()];
    const source = concat(
      of({ id: 1, email: null }),
      throwError(() => new Error('broken')),
    );
    await expect(
      source.pipe(validate(rulesOf(notNull('email')), { onResult })).forEach((row) => void rows.push(row)),
    ).rejects.toThrow('broken');
    expect([ids(rows), onResult.mock.calls]).toEqual([['1'], []]);
  });

  it.each(['unsubscribe', 'abort'])('releases its timers, source and references on %s', async (how) => {
    vi.useFakeTimers();
    const [source, parents, controller, error] = [
      new Subject(),
      new BehaviorSubject([1]),
      new AbortController(),
      vi.fn(),
    ];
    const rules = rulesOf(relationships('id', { to: 'parents', field: 'id' }));
    const subscription = source
      .pipe(validate(rules, { window: '1h', references: { parents }, signal: controller.signal }))
      .subscribe({ error });
    source.next({ id: 1 });
    expect([vi.getTimerCount(), source.observed, parents.observed]).toEqual([2, true, true]);
    if (how === 'abort') controller.abort(new Error('enough'));
    else subscription.unsubscribe();
    const timers = vi.getTimerCount();
    vi.useRealTimers();
    expect([timers, source.observed, parents.observed, error.mock.calls.length]).toEqual([
      0,
      false,
      false,
      Number(how === 'abort'),
    ]);
  });
});

describe('references', () => {
  const rules = rulesOf(relationships('customer', { to: 'customers', field: 'id' }));
  const orders = [7, 8, 7, null].map((customer, id) => ({ id, customer }));
  const generated = async function* () {
    yield { id: 7 };
  };

  it.each([
    ['a file', () => scratch({ 'c.csv': 'id\n7\n' }).path('c.csv')],
    ['records', () => [{ id: 7 }]],
    ['keys', () => new Set([7])],
    ['an async iterable', generated],
    ['a late snapshot', () => from(turn([{ id: 7 }]))],
    ['a lookup', () => async (keys) => keys.filter((key) => key === 7)],
  ])('may be %s', async (_, reference) => {
    expect(ids((await run(orders, rules, { references: { customers: reference() } })).rows)).toEqual(['1']);
  });

  it.each([
    [undefined, 'references.customers'],
    [{ customers: [{ key: 7 }] }, "has the field 'id'"],
    [{ customers: () => Promise.reject(new Error('timeout')) }, 'The lookup in customers failed: timeout'],
    [{ customers: throwError(() => new Error('gone')) }, 'failed: gone'],
    [{ customers: of({ id: 7 }) }, 'iterable'],
  ])('blames the test and not the records for %o', async (references, message) => {
    const { rows, summary } = await run(orders, rules, { references });
    expect([rows, summary.results]).toMatchObject([
      [],
      [{ status: 'error', message: expect.stringContaining(message) }],
    ]);
  });

  it('swaps snapshots whole, between the records around them', async () => {
    const [source, customers] = [new Subject(), new BehaviorSubject([7])];
    const rows = all(source, validate(rules, { references: { customers } }));
    for (const record of orders.slice(0, 2)) source.next(record);
    customers.next([8]);
    for (const record of orders.slice(0, 2)) source.next(record);
    source.complete();
    expect(ids(await rows)).toEqual(['1', '0']);
  });

  it('reach SQL tests', async () => {
    const dir = scratch({
      'schema.yml': 'models: [{ name: orders }, { name: customers }]',
      'tests/idle.sql': "select o.id from {{ ref('orders') }} o join {{ ref('customers') }} c on c.id = o.customer",
    });
    const { summary } = await run(orders, await rowgate.loadRules(dir.folder), {
      table: 'orders',
      references: { customers: [{ id: 7 }] },
    });
    expect(summary.results).toMatchObject([{ name: 'idle', failures: 2 }]);
  });
});

describe('windows', () => {
  it('are runs with their own ids and verdicts, and the counters add them up', async () => {
    const summaries = [];
    const rules = rulesOf(
      unique('id', { failCalc: 'sum(n_records)' }),
      dbtTest('dbt_utils.not_constant', { column_name: 'id' }),
    );
    const operator = validate(rules, { window: 2, horizon: '1h', onResult: (summary) => summaries.push(summary) });
    const rows = await all(
      [1, 2, 3, 3, 1, 4].map((id) => ({ id })),
      operator,
    );
    expect(summaries.map(({ results }) => results.map(({ failures }) => failures))).toEqual([
      [0, 0],
      [2, 1],
      [2, 0],
    ]);
    const windowOf = (row) => summaries.findIndex(({ processing_id }) => processing_id === row.PROCESSING_ID);
    expect(rows.map((row) => [windowOf(row), row.RECORD_NUMBER])).toEqual([
      [1, 3],
      [1, 4],
      [1, null],
      [2, 5],
    ]);
    expect(operator.counters()).toMatchObject({ records: 6, invalid_records: 3, windows: 3 });
  });

  it('end by time, each with its own clock, and a horizon forgets by time', () => {
    vi.useFakeTimers({ now: Date.UTC(2030, 0, 1, 23, 59, 30) });
    const [source, rows, statuses] = [new Subject(), [], []];
    const rules = rulesOf(unique('id'), rowgate.expressionIsTrue('day = current_date', { name: 'today' }));
    const options = { window: '1m', horizon: '90s', timezone: 'UTC', onResult: ({ status }) => statuses.push(status) };
    source.pipe(validate(rules, options)).subscribe((row) => rows.push([row.RECORD_NUMBER, row.RULE_NAME]));
    for (const [day, wait] of [
      [1, 61_000],
      [1, 120_000],
      [2, 0],
    ]) {
      source.next({ id: 1, day: `2030-01-0${day}` });
      vi.advanceTimersByTime(wait);
    }
    source.complete();
    vi.useRealTimers();
    expect(statuses).toEqual(['pass', 'fail', 'warn', 'pass']);
    expect(rows).toEqual([
      [2, 'today'],
      [2, 'unique_orders_id'],
      [null, 'not_empty_orders'],
    ]);
  });

  it('refuse what they cannot decide', () => {
    expect(() => validate(rulesOf(relationships('parent', { to: 'orders', field: 'id' })), { window: 5 })).toThrow(
      'its own table',
    );
    expect(() => rowgate.checkQuery('select 1 from {{ model }}', { window: 5 })).toThrow('runs as SQL');
  });
});

describe('the operator of each shape', () => {
  const records = [1, 2, 2].map((id) => ({ id, total: id * 10 }));
  it.each([
    [() => rowgate.checkRows('total > 10', { primaryKey: 'id' }), ['1']],
    [() => rowgate.checkUnique('id', { primaryKey: 'id' }), ['2', '2']],
    [() => rowgate.checkLookup('id', { to: [2], field: 'id', primaryKey: 'id' }), ['1']],
    [() => rowgate.checkAggregate('sum(total)', '< 40', { groupBy: ['id'], primaryKey: 'id' }), ['2']],
    [
      () => rowgate.checkQuery('select id from {{ model }} group by 1 having count(*) = 1', { primaryKey: 'id' }),
      ['1'],
    ],
  ])('%s', async (operator, expected) => {
    expect(ids(await all(records, operator()))).toEqual(expected);
  });
});

describe('exportTo', () => {
  const rules = rulesOf(notNull('email'));

  it('publishes before it completes, and passes the rows on', async () => {
    const dir = scratch();
    const sink = exportTo(dir.path('invalid.csv'));
    const rows = await all(from(endless()).pipe(take(3000)), validate(rules), sink);
    await sink.durable();
    expect(ids(dir.readCsv('invalid.csv'))).toEqual(ids(rows));
    expect(rows).toHaveLength(3000);
    await all([], exportTo(dir.path('out/'), { rules }));
    expect(readdirSync(dir.path('out'))).toEqual(['ATA_INVALID_RECORDS_orders']);
    expect(() => exportTo(dir.path('out/'))).toThrow('needs the rules');
  });

  it('publishes nothing when it is cut short', async () => {
    const dir = scratch();
    const [check, sink] = [validate(rules), exportTo(dir.path('invalid.csv'))];
    await all(pull(endless(), check, sink), check, sink, take(5000));
    await expect(sink.durable()).rejects.toThrow('closed before');
    expect([existsSync(dir.path('invalid.csv')), readdirSync(dir.folder)]).toEqual([false, []]);
  });

  it('holds a pulled source back for a slow destination', async () => {
    const counter = { made: 0 };
    let [written, lead] = [0, 0];
    const write = async ({ numRows }) => {
      await new Promise((resolve) => setTimeout(resolve, 5));
      lead = Math.max(lead, counter.made - written);
      written += numRows;
    };
    const [check, sink] = [validate(rules), exportTo(write, { bufferBytes: 2 ** 21 })];
    await all(pull(endless(counter), check, sink).pipe(take(40_000)), check, sink);
    expect(written).toBe(40_000);
    expect(lead).toBeLessThan(10_000);
  });
});
