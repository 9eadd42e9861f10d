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

it('reads draft-04, in the files that it refers to as well', async () => {
  save('old/part.json', { definitions: { low: { id: '#low', maximum: 5, exclusiveMaximum: true } } });
  const path = save('old/root.json', {
    $schema: 'http://json-schema.org/draft-04/schema#',
    id: 'http://example.test/root.json',
    properties: {
      id: { minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false },
      low: { $ref: 'part.json#low' },
      pair: { items: [{ $ref: '#/components/word' }], additionalItems: false },
    },
    components: { word: { minimum: 1, exclusiveMinimum: true } },
  });
  const tests = await jsonSchemaTests({ path }, 't', {});
  expect(failed(tests, { id: 9, low: 4, pair: [2] })).toEqual([]);
  expect(failed(tests, { id: 0, low: 5, pair: [1, 2] }).sort()).toEqual([
    'additional_items:pair',
    'exclusive_maximum:low',
    'exclusive_minimum:id',
    'exclusive_minimum:pair_0',
  ]);
});

it.each([
  [
    'idn-email',
    ['info@example.com', '실례@실례.테스트', 'jörg@bücher.de'],
    ['nothing', 'ö@', 'ö ö@a.de', 'ö@a_ö.de', '\ud800@a.de'],
  ],
  [
    'idn-hostname',
    ['example.org', 'bücher.de', 'xn--bcher-kva.de', 'l·l.cat', '例え。テスト', 'é.123'],
    ['', 'a..é', '-é.de', 'é/x', 'xn--X', 'a·l', '\u0301a', '☃.net', 'a\u200db', 'é'.repeat(64), '・a'],
  ],
  [
    'iri',
    ['http://ƒøø.ßår/?∂éœ=\ue000#πîüx', 'urn:é'],
    ['/é', 'é://a', 'http://a/é b', 'http://a/\ue000', 'http://a/\u202e'],
  ],
  ['iri-reference', ['//ƒøø.ßår/', 'âππ', '#ƒrägmênt'], ['\\\\WINDOWS\\filëßåré', '#ƒräg\\mênt']],
])('checks the format %s', async (format, valid, invalid) => {
  const tests = await load({ properties: { a: { format } } });
  expect([...valid, ...invalid].filter((a) => failed(tests, { a }).length > 0)).toEqual(invalid);
});

it.each([
  [
    { properties: { a: { type: 'text' }, b: { minimum: '1' } } },
    /\/a\/type must be .*string\n.*\/b\/minimum must be number/,
  ],
  [{ $ref: 'https://example.test/other.json' }, /local files only/],
  [{ $ref: 'absent.json' }, /absent\.json: there is no such file/],
  [{ $ref: '#/$defs/absent' }, /no schema at that place/],
  [{ $schema: 'http://json-schema.org/draft-03/schema#' }, /Use draft-04/],
  [{ $schema: 'http://json-schema.org/draft-04/schema#', exclusiveMinimum: true }, /exclusiveMinimum must be/],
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
