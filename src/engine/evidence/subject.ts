import { bind } from '../../expression/bind.js';
import type { Expr } from '../../expression/tree.js';
import { MASKED } from '../../rules/masking.js';
import { RowExpression } from '../checks/row-expression.js';
import type { TablePlan } from '../plan.js';
import type { Records } from '../records/records.js';
import { pathTemplate } from './path-template.js';
import type { Template } from './template.js';
import { columnField, STYLES, shown } from './template.js';

/** What a test is about: a column, or an expression in its place. */
export class TestSubject extends RowExpression {
  readonly label: string;
  private readonly name: Template;

  constructor(expr: Expr, plan: TablePlan) {
    super(bind(expr, plan.scope), plan);
    this.label = this.typed.kind === 'column' ? this.typed.name : expr.kind === 'subject' ? expr.text : 'The value';
    this.name = this.typed.kind === 'column' ? pathTemplate(this.label, plan.scope) : [this.label];
  }

  shown(records: Records, row: number): string | null {
    if (this.typed.kind === 'column') return shown(records, this.typed.name, row);
    const text = this.text(records, row);
    return text !== null && this.masked ? MASKED : text;
  }

  /** "status 'Shipped'", or "status (NULL)". */
  get phrase(): Template {
    const { typed } = this;
    const text = (records: Records, row: number): string => STYLES.phrase.format(this.shown(records, row));
    return [...this.name, ' ', typed.kind === 'column' ? columnField(typed.name, 'phrase') : { text }];
  }
}
