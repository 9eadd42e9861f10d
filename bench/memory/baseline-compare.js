// A run against a baseline that lists every record.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { refunds } from '../jobs/linked.js';
import { memoryCase } from '../memory-case.js';

const knownCounts = (stdout) => Object.fromEntries(JSON.parse(stdout).results.map(({ name, known }) => [name, known]));

export default memoryCase({
  size: 10_000_000,
  runs: 1,
  unit: 'failures',
  async command(rows) {
    const { inputs, rules, baseline, recordArgs } = await refunds(rows);
    if (!existsSync(baseline)) execFileSync(process.execPath, recordArgs);
    return { inputs, rules, flags: ['--baseline', baseline], counts: knownCounts, expected: { amount_range: rows } };
  },
});
