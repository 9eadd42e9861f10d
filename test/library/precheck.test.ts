import { execFileSync } from 'node:child_process';
import { from } from 'rxjs';
import { describe, expect, it, vi } from 'vitest';
import { CompiledSchema } from '../../src/config/json-schema/compiled-schema.js';
import { js, Program } from '../../src/data/code.js';
import { asJson } from '../../src/engine/checks/json-schema/documents.js';
import { Run } from '../../src/engine/state/run.js';
import { compileRegex } from '../../src/expression/pattern/pattern.js';
import { objectBatch } from '../../src/formats/objects/object-batch.js';
import * as rowgate from '../../src/index.js';
import { PLAIN_TIMESTAMP } from '../../src/library/precheck/plain-values.js';
import { compilePrecheck } from '../../src/library/precheck/precheck.js';
import { schemaPrecheck } from '../../src/library/precheck/schema-code.js';
import { isAmong, matches } from '../../src/library/precheck/text-code.js';
import { planStream } from '../../src/library/stream-plan.js';
import { seeded } from '../causes/generated-orders.js';
import { randomJson, toJson } from '../engine/checks/json-schema/random-schemas.js';

const { acceptedRange, acceptedValues, defineRules, expressionIsTrue, matchesRegex, notNull } = rowgate;
const ROUNDS = Number(process.env.FUZZ_RUNS ?? 1);

function chance(seed) {
  const random = seeded(seed);
  return { random, pick: (items) => items[Math.floor(random() * items.length)] };
}

const wrapped = (value) => ({ toJSON: () => value });
const ODD = [
  ...[
    null,
    null,
    undefined,
    Number.NaN,
    -0,
    Number.POSITIVE_INFINITY,
    5e-324,
    1e21,
    1e300,
    2 ** 53,
    -(2 ** 31),
    2 ** 31,
  ],
  ...[
    0.1 + 0.2,
    1.005,
    2.675,
    -0.125,
    999.995,
    99999999.995,
    1 / 3,
    7n,
    2n ** 70n,
    true,
    false,
    '',
    ' 7 ',
    '007',
    '1.50',
  ],
  ...[
    '1,5',
    '1.500',
    '1e3',
    '9007199254740993',
    'NaN',
    'yes',
    'é😀',
    '\ud800',
    'ß',
    '\ta ',
    '13/01/2024',
    '01/13/2024',
  ],
  ...['2024-04-31', '2024-02-30T00:00:00', '2024-01-00', '2024-01-01T10:60:00', '2024-01-01T10:00:00+02:60'],
  ...['2023-02-29', '2024-13-01', '0000-01-01', '9999-12-31', '9999-12-31 23:59:59.999999', '2024-01-01T24:00:00'],
  ...[
    '2024-01-01 10:60:00',
    '2024-01-01T10:00:00.',
    '2024-01-01T10:00:00.1234567',
    '2024-01-01T10:00:00+16:00',
    '2024-1a-01',
  ],
  ...['2025-03-30 02:30:00', '2025-10-26T02:30:00', '1684-01-01T00:00:00.5Z', '2024-02-29T00:00:00-03:30', '25:00:00'],
  ...[new Date(Number.NaN), new Date(-1), new Date(8e15), new Date('1850-06-01'), new Date('2024-02-28T23:00:00Z')],
  ...[[], [1], { a: 1 }, wrapped('12.5'), wrapped(null), () => 1, Symbol('s'), new Uint8Array(2), new Map()],
];
const MOMENTS = [
  '2024-02-29 10:20:30',
  '2025-01-31T23:59:59.25Z',
  '2025-06-01T08:00:00+02',
  new Date(1.7e12),
  '2024-03-01',
];

