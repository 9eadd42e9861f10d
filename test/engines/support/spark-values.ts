import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { outcomeOf } from '../../pushdown/support/compare.js';
import { run, scratchFolder } from '../../pushdown/support/source.js';

const RULES = `models:
  - name: shapes
    columns:
      - { name: code, data_tests: [{ accepted_values: { values: [ab] } }] }
      - { name: tags, data_tests: [unique, not_null] }
      - { name: addr, data_tests: [unique] }
      - { name: addr.zip, data_tests: [{ dbt_utils.accepted_range: { min_value: 10 } }] }
      - { name: raw, data_tests: [{ accepted_values: { values: [é] } }] }`;

/** `urls` gives each way to the same Spark, by name. */
export function comparesValues(urls) {
  const rules = join(scratchFolder(), 'shapes.yml');
  beforeAll(async () => {
    writeFileSync(rules, RULES);
    const at = (micros) => `timestamp_ntz '2025-01-31 10:00:00.00000${micros}'`;
    await run(
      Object.values(urls)[0](),
      'create table shapes (code char(4), tags array<string>, addr struct<zip: int, at: timestamp_ntz>, raw binary, sizes map<string, decimal(4, 2)>)',
      `insert into shapes values ('ab', array('a, b'), (9, ${at(1)}), x'c3a9', map('k', 1.5)), ('ab', array('a', 'b'), (9, ${at(2)}), x'ff', null),
        ('abc', null, (10, null), null, null)`,
    );
  });

  it.each(Object.keys(urls))('compares values and not their text, and reaches into a struct, in %s', async (name) => {
    const { rows } = await outcomeOf({ rules, source: urls[name](), schema: 'default' });
    expect(rows.map((row) => `${row.ATTRIBUTE} ${row.INVALID_VALUE}`).sort()).toEqual([
      'addr.zip 9',
      'addr.zip 9',
      'code abc',
      'raw \\xff',
      'tags null',
    ]);
    expect(await run(urls[name](), "select tags, addr, raw, sizes from shapes where tags[0] = 'a, b'")).toEqual([
      ['["a, b"]', '{"zip":9,"at":"2025-01-31 10:00:00.000001"}', 'é', '{"k":1.50}'],
    ]);
  });
}
