import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const USAGE = fileURLToPath(new URL('usage.cjs', import.meta.url));
export const canPin = spawnSync('taskset', ['-c', '0', 'true']).status === 0;

/** Runs Node once as a whole process. `feeder` is a command whose output is piped in. */
export async function measure({ args, cores, feeder }) {
  const pin = cores && canPin ? ['taskset', '-c', `0-${cores - 1}`] : [];
  const [command, ...rest] = [...pin, process.execPath, '--require', USAGE, ...args];
  const started = performance.now();
  const source = feeder && spawn(feeder[0], feeder.slice(1), { stdio: ['ignore', 'pipe', 'inherit'] });
  const child = spawn(command, rest, {
    stdio: [source?.stdout ?? 'ignore', 'pipe', 'inherit', 'pipe'],
    env: { ...process.env, TZ: 'UTC' },
  });
  source?.stdout.destroy();
  const [stdout, usage, [status]] = await Promise.all([text(child.stdout), text(child.stdio[3]), once(child, 'exit')]);
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0 && status !== 1) throw new Error(`node ${args.join(' ')} ended with status ${status}`);
  return { seconds, ...JSON.parse(usage), stdout };
}

export const geometricMean = (numbers) =>
  Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