/** By name: the declared type, and ordinary values. */
const COLUMNS = {
  i: ['integer', [1, 2, 3, 17, -4, 0, 250n, '12']],
  big: ['bigint', [12, 4e15, -9e15, 5n]],
  d: ['numeric(10,2)', [19.99, 0.05, 1200.5, 3, -7.25, '12.50', 0, 59.97]],
  wide: ['numeric(38,18)', [19.99, 0.000001, 2]],
  free: ['numeric', [1.5, 2.25, 3, 1e-7]],
  f: ['double precision', [40.712775897216794, 0.25, -2.675, 12, 0]],
  s: ['text', ['Zoë', ' ab-12 ', 'user@example.com', '', 'AB', 'ab']],
  short: ['varchar(2)', ['a', 'ab', '😀😀']],
  id: ['uuid', ['123e4567-e89b-12d3-a456-426614174000', '123E4567E89B12D3A456426614174000']],
  b: ['boolean', [true, false]],
  day: ['date', ['2024-02-29', '2025-01-31', '1969-07-20', '2024-03-01']],
  at: ['timestamp', MOMENTS],
  z: ['timestamptz', MOMENTS],
  clock: ['time', ['08:40:00', '23:59:59.5']],
  n: [undefined, [7, 0.25, -1000, 19.99, '3', 0]],
  m: [undefined, [7, 12.5, 3]],
  began: [undefined, MOMENTS],
  ended: [undefined, MOMENTS],
  word: [undefined, ['pear', 'Äpfel', 'ab']],
};

const NUMBERS = [
  'i',
  'big',
  'd',
  'wide',
  'free',
  'f',
  'n',
  'm',
  '0',
  '3',
  '19.99',
  '0.5',
  '1.00000000000000000001',
  'null',
];
const GRAMMAR = {
  N: [
    NUMBERS,
    ...['(N + N)', '(N - N)', '(N * N)', '(N / N)', '(N % N)', '(- N)', 'abs(N)', 'sign(N)', 'floor(N)', 'ceil(N)'],
    ...['trunc(N)', 'round(N)', 'round(N, 2)', 'coalesce(N, N)', 'nullif(N, N)', 'greatest(N, N)', 'length(S)'],
    ...['strpos(S, S)', '(case when B then N else N end)', 'N::integer', 'N::numeric', 'N::numeric(4,1)', 'N::float'],
    ...['year', 'month', 'day', 'dow', 'isodow', 'hour', 'minute', 'week'].map((part) => `extract(${part} from T)`),
    '(day - T::date)',
  ],
  S: [
    ['s', 'short', 'id', 'word', 'n', "'ab'", "''", "'AB'"],
    ...['lower(S)', 'upper(S)', 'trim(S)', 'ltrim(S)', 'rtrim(S)', '(S || S)', 'left(S, i)', 'right(S, 2)', 'N::text'],
    ...['substring(S, 2, 1)', 'substring(S, 2)', 'coalesce(S, S)', "replace(S, 'a', 'b')", 'S::varchar(1)'],
  ],
  T: [
    ['day', 'at', 'z', 'began', 'ended', "'2024-03-01'", "timestamp '2024-02-29 10:20:30'", 'current_date'],
    ...["(T + interval '1 day')", "(T - interval '90 minutes')", "(T + interval '1 month')", '(day + i)', 'T::date'],
    ...['T::timestamp', 'T::timestamptz', 'coalesce(T, T)', "date_trunc('day', T)"],
  ],
  B: [
    ['b', 'i > 2', 's is null', 'n is not null', 'at is not null', 'day is not null', 'z is null', 'd is not null'],
    ...['=', '<>', '<', '<=', '>', '>=', 'is distinct from'].flatMap((is) =>
      ['N', 'N', 'S', 'T'].map((x) => `(${x} ${is} ${x})`),
    ),
    ...[
      '(B and B)',
      '(B or B)',
      '(not B)',
      '(N in (3, 19.99, 0))',
      '(N not in (7, null))',
      "(S in ('ab', '7'))",
      "(S in ('ab', 'AB', '7', 'pear', 'user@sample.c.om'))",
    ],
    ...[
      "(T in ('2024-03-01'))",
      "(S like 'a%')",
      "(S ilike '%b')",
      "(S ~ '^[a-z]+@?')",
      'starts_with(S, S)',
      '(N is null)',
    ],
    ...["(T - T < interval '1 day')", "(clock < '12:00')", '(word::boolean)', '(n::boolean)', '(N between N and N)'],
  ],
};

function expressionOf(symbol, depth, pick) {
  const [leaves, ...forms] = GRAMMAR[symbol];
  if (depth <= 0) return pick(leaves);
  return pick(forms).replaceAll(/\b[NSTB]\b/g, (inner) => expressionOf(inner, depth - pick([1, 2, 3]), pick));
}

