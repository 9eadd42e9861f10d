// Tables whose records refer to other records, for the memory cases of the gate and of baselines.
import { generated } from '../datasets.js';

const DEPARTMENTS = ['sales', 'support', 'research', 'finance'];

/** Each employee's manager is an earlier one, picked at random, so a record that is held back takes a subtree with it. */
export function employees(rows) {
  return generated(`employees-${rows}`, {
    rows,
    columns: { id: 'bigint', manager_id: 'bigint', name: 'text', department: 'text', salary: 'integer' },
    tests: [['manager_exists'], ['name_set']],
    record(row, plant, random) {
      const manager = row === 0 ? '' : plant('manager_exists') ? rows + row : Math.floor(random() * row);
      const name = plant('name_set') ? '' : `Employee ${Math.floor(random() * 1e6)}`;
      return `${row},${manager},${name},${DEPARTMENTS[row % 4]},${30_000 + Math.floor(random() * 90_000)}`;
    },
  });
}

/** Every record has a negative amount, and so fails. `recordArgs` are Node's arguments for recording `baseline`. */
export async function refunds(rows) {
  const { directory } = await generated(`refunds-${rows}`, {
    rows,
    columns: { id: 'bigint', account: 'text', amount: 'integer' },
    tests: [],
    record: (row, _, random) =>
      `${Math.imul(row, 0x9e3779b1) >>> 0},A${Math.floor(random() * 1e6)},-${1 + (row % 500)}`,
  });
  const [inputs, rules, baseline] = [
    [`${directory}/records.csv`],
    'bench/jobs/refunds.yml',
    `${directory}/known.jsonl`,
  ];
  const flags = ['--rules', rules, '--output', baseline, '--threads', '2', '--max-memory', '256MB'];
  return { inputs, rules, baseline, recordArgs: ['dist/cli/rowgate.js', 'baseline', ...inputs, ...flags] };
}
