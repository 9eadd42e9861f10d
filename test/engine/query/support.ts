import { feedCheck } from '../../../src/engine/checks/feed-check.js';
import { Records } from '../../../src/engine/records/records.js';
import { TableLayout } from '../../../src/engine/records/table-layout.js';
import { textColumn } from '../../../src/formats/text-column.js';
import { bareTable, DEFAULT_THRESHOLDS } from '../../../src/rules/suite.js';

export const CLOCK = { now: 0, timezone: 'Europe/Berlin' };
export const OPTIONS = { clock: CLOCK, memoryBytes: 256 * 2 ** 20, threads: 2 };

/** Rows of cells as a batch. `fields` are further columns that no header names. */
export function recordsOf(columns, rows, { reading = {}, fields = [], malformed = [] } = {}) {
  const names = [...columns.map(({ name }) => name), ...fields];
  const table = { ...bareTable('t'), reading };
  const plan = { table, scope: { table: 't', columns, open: fields.length > 0, clock: CLOCK } };
  const column = (name) => textColumn(rows.map((row) => row[names.indexOf(name)] ?? null));
  return new Records({ length: rows.length, malformed, columnNames: () => names, column }, new TableLayout(plan));
}

export function fedBatch(records, choice = 'all') {
  try {
    return feedCheck(choice, records.layout.plan).inspect(records);
  } finally {
    records.release();
  }
}

/** `{name}` stands for a table. */
export function sqlTest(sql, config = {}) {
  const parts = sql.split(/\{(\w+)\}/).map((piece, index) => (index % 2 ? { table: piece } : piece));
  return {
    ...DEFAULT_THRESHOLDS,
    name: 'test',
    table: null,
    shape: { kind: 'query', parts, complaint: '' },
    ...config,
  };
}

export async function rowsOf(engine, test) {
  const rows = [];
  for await (const chunk of (await engine.run(test)).rows) rows.push(...chunk);
  return rows;
}
