// Recording a baseline in which every record fails.
import { refunds } from '../jobs/linked.js';
import { memoryCase } from '../memory-case.js';

export default memoryCase({
  size: 10_000_000,
  runs: 1,
  unit: 'failures',
  async command(rows) {
    const { inputs, rules, recordArgs } = await refunds(rows);
    return { inputs, rules, args: recordArgs, counts: undefined };
  },
});
