// Never run: test/docs/snippets.test.ts compiles it, and each @ts-expect-error must meet an error.
import { type } from 'arktype';
import {
  acceptedRange,
  acceptedValues,
  type Checked,
  custom,
  dbtTest,
  defineRules,
  expressionIsTrue,
  gate,
  gateRecords,
  gateStream,
  loadRules,
  matchesRegex,
  notNull,
  openGate,
  readRecords,
  recordChecker,
  relationships,
  runTests,
  type Suite,
  type TableRules,
  type TestDefinition,
  unique,
  uniqueCombination,
  validate,
} from 'rowgate';
import { from, type Observable } from 'rxjs';
import Type from 'typebox';
import * as v from 'valibot';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };

interface Order {
  id: number;
  email: string | null;
  placed: Date;
  'a.b': string;
  address?: { zip: string; geo: { lat: number } | null };
  items: readonly { qty: number; tags?: string[] }[];
  grid: number[][];
  payment: { kind: 'card'; last4: string } | { kind: 'bank'; iban: string };
  extra: Record<string, number>;
  raw: unknown;
}
declare const orders: Order[];
declare const name: string;
const table = 'orders';

const rules = defineRules<Order>({
  table,
  columns: { id: 'integer', 'address.geo.lat': 'double', 'items[].qty': { mask: true }, 'extra.any': 'integer' },
  primaryKey: ['id', 'address.zip'],
  attributes: ['payment.kind'],
  tests: [
    ...[notNull('email'), unique('address.geo.lat')],
    acceptedRange('items[].qty', { min: 1 }),
    acceptedValues('items[].tags[]', ['gift']),
    matchesRegex('payment.iban', /^DE/),
    relationships('grid[][]', { to: 'cells', field: 'id' }),
    uniqueCombination(['a.b', 'extra.any', 'raw.some[].thing', 'items']),
    notNull(name),
    expressionIsTrue('id > 0'),
    dbtTest('dbt_utils.not_constant', { column_name: 'address.zip' }),
    dbtTest('dbt_utils.not_null_proportion', { column_name: 'email', at_least: 0.9 }),
    custom('has_items', (order) => order.items.length > 0, { column: 'items' }),
  ],
});

defineRules<Order>({
  table,
  tests: [
    // @ts-expect-error
    notNull('emial'),
    // @ts-expect-error
    unique('address.zpi'),
    // @ts-expect-error
    acceptedRange('items[].qyt', { min: 1 }),
    // @ts-expect-error
    acceptedValues('items.qty', [1]),
    // @ts-expect-error
    matchesRegex('email[]', /@/),
    // @ts-expect-error
    relationships('placed.getTime', { to: 'days', field: 'id' }),
    // @ts-expect-error
    uniqueCombination(['id', 'rawr']),
    // @ts-expect-error
    notNull('items.length'),
    // @ts-expect-error
    dbtTest('not_null', { column_name: 'emial' }),
    // @ts-expect-error
    custom('a', (order) => order.emial !== null),
    // @ts-expect-error
    custom('b', () => true, { column: 'emial' }),
  ],
});
// @ts-expect-error
defineRules<Order>({ table, columns: { id: 'integer', 'items[].qyt': 'integer' } });
// @ts-expect-error
defineRules<Order>({ table, primaryKey: 'di' });
// @ts-expect-error
defineRules<Order>({ table, attributes: ['address.geo.lta'] });
// @ts-expect-error
export const shared: TestDefinition<Order>[] = [notNull('emial')];

// Types that refer to themselves and to each other.
type Links = { [K in 'a' | 'b' | 'c' | 'd' | 'e' | 'f' | 'g' | 'h']?: Person | Team[] };
interface Person extends Links {
  name: string;
  manager: Person | null;
  teams: Team[];
}
interface Team extends Links {
  title: string;
  members: Person[];
}
type Json = string | number | null | Json[] | { [key: string]: Json };
defineRules<Person & { json: Json }>({
  table,
  columns: { 'manager.manager.manager.manager.manager.name': 'text' },
  tests: [
    notNull('teams[].members[].manager.manager.teams[].members[].a.b[].members[].manager.manager.manager.name'),
    notNull('json.any[].thing'),
    // @ts-expect-error
    notNull('teams[].members[].manager.manager.teams[].members[].a.b[].members[].manager.manager.manager.nmae'),
  ],
});

