import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { compileSchema } from '../../../../src/config/json-schema/compiled-schema.js';
import { DEFAULT_LIMITS } from '../../../../src/data/reading-options.js';
import { jsonSchemaCheck } from '../../../../src/engine/checks/json-schema/json-schema-check.js';
import { PLAIN_FORMATS } from '../../../../src/engine/checks/json-schema/screen/scalar-keywords.js';
import { batchEvaluator } from '../../../../src/engine/evaluate-batch.js';
import { evidenceAt } from '../../../../src/engine/evidence/failures.js';
import { sliceBatch } from '../../../../src/engine/windows/slice-batch.js';
import { openInput } from '../../../../src/formats/open-input.js';
import { batchesOf } from '../../../../src/formats/read-batches.js';
import { bareTable } from '../../../../src/rules/suite.js';
import { NAMES, randomJson, toJson } from './random-schemas.js';

const ROUNDS = Number(process.env.FUZZ_RUNS ?? 40);
const directory = mkdtempSync(join(tmpdir(), 'rowgate-'));
afterAll(() => rmSync(directory, { recursive: true }));

function save(name, content) {
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

const bundleOf = (schema) => ({ root: 'd', draft: '2020-12', documents: { d: schema } });
const jsonLines = (records) => save('t.jsonl', records.map((record) => `${toJson(record, ' ')}\n`).join(''));
const cell = (value) =>
  value == null ? '' : `"${(typeof value === 'string' ? value : toJson(value)).replaceAll('"', '""')}"`;
const csv = (names, rows) => save('t.csv', [names, ...rows].map((row, at) => `${at},${row.map(cell)}\n`).join(''));

/** The screen leaves a batch this short to Ajv. */
const SLICE = 15;
const times = (length, make) => Array.from({ length }, () => make());
const repeated = (records) => times(SLICE + 1, () => records).flat();

/** Runs a test of each constraint, and lists the invalid rows, the causes and the counts. */
function evaluator(bundle, plan) {
  const tests = compileSchema(bundle).constraints.map(({ id }) => ({ shape: { schema: bundle, constraint: id } }));
  const checks = tests.map((test) => jsonSchemaCheck(test.shape, test, plan));
  const specs = tests.map((test) => ({ spec: { kind: 'test', test }, hasTest: true }));
  const evaluate = batchEvaluator({ plan, checks: specs, wantsAllEvidence: true }, checks, undefined);
  return (batch, size) => {
    const found = { rows: [], counts: {} };
    const count = (key, more) => Object.assign(found.counts, { [key]: (found.counts[key] ?? 0) + more });
    for (let from = 0; from < batch.length; from += size) {
      const { failures, checks } = evaluate(sliceBatch(batch, from, Math.min(from + size, batch.length)));
      for (let at = 0; at < failures.length; at++)
        found.rows.push([from + failures.rows[at], JSON.stringify([failures.checks[at], evidenceAt(failures, at)])]);
      for (const [check, { resultCount, causes = [], error }] of checks.entries()) {
        if (error) throw new Error(error);
        for (const [cause, each] of [['', resultCount], ...causes]) count(`${check} ${cause}`, each);
      }
    }
    return found;
  };
}

/**
 * Expects the same results with the screen as from Ajv alone. Counts the records, those that are valid, those that
 * the screen left to Ajv, and the single values that it asked about.
 */
async function screen(bundles, path, reading = {}, columns = []) {
  const input = await openInput({ path }, { reading, limits: DEFAULT_LIMITS, declaredColumns: [] });
  const scope = { table: 't', columns: [], open: true, clock: { now: 0, timezone: 'UTC' } };
  const plan = { table: { ...bareTable('t'), reading, columns }, scope };
  const counts = { records: 0, valid: 0, suspects: 0, asked: 0 };
  for await (const batch of batchesOf(input)) {
    for (const bundle of bundles.filter((each) => compileSchema(each).constraints.length > 0)) {
      const evaluate = evaluator(bundle, plan);
      const expected = evaluate(batch, SLICE);
      const [judged, asked] = ['errorsOf', 'accepts'].map((name) => vi.spyOn(compileSchema(bundle), name).mock.calls);
      expect(evaluate(batch, batch.length), toJson(bundle)).toEqual(expected);
      counts.records += batch.length;
      counts.valid += batch.length - new Set(expected.rows.map(([row]) => row)).size;
      counts.suspects += judged.length;
      counts.asked += asked.length;
      vi.restoreAllMocks();
    }
  }
  await input.close?.();
  return counts;
}

async function parquet(select) {
  const path = join(directory, 't.parquet');
  const instance = await DuckDBInstance.create(':memory:');
  await (await instance.connect()).run(`copy (${select}) to '${path}'`);
  instance.closeSync();
  return path;
}

describe("on random schemas, the screen gives Ajv's results, and leaves it few valid records", () => {
  const { bundle, record, value } = randomJson(Number(process.env.FUZZ_SEED ?? 1));
  const cells = () =>
    csv(
      NAMES,
      times(100, () => NAMES.map(() => value())),
    );
  const TYPED = `select [1, 2, null, 2147483648][1 + i % 4] as a, [1.5, 0.1, 1, 'nan', 1e30][1 + i % 5]::float as b,
    [[], [1, 1], [2, null], null][1 + i % 7] as c, {a: ['a', null, '1'][1 + i % 3], b: [i % 3 / 2]} as "a.z",
    ['1', 'true', '[1]', 'é', ''][1 + i % 11] as "toString" from range(100) numbers(i)`;
  const MORE_TYPED = `select [true, false][1 + i % 3] as a, [1.0000000000000000001, 1, 19.99][1 + i % 4]::decimal(38, 20) as b,
    [0.1, 3, 0.30000000000000004, 1e-300, 9007199254740992][1 + i % 7]::double as c, nullif(date '2024-02-28' + i::int, '2024-03-01') as "a.z",
    [0.07, 19.99, 2][1 + i % 5]::decimal(9, 2) as "toString" from range(100) numbers(i)`;

  it.each([
    ['JSON Lines', () => jsonLines(times(100, record))],
    ['JSON Lines with trimming', () => jsonLines(times(100, record)), { trim: true, nullValues: ['a'] }],
    ['an indented JSON array', () => save('t.json', JSON.stringify(JSON.parse(toJson(times(100, record))), null, 1))],
    ['CSV', cells],
    ['CSV with a masked column', cells, {}, [{ name: 'a', mask: true }]],
    ['CSV with a decimal comma', cells, { decimal: ',', trim: true }],
    ['CSV with thousands separators', cells, { thousands: ',', nullValues: ['a'] }],
    ['Parquet with lists and structs', () => parquet(TYPED)],
    ['Parquet with decimals and dates', () => parquet(MORE_TYPED)],
  ])('in %s', async (_, write, reading = {}, columns = []) => {
    const { records, valid, suspects } = await screen(times(ROUNDS, bundle), await write(), reading, columns);
    expect(records - suspects).toBeGreaterThan(0.8 * valid);
  });
});

describe('an ordinary schema', () => {
  const schema = bundleOf({
    type: 'object',
    required: ['id', 'tags'],
    additionalProperties: false,
    properties: {
      id: { type: 'integer', minimum: 1, maximum: { $numeral: '9223372036854775807' }, format: 'int64' },
      price: { anyOf: [{ type: 'number', multipleOf: 0.01, exclusiveMinimum: 0 }, { type: 'null' }] },
      lat: { type: 'number', minimum: -90, maximum: 90 },
      paid: { type: 'boolean', title: 'Paid', default: false },
      email: { type: ['string', 'null'], format: 'email', maxLength: 10 },
      tags: { type: 'array', uniqueItems: true, maxItems: 2, items: { enum: ['é', 'b'] } },
      lines: { type: 'array', items: { $ref: 'd#/$defs/line' } },
    },
    if: { properties: { paid: { const: true } } },
    // biome-ignore lint/suspicious/noThenProperty: a keyword of JSON Schema
    then: { required: ['price'] },
    $defs: {
      line: { required: ['on'], properties: { on: { format: 'date' }, parts: { items: { $ref: 'd#/$defs/line' } } } },
    },
  });
  const lines = [{ on: '2024-02-29', parts: [{ on: '2025-12-31' }] }];
  const orders = [
    { id: 1, price: 19.99, lat: 40.71234567890124, paid: true, email: 'a.b@c.org', tags: ['é', 'b'], lines },
    { id: { $numeral: '1234567890123456789' }, price: null, lat: -90, paid: false, email: null, tags: [], lines: [] },
    { id: 0, price: 0.005, lat: 90.5, paid: false, email: 'a@example.org', tags: null, lines: [] },
  ];

  it.each([
    ['JSON Lines', () => jsonLines(repeated(orders))],
    [
      'CSV',
      () =>
        save(
          't.csv',
          [Object.keys(orders[0]), ...repeated(orders).map(Object.values)].map((row) => `${row.map(cell)}\n`).join(''),
        ),
    ],
  ])('needs no Ajv for valid records, nor for a plain failure, in %s', async (_, write) => {
    expect(await screen([schema], write())).toEqual({ records: 48, valid: 32, suspects: 0, asked: 0 });
  });
});

it('asks Ajv about just the values of a keyword that it does not know', async () => {
  const schema = bundleOf({ properties: { a: { contains: { const: 1 } }, b: { type: 'string' } } });
  const path = jsonLines(repeated([{ a: [1], b: 'x' }, { a: [2] }, { b: 'y' }]));
  expect(await screen([schema], path)).toEqual({ records: 48, valid: 32, suspects: 16, asked: 32 });
});

it('leaves to Ajv a schema that never ends, and values that nest too deep or have too many names', async () => {
  const endless = bundleOf({ anyOf: [{}, { $ref: 'd#' }] });
  expect((await screen([endless], jsonLines(repeated([{}])))).suspects).toBe(16);
  const nest = (depth, leaf) => (depth === 0 ? leaf : { a: [nest(depth - 1, leaf)] });
  const tree = bundleOf({ type: 'object', additionalProperties: { items: { $ref: 'd#' } } });
  expect(await screen([tree], jsonLines(repeated([nest(40, {}), nest(40, 1)])))).toMatchObject({
    valid: 16,
    suspects: 16,
  });
  const maps = Array.from({ length: 2000 }, (_, row) => ({ a: { [row]: row % 2 } }));
  const zeros = bundleOf({ properties: { a: { additionalProperties: { const: 0 } } } });
  expect(await screen([zeros], jsonLines(maps))).toMatchObject({ valid: 1000, suspects: 1000 });
});

describe('the usual spellings of a format are valid to Ajv', () => {
  const EXAMPLES = {
    date: ['2024-02-29', '1900-02-28', '2025-12-31', '2025-04-30'],
    time: ['23:59:59Z', '10:00:00.123+02:00'],
    'date-time': ['2024-02-29T23:59:59.999999Z', '2025-11-30 00:00:00-0330'],
    'iso-time': ['23:59:59', '10:00:00+02'],
    'iso-date-time': ['2025-01-31T10:00:00', '2025-01-31 10:00:00Z'],
    email: ["o'a.b+c@d-e.example.org", 'a@b.c'],
    hostname: ['a-b.example.org', Array(6).fill('a'.repeat(40)).join('.')],
    'idn-email': ["o'a.b+c@d-e.example.org", 'a@b.c'],
    'idn-hostname': ['xn-a.example.org', '1.2.3'],
    iri: ['https://a.example.org:80/b/%20c?d=e&f#g'],
    'iri-reference': ['/a/b%2F', 'http://a/b?c'],
    ipv4: ['255.249.199.0', '1.2.3.4'],
    ipv6: ['2001:db8:0:0:0:ff00:42:8329'],
    uuid: ['123e4567-E89B-12d3-a456-426614174000'],
    uri: ['https://a.example.org:80/b/%20c?d=e&f#g', 'a://b'],
    'uri-reference': ['/a/b%2F', 'http://a/b?c'],
    url: ['https://a-b.example.org:8080/c?d', 'http://a.bc'],
  };
  const { pick, below } = randomJson(2);
  const mutate = (text) => {
    const at = below(text.length + 1);
    return text.slice(0, at) + pick(['', ...'01234569aZT_.-+:/@%?#"[ é\n']) + text.slice(at + below(2));
  };

  it.each(Object.keys(PLAIN_FORMATS))('%s', async (format) => {
    const schema = [bundleOf({ properties: { a: { format } } })];
    const write = (texts) => jsonLines(texts.map((a) => ({ a })));
    const examples = repeated(EXAMPLES[format]);
    expect(await screen(schema, write(examples))).toMatchObject({ valid: examples.length, suspects: 0, asked: 0 });
    await screen(schema, write(Array.from({ length: 1500 }, () => pick([mutate, String])(mutate(pick(examples))))));
  });
});
