import fc from 'fast-check';
import { expect } from 'vitest';
import { UNUSUAL } from '../../../src/data/batch.js';
import { formatValue } from '../../../src/data/format-value.js';
import { readValue } from '../../../src/data/read-value.js';
import { Unreadable } from '../../../src/data/value.js';
import { statedSyntax } from '../../../src/formats/csv/syntax.js';
import { decodeNumbers } from '../../../src/formats/decode-numbers.js';
import { createDecoder } from '../../../src/formats/registry.js';
import { textColumn } from '../../../src/formats/text-column.js';

const READINGS = [
  ...[0, 2, 6, 15, 18].map((scale) => ({ kind: 'scaled', scale })),
  ...['float', 'date', 'timestamp', 'instant', 'time', 'boolean'].map((kind) => ({ kind })),
];

const digits = (maxLength) => fc.string({ unit: fc.constantFrom(...'0001259'), maxLength, size: 'max' });
const pair = (max) => fc.nat(max).map((value) => String(value).padStart(2, '0'));
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const maybe = (part) => fc.oneof(fc.constant(''), part);
const date = joined(
  fc.constantFrom('0000', '1684', '1900', '1969', '2000', '2024', '2255', '9999'),
  '-',
  pair(13),
  '-',
  pair(32),
);
const seconds = joined(':', pair(60), maybe(joined('.', digits(10))));
const offset = fc.oneof(
  fc.constant('Z'),
  joined(fc.constantFrom('+', '-'), pair(16), maybe(joined(maybe(fc.constant(':')), pair(60)))),
);
const spelling = fc.oneof(
  joined(fc.constantFrom('', '', '-', '+'), digits(18), maybe(joined('.', digits(5)))),
  joined(fc.constantFrom('', '-'), digits(3), '.', digits(17), maybe(fc.constantFrom('e5', 'E-400', 'e400'))),
  fc.double({ min: -2000, max: 2000, noNaN: true }).map(String),
  joined(fc.constantFrom('', '-'), digits(20), maybe(joined('.', digits(20)))),
  date,
  joined(pair(24), ':', pair(60), maybe(seconds), maybe(offset)),
  joined(date, fc.constantFrom(' ', 'T'), pair(24), ':', pair(60), maybe(seconds), maybe(offset)),
  fc.constantFrom('true', 'FALSE', 'NaN', '9007199254740991', '9007199254740992', '-0', '2024-02-29', '1900-02-29'),
);
const damaged = fc
  .tuple(spelling, fc.nat(30), fc.constantFrom(...' -.:/x"é\0'))
  .map(([text, at, mark]) => text.slice(0, at) + mark + text.slice(at + 1));

const mixed = fc.array(fc.oneof(spelling, spelling, damaged), { minLength: 1, maxLength: 30, size: 'max' });
/** As a database writes a column, so that runs of cells are read together. */
const regular = fc.constantFrom(0, 2, 6).chain((places) => {
  const cell = fc
    .tuple(fc.nat(10 ** 8), fc.nat(7))
    .map(([units, cut]) => (Math.floor(units / 10 ** cut) / 10 ** places).toFixed(places));
  const slip = fc
    .tuple(cell, fc.nat(8), fc.constantFrom('', ...' -./:0é'))
    .map(([text, at, mark]) => text.slice(0, at) + mark + text.slice(at + 1));
  return fc.array(fc.oneof({ arbitrary: cell, weight: 15 }, { arbitrary: slip, weight: 1 }), {
    minLength: 8,
    maxLength: 60,
    size: 'max',
  });
});

/** As a program prints floats: short, with a sign and places that differ from cell to cell. */
const printed = fc.array(
  fc.oneof(
    { arbitrary: joined(maybe(fc.constant('-')), fc.nat(999).map(String), maybe(joined('.', digits(4)))), weight: 20 },
    { arbitrary: fc.string({ unit: fc.constantFrom(...'-.01 '), maxLength: 9 }), weight: 3 },
  ),
  { minLength: 8, maxLength: 60, size: 'max' },
);

