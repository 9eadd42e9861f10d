import { describe, expect, test } from 'vitest';
import { Problems } from '../../src/config/problems.js';
import { parseYaml } from '../../src/config/yaml/parse-yaml.js';
import { NumberArgument } from '../../src/rules/rule.js';
import { loadYaml, onColumn } from './rules-folder.js';

const parse = (text) => parseYaml(text, '/schema.yml', 1e6, new Problems()).value;

describe('scalars', () => {
  test.each([
    ['9007199254740993', '9007199254740993'],
    ['2.50', '2.5'],
    ['1.', '1.0'],
    ['+1_000', '1000'],
    ['-010', '-8'],
    ['0x1F', '31'],
    ['0b11', '3'],
    ['12:30', '750'],
    ['1.0e+3', '1000.0'],
    ['0.00001', '1e-05'],
    ['12345678901234567.89', '12345678901234567.89'],
    ['-.inf', '-inf'],
  ])('%s is the number %s', (written, text) => expect(parse(written)).toStrictEqual(new NumberArgument(text)));

  test.each([
    ['[yes, NO, On, off, y, n, nO]', [true, false, true, false, 'y', 'n', 'nO']],
    ['[1e3, 089, "1", !!str 1, ~]', ['1e3', '089', '1', '1', null]],
    ['[2024-01-31, 2024-01-31T09:05:00.5Z]', ['2024-01-31', '2024-01-31 09:05:00.500000+00:00']],
    [
      '[&a {x: a}, &b {x: b, y: b}, {z: c, <<: [*a, *b]}]',
      [{ x: 'a' }, { x: 'b', y: 'b' }, { x: 'a', y: 'b', z: 'c' }],
    ],
  ])('%s', (written, value) => expect(parse(written)).toEqual(value));

  test.each([
    ["m:\n  - v: [\n      'a',\n    ]\n    x: y", { m: [{ v: ['a'], x: 'y' }] }],
    ['m:\r\n    v: [a,\r\nb,\r\n  c d\r\n]', { m: { v: ['a', 'b', 'c d'] } }],
    ['m:\n  v: {\n    a: b\n  }\n  w: |\n    ]', { m: { v: { a: 'b' }, w: ']\n' } }],
    ['m:\n  v: "one\n  two\n\nthree"', { m: { v: 'one two\nthree' } }],
    ["a: 'x'# c\nb: [y]#c", { a: 'x', b: ['y'] }],
  ])('%j is read as dbt reads it, though strict YAML refuses it', (written, value) =>
    expect(parse(written)).toEqual(value),
  );

  test('a key named __proto__ is only a key', () => {
    expect(Object.keys(parse('__proto__: { a: b }'))).toEqual(['__proto__']);
  });
});

describe('a file', () => {
  const text = onColumn('accepted_values: { values: [é] }', 'unique');
  const utf16 = Buffer.from(`\uFEFF${text}`, 'utf16le');

  test.each([
    ['a BOM and CRLF', `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16 LE', utf16],
    ['UTF-16 BE', Buffer.from(utf16).swap16()],
    ['UTF-16 without a BOM', utf16.subarray(2)],
  ])('may have %s', async (_, saved) => {
    const { tests } = await loadYaml(saved);
    expect(tests.map(({ location }) => location.line)).toEqual([6, 7]);
    expect(tests[0].shape.accepted).toEqual(['é']);
  });

  const bomb = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');

  test.each([
    ['other bytes', Buffer.from(text, 'latin1'), /Save it as UTF-8/],
    ['aliases that explode', `a0: &a0 x\n${bomb}`, /aliases expand.*--max-rules-size/],
    ['an alias inside its anchor', 'a: &a [*a]', /:1: no anchor &a/],
    ['deep nesting', `a: ${'['.repeat(200)}${']'.repeat(200)}`, /nesting exceeded/],
    ['very deep nesting', `a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /schema\.yml:1: /],
    ['an unclosed quote', 'a: "b\nc: d\ne: f\n', /not valid YAML/],
    ['two documents', 'a: 1\n---\nb: 2', /several documents/],
    ['a list', '- a', /is a mapping/],
    ['a bare >', onColumn('unique:\n              error_if: >12'), /:7: .*Put quotes/],
    ['a bare !=', onColumn('unique:\n              error_if: != 0'), /:7: .*Put quotes/],
    ['bare Jinja', onColumn("unique:\n              where: {{ var('w') }}"), /:7: .*Put quotes/],
  ])('is refused with %s', async (_, saved, message) => {
    await expect(loadYaml(saved)).rejects.toMatchObject({
      name: 'RowgateError',
      message: expect.stringMatching(message),
    });
  });

  test('is refused past the size limit', async () => {
    const size = Buffer.byteLength(text);
    await expect(loadYaml(text, { limits: { rulesBytes: size - 1 } })).rejects.toThrow('--max-rules-size');
    expect((await loadYaml(text, { limits: { rulesBytes: size } })).tests).toHaveLength(2);
  });
});
