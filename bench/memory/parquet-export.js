// Half the records fail, and the export is Parquet.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DATA, generated } from '../datasets.js';
import { memoryCase } from '../memory-case.js';

const TEST = 'amount_in_range';
const RULES = `models:
  - name: records
    constraints: [{ type: primary_key, columns: [id] }]
    columns:
      - { name: id, data_type: bigint }
      - name: amount
        data_type: numeric(12,2)
        tests: [{ dbt_utils.accepted_range: { name: ${TEST}, arguments: { min_value: 0 } } }]
`;

const large = memoryCase({
  size: 20_000_000,
  async command(rows) {
    const { directory } = await generated(`half-negative-${rows}`, {
      rows,
      columns: { id: 'bigint', amount: 'numeric(12,2)' },
      tests: [],
      record: (row, _, random) => `${row},${row % 2 ? '-' : ''}${(1 + random() * 1000).toFixed(2)}`,
    });
    const rules = join(directory, 'rules.yml');
    writeFileSync(rules, RULES);
    const flags = ['--export', join(DATA, 'invalid.parquet')];
    return { inputs: [join(directory, 'records.csv')], rules, flags, expected: { [TEST]: Math.floor(rows / 2) } };
  },
});

// An everyday job has the file's name.
export default { ...large, name: 'large-parquet-export' };
