import fc from 'fast-check';
import { expect, it } from 'vitest';
import { TestError } from '../../src/data/errors.js';
import { FUNCTION_NAMES } from '../../src/expression/functions/registry.js';
import { compile, scopeOf } from '../expression/evaluating.js';

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
const scope = scopeOf([
  'i int',
  'n numeric',
  'f float',
  's text',
  'b boolean',
  'd date',
  'z timestamptz',
  'c time',
  'v interval',
  'u',
  'w',
]);
const ROWS = [
  ['0', '-1.50', 'NaN', '', 'true', '2024-02-29', '2024-03-31 02:30', '23:59', '1 month', '12', '2024-01-01'],
  [
    '-2147483648',
    '1e30',
    '1e308',
    '😀(',
    'false',
    '0001-01-01',
    '9999-12-31 23:59Z',
    '00:00',
    '-3 days',
    'pear',
    '1.5',
  ],
  ['3', '0', '-0.5', '12', null, null, null, null, null, '2024-01-01 10:00Z', '2024-01-02'],
  scope.columns.map(() => null),
];
const words = (list) => fc.constantFrom(...list.split(' '));
const leaf = words(
  "i n f s b d z c v u w 0 1 2.5 1e30 99999999999999999999 null true '' '1' 'a%' 'day' 'epoch' 'UTC' '2024-01-01' now() interval'1day'",
);
const operator = words('+ - * / % ^ || = <> < >= and or like ~ !~*');
const type = words('int numeric(4,2) float text varchar(2) uuid boolean date time timestamp timestamptz interval');
const name = fc.constantFrom(...FUNCTION_NAMES.filter((each) => /^\w+$/.test(each)));
const keyword = words(
  '( ) ( ) , . :: \' " ` /* -- not is in between case when then else end cast as from distinct escape count filter at time zone',
);

const { wellFormed } = fc.letrec((tie) => ({
  wellFormed: fc.oneof(
    { maxDepth: 3, depthSize: 'small' },
    leaf,
    fc.tuple(tie('wellFormed'), operator, tie('wellFormed')).map((parts) => `(${parts.join(' ')})`),
    fc.tuple(tie('wellFormed'), type).map((parts) => parts.join('::')),
    fc
      .tuple(name, fc.array(tie('wellFormed'), { minLength: 1, maxLength: 3 }))
      .map(([called, args]) => `${called}(${args})`),
    fc
      .tuple(tie('wellFormed'), tie('wellFormed'), tie('wellFormed'))
      .map(([a, b, c]) => `case when ${a} in (${b}) then ${b} else -(${c}) end`),
  ),
}));
const soup = fc.array(
  fc.oneof(leaf, operator, keyword, keyword, name, type, fc.string({ unit: 'binary', maxLength: 3 })),
  { maxLength: 12 },
);

it('meets any text with a value, a fault or a clear error', { timeout: (seconds + 120) * 1000 }, () => {
  const survives = fc.property(
    fc.oneof(
      wellFormed,
      wellFormed,
      soup.map((tokens) => tokens.join(' ')),
    ),
    (sql) => {
      let evaluate: ReturnType<typeof compile>;
      try {
        evaluate = compile(sql, scope);
      } catch (error) {
        if (error instanceof TestError) return;
        throw error;
      }
      for (const row of ROWS) expect(evaluate(row) ?? 'null').not.toMatch(/undefined|\[object/);
    },
  );
  const deadline = Date.now() + seconds * 1000;
  let seed = 0;
  do fc.assert(survives, { seed: seed++, numRuns: 5000 });
  while (Date.now() < deadline);
});
