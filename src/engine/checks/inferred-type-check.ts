import { type DataType, TEXT } from '../../data/data-type.js';
import { readValue } from '../../data/read-value.js';
import { parseDataType } from '../../data/type-names.js';
import { Unreadable } from '../../data/value.js';
import { bind } from '../../expression/bind.js';
import { column } from '../../expression/build.js';
import { columnsOf } from '../../expression/tree.js';
import { judgeColumns } from '../../rules/judge-columns.js';
import type { TypeQuestion } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { EvidenceTemplate } from '../evidence/evidence-template.js';
import { type Evidence, failuresOf } from '../evidence/failures.js';
import { columnField } from '../evidence/template.js';
import type { TablePlan } from '../plan.js';
import type { TypedColumn } from '../records/typed-column.js';
import type { BatchPlace, Check, News } from './check.js';
import { RowSelector } from './row-selector.js';

/** A batch's first value that is not of some type. Its line counts from the batch's first, and is -1 for none. */
interface Misfit {
  readonly row: number;
  readonly line: number;
  readonly evidence: Evidence;
}

/**
 * Answers a question on an undeclared column's type: it has each type that all its values spell. The test fails once,
 * and shows the record that ruled out the last of the expected types.
 */
export function inferredTypeCheck(expects: TypeQuestion, test: Test, plan: TablePlan): Check<(Misfit | undefined)[]> {
  const [name] = columnsOf(bind(column(expects.name), plan.scope)) as [string];
  const candidates = expects.types.flatMap((text) => parseDataType(text) ?? []);
  const selector = new RowSelector([], [name], plan);
  const judge = (type: DataType): ReturnType<typeof judgeColumns> =>
    judgeColumns({ kind: 'columns', expects }, [{ name, type }]);
  const complaint = `Not every value of ${name} can be read as ${expects.types.join(' or ')}`;
  const template = EvidenceTemplate.of(test, [name], plan).explaining([
    `${complaint}: this one is `,
    columnField(name, 'phrase'),
    '.',
  ]);
  return {
    columns: selector.columns,
    resultColumns: judge(TEXT).columns,
    wholeTable: true,
    failsLater: true,
    inspect(records, report) {
      const { rows, count } = selector.select(records);
      report.evaluated(count);
      return candidates.map((type) => {
        const row = firstMisfit(records.column(name), records.length, rows, type);
        if (row === undefined) return undefined;
        // To a baseline the failure is the column's, whichever record shows it.
        const evidence = { ...template.evidence(records, row), identity: undefined };
        return { row, line: records.batch.line?.(row) ?? -1, evidence };
      });
    },
    tally() {
      const fitting = new Set(candidates.keys());
      let last: { readonly place: BatchPlace; readonly misfit: Misfit } | undefined;
      return {
        add(misfits, place): undefined {
          for (const [index, misfit] of misfits.entries()) {
            if (misfit === undefined || !fitting.delete(index)) continue;
            if (last?.place !== place || misfit.row > last.misfit.row) last = { place, misfit };
          }
        },
        finish() {
          const [fit = -1] = fitting;
          const explanation = test.explanation ?? `${complaint}.`;
          const shown: News = last
            ? { failures: [{ place: last.place, failures: failuresOf([{ check: 0, ...last.misfit }]) }] }
            : { aboutTable: [{ recordId: null, attribute: name, value: null, explanation, attributes: null }] };
          return judge(candidates[fit] ?? TEXT).failures.map(({ row }) => ({ resultRows: [row], ...shown }));
        },
      };
    },
  };
}

function firstMisfit(
  values: TypedColumn,
  length: number,
  selected: Uint8Array | undefined,
  type: DataType,
): number | undefined {
  // Sizes are left aside, as they are for a declared column.
  const kind: DataType = { kind: type.kind };
  for (let row = 0; row < length; row++) {
    const text = selected?.[row] === 0 ? null : values.text(row);
    if (text !== null && readValue(text, kind, values.layout.parseOptions) instanceof Unreadable) return row;
  }
  return undefined;
}
