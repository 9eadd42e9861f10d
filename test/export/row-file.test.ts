import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tableFromIPC } from 'apache-arrow';
import { parquetReadObjects } from 'hyparquet';
import { expect, test } from 'vitest';
import { INTEGER, TEXT, UNTYPED } from '../../src/data/data-type.js';
import { openRowFile } from '../../src/export/row-file.js';
import { scratchFolder } from './support/rows.js';

const COLUMNS = [
  { name: 'line', type: UNTYPED },
  { name: 'note', type: TEXT },
  { name: 'line', type: INTEGER },
];
const OBJECTS = [
  { line: '007', note: '=A1', line_2: 2n },
  { line: null, note: '', line_2: null },
];

async function written(format: string) {
  const path = join(scratchFolder(), `rows.${format}`);
  const file = await openRowFile(path, COLUMNS, { escapeFormulas: true });
  file.write([
    ['007', '=A1', '2'],
    [null, '', null],
  ]);
  await file.commit();
  return readFileSync(path);
}

test('writes each format, and keeps repeated names apart where they must be', async () => {
  expect(String(await written('csv'))).toBe('line,note,line\n007,\'=A1,2\n,"",\n');
  expect(String(await written('jsonl'))).toBe(
    '{"line":"007","note":"=A1","line_2":2}\n{"line":null,"note":"","line_2":null}\n',
  );
  expect(
    tableFromIPC(await written('arrow'))
      .toArray()
      .map((row) => row.toJSON()),
  ).toEqual(OBJECTS);
  expect(await parquetReadObjects({ file: new Uint8Array(await written('parquet')).buffer })).toEqual(OBJECTS);
});

test('refuses to alter an integer, and then publishes nothing', async () => {
  const folder = scratchFolder();
  const file = await openRowFile(join(folder, 'rows.jsonl'), COLUMNS, { escapeFormulas: true });
  file.write([[null, null, '9007199254740993']]);
  await expect(file.commit()).rejects.toThrow(/can't be written exactly/);
  expect(readdirSync(folder)).toEqual([]);
});
