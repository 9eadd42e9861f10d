import { bind } from '../../expression/bind.js';
import type { Expr } from '../../expression/tree.js';
import { MASKED } from '../../rules/masking.js';
import type { TablePlan } from '../checks/check.js';
import { RowExpression } from '../checks/row-expression.js';
import type { Records } from '../records/records.js';
import { quoted, shown } from './evidence-template.js';

/** What a test is about: a column, or an expression in its place. */
export class Subject extends RowExpression {
  readonly label: string;

  constructor(expr: Expr, plan: TablePlan) {
    super(bind(expr, plan.scope), plan);
    this.label = this.typed.kind === 'column' ? this.typed.name : expr.kind === 'subject' ? expr.text : 'The value';
  }

  shown(records: Records, row: number): string | null {
    if (this.typed.kind === 'column') return shown(records, this.typed.name, row);
    const text = this.text(records, row);
    return text !== null && this.masked ? MASKED : text;
  }

  /** "status 'Shipped'", or "status (NULL)". */
  phrase(records: Records, row: number): string {
    const text = this.shown(records, row);
    return `${this.label} ${text === null ? '(NULL)' : quoted(text)}`;
  }
}
