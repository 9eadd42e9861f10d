import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { compileSchema } from '../../../src/config/json-schema/compiled-schema.js';
import { jsonSchemaTests } from '../../../src/config/json-schema/load-json-schema.js';
import { RowgateError } from '../../../src/data/errors.js';

const directory = mkdtempSync(join(tmpdir(), 'rowgate [é] #%~ '));
afterAll(() => rmSync(directory, { recursive: true }));

function save(name, content) {
  const path = join(directory, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

const load = (inline) => jsonSchemaTests({ inline, directory }, 't', {});
const failed = ([{ shape }], record) => [...compileSchema(shape.schema).errorsOf(record).keys()].map(({ id }) => id);

it('makes a named test of each constraint, with the config', async () => {
  const inline = {
    type: 'object',
    required: ['id'],
    additionalProperties: false,
    properties: {
      'unit price': { multipleOf: 0.01, allOf: [{ minimum: 0 }, { minimum: 1 }] },
      tags: { items: { anyOf: [{ type: 'string' }, { type: 'null' }] } },
      legacy: false,
    },
    if: { required: ['tags'] },
    else: { required: ['legacy'] },
    dependentRequired: { card: ['expiry'] },
  };
  const tests = await jsonSchemaTests({ inline, directory }, 'orders', { severity: 'warn' });
  expect(tests.map(({ name }) => name)).toEqual([
    'required_orders_id',
    'additional_properties_orders',
    'multiple_of_orders_unit_price',
    'minimum_orders_unit_price',
    'minimum_orders_unit_price_2',
    'any_of_orders_tags_items',
    'forbidden_orders_legacy',
    'required_orders_legacy_else',
    'dependent_required_orders_expiry_with_card',
  ]);
  expect(tests[0]).toMatchObject({ table: 'orders', severity: 'warn', errorIf: '!= 0', rule: 'json_schema' });
});

it('follows files, anchors and pointers, whatever the $id', async () => {
  save('parts/address.json', {
    $id: 'https://example.test/address',
    properties: { zip: { $ref: '#zip' }, country: { $ref: '../codes.json#/components/a~1b%20c' } },
    $defs: { zip: { $anchor: 'zip', minLength: 5 } },
  });
  save('codes.json', { components: { 'a/b c': { enum: ['CZ'] } } });
  const path = save('order.json', {
    $id: 'https://example.test/order',
    properties: { from: { $ref: 'parts/address.json' }, to: { $ref: 'https://example.test/address' } },
  });
  const tests = structuredClone(await jsonSchemaTests({ path }, 't', {}));
  expect(failed(tests, { from: { country: 'SK' }, to: { zip: '1' } })).toEqual([
    'enum:from_country',
    'min_length:to_zip',
  ]);
  expect(failed(await load({ $ref: 'parts/address.json' }), { zip: '1' })).toEqual(['min_length:zip']);
});

it.each([
  ['2020-12', { $dynamicAnchor: 'node' }, { $dynamicRef: '#node' }],
  ['2019-09', { $recursiveAnchor: true }, { $recursiveRef: '#' }],
  ['2020-12', {}, { $ref: '#' }],
])('follows recursion in %s', async (draft, anchor, child) => {
  const $schema = `https://json-schema.org/draft/${draft}/schema`;
  const tests = await load({ $schema, ...anchor, type: 'object', required: ['id'], properties: { child } });
  expect(failed(tests, { id: 1, child: { child: 5 } }).sort()).toEqual(['required:id', 'type:']);
});

it('takes the items of an array schema as the record', async () => {
  expect(failed(await load({ type: 'array', items: { required: ['id'] } }), {})).toEqual(['required:id']);
});

it('reports what would go unchecked as a test that cannot run', async () => {
  const tests = await load({ properties: { a: { minimun: 1, format: 'emial', note: '', example: 1, title: '' } } });
  expect(tests.filter(({ shape }) => shape.kind === 'broken').map(({ name, shape }) => [name, shape.reason])).toEqual([
    ['unknown_format_t_emial', expect.stringContaining("Did you mean 'email'?")],
    ['unknown_keyword_t_minimun', expect.stringContaining("Did you mean 'minimum'?")],
  ]);
});

it.each([
  [
    { properties: { a: { type: 'text' }, b: { minimum: '1' } } },
    /\/a\/type must be .*string\n.*\/b\/minimum must be number/,
  ],
  [{ $ref: 'https://example.test/other.json' }, /local files only/],
  [{ $ref: 'absent.json' }, /absent\.json: there is no such file/],
  [{ $ref: '#/$defs/absent' }, /no schema at that place/],
  [{ $schema: 'http://json-schema.org/draft-04/schema#' }, /Use draft-07/],
  [{ properties: { a: { pattern: '(a)\\1' } } }, /back-references/],
  [{ type: 'array', minItems: 1, items: { required: ['a'] } }, /remove minItems/],
  [{ type: 'object', title: 'Nothing' }, /no constraint/],
  ['{\n"type": "object",\n}', /not valid JSON/],
  ['[]', /must be an object/],
])('refuses bad schema %#', async (content, message) => {
  const error = await jsonSchemaTests({ path: save('bad.json', content) }, 't', {}).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(RowgateError);
  expect(error.message).toMatch(message);
});
