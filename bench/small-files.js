import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { dataset } from './datasets.js';

const RECORDS = 20;
const STATUSES = ['placed', 'shipped', 'returned'];

/** The last record of each file has a negative amount. */
const recordsOf = (file) =>
  Array.from({ length: RECORDS }, (_, row) => ({
    id: file * RECORDS + row,
    status: STATUSES[row % STATUSES.length],
    amount: row === RECORDS - 1 ? -1.5 : ((file * 31 + row * 7) % 400) + 0.25,
    note: `order ${file}-${row}`,
  }));

const lines = (texts) => `${texts.join('\n')}\n`;
const csv = (records) => lines([Object.keys(records[0]), ...records.map(Object.values)]);

function parquet(records) {
  const types = { id: 'INT32', status: 'STRING', amount: 'DOUBLE', note: 'STRING' };
  const columnData = Object.entries(types).map(([name, type]) => ({
    name,
    type,
    data: records.map((record) => record[name]),
  }));
  return new Uint8Array(parquetWriteBuffer({ columnData }));
}

export const WRITERS = {
  csv,
  jsonl: (records) => lines(records.map((record) => JSON.stringify(record))),
  'csv.gz': (records) => gzipSync(csv(records)),
  parquet,
};

const model = (table) => `  - name: ${table}
    columns:
      - { name: id, data_type: bigint, tests: [not_null, unique] }
      - { name: status, data_type: text, tests: [accepted_values: { values: [${STATUSES}] }] }
      - { name: amount, data_type: float8, tests: [dbt_utils.accepted_range: { name: ${table}_amount, min_value: 0 }] }
`;

/** `count` files of twenty records, with four tests on each table. `tableOf` names the table of each file. */
export async function smallFiles(name, count, extension, tableOf) {
  const { directory, planted } = await dataset(`${name}-${count}-${extension}`, (folder) => {
    const failures = {};
    const tables = Array.from({ length: count }, (_, file) => tableOf(file));
    for (const [file, table] of tables.entries()) {
      mkdirSync(join(folder, 'data', table), { recursive: true });
      writeFileSync(join(folder, 'data', table, `part-${file}.${extension}`), WRITERS[extension](recordsOf(file)));
      failures[`${table}_amount`] = (failures[`${table}_amount`] ?? 0) + 1;
    }
    writeFileSync(join(folder, 'rules.yml'), `models:\n${[...new Set(tables)].map(model).join('')}`);
    return failures;
  });
  return { inputs: [join(directory, 'data')], rules: join(directory, 'rules.yml'), expected: planted };
}
