import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shortHash } from '../../src/export/files/short-hash.js';
import { openExport } from '../../src/export/open-export.js';
import { spawnExporter } from './support/child.js';
import { exportRows, invalidRows, OPTIONS, readCsv, scratchFolder, sequence, startExport } from './support/rows.js';

function earlierExport(name = 'out.csv') {
  const folder = scratchFolder();
  const path = join(folder, name);
  writeFileSync(path, 'earlier');
  const expectUntouched = () => {
    expect(readFileSync(path, 'utf8')).toBe('earlier');
    expect(readdirSync(folder)).toEqual([name]);
  };
  return { folder, path, expectUntouched };
}

describe('publishing a file', () => {
  test('makes its folders, and writes the header of a run with no failures', async () => {
    const path = join(scratchFolder(), 'a', 'b', 'out.csv');
    await exportRows(path, []);
    expect(readFileSync(path, 'utf8')).toMatch(/^TABLE_PATH,PROCESSING_TIME,.*,LINE_NUMBER\n$/);
  });

  test('shows nothing until the run completes', async () => {
    const { path } = earlierExport();
    const run = await startExport(path);
    run.push(invalidRows(5000));
    expect(readFileSync(path, 'utf8')).toBe('earlier');
    await run.finish();
    expect(readCsv(path).map((row) => Number(row.RECORD_NUMBER))).toEqual(sequence(5000));
  });

  test('keeps a link a link, and a private file private', async () => {
    const { folder, path } = earlierExport();
    chmodSync(path, 0o600);
    symlinkSync(path, join(folder, 'link.csv'));
    await exportRows(join(folder, 'link.csv'), invalidRows(1));
    expect(lstatSync(join(folder, 'link.csv')).isSymbolicLink()).toBe(true);
    expect(readCsv(path)).toHaveLength(1);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test('publishes nothing after an error or an unsubscription', async () => {
    const { path, expectUntouched } = earlierExport();
    const failing = await startExport(path);
    failing.push(invalidRows(5000));
    failing.source.error(new Error('unreadable'));
    expect((await failing.outcome)?.message).toBe('unreadable');
    expectUntouched();

    const left = await startExport(path);
    left.push(invalidRows(5000));
    left.subscription.unsubscribe();
    expect(left.source.observed).toBe(false);
    expectUntouched();
  });

  test('leaves the earlier file whole after SIGKILL, and the next run clears up', async () => {
    const { folder, path } = earlierExport();
    await spawnExporter({ destination: path, rows: 10_000, stall: true }).killAfter('stalled');
    expect(readFileSync(path, 'utf8')).toBe('earlier');
    expect(readdirSync(folder)).toHaveLength(2);
    await exportRows(path, []);
    expect(readdirSync(folder)).toEqual(['out.csv']);
  });

  test.each(['out.csv', 'out.parquet'])('leaves the earlier %s whole when space runs out', async (name) => {
    const { path, expectUntouched } = earlierExport(name);
    const { status, stderr } = await spawnExporter({ destination: path, rows: 5000 }, 'ulimit -f 20').ended;
    expect(status).toBe(2);
    expect(stderr).toContain(`Can't write ${path}: the file would pass the size limit`);
    expectUntouched();
  });
});

describe('refusals before any row', () => {
  test.each([
    ['out.ods', {}, /Name a \.csv, \.jsonl, \.arrow, \.parquet or \.xlsx file/],
    ['out.arrow', { strategy: 'append' }, /Can't append/],
    ['out.csv', { keep: 2 }, /--keep needs a table of several runs/],
    ['out.csv', { endless: true }, /published only at the end/],
    ['table', { keep: 0 }, /1 or more/],
    ['table', { endless: true, strategy: 'replace' }, /only appends/],
    ['file/out.csv', {}, /part of its path is a file/],
    ['folder.csv', {}, /it is a directory/],
    ['other.csv', { strategy: 'append' }, /its header is not TABLE_PATH,/],
  ])('%s with %j', async (name, options, message) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'file'), '');
    writeFileSync(join(folder, 'other.csv'), 'id,name\n');
    mkdirSync(join(folder, 'folder.csv'));
    await expect(openExport(join(folder, name), { ...OPTIONS, ...options })).rejects.toThrow(message);
    expect(readdirSync(folder).sort()).toEqual(['file', 'folder.csv', 'other.csv']);
  });

  test('an unknown URL is no directory, and its password is not shown', async () => {
    await expect(openExport('mysql://me:hunter2@db/shop', OPTIONS)).rejects.toThrow(
      "Can't write to mysql://me@db/shop.",
    );
  });
});