/** Mostly ordinary, but a field may be odd, absent, inherited, hidden, a getter or spelled in capitals. */
function recordOf(columns, oddness, { random, pick }) {
  const inherited = {};
  const record = {};
  for (const [name, [, usual]] of Object.entries(columns)) {
    const value = random() < oddness ? pick(ODD) : pick(usual);
    const way = random() < oddness / 2 ? pick(['absent', 'inherited', 'hidden', 'getter', 'capitals']) : 'own';
    if (way === 'absent') continue;
    Object.defineProperty(way === 'inherited' ? inherited : record, way === 'capitals' ? name.toUpperCase() : name, {
      enumerable: way !== 'hidden',
      ...(way === 'getter' ? { get: () => value } : { value, writable: true }),
    });
  }
  return Object.keys(inherited).length > 0 ? Object.setPrototypeOf(record, inherited) : record;
}

function rulesOf(columns, tests) {
  const typed = Object.entries(columns).flatMap(([name, [type]]) => (type ? [[name, type]] : []));
  return defineRules({ table: 't', columns: Object.fromEntries(typed), tests });
}

/** Expects the engine to agree on each record that the precheck passes. Counts those, and the valid ones. */
function expectAgreement(rules, records, options = {}) {
  const { suite, tests, header, settings } = planStream(rules, options, false);
  const run = new Run(suite, tests, new Map([['t', header]]), settings);
  const table = run.table('t');
  table.beginPart({ ...header, firstLine: 1 });
  const counts = { valid: 0, passed: 0 };
  const precheck = compilePrecheck(run, table, { hasKeysAtHand: () => false });
  for (const record of precheck.coversAll ? records : []) {
    const passes = precheck.doubts(record) === 0;
    const passed = precheck.takeSummary();
    const { failures, checks, sightings } = table.evaluate(objectBatch([record], settings.clock));
    const isValid = failures.length === 0 && checks.every(({ error }) => error === undefined);
    counts.valid += isValid;
    counts.passed += passes;
    if (!passes) continue;
    const isCounted = table.checks.every(
      ({ spec, index }) => checks[index].evaluated === 1 - passed.skippedBy(spec.test),
    );
    if (!isValid || !isCounted || sightings.length > 0)
      expect({ record, options, tests: tests.map(({ explanation }) => explanation) }).toBe('a suspect');
  }
  run.release();
  return counts;
}

