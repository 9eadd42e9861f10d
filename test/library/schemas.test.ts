import { setTimeout as sleep } from 'node:timers/promises';
import { type } from 'arktype';
import { filter, from, lastValueFrom, toArray } from 'rxjs';
import Type from 'typebox';
import * as v from 'valibot';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import {
  defineRules,
  gate,
  loadRules,
  notNull,
  readRecords,
  recordChecker,
  runTests,
  unique,
  validate,
} from '../../src/index.js';
import { scratch } from '../support/cli.js';

const rulesOf = (schema, more = {}) => defineRules({ table: 'orders', schema, ...more });
const brief = ({ ATTRIBUTE, INVALID_VALUE }) => `${ATTRIBUTE}=${INVALID_VALUE}`;
const asJsonSchema = (schema) => z.toJSONSchema(schema, { io: 'input' });

async function run(rules, records, options = {}) {
  const summaries = [];
  const check = validate(rules, { ...options, onResult: (summary) => summaries.push(summary) });
  const rows = await lastValueFrom(from(records).pipe(check, toArray()));
  return { rows, summaries, result: summaries[0].results.find(({ name }) => name === 'schema_orders') };
}

const zodOrder = (z) =>
  z.object({ id: z.number(), email: z.string().email(), items: z.array(z.object({ qty: z.number().min(1) })) });
const ORDERS = {
  Zod: zodOrder(z),
  'Zod 3': zodOrder(z3),
  Valibot: v.object({
    id: v.number(),
    email: v.pipe(v.string(), v.email()),
    items: v.array(v.object({ qty: v.pipe(v.number(), v.minValue(1)) })),
  }),
  ArkType: type({ id: 'number', email: 'string.email', items: type({ qty: 'number >= 1' }).array() }),
  TypeBox: Type.Object({
    id: Type.Number(),
    email: Type.String({ format: 'email' }),
    items: Type.Array(Type.Object({ qty: Type.Number({ minimum: 1 }) })),
  }),
  "Zod's JSON Schema": asJsonSchema(zodOrder(z)),
};
const good = (id) => ({ id, email: 'a@example.com', items: [{ qty: 1 }] });
const bad = (id) => ({ id, email: 'secret', items: [{ qty: 0 }, { qty: 1 }, { qty: -2.5 }] });
const ISSUES = ['email=secret', 'items[0].qty=0', 'items[2].qty=-2.5'];
/** Enough for the precheck to take over. */
const MANY = Array.from({ length: 3000 }, (_, id) => (id % 100 === 7 ? bad(id) : good(id)));

