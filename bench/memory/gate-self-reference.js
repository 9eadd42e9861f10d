// The gate on a table that refers to itself, so that no record is decided before the last.
import { join } from 'node:path';
import { OUT } from '../contenders.js';
import { DATA } from '../datasets.js';
import { employees } from '../jobs/linked.js';
import { memoryCase } from '../memory-case.js';

export default memoryCase({
  size: 10_000_000,
  async command(rows) {
    const { directory, expected } = await employees(rows);
    const flags = ['--export', OUT, '--valid', join(DATA, 'valid.csv'), '--allow-partial'];
    return { inputs: [`${directory}/records.csv`], rules: 'bench/jobs/employees.yml', flags, expected };
  },
});