describe('the precheck', () => {
  it('passes only what the engine passes, and nearly all of that', () => {
    const total = { valid: 0, passed: 0 };
    for (let seed = 1; seed <= 400 * ROUNDS; seed++) {
      const dice = chance(seed);
      const { pick } = dice;
      const [condition, where] = [expressionOf('B', pick([1, 2, 3, 4]), pick), expressionOf('B', pick([0, 1]), pick)];
      const config = { nullFails: pick([true, false]), ...(seed % 4 === 0 && { where }) };
      const text = `${condition} ${config.where}`;
      const columns = Object.fromEntries(
        Object.entries(COLUMNS).filter(([name]) => RegExp(`\\b${name}\\b`).test(text)),
      );
      const records = Array.from({ length: 24 }, () => recordOf(columns, pick([0, 0.5]), dice));
      // With both a condition and its opposite, a wrong answer either way passes a record.
      for (const expression of [condition, `not ${condition}`]) {
        const rules = rulesOf(columns, [
          expressionIsTrue(expression, { ...config, explanation: `${expression} / ${text}` }),
        ]);
        rules.tables[0].reading =
          seed % 7 === 0 ? pick([{ decimal: ',' }, { thousands: '.' }, { dateFormat: 'dd/MM/yyyy' }]) : {};
        const { valid, passed } = expectAgreement(rules, records, { timezone: pick(['UTC', 'Europe/Prague']) });
        total.valid += valid;
        total.passed += passed;
      }
    }
    expect(total.valid).toBeGreaterThan(3000);
    expect(total.passed / total.valid).toBeGreaterThan(0.9);
  });

  it.each(Object.keys(COLUMNS))('reads every odd value of %s as the engine does', (name) => {
    const records = [...ODD, ...COLUMNS[name][1]].map((value) => ({ [name]: value }));
    for (const test of [notNull(name), expressionIsTrue(`${name} <= ${name}`)])
      expect(expectAgreement(rulesOf({ [name]: COLUMNS[name] }, [test]), records).passed).toBeGreaterThan(1);
  });

  const TEXTS = [
    '"',
    "'",
    '\\',
    '\u2028',
    '\u2029',
    '\n',
    '`$' + '{x}`',
    '*/',
    '"]);throw 1;//',
    '__proto__',
    'constructor',
    'a.b.c',
  ];
  it.each(TEXTS)('keeps %j as text, in a name and in a constant', (text) => {
    const [name, constant] = [`"${text.replaceAll('"', '""')}"`, `'${text.replaceAll("'", "''")}'`];
    const columns = Object.fromEntries([[text, ['text', [text, text, 'other']]]]);
    const dice = chance(1);
    const records = [...Array.from({ length: 60 }, () => recordOf(columns, 0.4, dice)), {}, { a: { b: { c: text } } }];
    const rules = rulesOf(columns, [expressionIsTrue(`${name} = ${constant}`, { nullFails: true })]);
    expect(expectAgreement(rules, records).passed).toBeGreaterThan(10);
  });

  it('follows a path as the engine does', () => {
    const inner = [1, 5, null, undefined, 'x', [], () => 1];
    const records = inner.flatMap((c) =>
      inner.flatMap((other) => [
        { a: { b: { c } }, 'a.b': { c: other } },
        { a: { b: { c }, 'b.c': other } },
        { a: { B: { c } }, 'a.b.c': other },
        { a: { b: c }, A: other },
      ]),
    );
    const rules = rulesOf({}, [acceptedRange('a.b.c', { min: 2 })]);
    expect(expectAgreement(rules, records).passed).toBeGreaterThan(50);
  });

  it('passes only what Ajv finds valid, and nearly all of that', () => {
    const total = { valid: 0, passed: 0 };
    for (let seed = 1; seed <= 40 * ROUNDS; seed++) {
      const { bundle, record, pick, below } = randomJson(seed);
      const source = bundle();
      const schema = new CompiledSchema(source);
      const passes = schemaPrecheck(schema);
      const holds = (test) => {
        try {
          return test();
        } catch {
          return false;
        }
      };
      for (let round = 0; round < 60; round++) {
        const given = JSON.parse(toJson(record()), (key, value) => (key && below(12) === 0 ? pick(ODD) : value));
        if (below(20) === 0) given.c = given;
        if (below(10) === 0) Object.setPrototypeOf(given, { a: 1 });
        if (below(10) === 0) Object.defineProperty(given, pick([...Object.keys(given), 'b']), { enumerable: false });
        const passed = holds(() => passes(given));
        schema.numbers.forget();
        const valid = holds(() => schema.errorsOf(asJson(given, schema.numbers)).size === 0);
        if (passed && !valid) expect({ given, schema: toJson(source) }).toBe('a suspect');
        total.valid += valid;
        total.passed += passed;
      }
    }
    expect(total.passed / total.valid).toBeGreaterThan(0.95);
  });
});

function generate(codeOf) {
  const program = new Program();
  return program.evaluate(js`(value) => ${codeOf(js`value`, program)}`);
}

it.each([
  ['their lengths', ['a', 'bb', 'ccc']],
  ['their first letters', ['ax', 'bx', 'cx']],
  ['their last letters', ['ax', 'ay', 'bx']],
  ['their middles', ['axa', 'aya', 'aza']],
])('a list of texts that differ in %s holds only those', (_, items) => {
  const has = generate((value, program) => isAmong(value, items, program));
  const others = ['', 'b', 'ab', 'by', 'aaa', 'cccc', 1, true];
  expect([...items, ...others].filter(has)).toEqual(items);
});

