// Builds dist/. With --release it starts from nothing and adds the type declarations. With --readable the command
// keeps its names.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { bundleCli } from './bundle-cli.js';

const release = process.argv.includes('--release');
const { optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

if (release) rmSync('dist', { recursive: true, force: true });
for (const generator of readdirSync('scripts/generate')) await import(`./generate/${generator}`);

await bundleCli(Object.keys(optionalDependencies), process.argv.includes('--readable'));

// The library shares rxjs and Arrow with its caller, so it bundles no package.
await build({
  entryPoints: { index: 'src/index.ts', 'rowgate-worker': 'src/engine/threads/worker.ts' },
  outdir: 'dist/library',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minifySyntax: true,
  logLevel: 'warning',
});

if (release) {
  const declarations = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--outDir', 'dist/types'];
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...declarations], { stdio: 'inherit' });
}
