import type { Batch } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import type { TextRow } from '../../data/value.js';
import type { QueryResult } from '../../databases/database.js';
import { bind } from '../../expression/bind.js';
import { columnsOf } from '../../expression/tree.js';
import { textColumn } from '../../formats/text-column.js';
import { shownColumns } from '../../rules/attributes.js';
import { judgeColumns } from '../../rules/judge-columns.js';
import { hasMask } from '../../rules/masking.js';
import type { ColumnsShape, QueryShape } from '../../rules/shape.js';
import { bareTable } from '../../rules/suite.js';
import type { TablePlan } from '../checks/check.js';
import { Witness } from '../evidence/evidence-template.js';
import { resultIdentity } from '../evidence/failure-identity.js';
import { Records } from '../records/records.js';
import { TableLayout } from '../records/table-layout.js';
import type { RunState } from './run-state.js';
import type { TableState } from './table-state.js';
import type { TestState } from './test-state.js';

const ROWS_PER_BATCH = 2048;

export function reportColumns(shape: ColumnsShape, state: TestState, table: TableState, run: RunState): void {
  const { columns, failures } = judgeColumns(shape, table.columns());
  const results = run.openResults(state, { resultColumns: columns }, table.plan);
  state.evaluated = table.records;
  for (const { row, attribute, explanation } of failures) {
    results.add(row);
    const evidence = {
      recordId: null,
      attribute,
      value: null,
      explanation: state.test.explanation ?? explanation,
      attributes: null,
      identity: resultIdentity(columns, row, table.plan.maskKey),
    };
    run.emit(state, evidence, { path: table.path, record: null, line: null });
  }
}

/** @param tables Those that the query read, the tested one first. */
export async function reportQuery(
  shape: QueryShape,
  { columns, rows: chunks }: QueryResult,
  state: TestState,
  tables: readonly TableState[],
  run: RunState,
): Promise<void> {
  // SQL can carry a masked value into any column, under any name.
  const masked = tables.some(({ plan }) => hasMask(plan.table));
  const names = columns.map(({ name }) => name);
  const plan = resultPlan(columns, tables[0]?.plan, masked, run);
  const layout = new TableLayout(plan);
  const witness = new Witness(state.test, shownColumns(shape, names, plan.table.primaryKey), plan);
  const attribute =
    shape.subject && tables[0] ? (columnsOf(bind(shape.subject, tables[0].plan.scope))[0] ?? null) : null;
  const excess = shape.excess === undefined ? -1 : names.indexOf(shape.excess);
  const place = { path: tables[0]?.path ?? null, record: null, line: null };
  state.evaluated = tables[0]?.records ?? 0;
  let results: ReturnType<RunState['openResults']> | undefined;
  const open = (): NonNullable<typeof results> =>
    run.openResults(state, { resultColumns: columns.map((column) => ({ ...column, masked })) }, undefined);

  for await (const chunk of chunks) {
    results ??= open();
    for (let start = 0; start < chunk.length; start += ROWS_PER_BATCH) {
      const rows = chunk.slice(start, start + ROWS_PER_BATCH);
      const records = new Records(batchOf(names, rows), layout);
      for (const [index, row] of rows.entries()) {
        if (excess >= 0 && Number(row[excess] ?? 1) === 0) {
          results.judge.add(row);
          continue;
        }
        results.add(row);
        if (!run.wantsEvidence(state)) continue;
        const evidence = witness.evidence(records, index, shape.complaint);
        run.emit(state, shape.valueColumn ? { ...evidence, attribute } : evidence, place);
      }
      await run.room();
    }
  }
  results ??= open();
}

/** The result as a table of its own, keyed as the tested table is if it has those columns. */
function resultPlan(
  columns: QueryResult['columns'],
  tested: TablePlan | undefined,
  masked: boolean,
  run: RunState,
): TablePlan {
  const names = columns.map(({ name }) => name);
  const key = tested?.table.primaryKey ?? [];
  const primaryKey = key.every((name) => matchColumn(name, names).length > 0) ? key : [];
  const keyed = columns.map((column) => ({
    ...column,
    name: key.find((name) => matchColumn(name, [column.name]).length > 0) ?? column.name,
  }));
  const { clock, maskKey, track } = run.settings;
  return {
    table: { ...bareTable('result'), primaryKey, columns: keyed.map((column) => ({ ...column, mask: masked })) },
    scope: { table: 'result', columns: keyed, open: false, clock },
    eager: false,
    maskKey,
    identifies: track !== undefined,
  };
}

function batchOf(names: readonly string[], rows: readonly TextRow[]): Batch {
  return {
    length: rows.length,
    malformed: [],
    lineCount: 0,
    skippedLines: 0,
    columnNames: () => names,
    column(name) {
      const [place] = matchColumn(name, names);
      return place === undefined ? undefined : textColumn(rows.map((row) => row[place] ?? null));
    },
  };
}
