import fc from 'fast-check';
import { expect, it } from 'vitest';
import { civilFromMicros, microsFromCivil } from '../../src/data/calendar.js';
import { valueKey } from '../../src/data/compare-values.js';
import { formatValue } from '../../src/data/format-value.js';
import { inferValue, readValue } from '../../src/data/read-value.js';
import { instantToLocal, localToInstant } from '../../src/data/time-zone.js';
import { parseDataType } from '../../src/data/type-names.js';
import { Unreadable } from '../../src/data/value.js';

const PROPERTIES = 4;
const milliseconds = (Number(process.env.FUZZ_SECONDS ?? 0) * 1000) / PROPERTIES;

function fuzz(name, property) {
  const check = () => {
    const deadline = Date.now() + milliseconds;
    let seed = 0;
    do fc.assert(property, { seed: seed++, numRuns: 600 });
    while (Date.now() < deadline);
  };
  it(name, check, milliseconds + 60_000);
}

const UTC = { timezone: 'UTC' };
const TYPES = 'integer hugeint numeric numeric(6,2) double boolean uuid date time timestamp timestamptz interval'
  .split(' ')
  .map((name) => parseDataType(name));
const zones = fc.constantFrom('UTC', 'Europe/Prague', 'America/Denver', 'Australia/Lord_Howe', 'Pacific/Apia');
const spellings = fc.record({
  timezone: zones,
  decimal: fc.constantFrom(undefined, undefined, ','),
  thousands: fc.constantFrom(undefined, undefined, '.', ' '),
  dateFormat: fc.constantFrom(undefined, undefined, '%d/%m/%y %H:%M', 'yyyyMMdd', '%s'),
});

const SAMPLES = [
  '-12.50',
  '1.234,5',
  '1e10',
  '2024-02-29T23:59:59.5+02:00',
  '31 Jan 2025',
  '1/2/25 9:30',
  '2 days 3:00',
];
const scraps = fc.constantFrom('', ...'0123456789.,-+/: eTZ\u00a0😀', '999', '60', '2025', 'PM', 'NaN', 'years');
const mutated = fc
  .tuple(fc.constantFrom(...SAMPLES), fc.array(fc.tuple(fc.nat(30), fc.nat(3), scraps), { maxLength: 3 }))
  .map(([sample, edits]) =>
    edits.reduce((text, [at, cut, scrap]) => text.slice(0, at) + scrap + text.slice(at + cut), sample),
  );
const texts = fc.oneof(mutated, mutated, fc.string({ unit: scraps }), fc.string({ unit: 'binary' }));
const dates = fc.date({ min: new Date('0002-01-01'), max: new Date('9998-12-31'), noInvalidDate: true });

fuzz(
  'any text is unreadable, or a value that its standard spelling gives back',
  fc.property(texts, spellings, (text, spelling) => {
    expect(inferValue(text, spelling)).not.toBeInstanceOf(Unreadable);
    for (const type of TYPES) {
      const value = readValue(text, type, spelling);
      if (value instanceof Unreadable) continue;
      expect(valueKey(readValue(formatValue(value, spelling.timezone), type, UTC))).toBe(valueKey(value));
    }
  }),
);

fuzz(
  'a number read exactly is the one that JavaScript reads',
  fc.property(fc.oneof(texts, fc.double({ noNaN: true, noDefaultInfinity: true }).map(String)), (text) => {
    const value = readValue(text, { kind: 'decimal' }, UTC);
    if (value instanceof Unreadable) expect(text).not.toMatch(/^-?\d+(\.\d+)?(e[+-]?\d{1,3})?$/);
    else expect(Number(value) + 0).toBe(Number(text) + 0);
  }),
);

fuzz(
  'the calendar agrees with Date',
  fc.property(dates, (date) => {
    const micros = BigInt(date.getTime()) * 1000n;
    const civil = civilFromMicros(micros);
    expect([civil.year, civil.month - 1, civil.day]).toEqual([
      date.getUTCFullYear(),
      date.getUTCMonth(),
      date.getUTCDate(),
    ]);
    expect(microsFromCivil(civil)).toBe(micros);
    expect(readValue(date.toISOString(), { kind: 'instant' }, UTC).micros).toBe(micros);
  }),
);

const formats = new Map();

fuzz(
  'zones agree with Intl',
  fc.property(fc.integer({ min: -2_000_000, max: 2_500_000 }), zones, (quarterHours, timeZone) => {
    if (!formats.has(timeZone)) {
      formats.set(timeZone, new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' }));
    }
    const local = instantToLocal(BigInt(quarterHours) * 900_000_000n, timeZone);
    expect(local).toBe(
      readValue(formats.get(timeZone).format(quarterHours * 900_000), { kind: 'timestamp' }, UTC).micros,
    );
    expect(instantToLocal(localToInstant(local, timeZone), timeZone)).toBe(local);
  }),
);

it('finishes on very long text', () => {
  for (const text of [`${'1'.repeat(200_000)}x`, `1${' '.repeat(200_000)}x`, `${'1,'.repeat(100_000)}$$`]) {
    for (const type of TYPES) expect(readValue(text, type, UTC)).toBeInstanceOf(Unreadable);
  }
});

it('seconds since 1970 never lead to before the year 1', () => {
  const read = (text) => readValue(text, { kind: 'timestamp' }, { ...UTC, dateFormat: '%s' });
  expect(read('-89999998603')).toBeInstanceOf(Unreadable);
  expect(formatValue(read('-86400'), 'UTC')).toBe('1969-12-31 00:00:00');
});

it('an interval beyond 64 bits of microseconds is unreadable, as in PostgreSQL', () => {
  expect(readValue('89992025260472', { kind: 'interval' }, UTC).reason).toContain('too long');
});
