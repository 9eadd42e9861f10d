// Writes one file of declarations, with only what the public API refers to.
import { execFile } from 'node:child_process';
import { copyFileSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { build } from 'rolldown';
import { dts } from 'rolldown-plugin-dts';

const EVERY_FILE = 'dist/declarations';

export async function bundleTypes() {
  const flags = ['--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly', '--outDir', EVERY_FILE];
  await promisify(execFile)(process.execPath, ['node_modules/typescript/bin/tsc', ...flags]);
  await build({
    input: { 'index.d': `${EVERY_FILE}/index.d.ts` },
    external: /^[^./](?!:)/,
    plugins: [dts({ dtsInput: true, tsconfig: false })],
    checks: { bundlerTimings: false },
    output: { dir: 'dist/types' },
  });
  rmSync(EVERY_FILE, { recursive: true });
  copyFileSync('dist/types/index.d.ts', 'dist/types/index.d.cts');
}