describe('appending to a file', () => {
  test.each(['out.csv', 'out.jsonl'])('adds to %s, even if its last line has no break', async (name) => {
    const [appended, whole] = [join(scratchFolder(), name), join(scratchFolder(), name)];
    await exportRows(appended, invalidRows(2), { strategy: 'append' });
    writeFileSync(appended, readFileSync(appended, 'utf8').trimEnd());
    await exportRows(appended, invalidRows(3, {}, 3), { strategy: 'append' });
    await exportRows(whole, invalidRows(5));
    expect(readFileSync(appended, 'utf8')).toBe(readFileSync(whole, 'utf8'));
  });

  test('loses nothing with several writers at once', async () => {
    const folder = scratchFolder();
    const path = join(folder, 'out.csv');
    const options = { strategy: 'append' } as const;
    const children = ['a', 'b'].map((id) => spawnExporter({ destination: path, rows: 2000, id, options }).ended);
    const own = [...'cdefgh'].map((id) => exportRows(path, invalidRows(2000, { PROCESSING_ID: id }), options));
    await Promise.all([...children, ...own]);
    const keys = readCsv(path).map((row) => `${row.PROCESSING_ID}${row.RECORD_ID}`);
    expect([keys.length, new Set(keys).size]).toEqual([16_000, 16_000]);
    expect(readdirSync(folder)).toEqual(['out.csv']);
  });

  test("takes over a dead writer's lock", async () => {
    const folder = scratchFolder();
    const run = await startExport(join(folder, 'out.csv'), { strategy: 'append' });
    const own = readdirSync(folder)[0];
    await spawnExporter({ destination: join(folder, 'other.csv'), rows: 1, stall: true }).killAfter('stalled');
    const leftover = readdirSync(folder).find((name) => name !== own)!;
    const ticket = join(folder, leftover.replace(/tmp$/, `${shortHash('out.csv')}.lock`));
    writeFileSync(ticket, '');
    run.push(invalidRows(2));
    await run.finish();
    expect(readCsv(join(folder, 'out.csv'))).toHaveLength(2);
    expect(existsSync(ticket)).toBe(false);
  });
});

describe('writing in place', () => {
  test('a named pipe stays a pipe', async () => {
    const path = join(scratchFolder(), 'pipe.jsonl');
    execFileSync('mkfifo', [path]);
    const [text] = await Promise.all([readFile(path, 'utf8'), exportRows(path, invalidRows(3000))]);
    expect(text.trimEnd().split('\n')).toHaveLength(3000);
    expect(statSync(path).isFIFO()).toBe(true);
  });

  test.runIf(existsSync('/dev/full'))('a full device is an error', async () => {
    await expect(exportRows('/dev/full', invalidRows(1))).rejects.toThrow(/the disk is full/);
  });

  test('standard output gets a row while the source is still open', async () => {
    const { child } = spawnExporter({ destination: '-', rows: 1, stall: true });
    const [text] = await once(child.stdout, 'data');
    expect(String(text)).toMatch(/^TABLE_PATH,.*\norders\.csv,2025-01-31T12:00:00\.123Z,child,.*\n$/);
  });

  test('a closed pipe is an error with its code, not a crash', async () => {
    const { child, ended } = spawnExporter({ destination: '-', rows: 1e7 });
    await once(child.stdout, 'data');
    child.stdout.destroy();
    const { status, stderr } = await ended;
    expect(status).toBe(2);
    expect(stderr).toMatch(/^DESTINATION_FAILED: Can't write standard output: [^\n]*\n$/);
  });
});
