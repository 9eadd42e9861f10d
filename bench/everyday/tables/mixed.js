// Thirty columns: an id, and seven kinds of column in turn. Each kind has a test that its bad value breaks.
import { below, defect, pick, uniform } from '../random.js';
import { between, expression, matches, oneOf } from '../tests.js';
import { SEGMENTS } from './people.js';

const DEFECT_RATE = 0.0005;
const KINDS = [
  {
    type: 'integer',
    good: (stream) => below(stream, 1000),
    bad: '-1',
    test: (name, column) => between(name, column, 0, 1000),
  },
  {
    type: 'decimal(10,2)',
    good: (stream) => `(${uniform(stream)} * 900)::decimal(10,2)`,
    bad: '-1',
    test: (name, column) => between(name, column, 0, 1000),
  },
  {
    type: 'varchar',
    good: (stream) => pick(stream, SEGMENTS),
    bad: "'other'",
    test: (name, column) => oneOf(name, column, SEGMENTS),
  },
  {
    type: 'varchar',
    good: (stream) => `'AB' || (1000 + ${below(stream, 8999)})`,
    bad: "'ab'",
    test: (name, column) => matches(name, column, '^[A-Z]{2}[0-9]{4}$'),
  },
  {
    type: 'date',
    good: (stream) => `date '2020-01-01' + ${below(stream, 2000)}::int`,
    bad: "date '1900-01-01'",
    test: (name, column) => between(name, column, "'2020-01-01'", "'2026-01-01'"),
  },
  {
    type: 'double',
    good: (stream) => `round(${uniform(stream)}, 4)`,
    bad: '7',
    test: (name, column) => between(name, column, 0, 1),
  },
  {
    type: 'boolean',
    good: (stream) => `${uniform(stream)} < 0.5`,
    bad: 'null',
    test: (name, column) => expression(name, column, `${column} or c0 >= 0`),
  },
];

export const MIXED_COLUMNS = Array.from({ length: 29 }, (_, place) => ({
  column: `c${place}`,
  ...KINDS[place % KINDS.length],
}));

const drawn = ({ column, good, bad }, stream) => `
  case
    when ${defect(stream, DEFECT_RATE)} then null
    when ${defect(stream + 50, DEFECT_RATE)} then ${bad}
    else ${good(stream)}
  end as ${column}`;

export const mixed = {
  name: 'mixed',
  columns: { id: 'bigint', ...Object.fromEntries(MIXED_COLUMNS.map(({ column, type }) => [column, type])) },
  select: (rows) => `select i as id, ${MIXED_COLUMNS.map(drawn)} from range(${rows}) numbers(i)`,
};
