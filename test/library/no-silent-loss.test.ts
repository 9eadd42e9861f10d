import { readdirSync, readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { filter, from, lastValueFrom, map, mergeWith, NEVER, of, startWith, toArray } from 'rxjs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import * as rowgate from '../../src/index.js';
import { scratch } from '../support/cli.js';

const { acceptedRange, custom, defineRules, notNull, relationships, unique } = rowgate;
const { exportTo, gate, gateRecords, gateStream, openGate, recordChecker, runTests, validate } = rowgate;
const rulesOf = (...tests) => defineRules({ table: 'orders', primaryKey: 'id', tests });
const all = (source, ...operators) => lastValueFrom(from(source).pipe(...operators, toArray()));
const validity = (checked) => checked.map(({ valid }) => valid);

const STREAMS = {
  gate: (rules, records, options) => all(records, gate(rules, options)),
  gateRecords: (rules, records, options) => all(gateRecords(rules, records, options)),
  gateStream: (rules, records, options) =>
    Readable.from(records, { highWaterMark: 0 }).pipe(gateStream(rules, options)).toArray(),
};
const GATES = {
  ...STREAMS,
  async openGate(rules, records, options) {
    const orders = openGate(rules, { window: 100, ...options });
    const checked = await orders.check(records);
    await orders.close();
    return checked;
  },
};
const CHECKERS = { ...GATES, recordChecker: (rules, records) => records.map(recordChecker(rules)) };

describe('a predicate that throws on one record', () => {
  const hasAt = ({ email }) => email.includes('@');
  const records = ['a@b', null, 'c', 'd@e'].map((email, id) => ({ id, email }));
  const threw = expect.stringContaining('The predicate threw');
  const answers = [
    { valid: true, errors: [] },
    { valid: false, errors: [threw], failures: [{ EXPLANATION: threw }] },
    { valid: false, errors: [], failures: [{ RULE_NAME: 'has_at' }] },
    { valid: true, errors: [] },
  ];

  it.each(Object.keys(CHECKERS))('holds back only that record in %s', async (form) => {
    expect(await CHECKERS[form](rulesOf(custom('has_at', hasAt)), records)).toMatchObject(answers);
  });

  it.each([hasAt, async (record) => hasAt(record)])('spares other requests, and exports it (%#)', async (predicate) => {
    const [exported, results] = [[], []];
    const orders = openGate(rulesOf(custom('has_at', predicate, { explanation: 'No @.' })), {
      window: 100,
      export: (table) => exported.push(...table.getChild('EXPLANATION')),
      onResult: (summary) => results.push(...summary.results),
    });
    expect((await Promise.all(records.map((record) => orders.check([record])))).flat()).toMatchObject(answers);
    expect(orders.counters().tests).toContainEqual(expect.objectContaining({ name: 'has_at', errors: 1 }));
    await orders.close();
    expect([exported, results]).toMatchObject([[threw, 'No @.'], [{ status: 'error', message: threw }]]);
  });

  it('treats an answer that is no verdict in the same way', async () => {
    const checked = await GATES.gate(rulesOf(custom('has_at', ({ email }) => email?.includes('@'))), records);
    expect(validity(checked)).toEqual([true, false, false, true]);
    expect(checked[1].errors).toEqual([expect.stringContaining('returned undefined')]);
  });

  it('does so whatever is thrown', async () => {
    const throwsBareObject = ({ email }) => {
      if (typeof email === 'string') return true;
      throw Object.create(null);
    };
    const checked = await GATES.gate(rulesOf(custom('has_email', throwsBareObject)), [{ email: 'a' }, { email: null }]);
    expect(validity(checked)).toEqual([true, false]);
  });

  it('splits files around it', async () => {
    const dir = scratch({ 'orders/a.csv': 'id,email\n1,a@b\n2,\n', 'orders/b.csv': 'id,email\n3,c\n4,d@e\n' });
    const { summary } = await runTests({
      rules: rulesOf(custom('has_at', hasAt)),
      inputs: [`orders=${dir.path('orders')}`],
      valid: dir.path('valid.csv'),
      export: dir.path('export.csv'),
      allowPartial: true,
    });
    expect(summary.results).toMatchObject([{ status: 'error', message: threw }]);
    expect(dir.read('valid.csv')).toBe('id,email\n1,a@b\n4,d@e\n');
    expect(dir.readCsv('export.csv').map((row) => row.RECORD_ID)).toEqual(['2', '3']);
  });
});

describe.each(Object.keys(CHECKERS))('a field that no record has had, in %s', (form) => {
  const check = (name, records, columns = {}, options = {}) =>
    CHECKERS[form](
      defineRules({ table: 'orders', columns, tests: [acceptedRange(name, { min: 0 })] }),
      records,
      options,
    );

  it.each([
    ['totl', { total: -5 }, "Did you mean 'total'?"],
    ['price.nett', { price: { net: -5 } }, "Did you mean 'price.net'?"],
    ['prise.net', { price: { net: -5 } }, "Did you mean 'price.net'?"],
    ['items.price', { items: [{ price: -5 }] }, "'items' is an array"],
    ['cart.items.0.price', { cart: { items: [{ price: -5 }] } }, "'cart.items' is an array"],
  ])('holds back a record that seems to have %s', async (name, record, reason) => {
    expect(await check(name, [record, { id: 1 }])).toMatchObject([
      { valid: false, errors: [expect.stringContaining(reason)] },
      { valid: true, errors: [] },
    ]);
  });

  it('is NULL from the first record that has it, across windows', async () => {
    const records = [{ tax1: 1 }, { tax2: null }, { tax1: 1 }, { tax1: 1 }];
    expect(validity(await check('tax2', records, {}, { window: 3 }))).toEqual([false, true, true, true]);
  });

  it('is NULL where the rules show that the name is meant', async () => {
    const declarations = [{ tax2: {} }, { tax2: 'integer' }, { tax2: { optional: true } }, { tax1: {}, tax2: {} }];
    const checked = await Promise.all(declarations.map((columns) => check('tax2', [{ tax1: -5 }], columns)));
    expect(validity(checked.flat())).toEqual([false, true, true, true]);
  });
});

describe('a source that reuses its objects', () => {
  const rules = rulesOf(
    acceptedRange('price.net', { min: 0 }),
    custom('tagged', ({ tags }) => tags[0].name !== 'bad'),
  );
  const order = (id) => ({
    id,
    price: { net: id === 1 ? -1 : id },
    tags: [{ name: id === 2 ? 'bad' : 'good' }],
    at: new Date(id),
    bytes: Buffer.of(id),
    extras: new Map([['ids', new Set([id])]]),
  });
  const ids = [0, 1, 2, 3];
  function* reusing(wrap = (object) => object) {
    const object = wrap(order(9));
    for (const id of ids) {
      const next = order(id);
      object.id = object.bytes[0] = id;
      object.price.net = next.price.net;
      object.tags[0].name = next.tags[0].name;
      object.at.setTime(id);
      object.extras.get('ids').clear();
      object.extras.get('ids').add(id);
      yield object;
    }
  }
  function* reusingInside() {
    for (const object of reusing()) yield { ...object };
  }
  async function* slowly(records) {
    for (const record of records) {
      yield record;
      await sleep(2);
    }
  }
  const answers = ids.map((id) => [order(id), id === 0 || id === 3]);
  const pairs = (checked) => checked.map(({ record, valid }) => [record, valid]);

  it.each(Object.keys(GATES))('gets each record back as it was checked from %s', async (form) => {
    for (const source of [reusing, reusingInside]) expect(pairs(await GATES[form](rules, source()))).toEqual(answers);
  });

  it.each(Object.keys(STREAMS))('does so too when it is slower than %s', async (form) => {
    for (const source of [reusing, reusingInside])
      expect(pairs(await STREAMS[form](rules, slowly(source())))).toEqual(answers);
  });

  it('has each record validated as it was, an instance of a class too', async () => {
    class Order {}
    for (const source of [reusing(), reusing((object) => Object.assign(new Order(), object))])
      expect((await all(source, validate(rules))).map((row) => row.RECORD_ID)).toEqual(['1', '2']);
  });

  it('may be a reference', async () => {
    const lookup = rulesOf(relationships('id', { to: 'known', field: 'id' }));
    for (const known of [reusing(), slowly(reusing())])
      expect(validity(await GATES.gate(lookup, [{ id: 0 }, { id: 7 }], { references: { known } }))).toEqual([
        true,
        false,
      ]);
  });

  it.each(Object.keys(GATES))('leaves other sources their own objects in %s', async (form) => {
    class Secretive {
      #price = { net: 1 };
      tags = [{}];
      get price() {
        return this.#price;
      }
    }
    const circular = order(0);
    circular.tags.push(circular);
    const records = [order(3), circular, new Secretive()];
    const checked = await GATES[form](rules, records);
    expect(checked.map(({ record, valid }) => valid && records.indexOf(record))).toEqual([0, 1, 2]);
  });
});

describe("a window's rows on their way to exportTo", () => {
  const rules = rulesOf(notNull('email'));
  const endless = () => NEVER.pipe(startWith({ id: 1, email: null }), validate(rules, { window: '1h' }));
  const clone = map((row) => structuredClone(row));
  const WAYS = {
    cloned: [clone],
    serialised: [map((row) => JSON.parse(JSON.stringify(row)))],
    filtered: [clone, filter(() => true)],
    merged: [clone, mergeWith(of({ id: 2, email: null }).pipe(validate(rules)))],
  };

  it.each(Object.keys(WAYS))('are written or refused when %s', async (way) => {
    const dir = scratch();
    const exported = (options) => endless().pipe(...WAYS[way], exportTo(dir.path('out/'), { rules, ...options }));
    await expect(all(exported({}))).rejects.toThrow('{ endless: true }');
    const subscription = exported({ endless: true }).subscribe();
    onTestFinished(() => subscription.unsubscribe());
    const table = 'out/ATA_INVALID_RECORDS_orders';
    const files = () => readdirSync(dir.path(table)).filter((name) => name.endsWith('.csv'));
    const ids = () => files().flatMap((name) => dir.readCsv(`${table}/${name}`).map((row) => row.RECORD_ID));
    await vi.waitFor(() => expect(ids().sort()).toEqual(way === 'merged' ? ['1', '2'] : ['1']), { timeout: 4000 });
  });

  it('are refused when they are no longer rows', async () => {
    const texts = endless().pipe(map((row) => JSON.stringify(row)));
    await expect(
      all(
        texts,
        exportTo(() => {}),
      ),
    ).rejects.toThrow('not an invalid row');
  });
});

it('loses no message in the queue loop of the docs when a lookup fails once', async () => {
  const [, code] = /## From a queue.*?```\w+\n(.*?)```/s.exec(readFileSync('docs/service.md', 'utf8'));
  const messages = Array.from({ length: 5000 }, (_, id) => ({ id, partition: 0, offset: id, customer: id % 100 }));
  const [loaded, exported] = [[], new Set()];
  let [acknowledged, lookups] = [0, 0];
  const customers = async (keys) => {
    if (++lookups === 2) throw new Error('The lookup is down.');
    return keys.filter((key) => key !== 0);
  };
  const names = {
    gateRecords,
    rules: rulesOf(
      unique('id'),
      relationships('customer', { to: 'customers', field: 'id' }),
      custom('readable', ({ id }) => (id === 4321 ? JSON.parse('{') : true)),
    ),
    references: { customers },
    url: (table) => {
      for (const id of table.getChild('RECORD_ID')) exported.add(Number(id));
    },
    load: ({ id }) => loaded.push(id),
    consumer: {
      async *[Symbol.asyncIterator]() {
        yield* messages.slice(acknowledged);
      },
      acknowledge({ offset }) {
        acknowledged = offset + 1;
      },
    },
  };
  const loop = new Function(...Object.keys(names), `return (async () => {${code}})();`);
  await expect(loop(...Object.values(names))).rejects.toThrow('The lookup is down.');
  await loop(...Object.values(names));
  const isBad = (id) => id % 100 === 0 || id === 4321;
  const ids = messages.map(({ id }) => id);
  expect(acknowledged).toBe(5000);
  expect(loaded).toEqual(ids.filter((id) => !isBad(id)));
  expect(exported).toEqual(new Set(ids.filter(isBad)));
});
