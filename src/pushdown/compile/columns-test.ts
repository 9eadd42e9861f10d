import { matchColumn } from '../../data/column-names.js';
import { type NamedType, TEXT } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import type { TextRow } from '../../data/value.js';
import { elementsNeedStreaming } from '../../expression/binding/names.js';
import { judgeColumns, pathsAskedBy } from '../../rules/judge-columns.js';
import { ALARM_COLUMNS, alarmRow, NEEDS_HISTORY } from '../../rules/monitors.js';
import type { ColumnsShape, MonitorShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { cast } from '../../sql/operand.js';
import { knownColumns } from '../../sql/render-query.js';
import { elementColumns } from './array-paths.js';
import { findCell, ownExplanation, resultCells, textOrNull } from './cells.js';
import type { CompiledTest } from './compiled-test.js';
import type { Compilation, SourceTable } from './source-table.js';

const NOTES = ['rowgate_attribute', 'rowgate_explanation'];

/**
 * Compiles a test of the table's columns. Its answer is known from the catalog, but is written as SQL so that it is
 * stored and exported like any other.
 */
export function columnsTest(
  shape: ColumnsShape,
  test: Test,
  table: SourceTable,
  compilation: Compilation,
): CompiledTest {
  const { dialect } = compilation;
  const known = knownColumns(table);
  const asked = pathsAskedBy(shape, table.scope);
  if (asked.length > 0 && !dialect.arrays) throw new TestError(elementsNeedStreaming(asked[0]!));
  const paths = elementColumns(known).filter(({ name }) => matchColumn(name, asked).length > 0);
  const verdict = judgeColumns(shape, [...known, ...paths], dialect.ownTypes);
  return answeredTest(verdict, test, table, compilation);
}

/** A monitor that has been judged, with a row for each alarm. */
export function monitorTest(
  { alarms }: MonitorShape,
  test: Test,
  table: SourceTable,
  compilation: Compilation,
): CompiledTest {
  if (alarms === undefined) throw new TestError(NEEDS_HISTORY);
  const failures = alarms.map((alarm) => ({
    row: alarmRow(alarm),
    attribute: alarm.column,
    explanation: alarm.explanation,
  }));
  const compiled = answeredTest({ columns: ALARM_COLUMNS, failures }, test, table, compilation);
  return { ...compiled, invalidRow: { ...compiled.invalidRow, value: compilation.dialect.quote('value') } };
}

interface Answer {
  readonly columns: readonly NamedType[];
  readonly failures: readonly { row: TextRow; attribute: string | null; explanation: string }[];
}

function answeredTest(verdict: Answer, test: Test, table: SourceTable, compilation: Compilation): CompiledTest {
  const { dialect } = compilation;
  const all: NamedType[] = [...verdict.columns, ...NOTES.map((name) => ({ name, type: TEXT }))];
  const select = (row: TextRow): string => {
    const items = all.map(
      ({ name, type }, index) =>
        `${cast(textOrNull(row[index], compilation), type, compilation)} AS ${dialect.quote(name)}`,
    );
    return `SELECT ${items.join(', ')}`;
  };
  const rows = verdict.failures.map(({ row, attribute, explanation }) => select([...row, attribute, explanation]));
  const columns = all.map((column) => ({
    ...column,
    sql: dialect.quote(column.name),
    hidden: NOTES.includes(column.name),
  }));
  const cells = resultCells(columns, compilation);
  const from =
    rows.length > 0
      ? `FROM (${rows.join(' UNION ALL ')}) AS rowgate_answer`
      : `FROM (${select([])}) AS rowgate_answer WHERE FALSE`;
  const [attribute, explanation] = NOTES.map((name) => dialect.quote(name)) as [string, string];
  return {
    test,
    table,
    results: { columns, from, order: [] },
    invalidRow: {
      recordId: textOrNull(null, compilation),
      attribute,
      value: textOrNull(null, compilation),
      explanation: ownExplanation(test, (name) => findCell(cells, name), compilation) ?? explanation,
      attributes: textOrNull(null, compilation),
    },
    scan: { evaluated: undefined },
  };
}
