// The library's three builds. docs/architecture.md says who gets which.
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { build } from 'esbuild';
import { sourcesWithOptionNames } from './option-names.js';

/** The package ships `src/`, so the maps need no copy of it. */
const COMMON = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  minifySyntax: true,
  sourcesContent: false,
  logLevel: 'warning',
};
const WORKER = 'src/engine/threads/worker.ts';
/** The caller's own Observables and tables come from these, so there must be one copy. */
const SHARED = ['rxjs', 'apache-arrow', 'flatbuffers'];
/** The files that load a package synchronously at its first use, in a way that no bundler follows. */
const LAZY_LOADERS = ['src/data/encoding.ts', 'src/jinja/syntax/parse-expression.ts'];

/** Each says where the build is, and how it loads what is installed there. */
const BANNERS = {
  // An evaluated script has no file, and this one needs only Node's own modules.
  worker: "'use strict'; const rowgateFile = process.execPath, rowgateRequire = require;",
  commonJs: `'use strict';
const rowgateFile = __filename, rowgateRequire = require('node:module').createRequire(rowgateFile);`,
  // The caller's bundle may be CommonJS, which has no `import.meta`, or ESM, which has no `require`.
  bundler: `import { createRequire as rowgateCreateRequire } from 'node:module';
const rowgateFile = typeof __filename === 'string' ? __filename : import.meta.url;
const rowgateRequire = rowgateCreateRequire(rowgateFile), require = rowgateRequire;`,
};

/** For `import` in Node. It bundles no package. */
export function bundleLibrary(isRelease) {
  return build({
    ...COMMON,
    entryPoints: { index: 'src/index.ts', 'rowgate-worker': WORKER },
    outdir: 'dist/library',
    format: 'esm',
    splitting: true,
    packages: 'external',
    sourcemap: isRelease,
    plugins: [replacing(sourcesWithOptionNames())],
  });
}

/**
 * For `require`, and for bundlers. These hold the worker's script, and every package that is not shared: some are
 * ESM only, which Jest can't load, and some CommonJS ones break in a bundle that is ESM.
 * @returns The files that went in.
 */
export async function bundlePortableLibraries(drivers) {
  const sources = sourcesWithOptionNames();
  for (const path of LAZY_LOADERS.map((each) => resolve(each))) {
    const source = sources.get(path) ?? readFileSync(path, 'utf8');
    sources.set(path, source.replaceAll('createRequire(import.meta.url)', 'require'));
  }
  const portable = {
    ...COMMON,
    metafile: true,
    mainFields: ['module', 'main'],
    define: { 'import.meta.url': 'rowgateFile' },
    // The name `createRequire` is kept out too, since a bundle's banner often declares it.
    plugins: [replacing(sources), loadedAtRunTime([...drivers, 'node:module', 'module'])],
  };
  const worker = await build({
    ...portable,
    entryPoints: [WORKER],
    format: 'iife',
    write: false,
    minify: true,
    lineLimit: 200,
    alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
    supported: { 'dynamic-import': false },
    banner: { js: BANNERS.worker },
  });
  const library = {
    ...portable,
    entryPoints: ['src/index.ts'],
    external: SHARED,
    sourcemap: true,
    define: { ...portable.define, WORKER_SCRIPT: JSON.stringify(worker.outputFiles[0].text) },
  };
  const builds = await Promise.all([
    build({
      ...library,
      format: 'cjs',
      outfile: 'dist/commonjs/index.cjs',
      supported: { 'dynamic-import': false },
      banner: { js: BANNERS.commonJs },
    }),
    build({ ...library, format: 'esm', splitting: true, outdir: 'dist/bundler', banner: { js: BANNERS.bundler } }),
  ]);
  return [worker, ...builds].flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

function replacing(sources) {
  // Each file that passes the filter costs a message from esbuild's process to this one.
  const names = [...sources.keys()].map((path) => basename(path, '.ts'));
  const filter = new RegExp(`[\\\\/](${names.join('|')})\\.ts$`);
  return {
    name: 'replacing',
    setup: ({ onLoad }) =>
      onLoad({ filter }, ({ path }) => (sources.has(path) ? { contents: sources.get(path), loader: 'ts' } : undefined)),
  };
}

/** Hides these from the caller's bundler. A driver may be absent, or hold native code. */
function loadedAtRunTime(names) {
  const namespace = 'at-run-time';
  return {
    name: namespace,
    setup({ onResolve, onLoad }) {
      onResolve({ filter: new RegExp(`^(${names.join('|')})$`) }, ({ path }) => ({ path, namespace }));
      onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: `module.exports = rowgateRequire('${path}');` }));
    },
  };
}
