import { type MonoTypeOperatorFunction, pipe } from 'rxjs';
import { columnNamed } from '../../data/column-names.js';
import type { NamedType } from '../../data/data-type.js';
import { judgeColumns, pathsAskedBy } from '../../rules/judge-columns.js';
import type { ColumnsShape } from '../../rules/shape.js';
import type { News } from '../checks/check.js';
import { resultIdentity } from '../evidence/failure-identity.js';
import type { Message } from '../messages.js';
import type { Run } from '../state/run.js';
import type { TableState } from '../state/table-state.js';
import type { TestState } from '../state/test-state.js';
import { atTestEnd, tallyChecks } from './tally.js';

/**
 * Judges a table as a whole: it merges each batch's share of the aggregates and of the distinct failing values, and at
 * the end answers the questions about its columns.
 */
export function aggregate(): MonoTypeOperatorFunction<Message> {
  return pipe(
    tallyChecks(({ check, test }, _, { scratch }) => check.tally?.(scratch, test?.results?.wanted ?? false)),
    atTestEnd((state, run) => {
      const { shape, table } = state.test;
      // One that asks about the values has a check of its own.
      return shape.kind === 'columns' && state.results === undefined
        ? judgeHeader(shape, state, run.table(table!), run)
        : undefined;
    }),
  );
}

/** A file's own type beats the declared one, or a test of the type could never fail. Text may spell any type. */
function columnsAsStored(shape: ColumnsShape, table: TableState): readonly NamedType[] {
  const { expects } = shape;
  const { scope } = table.plan;
  const paths = pathsAskedBy(shape, scope);
  if (expects.kind !== 'type') return [...table.columns(), ...table.elementColumns(paths)];
  if (paths.length > 0) return table.elementColumns(paths);
  const stored = table.parts
    .flatMap(({ header }) => columnNamed(expects.name, header.columns ?? []) ?? [])
    .filter(({ type }) => type.kind !== 'untyped' && type.kind !== 'text');
  const judged = stored.find((column) => judgeColumns(shape, [column]).failures.length > 0) ?? stored[0];
  return judged ? [judged] : table.columns();
}

function* judgeHeader(shape: ColumnsShape, state: TestState, table: TableState, run: Run): Generator<News> {
  const { columns, failures } = judgeColumns(shape, columnsAsStored(shape, table));
  run.openResults(state, { resultColumns: columns }, table.plan);
  state.evaluated = table.records;
  const aboutTable = failures.map(({ row, attribute, explanation }) => ({
    ...{ recordId: null, attribute, value: null, attributes: null },
    explanation: state.test.explanation ?? explanation,
    identity: resultIdentity(columns, row, table.plan.maskKey),
  }));
  yield { aboutTable, resultRows: failures.map(({ row }) => row) };
}
