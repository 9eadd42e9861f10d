import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'csv-parse/sync';
import { onTestFinished } from 'vitest';

export const CLI = resolve('dist/cli/rowgate.js');

/** A scratch folder with these files, in which the built command runs. It is removed after the test. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'rowgate-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);

  const run = (args, { env, ...options } = {}) =>
    spawnSync(process.execPath, [CLI, ...args], {
      cwd: folder,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      stdio: [options.input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      env: { ...process.env, FORCE_COLOR: undefined, ...env },
      ...options,
    });
  const read = (name) => readFileSync(path(name), 'utf8');

  /** Runs `rowgate test` with a JSON summary and an export. `results` is by name, and `rows` is the export. */
  const test = (args = [], options = {}) => {
    const { status, stdout, stderr } = run(
      ['test', ...args, '--format', 'json', '--export', 'out/invalid.jsonl'],
      options,
    );
    if (status > 1) return { status, stderr };
    const summary = JSON.parse(stdout);
    const results = Object.fromEntries(summary.results.map((result) => [result.name, result]));
    const lines = read('out/invalid.jsonl').split('\n').filter(Boolean);
    return { status, stderr, summary, results, rows: lines.map((line) => JSON.parse(line)) };
  };
  return { folder, path, write, read, run, test, readCsv: (name) => parse(read(name), { columns: true }) };
}