describe.each(Object.entries(ORDERS))('a schema of %s', (_, schema) => {
  it('gives a row for each issue, and counts records', async () => {
    const rules = rulesOf(schema, { primaryKey: 'id', schemaConfig: { errorIf: '> 1%' } });
    const { rows, result } = await run(rules, MANY);
    expect(rows.map((row) => `${row.RECORD_ID} ${brief(row)}`).sort()).toEqual(
      MANY.flatMap(({ id }) => (id % 100 === 7 ? ISSUES.map((issue) => `${id} ${issue}`) : [])).sort(),
    );
    expect(result).toMatchObject({ status: 'warn', failures: 30, failed_records: 30, evaluated_records: 3000 });
    expect(rows.find((row) => row.ATTRIBUTE === 'email').EXPLANATION).toMatch(/^email 'secret'[\w :"]+\.$/);
  });

  it('works beside other tests in a gate with windows, and on one record', async () => {
    const rules = rulesOf(schema, { tests: [unique('id')] });
    const checked = await lastValueFrom(from([...MANY, good(2999)]).pipe(gate(rules, { window: 700 }), toArray()));
    const held = checked.filter(({ valid }) => !valid);
    expect(held.map(({ failures }) => failures.length)).toEqual([...Array(30).fill(3), 1]);
    const check = recordChecker(rulesOf(schema));
    expect(MANY.slice(0, 108).flatMap((record) => check(record).failures.map(brief).sort())).toEqual([
      ...ISSUES,
      ...ISSUES,
    ]);
  });

  it.each(['items.qty', 'items[].qty'])('withholds masked values, with a mask on %s', async (name) => {
    const { rows } = await run(rulesOf(schema, { columns: { email: { mask: true }, [name]: { mask: true } } }), [
      bad(1),
    ]);
    expect(rows.map(brief).sort()).toEqual(['email=***', 'items[0].qty=***', 'items[2].qty=***']);
    expect(JSON.stringify(rows)).not.toMatch(/secret|-2\.5/);
  });

  it('runs on a file', async () => {
    const dir = scratch({
      'orders.jsonl': MANY.slice(0, 50)
        .map((each) => `${JSON.stringify(each)}\n`)
        .join(''),
    });
    await runTests({ rules: rulesOf(schema), inputs: [dir.path('orders.jsonl')], export: dir.path('out.csv') });
    expect(dir.readCsv('out.csv').map(brief).sort()).toEqual(ISSUES);
  });
});

describe('a failed union', () => {
  const zodUnions = (z) => {
    const card = z.object({ kind: z.literal('card'), last4: z.string() });
    const bank = z.object({ kind: z.literal('bank'), iban: z.string() });
    const either = z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]);
    const size = z.union([z.literal('S'), z.literal('M'), z.number().min(1), z.null()]);
    return z.object({ size, pay: z.union([card, bank]), either }).partial();
  };
  const CASES = [
    [{ size: 'XL' }, 'size=XL', /^size 'XL' is not "S", "M", a number or null\.$/],
    [{ size: 0 }, 'size=0', /1/],
    [{ pay: { kind: 'cash' } }, 'pay.kind=cash', /^pay.kind 'cash' is not "card" or "bank"\.$/],
    [{ pay: { kind: 'bank', iban: 5 } }, 'pay.iban=5', /string/],
    [{ pay: 5 }, 'pay=5', /is not an object/],
    [{ either: { a: 1, b: 2 } }, 'either={"a":1,"b":2}', /matches no alternative: a.*string.*; or b.*string/],
  ];
  it.each([
    ['Zod', zodUnions(z)],
    ['Zod 3', zodUnions(z3)],
    ['JSON Schema', asJsonSchema(zodUnions(z))],
  ])('names the value and what is allowed, in %s', (_, schema) => {
    const check = recordChecker(rulesOf(schema));
    for (const [record, issue, words] of CASES) {
      const { failures } = check(record);
      expect(failures.map(brief)).toEqual([issue]);
      expect(failures[0].EXPLANATION).toMatch(words);
    }
  });

  it("lists what Valibot's alternatives have against an object", () => {
    const schema = v.object({ pay: v.union([v.object({ a: v.string() }), v.object({ b: v.string() })]) });
    expect(recordChecker(rulesOf(schema))({ pay: { a: 1, b: 2 } }).failures[0].EXPLANATION).toMatch(
      /a: .*Expected string but received 1; or b: .*Expected string but received 2/,
    );
  });

  it('is explained in a JSON Schema file too, where a format and its pattern are two tests', async () => {
    const schema = asJsonSchema(zodUnions(z).extend({ email: z.email().optional() }));
    const records = [{ size: 'XL' }, { pay: { kind: 'cash' } }, { email: 'x' }, { email: 'a@b.c' }];
    const lines = [...records, ...Array(20).fill({})].map((record) => `${JSON.stringify(record)}\n`);
    const dir = scratch({ 'orders.json': JSON.stringify(schema), 'orders.jsonl': lines.join('') });
    const rules = await loadRules(dir.path('orders.json'));
    await runTests({ rules, inputs: [dir.path('orders.jsonl')], export: dir.path('out.csv') });
    expect(dir.readCsv('out.csv').map(({ EXPLANATION }) => EXPLANATION)).toEqual([
      `/size 'XL' is not "S", "M", a number (minimum 1) or null.`,
      `/pay '{"kind":"cash"}' matches none of the alternatives of anyOf: kind is not "card" or "bank".`,
      "/email 'x' is not a valid email.",
      expect.stringContaining("/email 'x' does not match the pattern ^"),
      expect.stringContaining("/email 'a@b.c' does not match the pattern ^"),
    ]);
    expect(rules.tests.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['format_orders_email', 'pattern_orders_email']),
    );
    expect(recordChecker(rulesOf(schema))({ email: 'a@b.c' }).failures).toMatchObject([
      { EXPLANATION: "email 'a@b.c' is not a valid email by the schema's pattern." },
    ]);
  });
});

it('keeps refinements, obeys where, and withholds their words if anything is masked', async () => {
  const schema = z.object({ id: z.number(), email: z.string() }).superRefine(({ id, email }, context) => {
    if (id % 2 === 1) context.addIssue({ code: 'custom', path: ['id'], message: `${email} is odd` });
  });
  const { rows, result } = await run(rulesOf(schema, { schemaConfig: { where: 'id >= 2998' } }), MANY);
  expect(rows.map(({ EXPLANATION }) => EXPLANATION)).toEqual(["id '2999': a@example.com is odd."]);
  expect(result.evaluated_records).toBe(2);
  const masked = await run(rulesOf(schema, { columns: { email: { mask: true } } }), [good(1)]);
  expect(masked.rows.map(({ EXPLANATION }) => EXPLANATION)).toEqual(["id '1' fails the schema."]);
});

