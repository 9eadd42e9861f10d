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
const SCRIPT = { bundle: true, write: false, format: 'cjs', platform: 'node', target: 'node20', logLevel: 'warning' };
const ENTRY = `
  import { isMainThread } from 'node:worker_threads';
  isMainThread ? import('./src/cli/main.ts').then(({ main }) => main(earlyWorker)) : import('./src/engine/threads/worker.ts');`;

/**
 * @param isReadable Keeps the names, for a profile or a stack trace. The command then starts a little later.
 * @returns For a release, the files that went in.
 */
export async function bundleCli(external, { isReadable, isRelease }) {
  const { outputFiles, metafile } = await build({
    ...SCRIPT,
    outdir: FOLDER,
    metafile: isRelease,
    // Without a link to it, since Node would not use it for a script that is run from a cache.
    sourcemap: isRelease && 'external',
    sourcesContent: false,
    stdin: { contents: ENTRY, resolveDir: '.' },
    // DuckDB's JavaScript loads far sooner from here. Its native part stays an optional package.
    external: external.map((name) => (name === DUCKDB ? '@duckdb/node-bindings' : name)),
    mainFields: ['module', 'main'],
    // The build of rxjs that Node would pick can't be pruned.
    alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
    minifySyntax: true,
    minifyIdentifiers: !isReadable,
    minifyWhitespace: !isReadable,
    // Node prints the whole line of an uncaught error.
    lineLimit: 200,
    supported: { 'dynamic-import': false },
    // As literals, the constants that hot loops compare with are inlined.
    define: {
      BUNDLED_DUCKDB: JSON.stringify(installedVersion(DUCKDB) ?? null),
      'import.meta.url': 'bundleUrl',
      'Number.POSITIVE_INFINITY': 'Infinity',
      'Number.MAX_SAFE_INTEGER': `${Number.MAX_SAFE_INTEGER}`,
    },
    banner: {
      js: "(function (require, bundlePath, earlyWorker) { 'use strict'; const bundleUrl = require('node:url').pathToFileURL(bundlePath);",
    },
    footer: { js: '})' },
  });
  // The launcher reads it as Latin-1, which is quickest. Only comments and patterns can still hold other characters.
  const code = outputFiles
    .at(-1)
    .text.replaceAll(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  // V8 matches a cache to its script by length alone, so the name ties the two together.
  const name = `bundle-${createHash('sha256').update(code).update(process.version).digest('hex').slice(0, 12)}.js`;

  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, 'package.json'), '{ "type": "commonjs" }\n');
  copyFileSync('scripts/launcher.cjs', join(FOLDER, 'launcher.js'));
  if (isRelease) writeFileSync(join(FOLDER, `${name}.map`), outputFiles[0].contents);
  if (!existsSync(join(FOLDER, `${name}.cache`))) {
    writeFileSync(join(FOLDER, name), code);
    writeCache(resolve(FOLDER, name));
  }
  const launch = (options) => `require('./launcher.js')(require.resolve('./${name}'), { ${options} });\n`;
  const entries = {
    'rowgate-worker.js': launch('cached: true'),
    'rowgate.js': `#!/usr/bin/env node\n${await earlyWorkerCode()}${launch('cached: true, earlyWorker')}`,
  };
  for (const [entry, start] of Object.entries(entries)) {
    writeFileSync(join(FOLDER, `${entry}.new`), start, { mode: 0o755 });
    renameSync(join(FOLDER, `${entry}.new`), join(FOLDER, entry));
  }
  return Object.keys(metafile?.inputs ?? {});
}

/** What runs before the bundle is read. */
async function earlyWorkerCode() {
  const contents = `
    import { startEarlyWorker } from './src/cli/early-worker.ts';
    earlyWorker = startEarlyWorker(process.argv.slice(2));`;
  const { outputFiles } = await build({
    ...SCRIPT,
    stdin: { contents, resolveDir: '.' },
    define: { 'import.meta.url': 'entryUrl' },
    banner: { js: "const entryUrl = require('node:url').pathToFileURL(__filename);\nlet earlyWorker;" },
  });
  return outputFiles[0].text;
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
