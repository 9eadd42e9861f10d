import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DATA } from './datasets.js';

/** Where the contenders write their failing rows. */
export const OUT = join(DATA, 'invalid.csv');

/** A script that prints its counts of failures by test, as JSON. */
export const peer = (name, args, options) => ({ name, args, counts: (stdout) => JSON.parse(stdout), ...options });

/**
 * `rowgate test` on the inputs. `flags` replace the export to OUT. The other options go into the contender:
 * its `name`, its own `expected` counts or `runs`, a `feeder` to pipe in, and `before`, which precedes each run.
 */
export function rowgate(inputs, rules, cores, { flags = ['--export', OUT], ...options } = {}) {
  const args = ['test', ...inputs, '--rules', rules, '--threads', cores, '--format', 'json', ...flags];
  return {
    name: 'rowgate',
    args: ['dist/cli/rowgate.js', ...args],
    counts: (stdout) =>
      Object.fromEntries(JSON.parse(stdout).results.map((result) => [result.name, result.failed_records])),
    before: () => rmSync(OUT, { force: true }),
    ...options,
  };
}
