import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { csvLine } from '../../../src/formats/csv/csv-text.js';

const VARIABLE = ['$', '{x}'].join('');
const ODD_NAMES = [
  'a"b',
  'back`tick',
  'back\\slash',
  VARIABLE,
  'select',
  'größe 東京',
  "x'); drop table t;--",
  'rowgate',
];
const VALUES = ["O'Hara", '"quoted"', '`tick`', 'C:\\new\\u0041\\', VARIABLE, 'null', 'naïve 🙂', 'two\nlines\t;--'];

/** A table whose names and values could break SQL, with tests that put each of them into the export. */
export function writeAwkwardProject(folder, columnName = (name) => name) {
  const names = ODD_NAMES.map(columnName);
  mkdirSync(folder);
  const rows = VALUES.map((_, row) => names.map((_, column) => VALUES[(row + column) % VALUES.length]));
  const columns = names.map((name, place) => ({
    name,
    data_type: 'text',
    data_tests: [
      {
        accepted_values: {
          name: `rule ${VALUES[place]}`,
          values: VALUES.filter((value) => value !== VALUES[place]),
          config: { alias: `stored_${place}`, meta: { rowgate: { explanation: `${VALUES[place]} and {select}` } } },
        },
      },
    ],
  }));
  const model = {
    name: 'order',
    columns,
    constraints: [{ type: 'primary_key', columns: [names[1], names[0]] }],
    meta: { rowgate: { additional_attributes: names.slice(2) } },
  };
  writeFileSync(join(folder, 'schema.yml'), JSON.stringify({ models: [model] }));
  writeFileSync(join(folder, 'order.csv'), [names, ...rows].map((row) => csvLine(row, false)).join(''));
  return { table: { name: 'order', columns: names.map((name) => [name, 'text']), rows }, values: VALUES };
}
