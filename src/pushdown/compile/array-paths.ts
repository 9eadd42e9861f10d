import { matchColumn } from '../../data/column-names.js';
import { type DataType, type NamedType, UNTYPED } from '../../data/data-type.js';
import { arrayOf, isWithin, levelOf, levelsTo, parentLevel, sharedLevel } from '../../data/element-path.js';
import { TestError } from '../../data/errors.js';
import { nearest } from '../../data/suggest.js';
import { stepsTo } from '../../expression/array-paths.js';
import { arrayCallOf } from '../../expression/bind.js';
import { levelIn } from '../../expression/binding/array-calls.js';
import { constant } from '../../expression/binding/types.js';
import { mapChildren, type Scope, type Typed } from '../../expression/tree.js';
import type { ArraySql } from '../../sql/dialect.js';
import { AS_WRITTEN, columnSql, firstReason, type SqlTarget } from '../../sql/operand.js';
import { renderOperand } from '../../sql/render-expression.js';
import { findColumn, type SourceTable } from './source-table.js';

/** The SQL names of the elements at hand, from the outermost. */
type Variables = readonly string[];

/** A call's value, and why it has none. */
interface CallSql {
  readonly sql: string;
  readonly fault: string | undefined;
}

/** Every path into the arrays of these columns. Its `fieldPath` leads from its element. */
export function elementColumns(columns: readonly NamedType[]): NamedType[] {
  const within = (name: string, type: DataType, fieldPath: readonly string[]): NamedType[] => {
    const { fields = [], element } = type.kind === 'text' ? type : {};
    return [
      { name, type, fieldPath },
      ...fields.flatMap((field) => within(`${name}.${field.name}`, field.type, [...fieldPath, field.name])),
      ...(element ? within(`${name}[]`, element, []) : []),
    ];
  };
  return columns
    .filter(({ name }) => levelOf(name) === '')
    .flatMap(({ name, type }) => within(name, type, []))
    .filter(({ name }) => levelOf(name) !== '' && matchColumn(name, columns).length === 0);
}

/** A table's paths into arrays, and the calls on them, as SQL. */
export class ArrayPaths {
  /** The table's, in which paths and calls can be bound. */
  readonly scope: Scope & { readonly elements: readonly NamedType[] };

  constructor(
    private readonly table: SourceTable,
    private readonly arrays: ArraySql,
    private readonly target: SqlTarget,
  ) {
    this.scope = { ...table.scope, elements: elementColumns(table.scope.columns) };
  }

  /** Throws unless the table has the path, or the rules let it be absent. */
  require(path: string): void {
    const { rules, scope } = this.table;
    const steps = stepsTo(path, scope);
    const isOptional = (step: string): boolean =>
      Boolean(rules.columns[matchColumn(step, rules.columns)[0] ?? -1]?.optional);
    for (const [place, step] of steps.entries()) {
      const column = this.find(step);
      if (column === undefined) {
        if (steps.slice(0, place + 1).some(isOptional)) return;
        const suggestion = nearest(
          step,
          this.scope.elements.map(({ name }) => name),
        );
        throw new TestError(
          `There is no field "${step}" in ${scope.table}.${suggestion ? ` Did you mean "${suggestion}"?` : ''}`,
        );
      }
      if (place < steps.length - 1 && !(column.type.kind === 'text' && column.type.element))
        throw new TestError(
          `"${step}" in ${scope.table} is of no array type that rowgate can read in this database. Unnest it in a singular test.`,
        );
    }
  }

  /** Undefined for what the table lacks. */
  find(name: string): NamedType | undefined {
    const { table, scope } = this;
    if (levelIn(name, scope) !== '') return scope.elements[matchColumn(name, scope.elements)[0] ?? -1];
    const column = findColumn(table, name);
    // An optional column that is absent is in the scope as the rules declare it.
    return column && 'optional' in column ? undefined : column;
  }

  /** The same column, as it is read where these elements are at hand. */
  placed(column: NamedType, variables: Variables): NamedType {
    const depth = levelsTo(levelIn(column.name, this.scope)).length;
    return depth === 0 ? column : { ...column, fieldPath: [variables[depth - 1]!, ...column.fieldPath!] };
  }

  /** The array that has a level's elements. */
  array(level: string, variables: Variables): string {
    const column = this.find(arrayOf(level));
    return column ? columnSql(this.placed(column, variables), this.target) : 'NULL';
  }

  /** A call such as `array_sum(items[].qty)`, for a row at this level. */
  call(name: string, level: string, variables: Variables): CallSql {
    const { arrays, target } = this;
    const call = arrayCallOf(name, this.scope)!;
    if (!call.aggregate) return { sql: arrays.length(this.array(call.level, variables)), fault: undefined };
    const home = levelsTo(sharedLevel(parentLevel(call.level), level)).length;
    const levels = levelsTo(call.level).slice(home);
    const own = levels.map((_, place) => `rowgate_each_${home + place}`);
    const inner = [...variables.slice(0, home), ...own];
    const reasons: string[] = [];
    const resolve = (node: Typed): Typed => {
      if (node.kind !== 'column') return mapChildren(node, resolve);
      if (arrayCallOf(node.name, this.scope)) {
        const { sql, fault } = this.call(node.name, call.level, inner);
        if (fault) reasons.push(fault);
        return { kind: 'call', name: AS_WRITTEN, args: [constant(sql, UNTYPED)], type: node.type };
      }
      const column = this.find(node.name);
      return column ? { kind: 'column', ...this.placed(column, inner) } : constant(null, node.type);
    };
    const value = renderOperand(resolve(call.aggregate.arg), target);
    if (value.faults.length > 0) reasons.push(firstReason(value.faults));
    const ofEach = (sql: string): string =>
      levels.reduceRight((within, each, place) => {
        const mapped = arrays.map(this.array(each, inner), own[place]!, within);
        return place === levels.length - 1 ? mapped : arrays.flatten!(mapped);
      }, sql);
    const ordered = value.type.kind === 'text' ? target.dialect.inCodePointOrder(value.sql) : value.sql;
    const sql = arrays.reduce(call.aggregate.name as 'sum' | 'min' | 'max', ofEach(ordered));
    if (reasons.length === 0) return { sql, fault: undefined };
    const fault = arrays.reduce('first', ofEach(`COALESCE(${reasons.join(', ')})`));
    return { sql: `(CASE WHEN ${fault} IS NULL THEN ${sql} END)`, fault };
  }

  /** The paths that a row at this level has. */
  at(level: string): NamedType[] {
    return this.scope.elements.filter(({ name }) => isWithin(level, levelOf(name)));
  }
}
