import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { loadRules } from '../../../src/config/load-rules.js';
import { csvLine } from '../../../src/formats/csv/csv-text.js';
import { bareTable } from '../../../src/rules/suite.js';
import { runTests } from '../../../src/run/run-tests.js';
import { createTables, scratchSchema } from './source.js';

const CASES = 'test/conformance/cases';
const KEY = 'row_key';

/** Their macros write PostgreSQL's SQL. */
export const MACRO_CASE_NAMES = readdirSync(CASES).filter((name) => name.startsWith('macros-'));

/** Those whose rules load, and that any database can run. */
export const CASE_NAMES = readdirSync(CASES).filter((name) => !/exit2|^macros-/.test(name));

/** An unquoted empty field is NULL. */
export function readCsv(path) {
  return parse(readFileSync(path), { cast: (text, { quoting }) => (text === '' && !quoting ? null : text) });
}

/** Copies a conformance case with a key column added to each table, and loads it into a schema of its own. */
export async function loadCase(name, url, scratch) {
  const folder = join(scratch, name);
  cpSync(join(CASES, name), folder, { recursive: true });
  const rules = await loadRules(folder);
  const [tables, loaded] = [[], []];
  for (const file of readdirSync(folder).filter((each) => each.endsWith('.csv'))) {
    const [header, ...records] = readCsv(join(folder, file));
    const rows = records.map((record, place) => [...record, `${place + 1}`]);
    writeFileSync(join(folder, file), [[...header, KEY], ...rows].map((row) => csvLine(row, false)).join(''));
    const table =
      rules.tables.find((each) => each.name === basename(file, '.csv')) ?? bareTable(basename(file, '.csv'));
    const columns = [...table.columns, { name: KEY, type: { kind: 'integer', bits: 32 } }];
    const typeOf = (column) => columns.find((each) => each.name.toLowerCase() === column.toLowerCase())?.type ?? 'text';
    tables.push({ ...table, columns, primaryKey: [KEY], relation: undefined });
    loaded.push({
      name: table.name,
      columns: [...header, KEY].map((column) => [column, typeOf(column)]),
      rows,
      key: [KEY],
    });
  }
  const schema = scratchSchema(name.replaceAll('-', '_'));
  await createTables(url, schema, loaded);
  const others = rules.tables.filter((table) => !tables.some((each) => each.name === table.name));
  return { folder, schema, suite: { ...rules, tables: [...tables, ...others] } };
}

/** A run's summary, and its export as objects. */
export async function outcomeOf(options) {
  const rows = [];
  const collect = (table) => void rows.push(...table.toArray().map((row) => row.toJSON()));
  const { summary } = await runTests({ timezone: 'UTC', threads: 1, ...options, export: collect });
  return { summary, rows };
}

export function streamed({ folder, suite }) {
  return outcomeOf({
    rules: suite,
    inputs: [folder],
    reading: { keepQuotedEmpty: true },
    store: join(folder, 'store'),
  });
}

/** By test: what must not depend on the engine. */
export function verdictsOf({ summary, rows }, except = []) {
  const results = summary.results.filter(({ name }) => !except.includes(name));
  return Object.fromEntries(
    results.map(({ name, status, failures, failed_records, evaluated_records }) => {
      const records = rows.filter((row) => row.RULE_NAME === name).map((row) => row.RECORD_ID);
      const counts = { failures, failed_records, evaluated_records };
      return [name, status === 'error' ? { status } : { status, ...counts, records: records.sort().join(' ') }];
    }),
  );
}
