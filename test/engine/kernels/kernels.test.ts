import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TestError } from '../../../src/data/errors.js';
import { parseDataType } from '../../../src/data/type-names.js';
import { RowExpression } from '../../../src/engine/checks/row-expression.js';
import { compileTruth } from '../../../src/engine/kernels/compile.js';
import { truthOf, UNSURE } from '../../../src/engine/kernels/kernel.js';
import { Records } from '../../../src/engine/records/records.js';
import { TableLayout } from '../../../src/engine/records/table-layout.js';
import { bindCondition } from '../../../src/expression/bind.js';
import { parseExpression } from '../../../src/expression/parse.js';
import { RowFault } from '../../../src/expression/tree.js';
import { textColumn } from '../../../src/formats/text-column.js';
import { bareTable } from '../../../src/rules/suite.js';

const WHOLE = ['0', '1', '-1', '2', '7', '-7', '100', '94906267', '9007199254740991', '9007199254740993'];
const FRACTIONS = [...WHOLE.slice(0, 8), '0.1', '0.2', '0.30', '1.005', '-2.5', '1e2'];
const TEXTS = ['', 'a', 'A', ' a ', 'ab', 'abcdefghijklm', 'abcdXfghijklm', 'É', 'é', '10', '9'];
const UUID = '0a1b2c3d-0000-4000-8000-00000000000f';
const COLUMNS = {
  i: ['bigint', WHOLE],
  j: ['integer', WHOLE.slice(0, 8)],
  d: ['numeric(12,2)', FRACTIONS],
  n: ['numeric', [...FRACTIONS, '0.1234567890123456789']],
  f: ['double precision', [...FRACTIONS, 'NaN', 'Infinity', '1e-300', '1e300']],
  u: [undefined, [...FRACTIONS, '007', 'x', '2024-02-29']],
  v: [undefined, [...FRACTIONS, '7', 'true']],
  s: ['text', TEXTS],
  w: [undefined, TEXTS],
  g: ['uuid', [UUID, UUID.toUpperCase()]],
  b: ['boolean', ['true', 'false', 't']],
  day: ['date', ['2024-02-29', '2024-03-01', '9999-12-31', '1 Mar 2024']],
  at: ['timestamp', ['2024-02-29 00:00:00', '2024-02-29 23:59', '2024-03-01 00:00:00.000001']],
};
const columns = Object.entries(COLUMNS).map(([name, [type]]) => ({
  name,
  type: type ? parseDataType(type) : { kind: 'untyped' },
}));
const plan = {
  table: bareTable('t'),
  scope: { table: 't', columns, open: false, clock: { now: 0, timezone: 'UTC' } },
};

const pick = (...options) => fc.constantFrom(...options);
const sql = (pieces, ...holes) =>
  fc.tuple(...holes).map((parts) => pieces.reduce((text, piece, place) => text + parts[place - 1] + piece));
const nested = (...options) => fc.oneof({ maxDepth: 3 }, ...options);
const comparison = pick('=', '<>', '<', '<=', '>', '>=');
const { condition } = fc.letrec((tie) => {
  const [number, text, truth] = [tie('number'), tie('text'), tie('condition')];
  const moment = pick('day', 'at', 'u', "'2024-02-29'", "date '2024-03-01'", 'day::timestamp');
  return {
    number: nested(
      pick('i', 'j', 'd', 'n', 'f', 'u', 'v', '0', '2', '0.3', '9007199254740992', 'null'),
      sql`(${number} ${pick('+', '-', '*', '/', '%')} ${number})`,
      sql`${pick('abs', '-')}(${number})`,
      sql`coalesce(${number}, ${number})`,
      sql`(${number})::${pick('numeric', 'float8', 'integer')}`,
      sql`length(${text})`,
    ),
    text: nested(
      pick('s', 'w', 'g', "'a'", "'é'", `'${UUID}'`, 'null'),
      sql`${pick('lower', 'upper', 'trim', 'ltrim', 'rtrim')}(${text})`,
      sql`(${text} || ${text})`,
      sql`coalesce(${text}, ${text})`,
    ),
    condition: nested(
      fc.oneof(
        pick('b', 'true', 'null'),
        sql`${number} ${comparison} ${number}`,
        sql`${pick('i', 'd', 'n', 'f', 'u')} between ${pick('0', '0.1', '1.005', 'null')} and ${pick('7', '0.30', '9007199254740993')}`,
        sql`${text} ${comparison} ${text}`,
        sql`${moment} ${comparison} ${moment}`,
        sql`${fc.oneof(number, text, moment)} is null`,
        sql`${number} in (${pick('1, 0.1', '7, null', '9007199254740993, 100', "'7', '0.30'")})`,
        sql`${text} in (${pick("'a', 'abcdefghijklm', ''", "'é', null", `'${UUID}'`)})`,
        sql`${text} ${pick('like', 'ilike', '~')} ${pick("'a%'", "'_'", "'^a.'")}`,
      ),
      sql`((${truth}) ${pick('and', 'or', '=', 'is distinct from')} (${truth}))`,
      sql`not (${truth})`,
      sql`(${truth}) is ${pick('true', 'not false', 'null')}`,
      sql`coalesce(${truth}, ${truth})`,
      sql`case when ${truth} then ${truth} else ${truth} end`,
    ),
  };
});

function recordsOf(length) {
  const cells = Object.fromEntries(
    Object.entries(COLUMNS).map(([name, [, values]], seed) => [
      name,
      fc.sample(pick(null, ...values), { seed, numRuns: length }),
    ]),
  );
  return new Records({ length, malformed: [], column: (name) => textColumn(cells[name]) }, new TableLayout(plan));
}

function bound(text) {
  try {
    return bindCondition(parseExpression(text), plan.scope);
  } catch (error) {
    if (error instanceof TestError) return undefined;
    throw error;
  }
}

test('wherever a kernel is sure, it agrees with the exact evaluator', () => {
  const length = 150;
  const [forKernels, forEvaluator] = [recordsOf(length), recordsOf(length)];
  const seen = { sure: 0, all: 0 };
  const property = fc.property(condition, (text) => {
    const typed = bound(text);
    if (typed === undefined) return;
    const truths = compileTruth(typed)(forKernels);
    const exact = new RowExpression(typed, plan);
    for (let row = 0; row < length; row++) {
      seen.all++;
      if (truths[row] === UNSURE) continue;
      seen.sure++;
      const value = exact.value(forEvaluator, row);
      if (!(value instanceof RowFault) && truthOf(value) === truths[row]) continue;
      const cells = exact.columns.map((name) => `${name} = ${forEvaluator.column(name).text(row)}`);
      expect.fail(
        `With ${cells.join(', ')} the kernel gives ${truths[row]}, and the evaluator ${JSON.stringify(value)}`,
      );
    }
  });
  fc.assert(property, { seed: 11, numRuns: 4000 });
  expect(seen.sure).toBeGreaterThan(seen.all / 2);
  expect(seen.all).toBeGreaterThan(300_000);
});
