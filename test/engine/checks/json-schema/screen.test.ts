import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, describe, expect, it } from 'vitest';
import { CompiledSchema } from '../../../../src/config/json-schema/compiled-schema.js';
import { DEFAULT_LIMITS } from '../../../../src/data/reading-options.js';
import { documentReader, fieldsOf, holdsDocuments } from '../../../../src/engine/checks/json-schema/documents.js';
import { PLAIN_FORMATS } from '../../../../src/engine/checks/json-schema/screen/scalar-keywords.js';
import { compileScreen } from '../../../../src/engine/checks/json-schema/screen/screen.js';
import { Records } from '../../../../src/engine/records/records.js';
import { TableLayout } from '../../../../src/engine/records/table-layout.js';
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

/** What Ajv finds wrong with a record, as text. */
function complaints(schema, read, wasLeftOut = undefined) {
  schema.numbers.forget();
  const brief = ({ instancePath, params, data }) => [instancePath, params, instancePath && data];
  try {
    const errors = [...schema.errorsOf(read(), wasLeftOut)];
    return errors.map(([{ id }, own]) => `${id} ${schema.numbers.stringify(own.map(brief))}`).join();
  } catch {
    return 'It threw.';
  }
}

/**
 * Expects Ajv to find valid every record that the screen passes, and to say of an excerpt what it says of its record.
 * Counts the records, and the times that the screen asked Ajv.
 */
async function screen(bundles, path, reading = {}) {
  const table = { ...bareTable('t'), reading };
  const input = await openInput({ path }, { reading, limits: DEFAULT_LIMITS, declaredColumns: [] });
  const scope = { table: 't', columns: [], open: true, clock: { now: 0, timezone: 'UTC' } };
  const counts = { valid: 0, passed: 0, asked: 0 };
  for await (const batch of batchesOf(input)) {
    for (const bundle of bundles) {
      const schema = new CompiledSchema(bundle);
      const accepts = schema.accepts.bind(schema);
      schema.accepts = (...given) => ++counts.asked && accepts(...given);
      const records = new Records(batch, new TableLayout({ table, scope }));
      const fields = holdsDocuments(batch) ? [] : fieldsOf(schema, batch.columnNames());
      const suspects = compileScreen(schema)?.(records, fields);
      const documentAt = documentReader(records, fields, schema.numbers);
      for (let row = 0; row < batch.length; row++) {
        const whole = complaints(schema, () => documentAt(row));
        const [valid, passed] = [whole === '', suspects?.rows.includes(row) === false];
        if (passed && !valid) expect.fail(`${schema.numbers.stringify(documentAt(row))} passed ${toJson(bundle)}`);
        if (!passed && suspects?.excerpt(row)) {
          const partial = complaints(
            schema,
            () => suspects.excerpt(row),
            (name) => suspects.has(row, name),
          );
          if (partial !== whole) expect(partial, toJson(bundle)).toBe(whole);
        }
        counts.valid += valid;
        counts.passed += passed;
      }
      records.release();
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

describe('on random schemas, the screen passes only what Ajv does, and nearly all of that', () => {
  const { bundle, record, value } = randomJson(Number(process.env.FUZZ_SEED ?? 1));
  const times = (length, make) => Array.from({ length }, () => make());
  const names = NAMES.filter((name) => name !== 'A');
  const cells = () =>
    csv(
      names,
      times(200, () => names.map(() => value())),
    );
  const TYPED = `select [1, 2, null, 2147483648][1 + i % 4] as a, [1.5, 0.1, 1, 'nan', 1e30][1 + i % 5]::float as b,
    [[], [1, 1], [2, null], null][1 + i % 7] as c, {a: ['a', null, '1'][1 + i % 3], b: [i % 3 / 2]} as "a.b",
    ['1', 'true', '[1]', 'é', ''][1 + i % 11] as "toString" from range(200) numbers(i)`;
  const MORE_TYPED = `select [true, false][1 + i % 3] as a, [1.0000000000000000001, 1, 19.99][1 + i % 4]::decimal(38, 20) as b,
    [0.1, 3, 0.30000000000000004, 1e-300, 9007199254740992][1 + i % 7]::double as c, nullif(date '2024-02-28' + i::int, '2024-03-01') as "a.b",
    [0.07, 19.99, 2][1 + i % 5]::decimal(9, 2) as "toString" from range(200) numbers(i)`;

  it.each([
    ['JSON Lines', () => jsonLines(times(200, record))],
    ['JSON Lines with trimming', () => jsonLines(times(200, record)), { trim: true, nullValues: ['a'] }],
    ['an indented JSON array', () => save('t.json', JSON.stringify(JSON.parse(toJson(times(200, record))), null, 1))],
    ['CSV', cells],
    ['CSV with a decimal comma', cells, { decimal: ',', trim: true }],
    ['CSV with thousands separators', cells, { thousands: ',', nullValues: ['a'] }],
    ['Parquet with lists and structs', () => parquet(TYPED)],
    ['Parquet with decimals and dates', () => parquet(MORE_TYPED)],
  ])('in %s', async (_, write, reading = {}) => {
    const { valid, passed } = await screen(times(ROUNDS, bundle), await write(), reading);
    expect(passed / valid).toBeGreaterThan(0.8);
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
  ];

  it.each([
    ['JSON Lines', () => jsonLines(orders)],
    [
      'CSV',
      () =>
        save(
          't.csv',
          [Object.keys(orders[0]), ...orders.map(Object.values)].map((row) => `${row.map(cell)}\n`).join(''),
        ),
    ],
  ])('needs no Ajv for valid records in %s', async (_, write) => {
    expect(await screen([schema], write())).toEqual({ valid: 2, passed: 2, asked: 0 });
  });
});

it('asks Ajv about just the values of a keyword that it does not know', async () => {
  const schema = bundleOf({ properties: { a: { contains: { const: 1 } }, b: { type: 'string' } } });
  const path = jsonLines([{ a: [1], b: 'x' }, { a: [2] }, { b: 'y' }]);
  expect(await screen([schema], path)).toEqual({ valid: 2, passed: 2, asked: 2 });
});

it('leaves to Ajv a schema that never ends, and values that nest too deep or have too many names', async () => {
  const endless = bundleOf({ anyOf: [{}, { $ref: 'd#' }] });
  expect((await screen([endless], jsonLines([{}]))).passed).toBe(0);
  const nest = (depth, leaf) => (depth === 0 ? leaf : { a: [nest(depth - 1, leaf)] });
  const tree = bundleOf({ type: 'object', additionalProperties: { items: { $ref: 'd#' } } });
  expect(await screen([tree], jsonLines([nest(40, {}), nest(40, 1)]))).toMatchObject({ valid: 1, passed: 1 });
  const maps = Array.from({ length: 2000 }, (_, row) => ({ a: { [row]: row % 2 } }));
  const zeros = bundleOf({ properties: { a: { additionalProperties: { const: 0 } } } });
  expect(await screen([zeros], jsonLines(maps))).toMatchObject({ valid: 1000, passed: 1000 });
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
    const examples = EXAMPLES[format];
    expect(await screen(schema, write(examples))).toEqual({
      valid: examples.length,
      passed: examples.length,
      asked: 0,
    });
    await screen(schema, write(Array.from({ length: 3000 }, () => pick([mutate, String])(mutate(pick(examples))))));
  });
});
