// Bundles the command and its worker into a script each, with a code cache of what a typical run compiles.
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
const COMMAND = "import('./src/cli/main.ts').then(({ main }) => main(earlyWorker));";
const WORKER = "import('./src/engine/threads/worker.ts');";

/**
 * @param options With `isReadable` it keeps the names, for a profile or a stack trace, and starts a little later.
 * @returns For a release, the files that went in.
 */
export async function bundleCli(external, options) {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, 'package.json'), '{ "type": "commonjs" }\n');
  copyFileSync('scripts/launcher.cjs', join(FOLDER, 'launcher.js'));
  const bundles = await Promise.all([COMMAND, WORKER].map((entry) => writeBundle(entry, external, options)));
  const [command, worker] = bundles.map(({ name }) => name);
  if (![command, worker].every((name) => existsSync(join(FOLDER, `${name}.cache`))))
    writeCaches(resolve(FOLDER, command), resolve(FOLDER, worker));
  const launch = (name, settings) => `require('./launcher.js')(require.resolve('./${name}'), { ${settings} });\n`;
  const entries = {
    'rowgate-worker.js': launch(worker, 'cached: true'),
    'rowgate.js': `#!/usr/bin/env node\n${await earlyWorkerCode()}${launch(command, 'cached: true, earlyWorker')}`,
  };
  for (const [entry, start] of Object.entries(entries)) {
    writeFileSync(join(FOLDER, `${entry}.new`), start, { mode: 0o755 });
    renameSync(join(FOLDER, `${entry}.new`), join(FOLDER, entry));
  }
  return bundles.flatMap(({ inputs }) => inputs);
}

async function writeBundle(entry, external, { isReadable, isRelease }) {
  const { outputFiles, metafile } = await build({
    ...SCRIPT,
    outdir: FOLDER,
    metafile: isRelease,
    // Without a link to it, since Node would not use it for a script that is run from a cache.
    sourcemap: isRelease && 'external',
    sourcesContent: false,
    stdin: { contents: entry, resolveDir: '.' },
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
  if (isRelease) writeFileSync(join(FOLDER, `${name}.map`), outputFiles[0].contents);
  if (!existsSync(join(FOLDER, `${name}.cache`))) writeFileSync(join(FOLDER, name), code);
  return { name, inputs: Object.keys(metafile?.inputs ?? {}) };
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

function writeCaches(command, worker) {
  const scratch = mkdtempSync(join(tmpdir(), 'rowgate-build-'));
  // With too little memory the run starts no worker. V8 ignores an empty cache.
  writeFileSync(`${worker}.cache`, '');
  try {
    const sample = ['samples/shop', '--rules', 'samples/shop', '--exclude', 'test_type:singular'];
    // Blocks this small are enough to start a worker.
    const flags = ['--threads', '2', '--block-size', '16', '--export', join(scratch, 'invalid.csv')];
    execFileSync(process.execPath, ['scripts/warm-up.cjs', 'test', ...sample, ...flags], {
      env: { ...process.env, COMMAND_BUNDLE: command, WORKER_BUNDLE: worker },
    });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
