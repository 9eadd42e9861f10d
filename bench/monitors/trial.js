// Runs nights through `runTests` with a history, plants changes in some, and counts the alarms.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomFrom } from './nights.js';

function csvOf(rows) {
  const names = Object.keys(rows[0]);
  const cell = (value) => (/[",\n]/.test(value ?? '') ? `"${value.replaceAll('"', '""')}"` : (value ?? ''));
  return `${[names, ...rows.map((row) => names.map((name) => cell(row[name])))].map((cells) => cells.join(',')).join('\n')}\n`;
}

/** Each gives the changed records, and the monitor that must notice. */
function changesFor({ sizes, nullable, categories, numbers }, random) {
  const anyOf = (list) => list[Math.floor(random() * list.length)];
  const inColumn = (monitor, column, rows, change) => ({
    monitor: monitor === 'drift' ? `drift_t_${column}` : `${monitor}_t`,
    rows: rows.map((row) => ({ ...row, [column]: change(row[column] ?? null) })),
  });
  return {
    'half the volume': (rows) => ({ monitor: 'volume_t', rows: rows.filter((_, at) => at % 2 === 0) }),
    'a change of unit'(rows) {
      const factor = anyOf([100, 1000, 0.01, 2.20462, 1.60934]);
      return inColumn('drift', anyOf(sizes), rows, (value) => value && (value * factor).toFixed(2));
    },
    'a jump in NULLs': (rows) => inColumn('drift', anyOf(nullable), rows, (value) => (random() < 0.25 ? null : value)),
    'a new category': (rows) =>
      inColumn('drift', anyOf(Object.keys(categories)), rows, (value) => (random() < 0.02 ? 'NEW' : value)),
    'a vanished category'(rows) {
      const [column, gone] = anyOf(Object.entries(categories));
      const others = rows.map((row) => row[column]).filter((value) => value !== gone);
      return inColumn('drift', column, rows, (value) => (value === gone ? anyOf(others) : value));
    },
    'a column added': (rows) => inColumn('schema', 'ssn', rows, () => `${Math.floor(random() * 1e9)}`),
    'a column retyped': (rows) => inColumn('schema', anyOf(numbers), rows, (value) => value && `N-${value}`),
  };
}

/**
 * @param plantsOn How many changes to plant on a night, by its number. Each is a run of its own, which the night's true
 * data then replaces in the history.
 */
export async function trial({ runTests, folder, rules, nights, columns, plantsOn, seed }) {
  const changes = Object.entries(changesFor(columns, randomFrom(seed)));
  const [input, history] = [join(folder, 't.csv'), join(folder, 'history')];
  const run = async (rows, asOf) => {
    writeFileSync(input, csvOf(rows));
    return (await runTests({ rules, inputs: [input], history, asOf, timezone: 'UTC', threads: 1 })).summary.results;
  };
  const found = {
    judged: 0,
    alarmed: [],
    planted: Object.fromEntries(changes.map(([name]) => [name, { count: 0, caught: 0 }])),
  };
  let [night, turn] = [0, 0];
  for (const { asOf, rows } of nights) {
    for (let left = plantsOn(night++); left > 0; left--) {
      const [name, change] = changes[turn++ % changes.length];
      const changed = change(rows);
      const { status } = (await run(changed.rows, asOf)).find((result) => result.name === changed.monitor);
      found.planted[name].count++;
      found.planted[name].caught += Number(status === 'warn');
    }
    const results = await run(rows, asOf);
    const alarms = results.filter(({ status }) => status !== 'pass' && status !== 'skipped');
    found.judged += Number(results.some(({ status }) => status !== 'skipped'));
    if (alarms.length > 0) found.alarmed.push({ asOf, messages: alarms.map(({ message }) => message) });
  }
  return found;
}
