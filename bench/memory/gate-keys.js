// The workload and its parent through the gate, which looks each key up as it comes.
import { join } from 'node:path';
import { OUT } from '../contenders.js';
import { DATA, workload } from '../datasets.js';
import { memoryCase } from '../memory-case.js';

export default memoryCase({
  size: 20_000_000,
  async command(rows) {
    const { directory, expected } = await workload(rows);
    const flags = ['--export', OUT, '--valid', join(DATA, 'valid/'), '--allow-partial'];
    return { inputs: [directory], rules: 'bench/workload/schema.yml', flags, expected };
  },
});
