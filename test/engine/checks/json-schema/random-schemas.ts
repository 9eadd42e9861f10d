import { seeded } from '../../../causes/generated-orders.js';

/** Stands in JSON for its text, such as a numeral that no double holds. */
const raw = (text) => ({ $numeral: text });

const NUMERALS = [
  ...['0', '-0', '1', '2', '3', '-1', '10', '1.0', '1.5', '0.1', '0.07', '19.99', '19.995', '1e2', '2.5E-1', '1e30'],
  ...['2147483647', '2147483648', '-2147483648', '9007199254740992', '9007199254740993', '9223372036854775807'],
  ...[
    '9223372036854775808',
    '1.0000000000000000001',
    '0.99999999999999999999',
    '0.30000000000000004',
    '1e400',
    '1e-400',
  ],
  ...['1234567890123456', '0.10000000000000000', '999999999999999'],
];
const TEXTS = [
  ...[
    '',
    ' ',
    'a',
    'ab',
    'abc',
    'A',
    'é',
    '😀😀',
    'a"b',
    'a\nb',
    'a\\',
    '1',
    '007',
    ' 1 ',
    '+1',
    '1,5',
    '1,000',
    '.5',
    '1.',
  ],
  ...['true', 'True', 'false', 'no', 'null', '[1', '[1] ', '[1]x', '[1,]', '["a', '{', '{"a":1,"a":"b"}', '{"a":\n1}'],
  ...['["\\ud800"]', '["a\nb"]', '[ ]', '2024-02-29', '2023-02-29', '2025-01-31T10:00:00Z', 'a@b.co', 'a@b', '1.2.3.4'],
];
export const NAMES = ['a', 'b', 'c', 'a.z', 'toString'];
const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];
const FORMATS = ['date', 'date-time', 'email', 'ipv4', 'int32', 'int64', 'double', 'byte', 'other'];

export function toJson(value, space = '') {
  return JSON.stringify(value).replaceAll(/\{"\$numeral":"([^"]*)"\}/g, `${space}$1${space}`);
}

/** Random schemas and values, from so few parts that they often meet. */
export function randomJson(seed) {
  const random = seeded(seed);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (items) => items[below(items.length)];
  const some = (most, make) => Array.from({ length: below(most + 1) }, make);
  const several = (make) => [make(), ...some(2, make)];
  const byName = (make, names = NAMES) => Object.fromEntries(several(() => [pick(names), make()]));
  const names = () => [...new Set(several(() => pick(NAMES)))];
  const number = () => raw(pick(NUMERALS));

  function value(depth = 2) {
    const nested = [() => some(3, () => value(depth - 1)), () => record(depth - 1)];
    return pick([number, number, () => pick(TEXTS), () => pick([null, true, false]), ...(depth > 0 ? nested : [])])();
  }
  const record = (depth = 2) =>
    Object.fromEntries(
      some(5, () => [pick([...NAMES, depth < 2 ? '__proto__' : pick(['A', '__proto__'])]), value(depth)]),
    );

  function keywords(depth, draft) {
    const inner = () => schema(depth - 1, draft);
    const scalar = [
      () => ({ type: pick(TYPES), ...(random() < 0.1 && { nullable: true }) }),
      () => ({ type: [...new Set(several(() => pick(TYPES)))] }),
      () => ({ enum: several(() => value(pick([0, 0, 1]))) }),
      () => ({ const: value(pick([0, 0, 1])) }),
      () => ({ [pick(['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'])]: number() }),
      () => ({ multipleOf: raw(pick(['1', '2', '0.01', '0.5', '1e2', '1e-20', '9007199254740993'])) }),
      () => ({ [pick(['min', 'max']) + pick(['Length', 'Items', 'Properties'])]: below(4) }),
      () => ({ pattern: pick(['^a', '^\\S*$', 'b$', '^.{2}$', '(?=a)']) }),
      () => ({ format: pick(FORMATS) }),
      () => ({ uniqueItems: random() < 0.8 }),
      () => ({ required: names() }),
      () => ({ [pick(['dependencies', 'dependentRequired'])]: byName(names) }),
    ];
    const tuple = draft === '2020-12' ? ['prefixItems', 'items'] : ['items', 'additionalItems'];
    const onObjects = [
      () => ({ properties: byName(inner) }),
      () => ({ properties: byName(inner), [pick(['additionalProperties', 'unevaluatedProperties'])]: inner() }),
      () => ({ patternProperties: byName(inner, ['^a', '[bc]']), additionalProperties: inner() }),
      () => ({ [pick(['dependencies', 'dependentSchemas'])]: byName(inner) }),
    ];
    const others = [
      () => ({ [pick(['items', 'items', 'contains', 'unevaluatedItems', 'propertyNames', 'not'])]: inner() }),
      () => ({ [tuple[0]]: several(inner), ...(random() < 0.5 && { [tuple[1]]: inner() }) }),
      () => ({ [pick(['allOf', 'anyOf', 'oneOf'])]: several(inner) }),
      () => ({ if: inner(), [pick(['then', 'else'])]: inner(), [pick(['then', 'else'])]: inner() }),
      () => ({ $ref: pick(['d#/$defs/shared', 'd#/$defs/shared', 'd#/$defs/tree']) }),
    ];
    return pick(depth > 0 ? pick([scalar, onObjects, others]) : scalar)();
  }

  function schema(depth, draft) {
    if (random() < 0.08) return random() < 0.5;
    return Object.assign(keywords(depth, draft), ...some(1, () => keywords(depth, draft)));
  }

  function bundle() {
    const draft = pick(['draft-07', '2019-09', '2020-12']);
    const tree = {
      ...keywords(0, draft),
      items: { $ref: 'd#/$defs/tree' },
      properties: { a: { $ref: 'd#/$defs/tree' } },
    };
    const root =
      random() < 0.6
        ? {
            properties: byName(() => schema(below(3), draft)),
            ...pick([{}, { required: names() }, keywords(1, draft)]),
          }
        : keywords(3, draft);
    // Under `not`, a wrong FALSE would pass a record.
    const document = {
      ...(random() < 0.3 ? { not: root } : root),
      $defs: { shared: { allOf: [schema(1, draft)] }, tree },
    };
    return { root: 'd', draft, documents: { d: document } };
  }

  return { bundle, record, value, pick, below };
}
