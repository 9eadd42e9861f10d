import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { UNTYPED } from '../../../src/data/data-type.js';
import { parseDataType } from '../../../src/data/type-names.js';
import { openQueryEngine } from '../../../src/engine/query/query-engine.js';
import { copyColumnsOut, stageColumn } from '../../../src/engine/staging/stage-column.js';
import { CLOCK, fedBatch, OPTIONS, recordsOf, rowsOf, sqlTest } from './support.js';

const engine = await openQueryEngine(OPTIONS);
afterAll(() => engine.close());

const among = (...texts) => fc.constantFrom(...texts);
const digits = (most) => fc.bigInt(0n, 10n ** BigInt(most)).map(String);
const joined = (...pieces) => fc.tuple(...pieces).map((each) => each.join(''));
const integer = (most) => joined(among('', '', '-'), digits(most));
const decimal = (most, places) => joined(integer(most), among('.', '.0'), digits(places));
const moment = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
const recent = fc.date({ min: new Date('1850-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });
const iso = (from, to) => fc.oneof(moment, recent).map((date) => date.toISOString().slice(from, to));

const CELLS = {
  integer: fc.oneof(integer(3), integer(9), integer(17), integer(25)),
  small: integer(3),
  decimal: fc.oneof(decimal(3, 1), decimal(9, 6), decimal(14, 17), integer(4)),
  money: decimal(4, 1),
  float: fc.double().map(String),
  boolean: among('true', 'false', 'True', 'FALSE', 'tRue'),
  date: iso(0, 10),
  timestamp: fc.oneof(iso(0, 10), iso(0, 19), iso(0, 23)),
  instant: joined(fc.oneof(iso(0, 19), iso(0, 23)), among('Z', '+05:30', '-08:00')),
  time: fc.oneof(iso(11, 16), iso(11, 19), iso(11, 23)),
  text: fc.oneof(fc.string({ maxLength: 40, size: 'max' }), fc.string({ unit: 'binary', maxLength: 14 })),
  uuid: fc.oneof(
    fc.uuid(),
    fc.uuid().map((text) => text.toUpperCase()),
  ),
  interval: among('1 day', '02:30:00', '3 mons'),
};
const ODD = among(
  ...[
    '',
    ' 12 ',
    '007',
    '+5',
    '-0',
    '-0.0',
    '0.',
    '.5',
    '1e3',
    'NaN',
    '-inf',
    '1,5',
    '1.000,5',
    '10,000.00',
    'yes',
    '-',
  ],
  ...['9007199254740993', '9'.repeat(39), '2025-02-30', '0000-01-01', '31 Jan 2025', '2025-03-30 02:30:00', '24:00'],
  ...[
    '8:40',
    '2025-01-31T08:00:60',
    '2025-01-31 08:00:00+15:00',
    'a\0b',
    '\ufffd',
    '\ud800',
    'a long text with \udc00',
  ],
);
const KINDS = [
  ...Object.keys(CELLS).map((cells) => [undefined, cells]),
  ...['smallint', 'integer', 'bigint', 'numeric(38,0)'].map((type) => [type, 'integer']),
  ...['numeric', 'numeric(12,2)', 'numeric(38,9)', 'numeric(38,18)'].map((type) => [type, 'decimal']),
  ...['boolean', 'date', 'timestamp', 'time', 'text', 'uuid', 'interval'].map((type) => [type, type]),
  ...[
    ['bigint', 'small'],
    ['numeric(12,2)', 'money'],
    ['double precision', 'float'],
    ['double precision', 'decimal'],
  ],
  ...[
    ['timestamptz', 'instant'],
    ['timestamptz', 'timestamp'],
    ['varchar(13)', 'text'],
  ],
];

let tables = 0;

/** What queries see of these batches: as any query does, and as one that sorts the column. */
async function seen(column, batches, reading, isExactOnly) {
  const name = `table_${tables++}`;
  engine.createTable(name, [column], { timezone: CLOCK.timezone, ...reading });
  for (const cells of batches) {
    const records = recordsOf(
      [column],
      cells.map((cell) => [cell]),
      { reading },
    );
    const { columns } = copyColumnsOut(new Map([['x', stageColumn(records, 'x', isExactOnly)]]));
    records.release();
    await engine.append(name, { length: cells.length, fields: [], columns });
  }
  const query = (more) => rowsOf(engine, sqlTest(`select row_number() over (), x, typeof(x)${more} from {${name}}`));
  const outcome = (more) => query(more).catch((error) => error.message.replace(name, ''));
  return [await outcome(''), column.type === UNTYPED && (await outcome(', x < x'))];
}

it.each(KINDS)('a column declared as %s, with %s cells, is what the exact reader makes of it', async (type, kind) => {
  const column = { name: 'x', type: type ? parseDataType(type) : UNTYPED };
  const usual = fc.array(fc.option(CELLS[kind], { freq: 8 }), { minLength: 1, maxLength: 40, size: 'max' });
  const readings = among({}, {}, {}, { decimal: ',' }, { thousands: ',' }, { dateFormat: 'YYYY-DD-MM' });
  const property = fc.asyncProperty(
    usual,
    fc.array(ODD, { maxLength: 2 }),
    readings,
    fc.nat(),
    async (some, odd, reading, cut) => {
      const spelled = some.map((cell) =>
        reading.decimal && !/:/.test(cell) ? (cell?.replace('.', ',') ?? null) : cell,
      );
      // Among many usual cells, an odd one does not change how its batch is laid out.
      const cells = [...spelled, ...odd, ...Array(cut % 2 ? 300 : 0).fill(spelled[0])];
      const at = 1 + (cut % cells.length);
      const batches = [cells.slice(0, at), cells.slice(at)].filter((batch) => batch.length > 0);
      expect(await seen(column, batches, reading, false)).toEqual(await seen(column, [cells], reading, true));
    },
  );
  await fc.assert(property, { seed: 13, numRuns: Number(process.env.RUNS ?? 3) });
});

it('makes no string of a plain cell', () => {
  const cells = { bigint: '12', 'numeric(38,18)': '1.5', date: '2025-01-31', text: 'Zoë and a longer tail' };
  const undeclared = [
    '-1.50',
    '2025-01-31',
    '2025-01-31 08:00:00',
    '2025-01-31T08:00:00.5Z',
    '08:15',
    'True',
    'a word',
  ];
  const columns = [
    ...Object.entries(cells).map(([type, cell]) => [parseDataType(type), cell]),
    ...undeclared.map((cell) => [UNTYPED, cell]),
  ];
  for (const [type, cell] of columns) {
    const records = recordsOf([{ name: 'x', type }], Array(1000).fill([cell]));
    const { source } = records.column('x');
    let strings = 0;
    source.text = () => {
      strings++;
      return cell;
    };
    fedBatch(records);
    expect(strings, cell).toBeLessThan(40);
  }
});

it('keeps the rows of a long batch together, and leaves out the malformed ones', async () => {
  const columns = [
    { name: 'n', type: parseDataType('bigint') },
    { name: 'a', type: UNTYPED },
    { name: 'b', type: parseDataType('text') },
  ];
  const rowOf = (_, n) => [
    `${n % 999 === 0 ? 2n ** 60n + BigInt(n) : n}`,
    n % 7 ? `a${n}`.padEnd(n % 30, 'é') : null,
    `${n}`.padEnd(n % 23, n % 501 ? 'b' : '\ufffd'),
  ];
  const rows = Array.from({ length: 5001 }, rowOf);
  const malformed = [0, 2048, 5000];
  engine.createTable('long', columns);
  const given = rows.map((row, n) => (malformed.includes(n) ? [] : row));
  await engine.append('long', fedBatch(recordsOf(columns, given, { malformed: malformed.map((row) => ({ row })) })));
  const read = await rowsOf(engine, sqlTest('select row_number() over (), * from {long}'));
  expect(read.map((row) => row.slice(1))).toEqual(given.filter((row) => row.length > 0));
});
