import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { BehaviorSubject, Subject } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import * as rowgate from '../../src/index.js';
import { scratch } from '../support/cli.js';

const { defineRules, notNull, unique, relationships, custom, gate, gateRecords, gateStream, openGate, recordChecker } =
  rowgate;
const rulesOf = (...tests) => defineRules({ table: 'orders', primaryKey: 'id', tests });
const EMAIL = rulesOf(notNull('email'));
const CUSTOMER = rulesOf(relationships('customer', { to: 'customers', field: 'id' }));

function counted(most = Number.POSITIVE_INFINITY) {
  const source = {
    made: 0,
    closed: false,
    async *[Symbol.asyncIterator]() {
      try {
        while (source.made < most) yield { id: source.made, email: source.made++ % 10 ? 'a' : null };
      } finally {
        source.closed = true;
      }
    },
  };
  return source;
}

describe('gateStream', () => {
  it('answers in order, and pauses its source for a slow reader', async () => {
    const source = counted(40_000);
    let [read, lead, invalid] = [0, 0, 0];
    const write = ({ record, valid }, _, done) => {
      lead = Math.max(lead, source.made - read);
      invalid += Number(!valid);
      if (record.id !== read++) done(new Error('out of order'));
      else if (read % 2000 === 0) setTimeout(done, 5);
      else done();
    };
    await pipeline(Readable.from(source), gateStream(EMAIL), new Writable({ objectMode: true, write }));
    expect([read, invalid]).toEqual([40_000, 4000]);
    expect(lead).toBeLessThan(15_000);
  });

  it('fails when a record test cannot be bound', async () => {
    const stream = gateStream(rulesOf(rowgate.expressionIsTrue('nonsense(id)')));
    await expect(
      Readable.from([{ id: 1 }])
        .pipe(stream)
        .toArray(),
    ).rejects.toThrow("can't tell valid records");
  });
});

describe('gateRecords', () => {
  it('reads little ahead, and closes its source when the loop is left', async () => {
    const source = counted();
    for await (const { record, valid } of gateRecords(EMAIL, source)) {
      expect(valid).toBe(record.id % 10 !== 0);
      if (record.id < 20) continue;
      await sleep(30);
      break;
    }
    await vi.waitFor(() => expect(source.closed).toBe(true));
    expect(source.made).toBeLessThan(10_000);
  });

  it('answers a record without waiting for the next', async () => {
    const source = new Readable({ objectMode: true, read() {} });
    const answers = gateRecords(EMAIL, source);
    source.push({ id: 1, email: null });
    expect((await answers.next()).value).toMatchObject({
      valid: false,
      failures: [{ RULE_NAME: 'not_null_orders_email' }],
    });
    source.push(null);
    expect((await answers.next()).done).toBe(true);
  });
});

