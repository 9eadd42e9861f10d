import fc from 'fast-check';
import pg from 'pg';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { clock, evaluate } from '../expression/evaluating.js';
import { type PostgresServer, startPostgres } from './support/postgres.js';

let server: PostgresServer;
let client: pg.Client;

beforeAll(async () => {
  server = await startPostgres();
  client = new pg.Client(server.url);
  await client.connect();
  await client.query(`set timezone = '${clock.timezone}'`);
});

afterAll(async () => {
  await client?.end();
  await server?.stop();
});

const oneOf = (...choices) => fc.constantFrom(...choices);
const small = fc.integer({ min: -4, max: 4 });
const units = fc.oneof(small, fc.integer(), fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }));
const HOLES = {
  N: fc.tuple(units, fc.nat(12)).map(([digits, scale]) => `(${digits}e-${scale})`),
  I: small.map((number) => `(${number})`),
  F: fc.integer({ min: -99, max: 99 }).map((quarters) => `(${quarters / 4})::float`),
  S: fc.string({ unit: oneOf('a', 'ß', '😀', ',', '%'), maxLength: 4 }).map((text) => `'${text}'::text`),
  V: fc.tuple(small, small, small).map(([m, d, h]) => `interval '${m} months ${d} days ${h * 7} hours'`),
  // Around both of the zone's clock changes.
  T: fc
    .tuple(oneOf('03-30', '03-31', '10-26', '10-27', '01-31'), fc.nat(3))
    .map(([day, hour]) => `'2024-${day} 0${hour}:30:01.5'`),
  // The ends of months and years, at times that tie or differ.
  D: fc
    .tuple(
      oneOf('1969', '2020', '2023', '2024'),
      oneOf('01-01', '01-31', '02-28', '03-01', '03-30', '06-15', '12-31'),
      oneOf('00:00', '09:05:07.25', '12:00', '23:59:59.999999'),
    )
    .map(([year, day, time]) => `timestamp '${year}-${day} ${time}'`),
  C: fc
    .array(
      oneOf(
        ...'YYYY yy IYYY IW ID Q Month MONTH mon Mon MM mm WW Day DY DDD dd D HH24 HH12 HH MI SS MS US FF2 AM pm'.split(
          ' ',
        ),
        ...['FMDD', 'FMMonth', 'FMDay', 'FMHH12', 'FMYY', 'FMMS', 'FMSS', 'FMDDD', 'MM"T"DD', 'YYYYMMDD', 'HH24MISS'],
      ),
      { minLength: 1, maxLength: 4 },
    )
    .map((patterns) => `'${patterns.join('/')}'`),
  W: fc.string({ unit: oneOf('a', 'B', 'é', 'Ж', '1', ' ', '_', "''", '-'), maxLength: 6 }).map((text) => `'${text}'`),
  P: oneOf('year', 'quarter', 'month', 'week', 'day', 'hour', 'second'),
};

// What DuckDB can't vouch for. `::text` compares the scale too.
it.each([
  '($N / $N)::text',
  '($N % $N)::text',
  '($N * $N / $I)::text',
  'sqrt(abs($N))::text',
  'round($N, $I)::text',
  'trunc($N, $I)::text',
  'round($F)::int + ($F)::int',
  '$I / $I',
  'substring($S, $I, $I)',
  'split_part($S, $S, $I)',
  'lpad($S, $I, $S)',
  'concat($I > 0, $S) || concat_ws($S, $I > 0, null::boolean, $I) || ($I > 0)',
  'extract(epoch from $T::timestamptz + $V)::numeric(20,6)',
  'extract(epoch from $T::timestamptz - $T::timestamp)::numeric(20,6)',
  "extract(epoch from date_trunc('$P', $T::timestamptz + interval '1 hour'))::numeric(20,6)",
  "$T::timestamptz at time zone 'America/New_York'",
  '$T::timestamp + $V * $F',
  '$T::timestamp - $V / $I',
  '$V < $V',
  'to_char($D, $C)',
  'initcap($W)',
  "timestamp '2000-01-31' + age($D, $D)",
  'extract(year from age($D, $D))::int * 10000 + extract(month from age($D, $D))::int + extract(day from age($D, $D))::int',
  'extract($P from $T::timestamptz)::numeric(20,6)',
])('agrees with PostgreSQL on %s', async (form) => {
  const pieces = form.split(/\$([A-Z])/).map((piece, place) => (place % 2 ? HOLES[piece] : fc.constant(piece)));
  await fc.assert(
    fc.asyncProperty(fc.tuple(...pieces), async (filled) => {
      const sql = filled.join('');
      const theirs = await client.query(`select (${sql})::text as value`).then(
        ({ rows }) => rows[0].value,
        // Class 22 is an error in the data; any other is a mistake in this test.
        (error) => (error.code?.startsWith('22') ? 'fault' : Promise.reject(error)),
      );
      expect(evaluate(sql)?.replace(/^fault.*/, 'fault')).toBe(theirs);
    }),
    { seed: 11, numRuns: 150 },
  );
});
