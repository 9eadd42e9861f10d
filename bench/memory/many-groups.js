// An aggregate test with a group for each record, whose groups outgrow the limit.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generated } from '../datasets.js';
import { memoryCase } from '../memory-case.js';

const TEST = 'balance_in_range';
const RULES = `models:
  - name: records
    columns:
      - { name: account, data_type: bigint }
      - name: amount
        data_type: numeric(12,2)
        tests:
          - dbt_expectations.expect_column_sum_to_be_between:
              name: ${TEST}
              arguments: { min_value: 0, max_value: 1000, group_by: [account] }
`;

export default memoryCase({
  size: 20_000_000,
  unit: 'groups',
  async command(rows) {
    const { directory, expected } = await generated(`groups-${rows}`, {
      rows,
      columns: { account: 'bigint', amount: 'numeric(12,2)' },
      tests: [[TEST]],
      record: (row, plant, random) => `${row * 7 + 1},${plant(TEST) ? '-1.00' : (random() * 1000).toFixed(2)}`,
    });
    const rules = join(directory, 'rules.yml');
    writeFileSync(rules, RULES);
    // A failing group marks no record.
    const counts = (stdout) => ({ [TEST]: JSON.parse(stdout).results.find(({ name }) => name === TEST).failures });
    return { inputs: [join(directory, 'records.csv')], rules, expected, counts };
  },
});
