import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TEXT } from '../../src/data/data-type.js';
import type { Store } from '../../src/export/destination.js';
import { openStore } from '../../src/export/open-store.js';
import { readView } from '../../src/export/view-file.js';
import { readCsv, scratchFolder, sequence } from './support/rows.js';

const TARGET = { schema: 'audit', table: 'unique_id' };
const COLUMNS = [
  { name: 'id', type: TEXT },
  { name: 'note', type: TEXT },
];

async function storing<T>(root: string, action: (store: Store) => T) {
  const store = await openStore(root, { escapeFormulas: true });
  const result = action(store);
  await store.commit();
  return result;
}

test('a table appears at the commit, and a passing test empties it', async () => {
  const root = scratchFolder();
  const path = join(root, 'audit', 'unique_id.csv');
  await storing(root, (store) => {
    const table = store.table(TARGET, COLUMNS);
    table.write([
      ['007', null],
      ['=A1', ''],
    ]);
    expect(table.location).toEqual({ kind: 'table', ...TARGET, path });
    expect(existsSync(path)).toBe(false);
  });
  expect(readFileSync(path, 'utf8')).toBe('id,note\n007,\n\'=A1,""\n');
  await storing(root, (store) => store.table(TARGET, COLUMNS));
  expect(readFileSync(path, 'utf8')).toBe('id,note\n');
});

test('a discarded table and an aborted run leave the earlier table', async () => {
  const root = scratchFolder();
  await storing(root, (store) => store.table(TARGET, COLUMNS).write([['1', 'a']]));
  await storing(root, (store) => store.table(TARGET, COLUMNS).discard());
  const aborted = await openStore(root, { escapeFormulas: true });
  aborted.view(TARGET, {});
  await aborted.abort();
  expect(readdirSync(join(root, 'audit'))).toEqual(['unique_id.csv']);
  expect(readCsv(join(root, 'audit', 'unique_id.csv'))).toEqual([{ id: '1', note: 'a' }]);
});

test('a view replaces a table of its name, and the reverse', async () => {
  const root = scratchFolder();
  await storing(root, (store) => store.table(TARGET, COLUMNS));
  const { path } = await storing(root, (store) => store.view(TARGET, { test: 'unique_id' }));
  expect(readdirSync(join(root, 'audit'))).toEqual(['unique_id.view.json']);
  expect(await readView(path!)).toEqual({ test: 'unique_id' });
  await storing(root, (store) => store.table(TARGET, COLUMNS));
  expect(readdirSync(join(root, 'audit'))).toEqual(['unique_id.csv']);
});

test.each([
  ['{"format":"rowgate-view","version":2}', /version 2/],
  ['null', /not a view/],
  ['{', /Can't read the view/],
])('the view %s is refused', async (text, message) => {
  const path = join(scratchFolder(), 'x.view.json');
  writeFileSync(path, text);
  await expect(readView(path)).rejects.toThrow(message);
});

test("names can't lead outside the store, and different names stay apart", async () => {
  const folder = scratchFolder();
  const names = ['../../up', '/etc/x', '..', 'a/b', 'a%2Fb', 'a\\b', 'a\0b', '100%'];
  await storing(join(folder, 'store'), (store) => names.map((table) => store.table({ schema: '..', table }, COLUMNS)));
  expect(readdirSync(folder)).toEqual(['store']);
  expect(readdirSync(join(folder, 'store', '%2E.'))).toHaveLength(names.length);
  await expect(
    storing(folder, (store) => store.table({ schema: 'a', table: 'x'.repeat(300) }, COLUMNS)),
  ).rejects.toThrow(/1 to 240 bytes/);
});

test.runIf(existsSync('/proc/self/fd'))('hundreds of tables hold no descriptors', async () => {
  const root = scratchFolder();
  await storing(root, (store) => {
    const before = readdirSync('/proc/self/fd').length;
    const tables = sequence(300).map((number) => store.table({ schema: 'audit', table: `t${number}` }, COLUMNS));
    for (const round of sequence(10)) for (const table of tables) table.write([[String(round), 'x'.repeat(1000)]]);
    expect(readdirSync('/proc/self/fd').length).toBeLessThan(before + 5);
  });
  expect(readCsv(join(root, 'audit', 't300.csv')).map(({ id }) => Number(id))).toEqual(sequence(10));
});
