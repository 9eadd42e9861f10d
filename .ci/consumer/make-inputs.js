// Writes the scenario's inputs into a folder. In each large one, 200 orders have a negative total.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';

const RULES = `
models:
  - name: orders
    meta: { rowgate: { json_schema: { type: object, properties: { city: { type: string } } } } }
    columns:
      - { name: id, data_type: integer, data_tests: [unique] }
      - name: total
        data_type: integer
        data_tests:
          - dbt_utils.accepted_range: { name: not_negative, min_value: "{{ 2 * 3 - 6 }}" }
`;

// A Parquet file needs about this many records to be worth a worker.
const ids = Array.from({ length: 250_000 }, (_, id) => id);
const totals = ids.map((id) => (id % 100 === 0 && id < 20_000 ? -1 : 1));
const columnData = [
  { name: 'id', type: 'INT32', data: ids },
  { name: 'total', type: 'INT32', data: totals },
  { name: 'city', type: 'STRING', data: ids.map(() => 'Brno') },
];
const files = {
  'rowgate.yml': RULES,
  'orders.csv': `id,total,city\n${ids
    .slice(0, 20_000)
    .map((id) => `${id},${totals[id]},Brno\n`)
    .join('')}`,
  'orders.parquet': Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 25_000 })),
  'wide.csv': Buffer.from('\ufeffid,total,city\n1,-1,Brno\n2,1,Brno\n', 'utf16le'),
};
mkdirSync(process.argv[2], { recursive: true });
for (const [name, content] of Object.entries(files)) writeFileSync(join(process.argv[2], name), content);
