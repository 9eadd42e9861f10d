// Left out, since DuckDB and PostgreSQL differ: dividing decimals (DuckDB gives a double), `/` on integers (set to
// truncate here) or by zero (NULL there), integer overflow, NaN in ordering, rounding a float's halves, the rounding
// functions on integers, the text of floats and intervals, LIKE's default escape, `~` (a full match there), substring
// before the first character, and the fraction in extract(second).
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compile, scopeOf } from './evaluating.js';

const oneOf = (...choices) => fc.constantFrom(...choices);
const moment = fc
  .date({ min: new Date('1965-01-01'), max: new Date('2030-01-01'), noInvalidDate: true })
  .map((date) => date.toISOString());
const integer = fc.integer({ min: -12, max: 12 }).map(String);
const decimal = fc.integer({ min: -999, max: 999 }).map((cents) => (cents / 100).toFixed(2));
const text = fc.string({ unit: oneOf('a', 'b', 'B', ' ', 'é', '😀', '%', '\uFFFD'), maxLength: 4 });
const COLUMNS = {
  'i bigint': integer,
  'j bigint': integer,
  'm numeric(10,2)': oneOf('2.50', '-0.50', '0.00', '3.00', '1.25').chain((tie) => fc.oneof(fc.constant(tie), decimal)),
  'n numeric(10,2)': decimal,
  'f double': decimal,
  's text': text,
  't text': text,
  'p boolean': oneOf('true', 'false'),
  'd date': fc.oneof(
    oneOf('2024-01-31', '2024-02-29', '2021-01-03'),
    moment.map((iso) => iso.slice(0, 10)),
  ),
  'w timestamp': moment.map((iso) => iso.slice(0, 19).replace('T', ' ')),
};

const LEAVES = {
  I: fc.oneof(
    oneOf('i', 'j'),
    integer.map((number) => `(${number})::bigint`),
  ),
  N: fc.oneof(
    oneOf('m', 'n'),
    decimal.map((number) => `(${number})`),
  ),
  F: oneOf('f', "'0.1'::double"),
  S: fc.oneof(
    oneOf('s', 't'),
    text.map((value) => `'${value}'::text`),
  ),
  B: oneOf('p', 'true', 'false', 'null::boolean'),
  D: oneOf('d', "date '2024-02-29'"),
  W: oneOf('w', "timestamp '1969-12-31 23:59:59'"),
};
const forAnyType = (type) =>
  [
    'coalesce(#, #)',
    'nullif(#, #)',
    'greatest(#, #)',
    'least(#, #)',
    'case when $B then # else # end',
    'case $I when $I then # end',
  ].map((form) => form.replaceAll('#', () => `$${type}`));
const comparisons = ['I I', 'I N', 'N N', 'F F', 'F I', 'S S', 'D D', 'D W', 'W W', 'B B'].flatMap((pair) => {
  const [a, b] = pair.split(' ').map((type) => `$${type}`);
  return [
    ...['=', '<>', '<', '<=', '>', '>=', 'is distinct from'].map((operator) => `${a} ${operator} ${b}`),
    `${a} not between ${b} and ${b}`,
    `${a} in (${b}, ${b})`,
    `${a} not in (${b}, null)`,
    `${a} is null`,
  ];
});
const FORMS = {
  I: [
    '$I + $I * $I',
    '$I - $I - $I',
    '$I / nullif($I, 0)',
    '$I % nullif($I, 0)',
    '- $I',
    'abs($I)',
    'length($S)',
    'strpos($S, $S)',
    '$N::bigint',
    '$D - $D',
    ...'year quarter month week day dow isodow doy isoyear hour minute'
      .split(' ')
      .map((part) => `extract(${part} from $W)::bigint`),
  ],
  N: [
    '$N + $N',
    '$N - $I',
    '$N::numeric(18,2) * $N::numeric(19,2)',
    '$N % nullif($N, 0)',
    '- $N',
    'abs($N)',
    'round($N)',
    'round($N, 1)',
    'trunc($N)',
    'floor($N)',
    'ceil($N)',
    '$N::numeric(20,1)',
  ],
  F: ['$F + $F', '$F * $I', '$F - $F', '$F / nullif($F, 0)', 'floor($F)', 'sqrt(abs($F))', '$I::double'],
  S: [
    '$S || $S',
    'concat($S, $I)',
    'lower($S)',
    'upper($S)',
    'trim($S)',
    'ltrim($S, $S)',
    'rtrim($S)',
    'left($S, $I)',
    'right($S, $I)',
    'substring($S, abs($I) % 3 + 1, abs($I))',
    'replace($S, $S, $S)',
    "lpad($S, ($I % 9)::int, 'xé')",
    "split_part($S, 'a', 2)",
    '$I::text',
    '$D::text',
    '$W::text',
  ],
  B: [
    '$B and $B or $B',
    '$B or not $B and $B',
    '$B is not true',
    '$B is false',
    "$S like $S || '%'",
    "$S not ilike '_b%'",
    'starts_with($S, $S)',
  ],
  D: ['$D + ($I % 999)::int', '$W::date'],
  W: [
    "$D + interval '1 month'",
    "$W - interval '1 year 2 days 3 hours'",
    '$W + ($W - $W)',
    ...'year quarter month week day hour'.split(' ').map((part) => `date_trunc('${part}', $W)::timestamp`),
  ],
};

const expressionOf = Object.fromEntries(
  Object.keys(LEAVES).map((type) => [
    type,
    fc.memo((depth) => {
      if (depth <= 1) return LEAVES[type];
      const filled = (forms) =>
        oneOf(...forms).chain((form) =>
          fc.tuple(
            ...form
              .split(/\$([A-Z])/)
              .map((piece, place) => (place % 2 ? expressionOf[piece](depth - 1) : fc.constant(piece))),
          ),
        );
      const kinds = [FORMS[type], FORMS[type], forAnyType(type), ...(type === 'B' ? [comparisons, comparisons] : [])];
      return fc.oneof(LEAVES[type], ...kinds.map((forms) => filled(forms).map((pieces) => `(${pieces.join('')})`)));
    }),
  ]),
);

function canonical(type, value) {
  if (value === null) return null;
  if (type === 'F') return Number(value) + 0;
  return type === 'N' ? value.replace(/(\.\d*?)0+$/, '$1').replace(/\.$/, '') : value;
}

it('agrees with DuckDB on random expressions and data', async () => {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const duckdb = await instance.connect();
  const rows = fc.sample(fc.tuple(...Object.values(COLUMNS).map((cell) => fc.option(cell, { freq: 8 }))), {
    seed: 1,
    numRuns: 60,
  });
  const tuples = rows.map((row, id) => `(${id}, ${row.map((cell) => (cell === null ? 'null' : `'${cell}'`))})`);
  await duckdb.run(
    `set integer_division = true; create table data (id int, ${Object.keys(COLUMNS)}); insert into data values ${tuples}`,
  );
  const scope = scopeOf(Object.keys(COLUMNS));
  const typed = oneOf('B', ...Object.keys(LEAVES)).chain((type) => fc.tuple(fc.constant(type), expressionOf[type](4)));
  await fc.assert(
    fc.asyncProperty(typed, async ([type, sql]) => {
      const theirs = (await duckdb.runAndReadAll(`select (${sql})::text from data order by id`)).getRows();
      const ours = rows.map(compile(sql, scope));
      expect(ours.map((value) => canonical(type, value))).toEqual(theirs.map(([value]) => canonical(type, value)));
    }),
    { seed: 7, numRuns: 800 },
  );
  duckdb.closeSync();
  instance.closeSync();
});
