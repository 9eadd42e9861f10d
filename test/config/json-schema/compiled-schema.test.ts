import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compileSchema } from '../../../src/config/json-schema/compiled-schema.js';

const key = fc.constantFrom('a', 'b', 'c');
const scalar = fc.constantFrom(null, true, 0, 1, 2.5, '', 'a', 'ab');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 2 }, scalar, fc.array(tie('value'), { maxLength: 3 }), fc.dictionary(key, tie('value'))),
}));

const SIMPLE = [
  { type: 'string' },
  { type: ['integer', 'null'] },
  { enum: [1, 'a'] },
  { minimum: 1 },
  { exclusiveMaximum: 1 },
  { multipleOf: 2 },
  { pattern: '^a$' },
  { required: ['a', 'b'] },
  { uniqueItems: true },
  { maxProperties: 1 },
  { dependentRequired: { a: ['c'], b: ['c'] } },
  { dependencies: { c: ['a'] } },
  { $ref: 'document-0#/$defs/shared' },
];
const ONE = 'not if then else items contains propertyNames additionalProperties unevaluatedProperties unevaluatedItems';

const { object } = fc.letrec((tie) => {
  const under = (keywords, content) =>
    fc.tuple(fc.constantFrom(...keywords.split(' ')), content).map(([keyword, inner]) => ({ [keyword]: inner }));
  return {
    part: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...SIMPLE),
      under(ONE, tie('schema')),
      fc.record({ if: tie('schema'), else: tie('schema') }),
      under('allOf anyOf oneOf prefixItems', fc.array(tie('schema'), { minLength: 1, maxLength: 2 })),
      under(
        'properties properties patternProperties dependentSchemas',
        fc.dictionary(key, tie('schema'), { maxKeys: 2 }),
      ),
    ),
    object: fc.array(tie('part'), { minLength: 1, maxLength: 3 }).map((parts) => Object.assign({}, ...parts)),
    schema: fc.oneof({ weight: 5, arbitrary: tie('object') }, { weight: 1, arbitrary: fc.boolean() }),
  };
});

/** Undefined where plain Ajv throws, as it does for `patternProperties` after a branch that was not taken. */
function verdictOf(validate, record) {
  try {
    return validate(record);
  } catch {
    return undefined;
  }
}

it("gives plain Ajv's verdict, and each error to a constraint of its own keyword", () => {
  const records = fc.array(fc.dictionary(key, value), { minLength: 20, maxLength: 20 });
  const property = fc.property(object, records, (generated, samples) => {
    const schema = JSON.parse(JSON.stringify({ ...generated, $defs: { shared: { type: 'number', maximum: 1 } } }));
    const compiled = compileSchema({ root: 'document-0', draft: '2020-12', documents: { 'document-0': schema } });
    const ajv = new Ajv2020({ strict: false, allErrors: true, meta: false, validateSchema: false });
    const plain = ajv.addSchema(schema, 'document-0').getSchema('document-0');
    for (const record of structuredClone(samples)) {
      const errors = compiled.errorsOf(record);
      expect(errors.size === 0).toBe(verdictOf(plain, record) ?? errors.size === 0);
      for (const [{ keyword, path }, own] of errors) {
        for (const error of own) {
          expect([keyword, path.length]).toEqual([error.keyword, error.instancePath.split('/').length - 1]);
        }
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
