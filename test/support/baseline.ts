import { expect } from 'vitest';
import { scratch } from './cli.js';

/** The rules of one table, `t`, as JSON, which is YAML too. */
export function rulesOf({ key, columns = [], ...table }) {
  const constraints = key && [{ type: 'primary_key', columns: [key].flat() }];
  return JSON.stringify({ version: 2, models: [{ name: 't', constraints, columns, ...table }] });
}

/** Records `known.jsonl` from `t.csv`. `against` then tests other data, and `counts` is known, new and fixed by test. */
export function recorded(rules, csv, { files, args = ['t.csv'], env } = {}) {
  const box = scratch({ 'rowgate.yml': rulesOf(rules), 't.csv': csv, ...files });
  const made = box.run(['baseline', ...args, '--output', 'known.jsonl'], { env });
  expect(made.stderr).toBe('');
  expect(made.status).toBe(0);
  const against = (data, { name = 't.csv', flags = [], ...options } = {}) => {
    box.write(name, data);
    const run = box.test([name, '--baseline', 'known.jsonl', ...flags], { env, ...options });
    const counts = run.summary?.results.map(({ name, known, new: fresh, fixed }) => [name, [known, fresh, fixed]]);
    return { ...run, counts: Object.fromEntries(counts ?? []) };
  };
  return { ...box, made, against };
}
