// The workload, whose keys outgrow the limit.
import { workload } from '../datasets.js';
import { memoryCase } from '../memory-case.js';

export default memoryCase({
  size: 20_000_000,
  async command(rows) {
    const { directory, expected } = await workload(rows);
    return { inputs: [directory], rules: 'bench/workload/schema.yml', expected };
  },
});
