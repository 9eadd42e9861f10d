// Runs the contract suite in scratch schemas of the database at the URL, and drops them, even after Ctrl-C.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const args = process.argv.slice(2);
const url = /^\w+:/.test(args[0] ?? '') ? args.shift() : process.env.ROWGATE_WAREHOUSE_URL;
if (!url) {
  console.error('Name a database: npm run test:warehouse -- URL, or set ROWGATE_WAREHOUSE_URL.');
  process.exit(2);
}

const folder = mkdtempSync(join(tmpdir(), 'rowgate-warehouse-'));
const schemas = join(folder, 'schemas');
writeFileSync(schemas, '');
const vitest = (file, ...options) =>
  spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', '--project', 'warehouse', file, ...options], {
    stdio: ['ignore', 'inherit', 'inherit'],
    env: { ...process.env, ROWGATE_WAREHOUSE_URL: url, ROWGATE_SCRATCH_SCHEMAS: schemas },
  }).status ?? 1;
const left = () => readFileSync(schemas, 'utf8');

// Ctrl-C stops the tests, and this process goes on to clean up.
process.on('SIGINT', () => {});
process.exitCode = vitest('warehouse/contract', '--reporter', 'verbose', ...args);
if (left() !== '') vitest('warehouse/clean-up');
if (left() !== '') {
  console.error(`These schemas may be left. Drop them by hand:\n${left()}`);
  process.exitCode = 1;
}
rmSync(folder, { recursive: true });
