import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { tableFromIPC } from 'apache-arrow';
import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { describe, expect, it } from 'vitest';
import { inDuckdb } from '../support/duckdb-file.js';
import {
  AUDIT,
  EXPORTED_ROWS,
  expectAppended,
  expectDatabaseKept,
  lasting,
  releasedFiles,
  STORED_TESTS,
} from './released-files.js';

const withoutBigInts = (rows) =>
  JSON.parse(JSON.stringify(rows, (_, value) => (typeof value === 'bigint' ? Number(value) : value)));

describe('an export of version 1', () => {
  it.each(['csv', 'jsonl'])('in %s is appended to, and gives the report its trend', (format) => {
    const { again, read, readCsv } = releasedFiles();
    const file = `v1/invalid.${format}`;
    const rows = () =>
      format === 'csv'
        ? readCsv(file)
        : read(file)
            .trimEnd()
            .split('\n')
            .map((line) => JSON.parse(line));
    const [text, before] = [read(file), rows()];
    again('--export', file, '--write-strategy', 'append', '--report', 'report.html');
    expect(read(file).slice(0, text.length)).toBe(text);
    expectAppended(before, rows());
    expect(read('report.html')).toContain('Invalid rows by run');
  });

  it.each([
    [
      'arrow',
      (bytes) => {
        const table = tableFromIPC(bytes);
        return { schema: [table.schema.fields.map(String), table.schema.metadata], rows: table.toArray() };
      },
    ],
    [
      'parquet',
      async (bytes) => {
        const file = new Uint8Array(bytes).buffer;
        const { schema, key_value_metadata } = parquetMetadata(file);
        return { schema: [schema, key_value_metadata], rows: await parquetReadObjects({ file }) };
      },
    ],
  ])("in %s opens as an input, and has today's schema and rows", async (format, decode) => {
    const { again, path, test, write } = releasedFiles();
    write('rules.yml', 'models: [{ name: invalid, columns: [{ name: RULE_NAME, data_tests: [not_null] }] }]');
    expect(test([`v1/invalid.${format}`, '--rules', 'rules.yml']).summary).toMatchObject({
      status: 'pass',
      tables: [{ records: EXPORTED_ROWS }],
    });
    again('--export', `new.${format}`);
    const [before, now] = await Promise.all(
      ['v1/invalid', 'new'].map((name) => decode(readFileSync(path(`${name}.${format}`)))),
    );
    expect(now.schema).toEqual(before.schema);
    expect(lasting(withoutBigInts(now.rows))).toEqual(lasting(withoutBigInts(before.rows)));
  });

  it.each([[['--keep', '1']], [['--write-strategy', 'replace']]])(
    'in a directory is appended to, and pruned by %j',
    (pruning) => {
      const { again, path, read, readCsv } = releasedFiles();
      const folder = 'v1/history/ATA_INVALID_RECORDS_shop';
      const rows = () => readdirSync(path(folder)).flatMap((name) => readCsv(`${folder}/${name}`));
      const before = rows();
      again('--export', 'v1/history', '--report', 'report.html');
      expectAppended(before, rows());
      expect(read('report.html')).toContain('Invalid rows by run');
      again('--export', 'v1/history', ...pruning);
      expect(lasting(rows())).toEqual(lasting(before));
      expect(rows()[0].PROCESSING_ID).not.toBe(before[0].PROCESSING_ID);
    },
  );

  it('in DuckDB is appended to and replaced, and so are the failures stored there', async () => {
    const files = releasedFiles();
    files.write('quality.duckdb', gunzipSync(readFileSync(files.path('v1/quality.duckdb.gz'))));
    await expectDatabaseKept(files, 'duckdb:quality.duckdb', (sql) => inDuckdb(files.path('quality.duckdb'), sql));
  });
});

describe('stored failures of version 1', () => {
  it('are shown, and stored again as they were', () => {
    const { again, read, run } = releasedFiles();
    const file = `v1/tables/${AUDIT}/sound_total.csv`;
    expect(run(['show', file])).toMatchObject({ status: 0, stdout: read(file) });
    again('--vars', 'stored_as: table', '--store', 'new');
    for (const name of STORED_TESTS)
      expect(read(`new/${AUDIT}/${name}.csv`)).toBe(read(`v1/tables/${AUDIT}/${name}.csv`));
  });

  it.each(STORED_TESTS)('the view %s gives the rows of its table', (name) => {
    const { folder, read, run, write } = releasedFiles();
    const view = `v1/views/${AUDIT}/${name}.view.json`;
    write(view, read(view).replaceAll('/tmp/rowgate-fixtures', folder));
    expect(run(['show', view])).toMatchObject({ status: 0, stdout: read(`v1/tables/${AUDIT}/${name}.csv`) });
  });

  it('views make way for tables', () => {
    const { again, path } = releasedFiles();
    again('--vars', 'stored_as: table', '--store', 'v1/views');
    expect(readdirSync(path(`v1/views/${AUDIT}`))).toEqual(readdirSync(path(`v1/tables/${AUDIT}`)));
  });
});

it('a baseline of version 1 knows every failure, and is recorded again as it was', () => {
  const { read, run } = releasedFiles();
  const [shop, file] = [['shop', '--rules', 'shop'], 'v1/baseline.jsonl'];
  const before = read(file);
  const { status, stdout } = run(['test', ...shop, '--baseline', file, '--prune', '--format', 'json']);
  const total = (count) => JSON.parse(stdout).results.reduce((sum, result) => sum + result[count], 0);
  expect([status, total('known'), total('new'), total('fixed')]).toEqual([0, EXPORTED_ROWS, 0, 0]);
  expect(read(file)).toBe(before);
  expect(run(['baseline', ...shop, '--output', 'new.jsonl']).status).toBe(0);
  expect(read('new.jsonl')).toBe(before);
});

describe('a summary of version 1', () => {
  it('calibrates as a run does', () => {
    const calibrated = (...args) => {
      const { read, run } = releasedFiles();
      expect(run(['calibrate', '--rules', 'shop', ...args]).status).toBe(0);
      return read('shop/schema.yml');
    };
    const rules = calibrated('--from', 'v1/summary.json');
    expect(rules).toContain('error_if: "> 3"');
    expect(rules).toBe(calibrated('shop'));
  });

  it("has no key or figure that today's lacks", () => {
    const { again, read } = releasedFiles();
    again('--results', 'new.json');
    const anyText = (key, value) =>
      ['processing_id', 'message'].includes(key) && value !== null ? expect.any(String) : value;
    const before = JSON.parse(read('v1/summary.json'), anyText);
    expect(JSON.parse(read('new.json'))).toMatchObject({ ...before, notices: expect.any(Array) });
  });
});
