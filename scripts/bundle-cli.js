// Bundles the command and its worker into one script, with a code cache of what a typical run compiles.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

const FOLDER = 'dist/cli';
const DUCKDB = '@duckdb/node-api';
const ENTRY = `
  import { isMainThread } from 'node:worker_threads';
  isMainThread ? import('./src/cli/main.ts') : import('./src/engine/threads/worker.ts');`;

export async function bundleCli(external) {
  const { outputFiles } = await build({
    stdin: { contents: ENTRY, resolveDir: '.' },
    bundle: true,
    write: false,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
    // DuckDB's JavaScript loads far sooner from here. Its native part stays an optional package.
    external: external.map((name) => (name === DUCKDB ? '@duckdb/node-bindings' : name)),
    mainFields: ['module', 'main'],
    // The build of rxjs that Node would pick can't be pruned.
    alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
    minifySyntax: true,
    supported: { 'dynamic-import': false },
    // As literals, the constants that hot loops compare with are inlined.
    define: {
      BUNDLED_DUCKDB: JSON.stringify(installedVersion(DUCKDB) ?? null),
      'import.meta.url': 'bundleUrl',
      'Number.POSITIVE_INFINITY': 'Infinity',
      'Number.MAX_SAFE_INTEGER': `${Number.MAX_SAFE_INTEGER}`,
    },
    banner: {
      js: "(function (require, bundlePath) { 'use strict'; const bundleUrl = require('node:url').pathToFileURL(bundlePath);",
    },
    footer: { js: '})' },
  });
  // The launcher reads it as Latin-1, which is quickest. Only comments and patterns can still hold other characters.
  const code = outputFiles[0].text.replaceAll(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  // V8 matches a cache to its script by length alone, so the name ties the two together.
  const name = `bundle-${createHash('sha256').update(code).update(process.version).digest('hex').slice(0, 12)}.js`;

  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, 'package.json'), '{ "type": "commonjs" }\n');
  copyFileSync('scripts/launcher.cjs', join(FOLDER, 'launcher.js'));
  if (!existsSync(join(FOLDER, `${name}.cache`))) {
    writeFileSync(join(FOLDER, name), code);
    writeCache(resolve(FOLDER, name));
  }
  for (const entry of ['rowgate.js', 'worker.js']) {
    const start = `#!/usr/bin/env node\nrequire('./launcher.js')(require.resolve('./${name}'), { cached: true });\n`;
    writeFileSync(join(FOLDER, `${entry}.new`), start, { mode: 0o755 });
    renameSync(join(FOLDER, `${entry}.new`), join(FOLDER, entry));
  }
}

function installedVersion(name) {
  const path = `node_modules/${name}/package.json`;
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).version : undefined;
}

function writeCache(bundle) {
  const scratch = mkdtempSync(join(tmpdir(), 'rowgate-build-'));
  const warmUp = join(scratch, 'warm-up.cjs');
  // V8 rejects a cache that was made under other flags, so the command must not change any in this run.
  writeFileSync(
    warmUp,
    `const bundle = ${JSON.stringify(bundle)};
    require('node:v8').setFlagsFromString = () => {};
    const script = require(${JSON.stringify(resolve(FOLDER, 'launcher.js'))})(bundle, { cached: false });
    process.on('exit', () => require('node:fs').writeFileSync(bundle + '.cache', script.createCachedData()));`,
  );
  try {
    const sample = ['samples/shop', '--rules', 'samples/shop', '--exclude', 'test_type:singular'];
    execFileSync(process.execPath, [warmUp, 'test', ...sample, '--export', join(scratch, 'invalid.csv')]);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
