// Builds dist/. With --release it starts from nothing and adds the type declarations.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const release = process.argv.includes('--release');
const { optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

if (release) rmSync('dist', { recursive: true, force: true });
for (const generator of readdirSync('scripts/generate')) await import(`./generate/${generator}`);

const shared = {
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
};
const worker = 'src/stream/threads/worker.ts';

if (existsSync('src/cli/main.ts')) {
  await build({
    ...shared,
    entryPoints: { rowgate: 'src/cli/main.ts', worker },
    outdir: 'dist/cli',
    external: Object.keys(optionalDependencies),
    mainFields: ['module', 'main'],
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  });
  chmodSync('dist/cli/rowgate.js', 0o755);
  // The library shares rxjs and Arrow with its caller, so it bundles no package.
  await build({
    ...shared,
    entryPoints: { index: 'src/index.ts', worker },
    outdir: 'dist/library',
    packages: 'external',
  });
}

if (release) {
  const declarations = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--outDir', 'dist/types'];
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...declarations], { stdio: 'inherit' });
}
