import type { NamedType } from '../../data/data-type.js';
import { levelOf } from '../../data/element-path.js';
import { isMasked } from '../../rules/masking.js';
import type { Test } from '../../rules/suite.js';
import { columnSql, type Fault } from '../../sql/operand.js';
import { renderAsText } from '../../sql/render-value.js';
import {
  attributesOf,
  type Cell,
  ownExplanation,
  recordIdOf,
  sentence,
  shown,
  textOrNull,
  unlessFaulty,
} from './cells.js';
import type { InvalidRowSql } from './compiled-test.js';
import { levelsOf, placedName } from './placed-name.js';
import { type Compilation, findColumn, requireColumn, type SourceTable, shownName } from './source-table.js';

interface FailedCheck {
  /** The columns that the rule reads, the tested one first. */
  readonly inputs: readonly string[];
  readonly explanation: string;
  readonly faults: readonly Fault[];
}

export function columnCell(column: NamedType, table: SourceTable, compilation: Compilation): Cell {
  const { name, type } = column;
  return { name, type, sql: columnSql(column, compilation), masked: isMasked(table.rules, name) };
}

/** SQL for the invalid row of a failing record, and the table's columns that it reads. */
export function recordInvalidRow(
  test: Test,
  { inputs, explanation, faults }: FailedCheck,
  table: SourceTable,
  compilation: Compilation,
): { invalidRow: InvalidRowSql; reads: string[] } {
  const { indexes = [], faults: ofCalls = new Map<string, string>() } = table.unnested ?? {};
  const reads = [...indexes, ...ofCalls.values()];
  const cell = (name: string, role: string): Cell => {
    const column = requireColumn(table, name, role);
    reads.push(column.name);
    return {
      ...columnCell(column, table, compilation),
      name: shownName(column.name, table.rules, table.scope.columns, compilation.dialect),
    };
  };
  const placeholder = (name: string): Cell | undefined =>
    table.scope.open || findColumn(table, name) ? cell(name, 'the explanation') : undefined;

  const read = [...new Set(inputs)].map((name) => cell(name, 'the test'));
  // It is an element's column that tells one failure of a record from another.
  const [tested] = read.toSorted((a, b) => levelsOf(b.name, table).length - levelsOf(a.name, table).length);
  const others = read.filter((each) => each !== tested);
  // The elements of another array have no value here.
  const hasValue = (name: string): boolean => levelOf(name) === '' || findColumn(table, name) !== undefined;
  const selected = table.rules.additionalAttributes
    .filter(hasValue)
    .map((name) => cell(name, 'the list of attributes'));
  const extras = new Map([...selected, ...others].map((extra) => [extra.name, extra]));
  const key = table.primaryKey.map((name) => cell(name, 'the primary key'));
  const own = ownExplanation(test, placeholder, compilation);
  const invalidRow: InvalidRowSql = {
    recordId: recordIdOf(key, compilation),
    attribute: tested
      ? sentence(placedName(tested.name, table, compilation), compilation)
      : textOrNull(null, compilation),
    value: tested ? renderAsText(shown(tested), compilation) : textOrNull(null, compilation),
    explanation: unlessFaulty(own ?? explanation, faults, "The test can't be computed for this record: ", compilation),
    attributes: attributesOf([...extras.values()], compilation),
  };
  return { invalidRow, reads };
}

/** A table has no first rows, so a `limit` keeps those with the lowest keys. */
export function keyOrder(table: SourceTable, compilation: Compilation): string[] {
  const key = table.primaryKey.map((name) => columnSql(requireColumn(table, name, 'the primary key'), compilation));
  return [...key, ...(table.unnested?.indexes ?? [])];
}