describe('an endless gate', () => {
  it('lets a record out only once its rows are durable', async () => {
    const [source, out, commits] = [new Subject(), [], []];
    const write = () => new Promise((resolve) => commits.push(resolve));
    const subscription = source
      .pipe(gate(EMAIL, { window: 100, export: write }))
      .subscribe(({ record }) => out.push(record.id));
    source.next({ id: 1, email: null });
    source.next({ id: 2, email: 'a' });
    await vi.waitFor(() => expect(commits).toHaveLength(1), 30_000);
    await sleep(20);
    expect(out).toEqual([]);
    commits[0]();
    await vi.waitFor(() => expect(out).toEqual([1, 2]));
    subscription.unsubscribe();
  });

  it('loses and doubles nothing behind a sink far slower than its source', async () => {
    const written = new Set();
    let rows = 0;
    const write = async (table) => {
      await sleep(10);
      rows += table.numRows;
      for (const id of table.getChild('RECORD_ID')) written.add(Number(id));
    };
    let early = 0;
    for await (const { record, valid } of gateRecords(EMAIL, counted(30_000), {
      window: 7000,
      export: write,
      bufferSize: 10_000,
    })) {
      if (!valid && !written.has(record.id)) early++;
    }
    expect([rows, written.size, early]).toEqual([3000, 3000, 0]);
  });

  it('passes no record while a lookup is down, and recovers', async () => {
    const customers = vi.fn(async () => [7]).mockRejectedValueOnce(new Error('down'));
    const [statuses, exported] = [[], []];
    const orders = openGate(CUSTOMER, {
      ...{ window: '1h', references: { customers }, onResult: ({ status }) => statuses.push(status) },
      export: (table) => exported.push(...table.getChild('RECORD_ID')),
    });
    expect(await orders.check([{ id: 1, customer: 7 }])).toMatchObject([
      { valid: false, failures: [], errors: [expect.stringContaining('down')] },
    ]);
    const [first, second] = await Promise.all([
      orders.check([{ id: 2, customer: 7 }]),
      orders.check([{ id: 3, customer: 8 }]),
    ]);
    expect([first, second, exported]).toMatchObject([[{ valid: true }], [{ valid: false, errors: [] }], ['3']]);
    await orders.close();
    expect(statuses).toEqual(['error']);
    await expect(orders.check([{}])).rejects.toThrow('closed');
  });

  it('rejects its requests when the export fails', async () => {
    const orders = openGate(EMAIL, { window: 10, export: () => Promise.reject(new Error('disk full')) });
    await expect(orders.check([{ id: 1, email: null }])).rejects.toThrow('disk full');
    await expect(orders.close()).rejects.toThrow('disk full');
  });

  it('refuses a lookup that has no reference', () => {
    expect(() => gate(CUSTOMER)).toThrow("'customers' was not given");
  });
});

describe('recordChecker', () => {
  it('answers at once, for warnings, unreadable values and what is no record', () => {
    const rules = defineRules({
      table: 'orders',
      columns: { id: 'integer' },
      tests: [notNull('id'), notNull('email', { severity: 'warn' })],
    });
    const check = recordChecker(rules);
    const answer = (record) => [check(record).valid, ...check(record).failures.map(({ RULE_NAME }) => RULE_NAME)];
    expect([{ id: 1 }, { id: 'x', email: 'a' }, null].map(answer)).toEqual([
      [true, 'not_null_orders_email'],
      [false, 'data_type_orders_id'],
      [false, 'well_formed_orders'],
    ]);
  });

  it('checks a JSON Schema', async () => {
    const dir = scratch({
      'order.json': '{ "type": "object", "properties": { "n": { "type": "integer", "minimum": 1 } } }',
    });
    const check = recordChecker(await rowgate.loadRules(dir.path('order.json')));
    expect([check({ n: 1 }).valid, check({ n: 0 }).failures]).toMatchObject([true, [{ ATTRIBUTE: '/n' }]]);
  });

  it('follows its references and the clock', () => {
    const customers = new BehaviorSubject([7]);
    const known = recordChecker(CUSTOMER, { references: { customers } });
    expect(known({ customer: 8 }).valid).toBe(false);
    customers.next([8]);
    expect(known({ customer: 8 }).valid).toBe(true);

    const past = recordChecker(rulesOf(rowgate.expressionIsTrue('day <= current_date')));
    expect(past({ day: '2200-01-01' }).valid).toBe(false);
    vi.useFakeTimers({ now: Date.UTC(2200, 5) });
    const { valid } = past({ day: '2200-01-01' });
    vi.useRealTimers();
    expect(valid).toBe(true);
  });

  it.each([
    [rulesOf(unique('id')), {}, 'compares records'],
    [rulesOf(custom('slow', async () => true)), {}, 'asynchronous'],
    [rulesOf(rowgate.dbtTest('dbt_utils.not_constant', { column_name: 'id' })), {}, 'whole table'],
    [CUSTOMER, { references: { customers: 'customers.csv' } }, 'must be an iterable'],
    [CUSTOMER, { references: { customers: new Subject() } }, 'at once'],
  ])('refuses what it cannot decide (%#)', (rules, options, message) => {
    expect(() => recordChecker(rules, options)).toThrow(message);
  });
});
