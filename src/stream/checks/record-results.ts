import { columnNamed, looseName } from '../../data/column-names.js';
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

interface RecordLayout {
  readonly names: readonly string[];
  readonly known: ReadonlySet<string>;
  readonly columns: readonly ResultColumn[];
}

/** Result rows that are the failing records themselves. */
export class RecordResults {
  readonly hasOtherFields: boolean;
  private laidOut: RecordLayout | undefined;

  constructor(
    private readonly plan: TablePlan,
    private readonly reads: readonly string[],
    private readonly scaffolding: readonly NamedExpression[] = [],
  ) {
    this.hasOtherFields = plan.scope.open;
  }

  get columns(): readonly ResultColumn[] {
    return this.layout.columns;
  }

  /** It is as wide as the table, so only a test whose result rows are read makes one. */
  private get layout(): RecordLayout {
    if (this.laidOut) return this.laidOut;
    const { table, scope } = this.plan;
    const undeclared = this.reads.filter((name) => !columnNamed(name, scope.columns));
    const shownColumns = [...scope.columns, ...undeclared.map((name) => ({ name, type: UNTYPED }))];
    const names = shownColumns.map(({ name }) => name);
    const columns = [
      ...shownColumns.map((column) => ({ ...column, masked: isMasked(table, column.name) })),
      ...this.scaffolding.map((extra) => ({ ...resultColumn(extra), hidden: true })),
    ];
    this.laidOut = { names, known: new Set(scope.open ? names.map(looseName) : []), columns };
    return this.laidOut;
  }

  row(records: Records, row: number): TextRow {
    const { names, known } = this.layout;
    const cells = names.map((name) => records.standardText(name, row, records.column(name).text(row)));
    for (const { expression } of this.scaffolding) cells.push(expression.text(records, row));
    if (this.hasOtherFields) {
      const others = records.batch.columnNames().filter((name) => !known.has(looseName(name)));
      cells.push(
        JSON.stringify(others.map((name) => [name, shown(records, name, row)]).filter(([, text]) => text !== null)),
      );
    }
    return cells;
  }
}
