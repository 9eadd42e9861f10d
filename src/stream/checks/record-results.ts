import { looseName } from '../../data/column-names.js';
import { UNTYPED } from '../../data/data-type.js';
import type { TextRow } from '../../data/value.js';
import { isMasked } from '../../rules/masking.js';
import type { ResultColumn, TablePlan } from '../check.js';
import { shown } from '../evidence/witness.js';
import type { Records } from '../records/records.js';
import type { RowExpression } from './row-expression.js';

export interface NamedExpression {
  readonly name: string;
  readonly expression: RowExpression;
}

export function resultColumn({ name, expression }: NamedExpression): ResultColumn {
  return { name, type: expression.typed.type, masked: expression.masked };
}

/** Result rows that are the failing records themselves. */
export class RecordResults {
  readonly columns: readonly ResultColumn[];
  readonly hasOtherFields: boolean;
  private readonly names: readonly string[];
  private readonly known: ReadonlySet<string>;

  constructor(
    plan: TablePlan,
    reads: readonly string[],
    private readonly scaffolding: readonly NamedExpression[] = [],
  ) {
    const { columns, open } = plan.scope;
    const undeclared = reads.filter((name) => !columns.some((column) => column.name === name));
    const shownColumns = [...columns, ...undeclared.map((name) => ({ name, type: UNTYPED }))];
    this.names = shownColumns.map(({ name }) => name);
    this.known = new Set(this.names.map(looseName));
    this.hasOtherFields = open;
    this.columns = [
      ...shownColumns.map((column) => ({ ...column, masked: isMasked(plan.table, column.name) })),
      ...scaffolding.map((extra) => ({ ...resultColumn(extra), hidden: true })),
    ];
  }

  row(records: Records, row: number): TextRow {
    const cells = this.names.map((name) => records.standardText(name, row, records.column(name).text(row)));
    for (const { expression } of this.scaffolding) cells.push(expression.text(records, row));
    if (this.hasOtherFields) {
      const others = records.batch.columnNames().filter((name) => !this.known.has(looseName(name)));
      cells.push(
        JSON.stringify(others.map((name) => [name, shown(records, name, row)]).filter(([, text]) => text !== null)),
      );
    }
    return cells;
  }
}