/** Runs of one form, with now and then a cell that has a wrong character. */
const runsOf = (cell) => {
  const slip = fc
    .tuple(cell, fc.nat(26), fc.constantFrom('', ...' -./:0369Té'))
    .map(([text, at, mark]) => text.slice(0, at) + mark + text.slice(at + 1));
  const cells = fc.oneof({ arbitrary: cell, weight: 9 }, { arbitrary: slip, weight: 1 });
  return fc.array(cells, { minLength: 12, maxLength: 60, size: 'max' });
};
const evenly = (least, most) => fc.noBias(fc.integer({ min: least, max: most }));
const iso = (size) => evenly(-62135596800, 253402300799).map((at) => new Date(at * 1000).toISOString().slice(0, size));
const longFloat = fc
  .tuple(fc.constantFrom(1, -1), evenly(0, 2 ** 52), evenly(0, 20))
  .map(([sign, whole, places]) => (sign * whole) / 7 / 10 ** places);
const runs = fc.oneof(
  runsOf(iso(10)),
  runsOf(iso(19).map((text) => text.replace('T', ' '))),
  runsOf(joined(iso(19), maybe(joined('.', digits(10))), maybe(offset))),
  runsOf(longFloat.map(String)),
  runsOf(joined(maybe(fc.constant('-')), digits(12), '.', digits(14))),
);

export const cellLists = fc.oneof(mixed, regular, printed, runs, runs);

function exactNumber(text, { kind, scale }) {
  const value = readValue(text, { kind: kind === 'scaled' ? 'decimal' : kind }, { timezone: 'Asia/Tokyo' });
  if (value instanceof Unreadable) return value;
  if (kind !== 'scaled') return Number(value.micros ?? value);
  const [whole, fraction = ''] = formatValue(value, 'UTC').split('.');
  const scaled = Number(BigInt(whole + fraction.padEnd(scale, '0').slice(0, scale)));
  return /^0*$/.test(fraction.slice(scale)) && Number.isSafeInteger(scaled) ? scaled : 'inexact';
}

const specOf = (padded) => ({
  format: 'csv' as const,
  name: 'input',
  recordBytes: 2 ** 24,
  syntax: { ...statedSyntax({}), padded },
  names: ['first', 'quoted', 'last'],
  spareFields: 0,
  nullValues: [],
  keepQuotedEmpty: false,
});
const loans = [];
const decoders = [await createDecoder(specOf(false)), await createDecoder(specOf(true))];

/** Every way of decoding the cells gives the same numbers, and none that the exact reader would not. */
export function expectExactNumbers(cells) {
  const spans = textColumn(cells.map((cell) => cell || null)).spans();
  const quoted = (cell) => `"${cell.replaceAll('"', '""')}"`;
  const plain = (cell) => (cell.startsWith('"') ? quoted(cell) : cell);
  const batches = [',', ', '].map((gap, index) => {
    const lines = cells.map((cell) => `${[plain(cell), quoted(cell), plain(cell)].join(gap)}\r\n`);
    loans[index]?.return();
    loans[index] = decoders[index].batches(Buffer.from(lines.join('')), 1);
    return loans[index].next().value;
  });
  for (const reading of READINGS) {
    const { values, unusualCount } = decodeNumbers(spans, cells.length, reading);
    const exact = cells.map((cell, row) => {
      if (cell === '') return Number.NaN;
      return values[row] === UNUSUAL ? UNUSUAL : exactNumber(cell, reading);
    });
    expect([reading, [...values]]).toEqual([reading, exact]);
    expect(unusualCount).toBe(exact.filter((value) => value === UNUSUAL).length);
    const scanned = batches.flatMap((batch) => batch.columnNames().map((name) => batch.column(name).numbers(reading)));
    const differs = (found) =>
      found.unusualCount !== unusualCount || found.values.some((value, row) => !Object.is(value, values[row]));
    expect([reading, scanned.find(differs)]).toEqual([reading, undefined]);
    if (reading.scale !== 0 || unusualCount > 0) continue;
    const areStandard = cells.every((cell, row) => cell === '' || cell === String(values[row]));
    if (!areStandard) expect(scanned.filter((found) => found.areStandard)).toEqual([]);
  }
}