// The record's type flows from the rules.
validate(rules, { window: 10, position: (order) => typeOf(order).is<Order>(true) });
gateStream(rules, { window: 10, position: (order) => typeOf(order).is<Order>(true) });
typeOf(from(orders).pipe(gate(rules))).is<Observable<Checked<Order>>>(true);
typeOf(await openGate(rules, { window: 10 }).check(orders)).is<Checked<Order>[]>(true);
for await (const { record } of gateRecords(rules, orders)) typeOf(record).is<Order>(true);
typeOf(recordChecker(rules)(orders[0]!).record).is<Order>(true);
// @ts-expect-error
from([{ sku: 'a' }]).pipe(validate(rules));
// @ts-expect-error
recordChecker(rules)({ sku: 'a' });
from([] as unknown[]).pipe(gate<unknown>(rules));
recordChecker<unknown>(rules)('anything');
await runTests({ rules, inputs: [] });
readRecords<Order>('orders.jsonl').pipe(validate(rules));
gateRecords(rules, readRecords('orders.jsonl'));

// It is what a schema takes, since no record is transformed.
const Event = z.object({ id: z.int(), at: z.string().transform(Date.parse), lines: z.array(z.object({ n: z.int() })) });
const ofZod = defineRules({
  table,
  schema: Event,
  schemaConfig: { errorIf: '> 1%' },
  primaryKey: 'id',
  columns: { 'lines[].n': 'integer' },
  tests: [unique('lines[].n'), custom('dated', (event) => event.at.startsWith('2'))],
});
validate(ofZod, { position: (event) => typeOf(event).is<z.input<typeof Event>>(true) });
// @ts-expect-error
defineRules({ table, schema: Event, tests: [notNull('lines[].m')] });
// @ts-expect-error
defineRules({ table, schema: Event, primaryKey: 'di' });
// @ts-expect-error
defineRules({ table, schema: Event, columns: { di: 'integer' } });
// @ts-expect-error
defineRules({ table, schema: v.object({ id: v.number() }), tests: [notNull('di')] });
// @ts-expect-error
defineRules({ table, schema: type({ id: 'number' }), tests: [notNull('di')] });
defineRules({ table, schema: v.object({ id: v.number() }), tests: [notNull('id')] });
defineRules({ table, schema: type({ id: 'number' }), tests: [notNull('id')] });
const Boxed = Type.Object({ id: Type.Number() });
defineRules<Type.Static<typeof Boxed>>({ table, schema: Boxed, tests: [notNull('id')] });
typeOf(defineRules({ table, schema: { type: 'object', required: ['id'] }, tests: [notNull('any')] })).is<Suite>(true);

// Without a type, any name will do, and the records' type comes from their source.
const tests = [notNull('a'), custom<{ a: string }>('b', ({ a }) => a === '')];
tests.push(
  unique('c'),
  custom<{ d: number }>('d', ({ d }) => d > 0, { column: 'other' }),
);
const definition: TableRules = { table, tests, columns: { any: 'text' }, primaryKey: name };
const untyped = defineRules([definition, { table: 'b', tests: [custom('e', (record) => record.any === 1)] }]);
typeOf(untyped).is<Suite>(true);
typeOf(defineRules({ table, primaryKey: 'id', columns: { a: 'text' }, tests: [notNull('b')] })).is<Suite>(true);
defineRules({ table, tests: [custom('f', (record) => record.any === 1, { column: 'any' }), notNull('g')] });
defineRules({ table, tests: [custom('h', (record: { h: number }) => record.h === 1, { column: 'other' })] });
defineRules<Order>({ table, tests });
export const required = <Name extends string>(column: Name): TestDefinition => notNull(column);
export const byKey = <T>(column: keyof T & string) => defineRules({ table, tests: [unique(column)] });
typeOf(from(orders).pipe(gate(untyped))).is<Observable<Checked<Order>>>(true);
typeOf(from(orders).pipe(gate<Order>(await loadRules('')))).is<Observable<Checked<Order>>>(true);
typeOf(recordChecker(untyped)({ a: 1 }).record).is<{ a: number }>(true);

// A test is a plain object, which a program may copy, wrap or extend.
const plain: TestDefinition = { ...notNull('id'), config: { severity: 'warn' } };
interface Owned extends TestDefinition {
  owner: string;
}
const owned: Owned = { owner: 'sales', config: {}, build: (table) => plain.build(table) };
const made = [notNull('email')];
made.push(plain, owned);
const makeTest: (column: string) => ReturnType<typeof notNull> = notNull;
defineRules({ table: 'orders', tests: [...made, makeTest('total')] });
[notNull, unique].map((either) => either('id', { severity: 'warn' }));
// @ts-expect-error: it needs a column
notNull();
