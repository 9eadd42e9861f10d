import { matchColumn } from '../../data/column-names.js';
import type { ResultColumn } from './compiled-test.js';
import type { Cell } from './evidence.js';
import type { Compilation, SourceTable } from './source-table.js';

/** A result row's shown columns, as a query around it names them. */
export function resultCells(columns: readonly ResultColumn[], { dialect }: Compilation): Cell[] {
  return columns.filter(({ hidden }) => !hidden).map((column) => ({ ...column, sql: dialect.quote(column.name) }));
}

export function findCell(cells: readonly Cell[], name: string): Cell | undefined {
  const names = cells.map((cell) => cell.name);
  return cells[matchColumn(name, names)[0] ?? -1];
}

/** The table's key in a result row, or nothing if a part of it is not there. */
export function resultKey(cells: readonly Cell[], table: SourceTable | undefined): Cell[] {
  const key = (table?.primaryKey ?? []).map((name) => {
    const cell = findCell(cells, name);
    return cell && { ...cell, name };
  });
  return key.every((cell) => cell !== undefined) ? key : [];
}
