import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CASES, TABLES, TYPES } from './behaviour-cases.js';

export const cases = Object.entries(CASES).flatMap(([rule, list]) =>
  list.map(([args, failures], index) => ({ name: `${rule.replace('.', '_')}_${index}`, rule, args, failures })),
);

/** Writes the tables, and rules with one test for each case. */
export function writeProject(folder, types: 'declared' | 'undeclared') {
  mkdirSync(folder);
  const tests = cases.map(({ name, rule, args }) => ({
    [rule.replace(/^expect/, 'dbt_expectations.$&')]: { name, ...args },
  }));
  const models = Object.entries(TABLES).map(([table, csv]) => {
    writeFileSync(join(folder, `${table}.csv`), csv);
    const columns = Object.entries(TYPES[table]).map(([name, data_type]) => ({ name, data_type }));
    return { name: table, columns: types === 'declared' ? columns : [], data_tests: table === 'sales' ? tests : [] };
  });
  writeFileSync(join(folder, 'schema.yml'), JSON.stringify({ models }));
}
