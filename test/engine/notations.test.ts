import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UNUSUAL } from '../../src/data/batch.js';
import { inferValue, readValue } from '../../src/data/read-value.js';
import { Unreadable } from '../../src/data/value.js';
import { CellReader } from '../../src/engine/records/cell-reader.js';
import { toNumber } from '../../src/engine/records/number-reading.js';
import { textColumn } from '../../src/formats/text-column.js';
import { withArena } from '../../src/wasm/arena.js';

const DATES = [
  [
    undefined,
    ['2024-02-29 10:20:30 UTC', '2024-2-9 1:05 pm', '29.02.2024', '1.2.2024 10:20', '2024/02/29T10:20:30.25+01:00'],
  ],
  [
    undefined,
    ['20240229', '20240229 23:59', '29-Feb-2024', '3 September 2024 12:00AM', 'May 3, 2024', '1. 2. 2024', '2024.1.2'],
  ],
  ['%m/%d/%Y %I:%M:%S %p', ['02/29/2024 12:20:30 AM', '1/2/2024 01:02:03 pm', '01/02/2024', '2024-01-02 10:20:30']],
  ['dd/MM/yy', ['29/02/24', '01/02/69 10:20:30.123', '2024-01-02']],
  ['yyyyMMddHHmmss', ['20240229102030', '20240229']],
  ['yyyy-dd-MM', ['2024-02-03', '2024-29-02 10:20']],
  [
    'yyyy/MM/dd HH:mm:ss.SSS XXX',
    ['2024/02/03 10:20:30.123 +02:00', '2024/02/03 10:20:30.123456000 GMT', '2024-02-03'],
  ],
  ['EEE, d MMM yyyy HH:mm Z', ['Thu, 29 Feb 2024 10:20 -0530', 'friday, 1 march 2024 0:00 Z']],
  ['HH:mm dd.MM.yyyy', ['10:20 01.02.2024']],
  ['MM.yyyy', ['02.2024', '2.2024 10:20']],
  ['%Y年%m月%d日', ['2024年2月29日']],
  ['%s', ['1709202030', '86400', '0', '2024-02-03']],
  ['epoch_millis', ['1709202030123', '86400000', '0', '2024-02-03']],
  ['excel_serial', ['45351', '45351.5', '45351,430902777778', '61', '2024-02-03']],
].map(([dateFormat, cells]) => [{ dateFormat }, cells, ['date', 'timestamp', 'instant']]);
const NUMBERS = [
  [{ thousands: ',' }, ['1,234', '-12,345,678.50', '999.25', '+1,000.0e2']],
  [{ thousands: '.' }, ['1.234', '-12.345.678,50', '999,25']],
  [{ thousands: ' ', decimal: ',' }, ['1 234', '12 345 678,5']],
  [{ thousands: "'" }, ["1'234.5"]],
  [
    { currency: '$', accounting: true, thousands: ',' },
    ['$1,234.50', '-$5', '$ -5', '($4.25)', '$ (4.25)', '4.25-', '7'],
  ],
  [{ currency: '€', percent: true, thousands: '.' }, ['1.234,50\u00a0€', '-3,10 €', '12,5%', '300 %', '€0']],
  [{ currency: 'EUR', percent: true, accounting: true }, ['EUR 5', '5EUR', '(2.5%)', '1e2 EUR-']],
].map(([options, cells]) => [options, cells, ['float', 'decimal', 'integer']]);

function onCells(cells, options, use, isJsonLiteral) {
  const source = Object.assign(Object.create(textColumn(cells)), { isJsonLiteral });
  const parseOptions = { timezone: 'Europe/Prague', ...options };
  return withArena((arena) =>
    use(new CellReader(source, cells.length, parseOptions, { scale: 0 }, arena), parseOptions),
  );
}

test.each([...DATES, ...NUMBERS])('the kernels read %j: %j', (options, cells, [, kind]) => {
  expect(onCells(cells, options, (reader) => reader.read({ kind }).left)).toEqual([]);
});

test.each([...DATES, ...NUMBERS])(
  'and they agree with the exact reader on slips in %j: %j',
  (options, samples, kinds) => {
    const edit = fc.tuple(fc.nat(32), fc.nat(2), fc.constantFrom('', '', ...'0123469 .,-/:+TZapm$%()', ' 10:20', '00'));
    const cell = fc
      .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 2 }))
      .map(([sample, edits]) =>
        edits.reduce((text, [at, cut, mark]) => text.slice(0, at) + mark + text.slice(at + cut), sample),
      );
    const cells = fc.sample(cell, { seed: 1, numRuns: Number(process.env.KERNEL_RUNS ?? 2000) });
    onCells(cells, options, (reader, parseOptions) => {
      const expectExact = ({ values, scale }, exact) => {
        const isWrong = (text, row) => {
          const value = values[row] === UNUSUAL ? undefined : exact(text);
          return value !== undefined && (value instanceof Unreadable || toNumber(value, scale) !== values[row]);
        };
        expect(cells.filter(isWrong)).toEqual([]);
      };
      for (const kind of kinds)
        expectExact(reader.read({ kind }).vector, (text) => readValue(text, { kind }, parseOptions));
      for (const [spelling, ...allowed] of [
        ['date', 'date'],
        ['timestamp', 'date', 'timestamp'],
        ['instant', 'instant'],
      ]) {
        expectExact(reader.spelling(spelling), (text) => {
          const value = inferValue(text, parseOptions);
          return allowed.includes(value.kind) ? value : new Unreadable('');
        });
      }
    });
  },
);

test("JSON's own numbers have no thousands separator", () => {
  const values = onCells(
    ['1.500', '1.500'],
    { thousands: '.' },
    (reader) => [...reader.read({ kind: 'float' }).vector.values],
    (row) => row === 0,
  );
  expect(values).toEqual([UNUSUAL, 1500]);
});
