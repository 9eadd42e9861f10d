import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { holds } from '../../support/rules.js';

export const SHOP_TABLES = [
  {
    name: 'trades',
    columns: [
      ['venue', 'text'],
      ['seq', 'integer'],
      ['volume', 'numeric(9,3)'],
      ['lots', 'integer'],
      ['status', 'text'],
      ['note', 'text'],
    ],
    key: ['seq', 'venue'],
    rows: [
      ['abc', 10, '6.295', 0, 'Placed', null],
      ['abc', 11, '-1.000', 2, 'placed', 'x'],
      ['xyz', 10, '2.000', null, 'placed', 'x'],
    ],
  },
  { name: 'venues', columns: [['code', 'text']], rows: [['abc']] },
];

export const holdsWith = (name, expression, rowgate) => holds(name, expression, { meta: { rowgate } });

/** Rules named `shop` over those tables. The key is declared too, since Spark's catalog keeps none. */
export function writeShop(folder, { tests = [], singular = {}, columns = [] }) {
  mkdirSync(join(folder, 'tests'), { recursive: true });
  const trades = {
    name: 'trades',
    columns,
    constraints: [{ type: 'primary_key', columns: ['seq', 'venue'] }],
    data_tests: tests,
  };
  writeFileSync(join(folder, 'dbt_project.yml'), 'name: shop\n');
  mkdirSync(join(folder, 'models'), { recursive: true });
  writeFileSync(join(folder, 'models', 'schema.yml'), JSON.stringify({ models: [trades, { name: 'venues' }] }));
  for (const [name, sql] of Object.entries(singular)) writeFileSync(join(folder, 'tests', `${name}.sql`), sql);
  return folder;
}
