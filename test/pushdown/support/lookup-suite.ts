import { expect, it } from 'vitest';
import { scratch } from '../../support/cli.js';

const RULES = `models:
  - name: child
    columns:
      - { name: ref, data_tests: [{ relationships: { to: "ref('parent')", field: id } }] }
      - { name: note, data_tests: [not_null] }`;

/** Each case is the child's type, a key that has a parent, an orphan, the parent's type, and two keys that equal the first. */
export const ROUNDED_KEYS = [
  ['double precision', '9007199254740992', '1', 'bigint', ['9007199254740992', '9007199254740993']],
  ['double precision', '0.1', '1', 'numeric(30,25)', ['0.1', '0.1000000000000000000000001']],
];

/** `newDatabase(folder, sql)` makes a database with these statements, and returns its URL. */
export function keepsEachRecordOnce(cases, newDatabase) {
  it.each(cases)('counts a %s key once when two parents equal it', async (type, key, orphan, parentType, parents) => {
    const { test, folder } = scratch({ 'rowgate.yml': RULES });
    const statements = [
      'create schema analytics',
      `create table analytics.parent (id ${parentType})`,
      `insert into analytics.parent values ${parents.map((parent) => `('${parent}')`)}`,
      `create table analytics.child (ref ${type}, note text)`,
      `insert into analytics.child values ('${key}', null), ('${orphan}', 'x'), (null, 'x')`,
    ];
    const url = await newDatabase(folder, statements.join(';'));
    const { summary, rows } = test(['--source', url]);
    expect(summary.tables).toEqual([{ name: 'child', records: 3, invalid_records: 2 }]);
    expect(summary.results.map(({ failures }) => failures)).toEqual([1, 1]);
    expect(rows.map((row) => row.ATTRIBUTE).sort()).toEqual(['note', 'ref']);
  });
}
