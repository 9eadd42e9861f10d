import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TestError } from '../../../src/data/errors.js';
import { FUNCTION_NAMES } from '../../../src/expression/functions/registry.js';
import { childrenOf } from '../../../src/expression/tree.js';
import { DATE_PARTS } from '../../../src/expression/values/date-parts.js';
import { expectAgreement } from './agreement.js';
import { sampleTable } from './sample.js';

const SLOW_ON_PURPOSE = {
  initcap: "its words are Unicode's, and a rule seldom has one",
  md5: "Node's own digest does it, and a rule seldom has one",
};

describe('on ordinary values, kernels settle nearly every row', () => {
  const table = sampleTable(
    {
      i: ['integer', ['1', '2', '3', '17', '250', '-4']],
      big: ['bigint', ['1234567890123456789', '-987654321098765432', '12']],
      d: ['numeric(12,2)', ['19.99', '0.05', '1200.50', '3.00', '7.25']],
      wide: ['numeric(38,18)', ['19.990000000000000000', '1234.123456789012345678']],
      f: ['double precision', ['40.712775897216797', '0.25', '2.675', '1.2345678901234567e-10', '12']],
      s: ['text', ['Zoë Müller', ' ab-12 ', 'user@example.com', 'ПРИВЕТ', '']],
      b: ['boolean', ['true', 'f', '1', 'No']],
      day: ['date', ['2024-02-29', '2025-01-31', '1969-07-20', '9999-12-31']],
      at: ['timestamp', ['2024-02-29 10:20:30', '2025-01-31T23:59:59.123456789Z', '2025-03-30 02:30']],
      z: ['timestamptz', ['2024-02-29 10:20:30+00', '2025-10-26T02:30:00.5+02:00', '2025-06-01 08:00:00']],
      clock: ['time', ['08:40', '23:59:59.5']],
      number: [undefined, ['40.712775897216797', '7', '0.25', '-1e3']],
      other: [undefined, ['-73.98765432109876', '12.5']],
      began: [undefined, ['2024-02-29 10:20:30', '2025-01-31']],
      ended: [undefined, ['2024-03-01T00:00:00', '2025-01-30']],
      ordered: [undefined, ['2024-02-27', '2025-01-31']],
      shipped: [undefined, ['2024-03-01', '2025-02-09']],
      word: [undefined, ['pear', 'Äpfel']],
    },
    { timezone: 'Europe/Prague' },
  );
  const EXPRESSIONS = [
    'i > 1 and (b or not (d is null))',
    ...['=', '<>', '<', '<=', '>', '>='].flatMap((operator) => [`d ${operator} i`, `s ${operator} 'm'`]),
    "i in (1, 17) and f in (0.25) and day in (date '2024-02-29', at::date) and s in ('')",
    'i is distinct from d',
    'coalesce(s, word)',
    'nullif(i, 2)',
    'greatest(i, d, 4)',
    'least(day, at)',
    'case when b then d when i > 2 then i end',
    "case i when 1 then s else 'other' end",
    'i + d - -i * d',
    'i / 2 + i % 3 + d % 2',
    'f + f * 2 - f / 3',
    'd / i <= 6',
    'round(d / 7, 2)',
    'f / (d / 3) < 1',
    'coalesce(d / nullif(i, 2), 0) > 1',
    'big > 0 and big is not null',
    'wide * wide * d > 500',
    'abs(d - i) + sign(d) + floor(d) + ceil(d) + trunc(d, 1) + round(d, -1)',
    'round(f) + round(f, 2) + floor(f) + trunc(f, 1)',
    'sqrt(f) + exp(f) + ln(f) + log10(f) + power(f, 2)',
    'sqrt(d) < 4 and power(d, 2) < 50',
    'cast(f + f as numeric(10, 2))',
    'f::integer + d::integer + b::integer + d::float8',
    'i::text || d::text || day::text || at::text || clock::text || b::text || s::varchar(3)',
    "split_part(i::text || '-7', '-', -1)::integer",
    "concat(s, i, b) || concat_ws('/', s, word, i)",
    "lower(s) || upper(s) || trim(s) || ltrim(s, ' a') || rtrim(s)",
    "lpad(s, 12, '*') || rpad(s, 3) || left(s, 2) || right(s, i) || substring(s, 2, 3) || substring(s, 3)",
    "reverse(s) || replace(s, '-', '') || translate(s, 'ëa', 'e') || repeat(s, 2)",
    "regexp_replace(s, '[^0-9]+|^ ', '', 'g')",
    "length(s) + strpos(s, 'M')",
    "s like left(s, 2) || '%' and s not like '_' || s",
    "starts_with(s, 'Z') or s like '%@%' or s ilike 'п%' or lower(s) ~ '^[a-z]+$'",
    "at + interval '1 month 6 hours' - i * interval '1 day'",
    "z + interval '1 day' > at",
    "at - z < interval '36 hours'",
    "clock + interval '1 hour'",
    'day + i - at::date',
    'at::date + clock',
    'extract(epoch from at - z) / 3600 < 100',
    'extract(day from at - z) + extract(hour from at - z)',
    ...[...DATE_PARTS].flatMap(([name, { truncate }]) => [
      `extract(${name} from z)`,
      ...(truncate ? [`date_trunc('${name}', z)`] : []),
    ]),
    'extract(year from day)',
    'dateadd(month, i, day) < dateadd(hour, -i, at) and date_sub(z, interval 2 day) < began',
    ...['year', 'week', 'day', 'hour'].map((part) => `datediff(${part}, began, z) + date_sub('${part}', at, z)`),
    "age(at, z) < interval '3 months' or extract(year from age(at, ended)) > 0",
    `to_char(z, 'FMMonth DD, YYYY "at" HH12:MI:SS.US pm') || iff(b, s, word)`,
    "(at at time zone 'America/New_York') at time zone 'Asia/Tokyo'",
    'z::date + z::time',
    'number between -2000 and 41',
    'abs(number - other) < 20',
    'number < other',
    'greatest(began, ended)',
    'began <= ended',
    "began >= '2025-01-01' and began::date = ordered",
    "ended - began < interval '1 day'",
    'shipped - ordered <= 3',
    'ordered + 3 <= shipped',
    "word < coalesce(word, 'x')",
  ];

  test.each(EXPRESSIONS)('%s', (text) => {
    expect(expectAgreement(table.bind(text), table.plan, table.records(200), table.records(200))).toBeGreaterThan(0.95);
  });

  test('each function is among those, or is slow on purpose', () => {
    const callsIn = (node) => [...(node.kind === 'call' ? [node.name] : []), ...childrenOf(node).flatMap(callsIn)];
    const covered = new Set(EXPRESSIONS.flatMap((text) => callsIn(table.bind(text))));
    expect(FUNCTION_NAMES.filter((name) => !covered.has(name))).toEqual(Object.keys(SLOW_ON_PURPOSE));
  });
});

