import { columnNamed } from '../../data/column-names.js';
import { type DataType, INTEGER } from '../../data/data-type.js';
import { isWithin, levelOf, parentLevel } from '../../data/element-path.js';
import { TestError } from '../../data/errors.js';
import { parseWithoutLimit } from '../parse.js';
import { ARRAY_FUNCTIONS } from '../syntax/calls.js';
import { type AggregateName, columnsOf, type Expr, type Scope, type Typed, UnknownSql } from '../tree.js';
import { bindAggregate } from './aggregate-type.js';

const CALL = new RegExp(String.raw`^(${ARRAY_FUNCTIONS.join('|')})\s*\((.*)\)$`, 'is');

/** `array_length`, or an aggregate over the elements of each array. */
export interface ArrayCall {
  readonly type: DataType;
  /** That of the elements. */
  readonly level: string;
  /** Undefined for `array_length`. */
  readonly aggregate: (Typed & { readonly kind: 'aggregate'; readonly arg: Typed }) | undefined;
}

type Binder = (expr: Expr, scope: Scope) => Typed;

/** Undefined unless the column's name is such a call. */
export function bindArrayCall(name: string, scope: Scope, bind: Binder): ArrayCall | undefined {
  const [, written, operand] = CALL.exec(name) ?? [];
  if (written === undefined || columnNamed(name, scope.columns)) return undefined;
  if (scope.elements === undefined) throw new UnknownSql(`${written}() can't be used here.`);
  const given = bind(parseWithoutLimit(operand!), scope);
  const elementsOf = ({ name: array }: { name: string }): Typed => bind({ kind: 'column', name: `${array}[]` }, scope);
  const isPath = given.kind === 'column' && !CALL.test(given.name);
  const kind = written.toLowerCase().slice('array_'.length);
  if (kind === 'length') {
    if (!isPath) throw new TestError(`${written}() takes the name of an array, as in ${written}(items).`);
    return { type: INTEGER, level: columnsOf(elementsOf(given))[0]!, aggregate: undefined };
  }
  const arg = isPath && !given.readsElements ? elementsOf(given) : given;
  const levels = columnsOf(arg).map((column) => {
    const inner = bindArrayCall(column, scope, bind);
    return inner ? parentLevel(inner.level) : levelIn(column, scope);
  });
  const level = innermost(levels);
  if (level === '') throw new TestError(`${written}() takes an array's elements, as in ${written}(items[].qty).`);
  const aggregate = bindAggregate(kind as AggregateName, arg, false, scope.clock) as ArrayCall['aggregate'];
  return { type: aggregate!.type, level, aggregate };
}

/** A header may have a column with brackets in its name, which is then no path. */
export function levelIn(name: string, { columns }: Scope): string {
  const level = levelOf(name);
  return level === '' || columnNamed(name, columns) ? '' : level;
}

/** The level that lies within all the others. */
export function innermost(levels: readonly string[]): string {
  return levels.reduce((deepest, level) => {
    if (isWithin(deepest, level)) return deepest;
    if (isWithin(level, deepest)) return level;
    throw new TestError(
      `${deepest} and ${level} are different arrays, so their elements can't be paired. Use array_sum, array_min or array_max on one of them.`,
    );
  }, '');
}
