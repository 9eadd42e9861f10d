import { columnNamed, looseName } from '../../data/column-names.js';
import { UNTYPED } from '../../data/data-type.js';
import { lackingRows } from '../../data/own-cells.js';
import type { TextRow } from '../../data/value.js';
import { isMasked } from '../../rules/masking.js';
import { shown } from '../evidence/template.js';
import type { ResultColumn, TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import type { Check } from './check.js';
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

const tableLayouts = new WeakMap<TablePlan, RecordLayout>();

function layoutOf({ table, scope }: TablePlan, undeclared: readonly string[]): RecordLayout {
  const all = [...scope.columns, ...undeclared.map((name) => ({ name, type: UNTYPED }))];
  const names = all.map(({ name }) => name);
  const columns = all.map((column) => ({ ...column, masked: isMasked(table, column.name) }));
  return { names, known: new Set(names.map(looseName)), columns };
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

  /** It is as wide as the table, so it is made only when it is needed, and shared unless the test adds a column. */
  private get layout(): RecordLayout {
    if (this.laidOut) return this.laidOut;
    const { plan, scaffolding } = this;
    const undeclared = this.reads.filter((name) => !columnNamed(name, plan.scope.columns));
    const shown = undeclared.length > 0 ? layoutOf(plan, undeclared) : (tableLayouts.get(plan) ?? layoutOf(plan, []));
    if (undeclared.length === 0) tableLayouts.set(plan, shown);
    const hidden = scaffolding.map((extra) => ({ ...resultColumn(extra), hidden: true }));
    this.laidOut = hidden.length > 0 ? { ...shown, columns: [...shown.columns, ...hidden] } : shown;
    return this.laidOut;
  }

  row(records: Records, row: number): TextRow {
    const { names, known } = this.layout;
    const cells = names.map((name) => records.standardText(name, row, records.column(name).text(row)));
    for (const { expression } of this.scaffolding) cells.push(expression.text(records, row));
    if (this.hasOtherFields) {
      const lacking = lackingRows(records.batch);
      const others = records.batch
        .columnNames()
        .filter((name) => !known.has(looseName(name)) && !lacking.get(name)?.has(row));
      cells.push(
        JSON.stringify(others.map((name) => [name, shown(records, name, row)]).filter(([, text]) => text !== null)),
      );
    }
    return cells;
  }
}

/** A check that looks at whole records, and whose result rows are those that fail. */
export function wholeRecordCheck(
  columns: readonly string[],
  results: RecordResults,
  inspect: Check<void>['inspect'],
): Check<void> {
  return {
    columns,
    readsEveryColumn: true,
    get resultColumns() {
      return results.columns;
    },
    hasOtherFields: results.hasOtherFields,
    inspect,
  };
}