const WHOLE = ['0', '1', '-1', '2', '3', '7', '-7', '100', '94906267'];
const HUGE = [
  '9007199254740991',
  '9007199254740993',
  '-9223372036854775808',
  '9223372036854775807',
  '1234567890123456789',
];
const FRACTIONS = [...WHOLE, '0.1', '0.2', '0.30', '0.5', '1.005', '2.675', '-2.5', '1.5', '1e2', ' 4 ', '+3', '0,5'];
const LONG = [
  '0.1234567890123456789',
  '40.712775897216797',
  '0.30000000000000004',
  '2.4999999999999996',
  '1e-200',
  '1e20',
];
const TEXTS = [
  '',
  'a',
  'A',
  ' a ',
  'aa',
  'a,b,,aaa',
  'abcdefghijklmnop,qRstuvwxyz é',
  'É',
  'ßİıǅȿΣ',
  'ạ한',
  '😀a',
  '𐐀',
  '\ud83d',
  '\ude00',
  '\uffff',
  '10',
  '9',
];
const DATES = [
  '2024-02-29',
  '2024-12-30',
  '2021-01-03',
  '2025-03-30',
  '2025-01-31',
  '1969-12-31',
  '0001-01-01',
  '9999-12-31',
  '1 Mar 2024',
];
const TIMESTAMPS = [
  ...[
    '2024-02-29 00:00:00',
    '2025-03-30 02:30',
    '2025-10-26 02:30:00',
    '1969-12-31 23:59:59.999999',
    '9999-12-31 23:59:59',
  ],
  ...[
    '2025-10-26T00:30:00Z',
    '2025-10-25 01:30:00+00',
    '2025-01-31 00:00:00+05:30',
    '2025-01-31T23:00:00.1234567-0800',
  ],
  ...['2255-06-05 23:47:34.740991', '2025-01-31'],
];
const COLUMNS = {
  i: ['bigint', [...WHOLE, ...HUGE, '9223372036854775808', '12345678901234567.5']],
  j: ['smallint', ['0', '1', '-1', '2', '3', '-2', '20']],
  d: ['numeric(12,2)', FRACTIONS],
  n: ['numeric', [...FRACTIONS, ...LONG, ...HUGE]],
  wide: ['numeric(20,16)', [...FRACTIONS, ...LONG, '9999.99999999999999999']],
  f: ['double precision', [...FRACTIONS, ...LONG, 'NaN', 'Infinity', '1e-300', '1e300', '-0']],
  u: [undefined, [...FRACTIONS, ...LONG, '007', 'x', '1,000', '$5']],
  v: [undefined, [...FRACTIONS, 'true', 'NaN', 'pear', '08:40', '10:05:00']],
  x: [undefined, [...DATES, ...TIMESTAMPS, '3']],
  y: [undefined, [...DATES, ...TIMESTAMPS, '23:00']],
  s: ['text', TEXTS],
  w: [undefined, TEXTS],
  short: ['varchar(2)', TEXTS],
  b: ['boolean', ['true', 'false', 't', 'OFF', '1', 'q']],
  day: ['date', [...DATES, '2025-01-31 00:00:00', '2025-01-31 10:00']],
  at: ['timestamp', TIMESTAMPS],
  z: ['timestamptz', TIMESTAMPS],
  clock: ['time', ['00:00', '08:40:05.25', '23:59:59.9999996', '24:00:00', '9:30 PM']],
  span: ['interval', ['1 day', '02:00:00']],
};