describe('a native pattern', () => {
  it('matches only what its pattern does, and all of that in ASCII', () => {
    const { pick } = chance(1);
    const atom = (depth) =>
      pick(['a', 'b', '.', '[^a]', '\\w', 'é', '(a$)', ...(depth ? [`(${some(depth - 1)}|${some(depth - 1)})`] : [])]);
    const some = (depth) =>
      Array.from({ length: pick([1, 2]) }, () => atom(depth) + pick(['', '', '*', '+', '?', '{2}'])).join('');
    let compared = 0;
    for (let round = 0; round < 300 * ROUNDS; round++) {
      const pattern = compileRegex(pick(['', '^', '^']) + some(1) + pick(['', '$']), pick(['', 'i']));
      const native = pattern.native();
      const generated = generate((text, program) => matches(text, pattern, program));
      for (let texts = 0; native && texts < 20; texts++, compared++) {
        const text = Array.from({ length: pick([0, 1, 2, 4]) }, () => pick(['a', 'a', 'b', 'A', '\n', 'é', '😀'])).join(
          '',
        );
        if (native.regExp.test(text) || !/[é😀]/u.test(text)) expect(native.regExp.test(text)).toBe(pattern.test(text));
        expect(generated(text)).toBe(pattern.test(text));
      }
    }
    expect(compared).toBeGreaterThan(1000);
  });

  it.each([
    ['^[a-z]+@[a-z]+[.][a-z]{2,}$', 4096],
    ['^[a-z.]+@[a-z.]+[.][a-z]{2,}$', 256],
    ['^(a+)+$', undefined],
    ['^(a|a)*$', undefined],
    ['^(a*)*$', undefined],
    ['.*.*.*.*x', undefined],
  ])('limits the texts on which %s may backtrack', (pattern, longest) => {
    expect(compileRegex(pattern, '').native()?.longest).toBe(longest);
  });
});