it('takes a test that was copied with another config', async () => {
  const rules = defineRules({ table: 'orders', tests: [{ ...notNull('id'), config: { severity: 'warn' } }] });
  expect((await run(rules, [{ id: null }])).summaries[0].status).toBe('warn');
});

const asId = ({ email }) => ({ id: email });
it.each([
  ['Valibot', v.pipe(v.any(), v.transform(asId), v.object({ id: v.number() }))],
  ['ArkType', type('object').pipe(asId, type({ id: 'string.email' }))],
  ['Zod 3', z3.preprocess(asId, z3.object({ id: z3.enum(['a']) }))],
])('withholds a masked value that a transform of %s has moved', async (_, schema) => {
  const { rows } = await run(rulesOf(schema, { columns: { email: { mask: true } } }), [bad(1)]);
  expect(rows.map(({ EXPLANATION }) => EXPLANATION)).toEqual(["id '1' fails the schema."]);
});

it("shows a JSON file's numbers as they were written", async () => {
  const rules = rulesOf(z.object({ id: z.int(), items: z.array(z.object({ qty: z.int() })), tags: z.string() }));
  const file = readRecords(Buffer.from('{"id":9007199254740993,"items":[{"qty":9007199254740995}],"tags":[1.0]}\n'), {
    name: 'orders.jsonl',
  });
  const rows = await lastValueFrom(file.pipe(validate(rules), toArray()));
  expect(rows.map(brief)).toEqual(['id=9007199254740993', 'items[0].qty=9007199254740995', 'tags=[1.0]']);
});

it('lets no transform or default reach a record, or another test', async () => {
  const spoil = (order) => {
    order.items[0].qty = 9;
    return Object.assign(order, { email: null });
  };
  const schema = z.preprocess(spoil, z.object({ note: z.string().default('none') }));
  const records = MANY.map(({ id }) => good(id));
  const rules = rulesOf(schema, { tests: [notNull('email')] });
  expect((await run(rules, records)).rows).toEqual([]);
  const checked = await lastValueFrom(from(records).pipe(gate(rules), toArray()));
  const expected = MANY.map(({ id }) => good(id));
  expect([records, checked.map(({ record }) => record)]).toEqual([expected, expected]);
});

describe('an asynchronous schema', () => {
  const isEven = (id) => sleep(id % 3, id % 2 === 0);
  it.each([
    ['Zod', z.object({ id: z.number().refine(isEven) })],
    ['Valibot', v.objectAsync({ id: v.pipeAsync(v.number(), v.checkAsync(isEven)) })],
  ])('of %s keeps the order', async (_, schema) => {
    const { rows } = await run(rulesOf(schema), MANY.slice(0, 40));
    expect(rows.map(brief)).toEqual(Array.from({ length: 20 }, (_, at) => `id=${2 * at + 1}`));
  });

  it('may first show itself late in a stream', async () => {
    const schema = z.object({ id: z.number().refine((id) => id < 2990 || isEven(id)) });
    const { rows, result } = await run(rulesOf(schema), MANY);
    expect([rows.length, result.evaluated_records]).toEqual([5, 3000]);
  });

  it('obeys its concurrency, and holds back only the record on which it throws', async () => {
    const calls = { pending: 0, most: 0, all: 0 };
    const lookUp = async (id) => {
      calls.all++;
      calls.most = Math.max(calls.most, ++calls.pending);
      await sleep(1);
      calls.pending--;
      if (id === 0) throw new Error('down');
      return true;
    };
    const rules = rulesOf(z.object({ id: z.number().refine(lookUp) }), { schemaConfig: { concurrency: 3 } });
    const { rows, result } = await run(rules, MANY.slice(0, 10));
    expect(rows.map(({ EXPLANATION }) => EXPLANATION)).toEqual(['The schema threw: down']);
    expect([result.status, calls.most, calls.all]).toEqual(['error', 3, 10]);
    expect(() => recordChecker(rules)).toThrow('asynchronous');
  });

  const down = (id) => (id === 2990 ? Promise.reject(new Error('down')) : true);
  // Vitest fails the run on an unhandled rejection.
  it.each(
    [
      ['refine', z.number().refine(down)],
      ['superRefine', z.number().superRefine(down).optional()],
      ['transform', z.lazy(() => z.union([z.string(), z.number().transform(down)]))],
      ['refine of Zod 3', z3.number().refine(down), z3],
      ['transform of Zod 3', z3.number().transform(down).nullable(), z3],
    ].map(([name, id, zod = z]) => [name, zod.object({ id })]),
  )('leaves no rejection of a %s unhandled', async (_, schema) => {
    const { rows } = await run(rulesOf(schema), MANY);
    expect(rows.map(({ EXPLANATION }) => EXPLANATION)).toEqual(['The schema threw: down']);
    expect(recordChecker(rulesOf(schema))(good(2990)).valid).toBe(false);
    await expect(schema.parseAsync(good(2990))).rejects.toThrow('down');
  });

  it('passes no record of a recordChecker', () => {
    const check = recordChecker(rulesOf(z.object({ id: z.number().refine(async () => true) })));
    for (const record of MANY.slice(0, 20))
      expect(check(record)).toMatchObject({ valid: false, errors: [expect.stringContaining('asynchronous')] });
  });
});

