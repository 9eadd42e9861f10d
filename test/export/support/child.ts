import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, renameSync } from 'node:fs';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';

const BUNDLE = 'target/test/exporter.mjs';
let built = false;

function build() {
  if (built) return;
  mkdirSync('target/test', { recursive: true });
  const outfile = `${BUNDLE}.${process.pid}`;
  const external = ['@duckdb/node-api', 'pg', 'pg-copy-streams', '@grpc/grpc-js'];
  buildSync({
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    entryPoints: ['test/export/support/exporter.ts'],
    outfile,
    external,
  });
  renameSync(outfile, BUNDLE);
  built = true;
}

/** Runs exporter.ts. `limit` is a shell command that comes first, such as `ulimit -f 100`. */
export function spawnExporter(job: object, limit = ':') {
  build();
  const child = spawn('sh', ['-c', `${limit}; exec "$@"`, 'sh', process.execPath, BUNDLE, JSON.stringify(job)]);
  onTestFinished(() => void child.kill('SIGKILL'));
  let stderr = '';
  child.stderr.on('data', (text) => {
    stderr += text;
  });
  const ended = once(child, 'close').then(([status]) => ({ status, stderr }));
  return {
    child,
    ended,
    async killAfter(text: string) {
      while (!stderr.includes(text)) {
        const early = await Promise.race([once(child.stderr, 'data').then(() => undefined), ended]);
        if (early) throw new Error(`The exporter ended early: ${early.stderr}`);
      }
      child.kill('SIGKILL');
      return ended;
    },
  };
}

/** The last record that an endless exporter said was durable. */
export function lastDurable(stderr: string) {
  return Number([...stderr.matchAll(/durable (\d+)\n/g)].at(-1)![1]);
}