describe('with and without generated code', () => {
  const { i, d, s, at, n, word, began, ended } = COLUMNS;
  const columns = { i, d, s, at, n, word, began, ended };
  const ROW_TESTS = [
    notNull('i'),
    acceptedValues('word', word[1], { where: 'i > 1' }),
    acceptedRange('d', { min: -10, failCalc: 'sum(i)' }),
    matchesRegex('s', '^.{0,16}$', { where: 'n > 0', severity: 'warn' }),
    expressionIsTrue('began <= ended or ended <= began'),
    expressionIsTrue('at < current_timestamp'),
    rowgate.relationships('i', { to: 'parents', field: 'id' }),
  ];
  const SUITES = {
    rows: ROW_TESTS,
    // More tests than there are bits for their doubts.
    many: [
      ...ROW_TESTS,
      ...Array.from({ length: 40 }, (_, at) =>
        expressionIsTrue(`key <> ${at * 100}`, { name: `not_${at}`, ...(at % 3 === 0 && { where: 'n > 0' }) }),
      ),
    ],
    misspelt: [...ROW_TESTS, acceptedValues('wort', ['a'])],
    keys: [...ROW_TESTS, rowgate.unique('key'), rowgate.custom('odd', ({ i }) => i !== 0)],
    table: [
      ...ROW_TESTS,
      rowgate.dbtTest('dbt_expectations.expect_column_sum_to_be_between', { column_name: 'd', max_value: 1 }),
    ],
  };
  const references = { parents: [1, 2, 3, 17, -4, 0, 250, 12] };
  const dice = chance(2);
  const records = Array.from({ length: 5000 }, (_, row) =>
    row % 997 === 996 ? row : Object.assign(recordOf(columns, 0.01, dice), { key: row % 4900 }),
  );
  const timeless = (value) => JSON.stringify(value, (key, each) => (/^processing_/i.test(key) ? undefined : each));

  async function expectSame(work) {
    const generated = await work();
    const forbidden = vi.spyOn(Program.prototype, 'evaluate').mockReturnValue(undefined);
    try {
      expect(generated).toEqual(await work());
      expect(forbidden).toHaveBeenCalled();
    } finally {
      forbidden.mockRestore();
    }
  }

  it.each(Object.keys(SUITES).flatMap((name) => [[name], [name, 700]]))(
    'validate gives the same of %s, in windows of %s',
    (name, window) =>
      expectSame(async () => {
        const seen = [];
        const check = rowgate.validate(rulesOf(columns, SUITES[name]), {
          references,
          window,
          onResult: (summary) => seen.push(timeless(summary)),
        });
        await from(records)
          .pipe(check)
          .forEach((row) => void seen.push(timeless(row)));
        return [seen, check.counters()];
      }),
  );

  const verdictOf = ({ valid, failures, errors }) => JSON.stringify([valid, failures, errors]);

  it.each(['many', 'misspelt', 'keys'])('the gate gives the same of %s', (name) =>
    expectSame(async () => {
      const seen = [];
      for await (const each of rowgate.gateRecords(rulesOf(columns, SUITES[name]), records, { references }))
        seen.push(verdictOf(each));
      return seen;
    }),
  );

  it.each(['rows', 'many', 'misspelt', 'keys'])('recordChecker gives the same of %s', (name) =>
    expectSame(() => {
      const check = rowgate.recordChecker(rulesOf(columns, SUITES[name]), { references, exclude: 'test_name:unique' });
      return records.slice(0, 1000).map((record) => verdictOf(check(record)));
    }),
  );

  it('the gate holds back the very record on which a schema throws', async () => {
    const validate = (value) => {
      if (value.id === 2500) throw new Error('down');
      return { value };
    };
    const rules = defineRules({ table: 't', schema: { '~standard': { version: 1, vendor: 'own', validate } } });
    const held = [];
    const numbered = Array.from({ length: 4000 }, (_, id) => ({ id }));
    for await (const { valid, record } of rowgate.gateRecords(rules, numbered)) if (!valid) held.push(record.id);
    expect(held).toEqual([2500]);
  });

  it('a JSON Schema runs no getter that JSON leaves out', async () => {
    class Order {
      get total() {
        return Object.defineProperty(this, 'total', { value: 5, enumerable: true }).total;
      }
    }
    const orders = Array.from({ length: 2000 }, () => new Order());
    const rules = defineRules({ table: 't', schema: { type: 'object', required: ['total'] } });
    let rows = 0;
    await from(orders)
      .pipe(rowgate.validate(rules))
      .forEach(() => void rows++);
    expect([rows, orders.flatMap(Object.keys)]).toEqual([2000, []]);
  });

  it('recordChecker follows the clock', () => {
    vi.useFakeTimers({ now: 0, toFake: ['Date'] });
    const check = rowgate.recordChecker(rulesOf({ z: COLUMNS.z }, [expressionIsTrue('z > current_timestamp')]));
    const validNow = () => Array.from({ length: 50 }, () => check({ z: new Date(5000) }).valid);
    const before = validNow();
    vi.setSystemTime(6000);
    const after = validNow();
    vi.useRealTimers();
    expect([new Set(before), new Set(after)]).toEqual([new Set([true]), new Set([false])]);
  });

  it('works where Node forbids it', () => {
    const script = `
      import { from } from 'rxjs';
      import { defineRules, notNull, recordChecker, validate } from './dist/library/index.js';
      const rules = defineRules({ table: 't', tests: [notNull('a')] });
      const records = Array.from({ length: 3000 }, (_, row) => ({ a: row === 2500 ? null : row }));
      await from(records).pipe(validate(rules)).forEach((row) => console.log(row.RECORD_NUMBER));
      console.log(records.map(recordChecker(rules)).findIndex(({ valid }) => !valid));`;
    const flags = ['--disallow-code-generation-from-strings', '--input-type=module'];
    expect(execFileSync(process.execPath, [...flags, '-e', script], { encoding: 'utf8' })).toBe('2501\n2500\n');
  });
});

it('takes for a plain timestamp every day and hour that there is, but the 29th of February', () => {
  const two = (number) => String(number).padStart(2, '0');
  for (let first = 0; first < 100; first++) {
    expect(PLAIN_TIMESTAMP.test(`2025-01-01 ${two(first)}:00:00`)).toBe(first < 24);
    const days = Array.from({ length: 100 }, (_, day) => day).filter((day) =>
      PLAIN_TIMESTAMP.test(`2025-${two(first)}-${two(day)}T00:00:00`),
    );
    const length = first >= 1 && first <= 12 ? new Date(Date.UTC(2025, first, 0)).getUTCDate() : 0;
    expect(days).toEqual(Array.from({ length }, (_, day) => day + 1));
  }
});
