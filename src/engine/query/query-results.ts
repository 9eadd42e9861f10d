import type { Batch } from '../../data/batch.js';
import { matchColumn } from '../../data/column-names.js';
import type { TextRow } from '../../data/value.js';
import type { QueryResult } from '../../databases/database.js';
import { bind } from '../../expression/bind.js';
import { columnsOf } from '../../expression/tree.js';
import { textColumn } from '../../formats/text-column.js';
import { shownColumns } from '../../rules/attributes.js';
import { hasMask } from '../../rules/masking.js';
import type { QueryShape } from '../../rules/shape.js';
import { bareTable, tablesReadBy } from '../../rules/suite.js';
import type { News } from '../checks/check.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import type { TablePlan } from '../plan.js';
import { Records } from '../records/records.js';
import { TableLayout } from '../records/table-layout.js';
import type { Run } from '../state/run.js';
import type { TestState } from '../state/test-state.js';
import type { QueryRunner } from './template-runner.js';

const ROWS_PER_BATCH = 2048;

/** Runs a SQL test, and gives its rows as failures. */
export async function* queryResults(
  engine: QueryRunner,
  shape: QueryShape,
  state: TestState,
  run: Run,
): AsyncGenerator<News> {
  // The tested one comes first.
  const tables = tablesReadBy(state.test).map((name) => run.table(name));
  // SQL can carry a masked value into any column, under any name.
  const masked = tables.some(({ plan }) => hasMask(plan.table));
  const { columns, rows: chunks, rendered } = await engine.run(state.test, masked);
  state.rendered = rendered;
  const names = columns.map(({ name }) => name);
  const plan = resultPlan(columns, tables[0]?.plan, masked, run);
  const layout = new TableLayout(plan);
  const template = EvidenceTemplate.of(state.test, shownColumns(shape, names, plan.table.primaryKey), plan);
  const attribute =
    shape.subject && tables[0] ? (columnsOf(bind(shape.subject, tables[0].plan.scope))[0] ?? null) : null;
  const excess = shape.excess === undefined ? -1 : names.indexOf(shape.excess);
  state.evaluated = tables[0]?.records ?? 0;
  run.openResults(state, { resultColumns: columns.map((column) => ({ ...column, masked })) }, undefined);
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += ROWS_PER_BATCH) {
      const resultRows = chunk.slice(start, start + ROWS_PER_BATCH);
      const passingRows = new Set(resultRows.filter((row) => excess >= 0 && Number(row[excess] ?? 1) === 0));
      const records = new Records(batchOf(names, resultRows), layout);
      const aboutTable = (run.wantsEvidence(state) ? resultRows : []).flatMap((row, index) => {
        const evidence = passingRows.has(row) ? undefined : template.evidence(records, index, shape.complaint);
        return evidence ? [shape.valueColumn && !shape.template ? { ...evidence, attribute } : evidence] : [];
      });
      yield { resultRows, passingRows, aboutTable };
    }
  }
}

/** The result as a table of its own, keyed as the tested table is if it has those columns. */
function resultPlan(
  columns: QueryResult['columns'],
  tested: TablePlan | undefined,
  masked: boolean,
  run: Run,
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
