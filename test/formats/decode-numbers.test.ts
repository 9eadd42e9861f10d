import fc from 'fast-check';
import { expect, it } from 'vitest';
import { UNUSUAL } from '../../src/data/batch.js';
import { decodeNumbers } from '../../src/formats/decode-numbers.js';
import { textColumn } from '../../src/formats/text-column.js';
import { cellLists, expectExactNumbers } from './csv/exact-numbers.js';
import { spanTexts } from './csv/reading.js';

it('never disagrees with the exact reader, in WebAssembly or JavaScript', () => {
  fc.assert(fc.property(cellLists, expectExactNumbers), { seed: 1, numRuns: 900 });
});

it.each([
  [{ kind: 'scaled', scale: 2 }, ['19.99', '-7', '1.500', '1.005', null], [1999, -700, 150, UNUSUAL, Number.NaN]],
  [{ kind: 'scaled', scale: 0 }, ['9007199254740991', '9007199254740993'], [2 ** 53 - 1, UNUSUAL]],
  [{ kind: 'float' }, ['0.1', '0.30000000000000004', '1e3', 'NaN'], [0.1, 0.1 + 0.2, 1000, UNUSUAL]],
  [{ kind: 'date' }, ['1970-01-02', '2024-02-29', '2025-02-29'], [86_400e6, Date.UTC(2024, 1, 29) * 1000, UNUSUAL]],
  [{ kind: 'timestamp' }, ['1970-01-01 00:01', '1969-12-31T23:59:59.5', '1970-01-01T00:00Z'], [60e6, -5e5, UNUSUAL]],
  [{ kind: 'instant' }, ['1970-01-01T01:00:00+01:00', '1970-01-01 00:00:00'], [0, UNUSUAL]],
  [{ kind: 'boolean' }, ['true', 'False', 'maybe'], [1, 0, UNUSUAL]],
])('reads the standard spellings as %j', (reading, cells, values) => {
  expect([...decodeNumbers(textColumn(cells).spans(), cells.length, reading).values]).toEqual(values);
});

it.each([[['a', null, '', 'bc']], [['é', null, '😀', 'x']]])('gives the spans of the text column %j', (cells) => {
  expect(spanTexts(textColumn(cells).spans(), cells.length)).toEqual(cells);
});

it('gives the nearest double to a long numeral', () => {
  const numeral = fc.oneof(
    fc.double({ min: 1e-25, max: 1e25, noNaN: true }).map(String),
    fc
      .tuple(fc.bigInt(1n, 10n ** 24n), fc.integer({ min: -40, max: 20 }))
      .map(([digits, power]) => `${digits}e${power}`),
    // Halfway between two doubles, and a hair to either side.
    fc.tuple(fc.bigInt(2n ** 52n, 2n ** 53n), fc.constantFrom('5', '4999', '5000001')).map((parts) => parts.join('.')),
  );
  const cells = fc.sample(fc.noBias(numeral), { seed: 3, numRuns: 30_000 });
  const { values, unusualCount } = decodeNumbers(textColumn(cells).spans(), cells.length, { kind: 'float' });
  expect(cells.filter((cell, row) => values[row] !== UNUSUAL && values[row] !== Number(cell))).toEqual([]);
  expect(unusualCount).toBeLessThan(cells.length * 0.4);
});
