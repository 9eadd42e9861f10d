import { columnNamed, matchColumn } from '../../data/column-names.js';
import { type DataType, UNTYPED } from '../../data/data-type.js';
import { countsTime } from '../../data/parse/date-format.js';
import type { ParseOptions } from '../../data/value.js';
import { arrayCallOf } from '../../expression/bind.js';
import type { Scope } from '../../expression/tree.js';
import { isMasked } from '../../rules/masking.js';
import type { DeclaredColumn, Table } from '../../rules/suite.js';
import type { TablePlan } from '../plan.js';
import type { ColumnLayout } from './typed-column.js';

export function parseOptionsOf({ table, scope }: TablePlan): ParseOptions {
  const { decimal, thousands, currency, percent, accounting, dateFormat } = table.reading;
  return { timezone: scope.clock.timezone, decimal, thousands, currency, percent, accounting, dateFormat };
}

export function declarationOf(table: Table, name: string): DeclaredColumn | undefined {
  const [place] = matchColumn(name, table.columns);
  return place === undefined ? undefined : table.columns[place];
}

export function typeOf(name: string, scope: Scope): DataType {
  const { columns, elements } = scope;
  return (
    (columnNamed(name, columns) ?? (elements && columnNamed(name, elements)) ?? arrayCallOf(name, scope))?.type ??
    UNTYPED
  );
}

/** What each of a table's columns means. */
export class TableLayout {
  private readonly columns = new Map<string, ColumnLayout>();
  private readonly typedColumns = new Map<string, ColumnLayout>();

  /** What an expression parses text with. */
  readonly parseOptions: ParseOptions;

  constructor(readonly plan: TablePlan) {
    this.parseOptions = parseOptionsOf(plan);
  }

  /** @param isTyped Whether the part's format carries the column's type. Another part may spell it as text. */
  column(name: string, isTyped = false): ColumnLayout {
    const known = isTyped ? this.typedColumns : this.columns;
    let layout = known.get(name);
    if (layout === undefined) {
      layout = this.describe(name, isTyped);
      known.set(name, layout);
    }
    return layout;
  }

  private describe(name: string, isTyped: boolean): ColumnLayout {
    const { table, scope } = this.plan;
    const { parseOptions } = this;
    const type = typeOf(name, scope);
    // Typed output leaves an undeclared column, and the elements of an array, as the sender spelled them.
    const wasRewritten = table.reading.typedInput && !['untyped', 'text'].includes(type.kind) && !name.includes('[]');
    const dateFormat = declarationOf(table, name)?.dateFormat ?? parseOptions.dateFormat;
    return {
      name,
      type,
      parseOptions: isTyped || wasRewritten ? { timezone: parseOptions.timezone } : { ...parseOptions, dateFormat },
      numberDateFormat: countsTime(dateFormat) ? dateFormat : undefined,
      masked: isMasked(table, name),
      scale: 0,
    };
  }
}
