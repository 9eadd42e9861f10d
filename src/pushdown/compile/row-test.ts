import { INTEGER } from '../../data/data-type.js';
import { hasMask } from '../../rules/masking.js';
import type { RowShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { valuesRead } from '../../rules/values-read.js';
import { isTrue, type SqlTarget } from '../../sql/operand.js';
import { phrase, quoted, sentence } from './cells.js';
import type { CompiledTest, ResultRows } from './compiled-test.js';
import { columnCell, keyOrder, recordInvalidRow } from './record-row.js';
import { type Compilation, findColumn, requireColumn, type SourceTable, shownName } from './source-table.js';
import {
  allOf,
  conditionOf,
  evaluatedBy,
  faultsWithin,
  onlyWithin,
  orFaulty,
  recordFilterOf,
  requiredColumn,
  type Term,
  termOf,
} from './term.js';

/** A longer list is not searched for near misses, since it would be written out twice more. */
const LONGEST_LIST = 100;

export function rowTest(shape: RowShape, test: Test, table: SourceTable, compilation: Compilation): CompiledTest {
  const check = conditionOf(shape.check, table, compilation);
  const subject = shape.subject && termOf(shape.subject, table, compilation);
  const filter = recordFilterOf([test.where, shape.filter], table, compilation);
  const scanned = onlyWithin(filter.sql, check);
  const faults = faultsWithin(filter, [scanned]);
  const fails = orFaulty(allOf([filter.sql, `(NOT ${test.nullFails ? isTrue(scanned.sql) : scanned.sql})`])!, faults);

  const nullNote = `CASE WHEN ${check.sql} IS NULL THEN '; the result is NULL, which this test counts as a failure' ELSE '' END`;
  const inputs = [...(subject?.columns ?? []), ...check.columns];
  const values = valuesRead(inputs, subject?.columns, (name) => {
    const cell = columnCell(requireColumn(table, name, 'the test'), table, compilation);
    const label = shownName(cell.name, table.rules, table.scope.columns, compilation.dialect);
    return [label, { sql: quoted(cell, compilation, '(NULL)') }];
  });
  const explanation = sentence(
    [
      ...(subject ? phrase(subject, compilation) : ['The record']),
      ` ${shape.complaint}`,
      ...values,
      ...nearMissNote(shape, subject, compilation),
      ...(test.nullFails ? [{ sql: nullNote }] : []),
      '.',
    ],
    compilation,
  );
  const { invalidRow, reads } = recordInvalidRow(test, { inputs, explanation, faults }, table, compilation);
  const from = `FROM ${table.records} WHERE ${fails}`;
  const distinct = shape.distinct && subject && distinctResults(shape.distinct, subject, from);
  const failsNullsOf = filter.sql === undefined ? requiredColumn(check) : undefined;
  const records = { fails, failsNullsOf, reads: [...reads, ...filter.columns], countResults: distinct?.count };
  const results = distinct?.rows ?? wholeRecords(shape, [...filter.columns, ...inputs], from, table, compilation);
  return { test, table, results, invalidRow, scan: { ...evaluatedBy(filter), records } };
}

/** @param read Of the paths into arrays, a row has only those that the test reads. */
function wholeRecords(
  { scaffolding = [] }: RowShape,
  read: readonly string[],
  from: string,
  table: SourceTable,
  compilation: Compilation,
): ResultRows {
  // A star would show the masked columns.
  const open = table.withoutCatalog && !hasMask(table.rules) ? 'shown' : undefined;
  const stored = (table.unnested?.table ?? table).scope.columns;
  const paths = table.scope.columns.slice(stored.length).filter(({ name }) => read.includes(name));
  const own = [...stored, ...paths].map((column) => columnCell(column, table, compilation));
  const hidden = scaffolding
    .filter(({ name }) => !findColumn(table, name))
    .map(({ name, expr }) => ({ ...termOf(expr, table, compilation), name, hidden: true }));
  return { columns: [...own, ...hidden], open, from, order: keyOrder(table, compilation) };
}

function distinctResults(
  names: NonNullable<RowShape['distinct']>,
  { sql, type, masked }: Term,
  from: string,
): { rows: ResultRows; count(failed: string): string } {
  return {
    rows: {
      columns: [
        { name: names.value, sql: 'rowgate_value', type, masked },
        { name: names.count, sql: 'COUNT(*)', type: INTEGER },
      ],
      from: `FROM (SELECT ${sql} AS rowgate_value ${from}) AS rowgate_values GROUP BY rowgate_value`,
      order: ['rowgate_value'],
    },
    count: (failed) =>
      `COUNT(DISTINCT CASE WHEN ${failed} THEN ${sql} END) + COALESCE(MAX(CASE WHEN ${failed} THEN CASE WHEN ${sql} IS NULL THEN 1 END END), 0)`,
  };
}

/**
 * Notes when a value differs from an accepted one only in letter case or surrounding spaces. SQL can't detect the other
 * near misses.
 */
function nearMissNote(
  { accepted = [] }: RowShape,
  subject: Term | undefined,
  { dialect }: SqlTarget,
): { sql: string }[] {
  const candidates = accepted.filter((value) => value === value.trim());
  // Naming the value that was nearly met would give a masked one away.
  if (subject?.type.kind !== 'text' || subject.masked) return [];
  if (candidates.length === 0 || candidates.length > LONGEST_LIST) return [];
  const trimmed = dialect.trim('TRIM', subject.sql, "' '");
  const leads = candidates.map((value) => {
    return `WHEN ${dialect.text(value.toLowerCase())} THEN ${dialect.text(`; it differs from '${value}' only in `)}`;
  });
  const onlySpaces = `WHEN ${trimmed} IN (${candidates.map((value) => dialect.text(value)).join(', ')}) THEN 'surrounding spaces'`;
  const how = `CASE ${onlySpaces} WHEN ${trimmed} = ${subject.sql} THEN 'letter case' ELSE 'surrounding spaces and letter case' END`;
  return [{ sql: `COALESCE(CASE LOWER(${trimmed}) ${leads.join(' ')} END || ${how}, '')` }];
}
