import { looseName } from '../../data/column-names.js';
import { sizeOfVector, type Vector } from '../../databases/duckdb/vector-appender.js';
import type { TablePlan } from '../plan.js';
import { CELL_PARTS, copyColumnsOut, type StagedCells, stageColumn, vectorOfRows } from '../staging/stage-column.js';
import type { Check } from './check.js';

/** The loose names of some of a table's columns, or every column. */
export type ColumnChoice = ReadonlySet<string> | 'all';

export function isChosen(name: string, choice: ColumnChoice): boolean {
  return choice === 'all' || choice.has(looseName(name));
}

export function mergeChoices(choices: readonly ColumnChoice[]): ColumnChoice {
  const sets = choices.filter((choice) => choice !== 'all');
  return sets.length < choices.length ? 'all' : new Set(sets.flatMap((names) => [...names]));
}

export interface FedBatch {
  readonly length: number;
  /** Without a header: the batch's fields that are not declared, whether or not they are fed. */
  readonly fields: readonly string[];
  readonly columns: ReadonlyMap<string, StagedCells>;
  /** The buffer of the columns' vectors, which is used again once the batch is done. */
  readonly lent: Uint8Array;
  /** Has a value for each malformed record. */
  readonly malformed: Vector | undefined;
  readonly bytes: number;
}

/** Hands on the chosen columns as they were read, so that SQL sees the same data as every other test. */
export function feedCheck(choice: ColumnChoice, { scope }: TablePlan): Check<FedBatch> {
  const declared = scope.columns.map(({ name }) => name);
  const known = new Set(declared.map(looseName));
  const chosen = declared.filter((name) => isChosen(name, choice));
  return {
    columns: [],
    optionalColumns: chosen,
    readsEveryColumn: choice === 'all',
    resultColumns: [],
    inspect(records) {
      const { batch, length } = records;
      const fields = scope.open ? batch.columnNames().filter((name) => !known.has(looseName(name))) : [];
      const columns = new Map<string, StagedCells>();
      let bytes = 0;
      for (const name of [...chosen, ...fields.filter((field) => isChosen(field, choice))]) {
        const cells = stageColumn(records, name);
        columns.set(name, cells);
        for (const part of CELL_PARTS) bytes += cells[part] ? sizeOfVector(cells[part]) : 0;
      }
      const rows = batch.malformed.map(({ row }) => row);
      const malformed =
        rows.length > 0 ? { ...vectorOfRows(length, rows, []), data: new Uint8Array(length) } : undefined;
      return { length, fields, ...copyColumnsOut(columns), malformed, bytes };
    },
  };
}
