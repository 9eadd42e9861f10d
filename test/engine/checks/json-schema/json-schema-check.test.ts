import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { jsonSchemaTests } from '../../../../src/config/json-schema/load-json-schema.js';
import { UNTYPED } from '../../../../src/data/data-type.js';
import { DEFAULT_LIMITS } from '../../../../src/data/reading-options.js';
import { buildCheck, loadBuilders } from '../../../../src/engine/checks/build-check.js';
import { Records } from '../../../../src/engine/records/records.js';
import { TableLayout } from '../../../../src/engine/records/table-layout.js';
import { objectBatch } from '../../../../src/formats/objects/object-batch.js';
import { openInput } from '../../../../src/formats/open-input.js';
import { batchesOf } from '../../../../src/formats/read-batches.js';
import { bareTable } from '../../../../src/rules/suite.js';

const directory = mkdtempSync(join(tmpdir(), 'rowgate-'));
afterAll(() => rmSync(directory, { recursive: true }));

function save(name, content) {
  writeFileSync(join(directory, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(directory, name);
}

/** The evidence against CSV text, JSON Lines text or objects, by record. */
async function check(schema, data, settings = {}) {
  const table = { ...bareTable('t'), ...settings };
  const options = { reading: table.reading, limits: DEFAULT_LIMITS, declaredColumns: [] };
  const input = Array.isArray(data)
    ? { content: { batches: [objectBatch(data, { timezone: 'UTC' })] } }
    : await openInput({ path: save(data.startsWith('{') ? 't.jsonl' : 't.csv', data) }, options);
  // The scope holds only the first column, as when a later part brings the others.
  const scope = {
    table: 't',
    columns: input.columns?.slice(0, 1) ?? [],
    open: !input.columns,
    clock: { now: 0, timezone: 'UTC' },
  };
  const plan = { table, scope, eager: false, maskKey: 'key' };
  const tests = JSON.parse(JSON.stringify(await jsonSchemaTests({ path: save('t.json', schema) }, 't', {})));
  const builders = await loadBuilders(tests);
  const checks = tests.map((test) => buildCheck({ kind: 'test', test }, plan, builders));
  const found = [];
  let first = 1;
  for await (const batch of batchesOf(input)) {
    const records = new Records(batch, new TableLayout(plan));
    checks.forEach((each, place) => {
      const fail = (row, evidence) => found.push({ record: first + row, test: tests[place].name, ...evidence() });
      each.inspect(records, { wantsResultRows: false, evaluated() {}, cause() {}, results() {}, fail });
    });
    first += batch.length;
    records.release();
  }
  await input.close?.();
  return found.sort((a, b) => a.record - b.record);
}

const brief = (found) => found.map(({ record, test, attribute, value }) => [record, test, attribute, value]);
const explanations = (found) => found.map(({ explanation }) => explanation);

describe('the value of a nested property', () => {
  const forms = [
    ['JSON Lines', (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('')],
    ['objects', (records) => records],
  ];
  const schema = { properties: { A: { properties: { a: { maximum: 0 } } } } };

  it.each(forms)('is found in %s beside keys that differ only in case', async (_, form) => {
    const records = [{ A: { a: 1 } }, { A: { A: 2 }, a: { a: 3 } }];
    expect(brief(await check(schema, form(records)))).toEqual([[1, expect.any(String), '/A/a', '1']]);
  });

  it.each(forms)('is not taken in %s from a key with a dot', async (_, form) => {
    const records = [{ 'A.a': -1, A: { a: 1 } }];
    expect(brief(await check(schema, form(records)))).toEqual([[1, expect.any(String), '/A/a', '1']]);
  });
});

describe('in every format', () => {
  const schema = {
    required: ['id'],
    properties: { id: { type: 'integer' }, price: { type: 'number', multipleOf: 0.01 }, zip: { pattern: '^\\d{5}$' } },
  };

  it.each([
    ['CSV', 'ID,price,zip\n1,19.99,00501\n2,0.07,\n,19.995,501\n'],
    ['JSON Lines', '{"id":1,"price":19.99,"zip":"00501"}\n{"id":2,"price":0.07}\n{"price":19.995,"zip":"501"}\n'],
    [
      'objects',
      [
        { id: 1n, price: 19.99, zip: '00501' },
        { id: 2, price: 0.07, zip: undefined },
        { price: 19.995, zip: '501' },
      ],
    ],
  ])('%s gives one row for each failed constraint', async (_, data) => {
    expect(brief(await check(schema, data))).toEqual([
      [3, 'required_t_id', '/id', null],
      [3, 'multiple_of_t_price', '/price', '19.995'],
      [3, 'pattern_t_zip', '/zip', '501'],
    ]);
  });

  it.each([
    ['CSV', 'n\n9007199254740992\n9007199254740993\n9007199254740994\n1.00000000000000000001\n-1e400\n'],
    [
      'JSON Lines',
      ['9007199254740992', '9007199254740993', '9007199254740994', '1.00000000000000000001', '-1e400']
        .map((n) => `{"n":${n}}\n`)
        .join(''),
    ],
  ])('%s keeps long numbers exact', async (_, data) => {
    const long = `{"properties":{"n":{"type":"integer","format":"int64","maximum":9007199254740993,"not":{"const":9007199254740992}}}}`;
    expect(brief(await check(long, data))).toEqual([
      [1, 'not_t_n', '/n', '9007199254740992'],
      [3, 'maximum_t_n', '/n', '9007199254740994'],
      [4, 'type_t_n', '/n', '1.00000000000000000001'],
      [4, 'format_t_n', '/n', '1.00000000000000000001'],
      [5, 'format_t_n', '/n', '-1e400'],
    ]);
  });
});

describe('CSV text', () => {
  it('is read by the types of the schema', async () => {
    const properties = {
      qty: { minimum: 1 },
      paid: { type: 'boolean', const: true },
      note: { type: ['string', 'null'] },
      code: { anyOf: [{ type: 'integer', maximum: 5 }, { const: '007' }] },
      tags: { type: 'array', items: { type: 'string' } },
    };
    const found = await check(
      { required: ['note'], properties },
      'qty;paid;note;code;tags\n1.0;Y;;007;[]\n0.50;no;7;7;[1,2]\n',
    );
    expect(explanations(found)).toEqual([
      "/qty '0.50' is less than 1.",
      "/paid 'no' is not true.",
      `/code '7' is not an integer (maximum 5) or "007".`,
      "/tags/0 '1' is not of type string (and 1 more in this record: /tags/1 '2').",
    ]);
  });

  it('follows the reading options, and names the one that is missing', async () => {
    const schema = { properties: { n: { type: 'number', maximum: 2 } } };
    expect(explanations(await check(schema, 'id;n\n1;2,5\n'))).toEqual([
      "/n '2,5' is not of type number; it looks like a decimal comma: set --decimal ,.",
    ]);
    expect(explanations(await check(schema, 'id;n\n1;2,5\n', { reading: { decimal: ',' } }))).toEqual([
      "/n '2,5' is greater than 2.",
    ]);
  });

  it('has no column that goes unseen', async () => {
    const found = await check({ properties: { id: {} }, additionalProperties: false }, 'id,__proto__\n1,x\n');
    expect(brief(found)).toEqual([[1, 'additional_properties_t', '/__proto__', 'x']]);
  });
});

it('skips malformed records, and coerces nothing in JSON', async () => {
  const found = await check({ required: ['n'], properties: { n: { type: 'integer' } } }, '{"n":1}\n{"n":\n{"n":"1"}\n');
  expect(explanations(found)).toEqual(["/n '1' is not of type integer; it is a string."]);
});

it('names a near miss, the key and the attributes', async () => {
  const schema = { properties: { status: { enum: ['placed'] } } };
  const found = await check(schema, 'id,status,feed\n007,Placed,crm\n', {
    primaryKey: ['id'],
    additionalAttributes: ['feed'],
  });
  expect(found).toMatchObject([{ recordId: '007', attributes: '{"feed":"crm"}' }]);
  expect(found[0].explanation).toContain("differs from 'placed' only in letter case");
});

it('withholds masked values, what holds them and what they hold', async () => {
  const properties = {
    status: { enum: ['placed'] },
    contacts: { maxItems: 0, items: { properties: { email: { format: 'email' } } } },
    vault: { additionalProperties: false },
  };
  const columns = ['status', 'contacts.email', 'vault'].map((name) => ({ name, type: UNTYPED, mask: true }));
  const record = { status: 'PLACED', contacts: [{ email: 'secret' }], vault: { secret: 1 } };
  const found = await check({ properties, maxProperties: 1 }, [record], { columns });
  expect(found.map(({ attribute, value }) => [attribute, value])).toEqual([
    ['/status', '***'],
    ['/contacts', '***'],
    ['/contacts/0/email', '***'],
    ['/vault', '***'],
    [null, null],
  ]);
  expect(JSON.stringify(found)).not.toMatch(/secret|PLACED|letter case/);
});

it("judges the caller's dates, NaN and cycles", async () => {
  const cycle = {};
  cycle.self = cycle;
  const schema = { properties: { at: { format: 'date-time' }, n: { type: ['number', 'null'] } } };
  const found = await check(schema, [{ at: new Date(0) }, { at: new Date(Number.NaN), n: Number.NaN }, cycle]);
  expect(found.map(({ record, test }) => `${record} ${test}`)).toEqual([
    '2 format_t_at',
    '2 type_t_n',
    '3 format_t_at',
    '3 type_t_n',
  ]);
});

it('matches patterns and URLs in linear time', async () => {
  const schema = { properties: { a: { pattern: '^(a+)+$' }, url: { format: 'url' } } };
  const records = [{ a: `${'a'.repeat(5000)}!`, url: `http://${'a'.repeat(5000)} ` }, { url: 'HTTPS://example.com/é' }];
  expect((await check(schema, records)).map(({ record, test }) => `${record} ${test}`)).toEqual([
    '1 pattern_t_a',
    '1 format_t_url',
  ]);
});

it('compares objects by content, whatever their keys', async () => {
  const lines = ['[{"valueOf":1,"b":2},{"b":2.0,"valueOf":1}]', '[9007199254740993,9007199254740992,"1",1]'];
  const found = await check({ properties: { a: { uniqueItems: true } } }, lines.map((a) => `{"a":${a}}\n`).join(''));
  expect(brief(found)).toEqual([[1, 'unique_items_t_a', '/a', lines[0]]]);
});
