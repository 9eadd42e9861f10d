import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { starterRules } from '../../src/authoring/init/starter-rules.js';
import { runTests } from '../../src/index.js';
import { scratch } from '../support/cli.js';
import { query } from '../support/query.js';

/** The lines `id` and `1` as the zstd command writes them, with a checksum. */
const FRAME = Buffer.from('28b52ffd045829000069640a310aed80b572', 'hex');
const SKIPPED = Buffer.from('502a4d1802000000ffff', 'hex');
const RULES = `models: [${['a', 'b'].map((name) => `{ name: ${name}, columns: [{ name: id, data_tests: [not_null] }] }`)}]`;

const zip = (files, level: 0 | 6 = 6) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])), { level }),
  );

function folderWith(files = {}) {
  const folder = scratch({ 'rules.yml': RULES, ...files });
  const run = async (inputs, options = {}) =>
    (await runTests({ rules: folder.path('rules.yml'), inputs, threads: 1, ...options })).summary;
  const piped = (bytes) => run(['a=-'], { stdin: Readable.from([bytes.subarray(0, 3), bytes.subarray(3)]) });
  return { ...folder, run, piped };
}

const records = ({ tables }) => Object.fromEntries(tables.map(({ name, records }) => [name, records]));

test('Zstandard is read from a file and a pipe, in any number of frames and beyond its window', async () => {
  const { run, piped, path } = folderWith({ 'in/a/1.csv.zst': Buffer.concat([SKIPPED, FRAME, SKIPPED, FRAME]) });
  expect(records(await run([path('in')]))).toEqual({ a: 3 });
  const rows = 'select i as id, repeat(md5((i % 3000)::text), 10) as text from range(40000) rows(i)';
  await query(':memory:', `copy (${rows}) to '${path('a.csv.zst')}'; copy (${rows}) to '${path('a.csv')}'`);
  await run([path('a.csv.zst')], { valid: path('copy.csv') });
  expect(readFileSync(path('copy.csv')).equals(readFileSync(path('a.csv')))).toBe(true);
  expect(records(await piped(FRAME))).toEqual({ a: 1 });
});

test('no cut or changed byte of Zstandard or a zip gives other records', async () => {
  const { piped } = folderWith();
  const stored = zip({ 'a.csv': 'id\n1\n' }, 0);
  const changed = (bytes) => Buffer.from(bytes.toString('latin1').replace('id\n1', 'id\n2'), 'latin1');
  const cuts = Array.from({ length: FRAME.length - 1 }, (_, at) => Buffer.concat([FRAME, FRAME.subarray(0, at + 1)]));
  for (const bytes of [
    ...cuts,
    changed(FRAME),
    Buffer.concat([FRAME, Buffer.from('more')]),
    changed(stored),
    stored.subarray(0, -9),
  ])
    await expect(piped(bytes)).rejects.toThrow('truncated or corrupt');
});

test.each([
  [
    'export.zip',
    { 'x/a.csv': 'id\n1\n', 'b/k=1/p.jsonl': '{"id":1}', 'b/k=2/p.csv.gz': gzipSync('id\n2\n') },
    { a: 1, b: 2 },
  ],
  [
    'a.zip',
    { '1.csv': 'id\n1\n', '2.csv.zst': FRAME, '__MACOSX/._1.csv': '\0', 'README.md': 'Hello', _SUCCESS: '' },
    { a: 2 },
  ],
  ['b.csv.zip', { 'data.txt': 'id\n1\n' }, { b: 1 }],
])('the files in %s go to the tables that they or it are named for', async (name, files, expected) => {
  const { run, path } = folderWith({ [name]: zip(files) });
  const summary = await run([path(name)]);
  expect([records(summary), summary.status, summary.notices]).toEqual([expected, 'pass', []]);
  await expect(run([path(name)], { valid: path(name), select: [Object.keys(expected)[0]] })).rejects.toThrow(/input/);
});

test('no file of a zip is passed over in silence', async () => {
  const both = zip({ 'a.csv': 'id\n1\n', 'c.csv': 'id\n1\n' });
  const { run, piped, path } = folderWith({
    'both.zip': both,
    'in/a.zip': zip({ '1.csv': 'id\n1\n', '2.dat': 'id\n\n' }),
    'in/b/1.zip': both.subarray(0, -9),
  });
  expect((await run([path('both.zip')])).notices.join()).toMatch(/Not read.*both\.zip.c\.csv/);
  expect(records(await run([`b=${path('both.zip/c.csv')}`]))).toEqual({ b: 1 });
  expect((await run([path('in')])).results.map(({ message }) => message)).toEqual([
    expect.stringContaining('2.dat'),
    expect.stringContaining('truncated or corrupt'),
  ]);
  await expect(piped(both)).rejects.toThrow('a zip of several files');
  expect(records(await piped(zip({ 'x.jsonl': '{"id":1}' })))).toEqual({ a: 1 });
  expect(await starterRules({ inputs: [path('both.zip')] })).toMatch(/- name: a\n.*- name: c\n/s);
});
