import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readExportHistory } from '../../src/export/export-history.js';
import { lastDurable, spawnExporter } from './support/child.js';
import {
  AWKWARD,
  exportRows,
  invalidRow,
  invalidRows,
  OPTIONS,
  readDirectoryTable,
  scratchFolder,
  sequence,
  startExport,
} from './support/rows.js';

const idsByFile = (directory: string) =>
  readDirectoryTable(directory).map((rows) => rows.map((row) => row.PROCESSING_ID));
const run = (id: string, changes = {}) => invalidRows(1, { PROCESSING_ID: id, ...changes });

test('each run adds a file, even with no rows', async () => {
  const directory = join(scratchFolder(), 'exports');
  for (const rows of [run('a'), [], run('c')]) await exportRows(directory, rows);
  expect(idsByFile(directory)).toEqual([['a'], [], ['c']]);
});

test("keep removes only this configuration's oldest runs", async () => {
  const directory = scratchFolder();
  await exportRows(directory, run('other', { CONFIGURATION_ID: 'other' }), { configurationId: 'other' });
  writeFileSync(join(directory, 'ATA_INVALID_RECORDS_shop', 'notes.csv'), 'PROCESSING_ID\nmine\n');
  for (const id of 'abc') await exportRows(directory, run(id), { keep: 2 });
  expect(idsByFile(directory)).toEqual([['other'], ['b'], ['c'], ['mine']]);
});

test('replace removes the rows of the tables tested, and leaves the others byte for byte', async () => {
  const [directory, reference] = [scratchFolder(), scratchFolder()];
  const customers = AWKWARD.map((value, index) => invalidRow(index, { TABLE_NAME: 'customers', INVALID_VALUE: value }));
  const skipped = invalidRow(1, { TABLE_NAME: null, RULE_NAME: 'skipped' });
  await exportRows(directory, [...customers.flatMap((row) => [row, invalidRow(1)]), skipped]);
  await exportRows(directory, run('gone', { TABLE_NAME: null, RULE_NAME: 'singular' }));
  await exportRows(directory, run('new'), { strategy: 'replace', rules: ['singular'] });
  await exportRows(join(reference, 'kept.csv'), [...customers, skipped]);

  const folder = join(directory, 'ATA_INVALID_RECORDS_shop');
  const [first, ...others] = readdirSync(folder).sort();
  expect(readFileSync(join(folder, first), 'utf8')).toBe(readFileSync(join(reference, 'kept.csv'), 'utf8'));
  expect(others).toHaveLength(1);
  expect(idsByFile(directory)[1]).toEqual(['new']);
});

test('of several runs that replace at once, one remains', async () => {
  const directory = scratchFolder();
  await Promise.all([...'abcd'].map((id) => exportRows(directory, run(id), { strategy: 'replace' })));
  expect(idsByFile(directory).flat()).toHaveLength(1);
});

test("a name can't lead outside the directory", async () => {
  const folder = scratchFolder();
  await exportRows(join(folder, 'exports'), [], { name: '/../../up' });
  expect(readdirSync(folder)).toEqual(['exports']);
  expect(readdirSync(join(folder, 'exports'))).toEqual(['ATA_INVALID_RECORDS_%2F..%2F..%2Fup']);
});

test('a killed run that would have replaced leaves the earlier one', async () => {
  const destination = scratchFolder();
  await exportRows(destination, run('a'));
  await spawnExporter({ destination, rows: 5000, stall: true, options: { strategy: 'replace' } }).killAfter('stalled');
  expect(idsByFile(destination)).toEqual([['a']]);
});

test('an endless stream commits as it goes, with a file for each window', async () => {
  const directory = scratchFolder();
  const stream = await startExport(directory, { endless: true });
  stream.push(run('a'));
  await stream.sink.durable();
  expect(idsByFile(directory)).toEqual([['a']]);
  stream.push([...run('a'), ...run('b')]);
  await stream.finish();
  expect(idsByFile(directory)).toEqual([['a', 'a'], ['b']]);
});

test('what an endless stream called durable survives SIGKILL, once and in order', async () => {
  const destination = scratchFolder();
  const child = spawnExporter({ destination, rows: 1e9, options: { endless: true } });
  const { stderr } = await child.killAfter('durable 15000');
  const parts = readDirectoryTable(destination);
  const numbers = parts.flat().map((row) => Number(row.RECORD_NUMBER));
  expect(parts.length).toBeGreaterThan(1);
  expect(numbers.length).toBeGreaterThanOrEqual(lastDurable(stderr));
  expect(numbers).toEqual(sequence(numbers.length));
});

test.each(['table', 'out.csv', 'out.jsonl'])('the history of %s counts rows by run and rule', async (name) => {
  const destination = join(scratchFolder(), name);
  expect(await readExportHistory(destination, OPTIONS)).toEqual([]);
  const [earlier, later] = [new Date('2025-01-01T00:00:00Z'), new Date('2025-01-02T00:00:00Z')];
  const append = (rows) => exportRows(destination, rows, { strategy: 'append' });
  await append(invalidRows(3, { PROCESSING_ID: 'z', PROCESSING_TIME: earlier, RULE_NAME: 'r' }));
  await append([...run('a', { PROCESSING_TIME: later, RULE_NAME: 's' }), ...run('x', { CONFIGURATION_ID: 'other' })]);
  expect(await readExportHistory(destination, OPTIONS)).toEqual([
    { processingId: 'z', time: earlier, rule: 'r', rows: 3 },
    { processingId: 'a', time: later, rule: 's', rows: 1 },
  ]);
});

test('replace keeps rows whole in a file that a spreadsheet has saved again', async () => {
  const directory = scratchFolder();
  await exportRows(directory, [...run('kept', { TABLE_NAME: 'customers' }), ...run('gone')]);
  const folder = join(directory, 'ATA_INVALID_RECORDS_shop');
  const path = join(folder, readdirSync(folder)[0]);
  const lines = `\uFEFF${readFileSync(path, 'utf8')}`.split('\n');
  writeFileSync(path, lines.join('\r\n'));
  await exportRows(directory, [], { strategy: 'replace' });
  expect(readFileSync(path, 'utf8')).toBe(`${lines[0]}\r\n${lines[1]}\r\n`);
});