const pick = (...options) => fc.constantFrom(...options);
const sql = (pieces, ...holes) =>
  fc.tuple(...holes).map((parts) => pieces.reduce((text, piece, place) => text + parts[place - 1] + piece));
const nested = (...options) => fc.oneof({ maxDepth: 2, depthIdentifier: 'all' }, ...options);
const comparison = pick('=', '<>', '<', '<=', '>', '>=', 'is distinct from');
const part = pick(...DATE_PARTS.keys());

const grammar = fc.letrec((tie) => {
  const [number, text, moment, interval, truth] = ['number', 'text', 'moment', 'interval', 'truth'].map(tie);
  const count = pick('j', 'j', '0', '1', '2', '-1', '5', '40', 'null');
  const needle = fc.oneof(pick('s', 'w', "'a'", "','", "'aa'", "''", "'é😀a'"), text);
  const choices = (value) => [
    sql`${pick('coalesce', 'nullif', 'greatest', 'least')}(${value}, ${value})`,
    sql`(case when ${truth} then ${value} else ${value} end)`,
  ];
  return {
    number: nested(
      pick(
        'i',
        'j',
        'd',
        'n',
        'wide',
        'f',
        'u',
        'v',
        'd',
        'f',
        '0',
        '2',
        '3',
        '0.3',
        '9007199254740992',
        '1e-20',
        'null',
      ),
      { arbitrary: sql`(${number} ${pick('+', '-', '*', '/', '/', '%')} ${number})`, weight: 4 },
      sql`${pick('abs', '-', 'sign', 'round', 'trunc', 'floor', 'ceil', 'sqrt', 'ln', 'log10')}(${number})`,
      sql`${pick('round', 'trunc')}(${number}, ${pick('0', '1', '2', '-1', '14')})`,
      sql`${pick('power(d, 2)', 'power(n, 3)', 'power(f, j)', 'power(j, 0.5)', 'exp(j)', 'exp(d / 3)', 'b::integer', 'x - y')}`,
      sql`(${fc.oneof(number, number, text)})::${pick('numeric', 'numeric(5,2)', 'numeric(30,3)', 'float8', 'integer', 'bigint')}`,
      sql`length(${text})`,
      sql`strpos(${text}, ${needle})`,
      sql`extract(${part} from ${fc.oneof(moment, interval)})`,
      sql`((${moment})::date - day)`,
      ...choices(number),
    ),
    text: nested(
      pick('s', 's', 'w', 'short', "'a'", "'é'", 'null'),
      sql`${pick('lower', 'upper', 'trim', 'ltrim', 'rtrim', 'reverse')}(${text})`,
      sql`${pick('trim', 'ltrim', 'rtrim', 'concat', 'concat_ws')}(${text}, ${needle})`,
      sql`${pick('replace', 'translate', 'concat', 'concat_ws')}(${text}, ${needle}, ${needle})`,
      sql`${pick('left', 'right', 'substring', 'repeat', 'lpad', 'rpad')}(${text}, ${count})`,
      sql`substring(${text}, ${count}, ${count})`,
      sql`${pick('lpad', 'rpad')}(${text}, ${count}, ${needle})`,
      sql`split_part(${text}, ${needle}, ${count})`,
      sql`regexp_replace(${text}, ${pick("'a'", "'a*'", "'[^a-z]+'", "'^ | $'", "'(a|a,b)+$'", "'^'", "'É|$'", "'\\ma'")}, ${pick("''", "'<é>'")}, ${pick("''", "'g'", "'gi'")})`,
      sql`(${text} || ${text})`,
      sql`(${fc.oneof(number, moment, truth, text)})::${pick('text', 'varchar(3)')}`,
      ...choices(text),
    ),
    moment: nested(
      pick('day', 'at', 'z', 'clock', 'x', 'y', "date '2024-03-01'", "timestamptz '2025-10-26 00:30:00Z'"),
      sql`(${moment} ${pick('+', '-')} ${fc.oneof(interval, interval, count)})`,
      sql`(${pick('j + day', 'day + clock', "interval '1 day' + z")})`,
      sql`(${moment})::${pick('date', 'timestamp', 'timestamptz', 'time')}`,
      sql`date_trunc('${part}', ${moment})`,
      sql`dateadd(${pick('year', 'month', 'week', 'day', 'second')}, ${count}, ${moment})`,
      sql`(${moment} at time zone ${pick("'UTC'", "'Europe/Prague'", "'Asia/Kolkata'")})`,
      ...choices(moment),
    ),
    interval: nested(
      pick(
        'span',
        ...['1 day', '36 hours', '-1 month', '14 months 2 days 00:00:01.5'].map((each) => `interval '${each}'`),
      ),
      sql`(${moment} - ${moment})`,
      sql`(${interval} ${pick('+', '-')} ${interval})`,
      sql`(${interval} * ${pick('j', 'd', 'i', 'f')})`,
      sql`-(${interval})`,
      sql`coalesce(${interval}, ${interval})`,
    ),
    truth: nested(
      pick('b', 'j > 0', 'u < v', 'x <= y', 'w > v', 'x + 1 = y', 'x - 2 < y', 'v::boolean', 'j::boolean'),
      ...[number, number, text, moment, interval, truth].map((value) => sql`((${value}) ${comparison} (${value}))`),
      sql`(${fc.oneof(number, text, moment, interval)} is null)`,
      sql`(${number} in (${fc.oneof(pick('1, 0.1, -7, 2.675', '7, null', '9007199254740993, 100'), sql`2, ${number}`)}))`,
      sql`(${text} in (${fc.oneof(pick("'a', ''", "'É', null"), sql`'a', ${text}`)}))`,
      sql`(${pick("day in ('2024-02-29', '9999-12-31')", "at - day in (interval '0', interval '1 day')", 'b in (true, null)')})`,
      sql`(${text} like ${pick("''", "'%'", "'_'", "'%_'")} || ${text} || ${pick("''", "'%'", "'_%a'", "'\\'", "'\\%'")})`,
      sql`(${text} ${pick('like', 'ilike', '~')} ${pick("'a%'", "'_'", "'%é'", "'^a.'")})`,
      sql`starts_with(${text}, ${needle})`,
      sql`((${truth}) ${pick('and', 'or')} not (${truth}))`,
      ...choices(truth),
    ),
  };
});

const RUNS = Number(process.env.KERNEL_RUNS ?? 500);

describe.each([
  { timezone: 'UTC' },
  { timezone: 'Europe/Prague', reading: { thousands: ',' } },
  { timezone: '+05:30', reading: { decimal: ',', dateFormat: 'yyyy-dd-MM' } },
])('with %j, wherever a kernel is sure it gives the exact value', (options) => {
  const table = sampleTable(COLUMNS, options);
  test.each(['number', 'text', 'moment', 'truth'])('of a %s', (kind) => {
    const batches = [0, 100].map((seed) => [table.records(61, seed), table.records(61, seed)]);
    const shares = [];
    const property = fc.property(grammar[kind], fc.constantFrom(0, 1), (text, batch) => {
      const typed = table.bind(text);
      if (typed === undefined || typed.type.kind === 'interval') return;
      try {
        shares.push(expectAgreement(typed, table.plan, ...batches[batch]));
      } catch (error) {
        if (!(error instanceof TestError)) throw error;
      }
    });
    fc.assert(property, { seed: 5, numRuns: RUNS });
    expect(shares.length).toBeGreaterThan(RUNS / 4);
    expect(shares.reduce((sum, share) => sum + share) / shares.length).toBeGreaterThan(0.1);
  });
});
