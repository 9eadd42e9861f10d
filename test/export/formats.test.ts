import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tableFromIPC } from 'apache-arrow';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EXPORT_COLUMNS } from '../../src/data/invalid-row.js';
import { allRows } from '../../src/databases/database.js';
import { openDuckdb } from '../../src/databases/duckdb/driver.js';
import { exportBatch } from '../../src/export/export-table.js';
import { csvEncoder } from '../../src/formats/csv/csv-encoder.js';
import { csvLine } from '../../src/formats/csv/csv-text.js';
import { jsonLinesEncoder } from '../../src/formats/json/json-lines-encoder.js';
import { AWKWARD, exportRows, invalidRow, invalidRows, scratchFolder, startExport } from './support/rows.js';

const NAMES = EXPORT_COLUMNS.map(({ name }) => name);
const awkwardRows = AWKWARD.map((value, index) =>
  invalidRow(2 ** 33 + index, { INVALID_VALUE: value, SCORE: -index || null }),
);

describe('csvLine', () => {
  test('tells NULL from the empty string, and quotes only what needs it', () => {
    expect(csvLine([null, '', ' a', 'a,b', 'a"b', 'a\nb', 'a\rb'], true)).toBe(',"", a,"a,b","a""b","a\nb","a\rb"\n');
  });

  test.each(['=1+1', '+A1', '-2+3', '@SUM(A1)', '\t=1', '-Infinity', '-1-1'])('escapes the formula %j', (cell) => {
    expect(csvLine([cell], true)).toBe(`'${cell}\n`);
    expect(csvLine([cell], false)).toBe(`${cell}\n`);
  });

  test.each(['-5', '+5', '-19.99', '-.5', '-1e-7', '-', 'a=b'])('leaves %j alone', (cell) => {
    expect(csvLine([cell], true)).toBe(`${cell}\n`);
  });
});

describe('text written from Arrow buffers', () => {
  const unit = fc.constantFrom(...'ab ,"\\\n\r\t\0=+-@.19e', 'é', '😀', '\ud83d', '\ude00', 'plain words');
  const cell = fc.option(fc.string({ unit, maxLength: 7 }), { freq: 4 });
  const row = fc.record({
    RECORD_ID: cell,
    INVALID_VALUE: cell,
    ATTRIBUTE: fc.constantFrom('aa', 'a', 'aaa', '=a', ''),
    SCORE: fc.option(fc.integer()),
    LINE_NUMBER: fc.option(fc.oneof(fc.nat(1000), fc.maxSafeNat())),
    PROCESSING_TIME: fc.constantFrom(new Date(-1), new Date(1738324800123)),
  });
  const batches = fc.array(
    row.map((changes) => invalidRow(1, changes)),
    { minLength: 1, maxLength: 12 },
  );
  const cellsOf = (each) =>
    NAMES.map((name) => (each[name] instanceof Date ? each[name].toISOString() : each[name])).map((value) =>
      typeof value === 'string' ? Buffer.from(value).toString() : value,
    );

  test('equals csvLine', () => {
    const property = fc.property(batches, fc.boolean(), (rows, escaped) => {
      const lines = rows.map((each) =>
        csvLine(
          cellsOf(each).map((value) => value?.toString() ?? null),
          escaped,
        ),
      );
      expect(Buffer.from(csvEncoder(EXPORT_COLUMNS, escaped).encode(exportBatch(rows))).toString()).toBe(
        lines.join(''),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  test('equals JSON.stringify', () => {
    const encoder = jsonLinesEncoder(EXPORT_COLUMNS);
    const property = fc.property(batches, (rows) => {
      const objects = rows.map((each) => Object.fromEntries(cellsOf(each).map((value, at) => [NAMES[at], value])));
      const lines = objects.map((object) => `${JSON.stringify(object)}\n`);
      expect(Buffer.from(encoder.encode(exportBatch(rows))).toString()).toBe(lines.join(''));
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });
});

describe('an Arrow file', () => {
  test('holds the values, the types and the format version', async () => {
    const path = join(scratchFolder(), 'out.arrow');
    await exportRows(path, [...awkwardRows, ...invalidRows(3000)]);
    expect(readFileSync(path, 'latin1')).toMatch(/^ARROW1.*ARROW1$/s);
    const table = tableFromIPC(readFileSync(path));
    expect(table.numRows).toBe(3000 + AWKWARD.length);
    expect(table.schema.metadata.get('rowgate.export.version')).toBe('1');
    expect(String(table.getChild('PROCESSING_TIME')!.type)).toBe('Timestamp<MILLISECOND, UTC>');
    expect([...table.getChild('INVALID_VALUE')!].slice(0, AWKWARD.length)).toEqual(AWKWARD);
    expect(table.get(1)!.toJSON()).toMatchObject({
      PROCESSING_TIME: 1738324800123,
      SCORE: -1,
      RECORD_NUMBER: 2n ** 33n + 1n,
    });
  });

  test('has its columns when there are no rows', async () => {
    const path = join(scratchFolder(), 'out.arrow');
    await exportRows(path, []);
    expect(tableFromIPC(readFileSync(path)).schema.names).toEqual(NAMES);
  });
});

test('DuckDB reads a Parquet export back, whether it has several row groups or none', async () => {
  const path = join(scratchFolder(), 'out.parquet');
  const database = await openDuckdb(':memory:');
  await exportRows(path, [...awkwardRows, ...invalidRows(3000, { EXPLANATION: 'x'.repeat(9000) })]);
  const columns = 'INVALID_VALUE, PROCESSING_TIME, SCORE, RECORD_NUMBER';
  const rows = await allRows(database, `select ${columns} from '${path}'`);
  expect(rows).toHaveLength(3000 + AWKWARD.length);
  expect(rows.slice(0, AWKWARD.length).map(([value]) => value)).toEqual(AWKWARD);
  expect(rows[1]).toEqual(['', '2025-01-31 12:00:00.123+00:00', '-1', '8589934593']);
  expect(await allRows(database, `select num_row_groups from parquet_file_metadata('${path}')`)).toEqual([['2']]);
  await exportRows(path, []);
  expect(await allRows(database, `select ${columns} from '${path}'`)).toEqual([]);
  await database.close();
});

test.each(['csv', 'jsonl', 'arrow', 'parquet'])(
  'the bytes of a .%s file do not depend on when rows arrive',
  async (format) => {
    const [steady, halting] = ['steady', 'halting'].map((name) => join(scratchFolder(), `${name}.${format}`));
    const rows = invalidRows(2500);
    await exportRows(steady, rows);
    const run = await startExport(halting);
    run.push(rows.slice(0, 7));
    await sleep(60);
    run.push(rows.slice(7));
    await run.finish();
    expect(readFileSync(halting).equals(readFileSync(steady))).toBe(true);
  },
);