it.each([undefined, 2])(
  'gives a Standard Schema CSV cells by their declared types, with concurrency %s',
  async (concurrency) => {
    const schema = z.object({
      id: z.int(),
      total: z.number().min(0),
      paid: z.boolean(),
      day: z.iso.date(),
      zip: z.string().optional(),
      note: z.string().nullable(),
    });
    const columns = {
      id: 'integer',
      total: 'numeric(10,2)',
      paid: 'boolean',
      day: { type: 'date', dateFormat: '%d/%m/%Y' },
    };
    const csv =
      'id,total,paid,day,zip,note\n1,5.50,true,02/03/2025,007,a\n2,0,f,02/03/2025,,\n,-0.0010,t,02/03/2025,,\n';
    const rules = rulesOf(schema, { columns, schemaConfig: { concurrency } });
    const rows = await lastValueFrom(
      readRecords(Buffer.from(csv), { name: 'orders.csv' }).pipe(validate(rules), toArray()),
    );
    expect(rows.map((row) => `${row.LINE_NUMBER} ${brief(row)}`)).toEqual(['4 id=null', '4 total=-0.0010']);
    const plain = readRecords(Buffer.from(csv.replace('total', 'sum')), { name: 'orders.csv' }).pipe(
      filter(() => true),
    );
    const aliased = rulesOf(schema, { columns: { ...columns, total: { type: 'numeric(10,2)', aliases: ['sum'] } } });
    expect((await lastValueFrom(plain.pipe(validate(aliased), toArray()))).map(brief)).toEqual(rows.map(brief));
  },
);

it("gives a Standard Schema a CSV file's text and a Parquet file's numbers, and is an error in a database", async () => {
  const dir = scratch({ 'orders.csv': 'id\n1\n-1.50\n' });
  const rowsOf = async (schema, input, options) => {
    await runTests({ rules: rulesOf(schema), inputs: [dir.path(input)], export: dir.path('out.csv'), ...options });
    return dir.readCsv('out.csv').map(brief);
  };
  expect(await rowsOf(z.object({ id: z.coerce.number().min(0) }), 'orders.csv')).toEqual(['id=-1.50']);
  expect(await rowsOf(Type.Object({ id: Type.Number({ minimum: 0 }) }), 'orders.csv')).toEqual(['id=-1.50']);

  const { DuckDBInstance } = await import('@duckdb/node-api');
  const instance = await DuckDBInstance.create(dir.path('shop.duckdb'));
  const connection = await instance.connect();
  await connection.run(
    `create table orders as from (values (1), (-1)) t(id); copy orders to '${dir.path('orders.parquet')}'`,
  );
  connection.closeSync();
  instance.closeSync();
  const schema = z.object({ id: z.number().min(0) });
  expect(await rowsOf(schema, 'orders.parquet')).toEqual(['id=-1']);
  const { summary } = await runTests({ rules: rulesOf(schema), source: `duckdb:${dir.path('shop.duckdb')}` });
  expect(summary.results).toMatchObject([{ status: 'error', message: expect.stringContaining('inside a database') }]);
});

it.each([
  [undefined, 'must be a Standard Schema'],
  [{ id: z.number() }, 'orders, schema:'],
  [{ properties: { id: z.number().min(1) } }, 'orders, schema:'],
  [{ properties: { id: { minimun: 1 } } }, "Did you mean 'minimum'"],
  [Type.Object({ id: Type.Refine(Type.Number(), (id) => id > 0) }), 'TypeBox refinement'],
])('refuses a schema that would check less than it seems to: %#', (schema, words) => {
  expect(() => rulesOf(schema)).toThrow(words);
});
