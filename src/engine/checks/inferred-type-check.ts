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
import type { TablePlan } from '../plan.js';
import type { TypedColumn } from '../records/typed-column.js';
import type { Check } from './check.js';
import { RowSelector } from './row-selector.js';

/** Answers a question on an undeclared column's type: it has each type that all its values spell. */
export function inferredTypeCheck(expects: TypeQuestion, test: Test, plan: TablePlan): Check<boolean[]> {
  const [name] = columnsOf(bind(column(expects.name), plan.scope)) as [string];
  const candidates = expects.types.flatMap((text) => parseDataType(text) ?? []);
  const selector = new RowSelector([], [name], plan);
  const judge = (type: DataType): ReturnType<typeof judgeColumns> =>
    judgeColumns({ kind: 'columns', expects }, [{ name, type }]);
  return {
    columns: selector.columns,
    resultColumns: judge(TEXT).columns,
    wholeTable: true,
    inspect(records, report) {
      const { rows, count } = selector.select(records);
      report.evaluated(count);
      return candidates.map((type) => allParseAs(records.column(name), records.length, rows, type));
    },
    tally() {
      let fitting = candidates.map(() => true);
      return {
        add(fits): undefined {
          fitting = fitting.map((fit, index) => fit && fits[index]!);
        },
        finish() {
          const explanation =
            test.explanation ?? `Not every value of ${name} can be read as ${expects.types.join(' or ')}.`;
          const evidence = { recordId: null, attribute: name, value: null, explanation, attributes: null };
          const { failures } = judge(candidates[fitting.indexOf(true)] ?? TEXT);
          return failures.map(({ row }) => ({ resultRows: [row], aboutTable: [evidence] }));
        },
      };
    },
  };
}

function allParseAs(values: TypedColumn, length: number, selected: Uint8Array | undefined, type: DataType): boolean {
  // Sizes are left aside, as they are for a declared column.
  const kind: DataType = { kind: type.kind };
  for (let row = 0; row < length; row++) {
    const text = selected?.[row] === 0 ? null : values.text(row);
    if (text !== null && readValue(text, kind, values.layout.parseOptions) instanceof Unreadable) return false;
  }
  return true;
}
