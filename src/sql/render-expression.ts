import { type DataType, TEXT } from '../data/data-type.js';
import { Decimal } from '../data/decimal.js';
import { TestError } from '../data/errors.js';
import { formatValue } from '../data/format-value.js';
import { Interval, isInfinite, type Value } from '../data/value.js';
import { elementsNeedStreaming } from '../expression/binding/names.js';
import type { FunctionName } from '../expression/functions/registry.js';
import type { Typed } from '../expression/tree.js';
import { ARITHMETIC_CALLS } from './calls/arithmetic.js';
import { DATE_CALLS } from './calls/dates.js';
import { LOGIC_CALLS, unlessNaN } from './calls/logic.js';
import { MATH_CALLS } from './calls/math.js';
import { TEXT_CALLS } from './calls/text.js';
import {
  AS_WRITTEN,
  anyFault,
  type CallRenderer,
  cast,
  columnSql,
  constantText,
  DATABASE_CLOCK,
  type Fallible,
  firstReason,
  isTrue,
  type Operand,
  onlyWhere,
  type SqlTarget,
} from './operand.js';
import { convert, renderCast } from './render-cast.js';
import { renderAsText } from './render-value.js';
import { scaleOf } from './scale.js';

/** The type makes sure that no function of the expression language is left out. */
const CALLS: Readonly<Record<FunctionName, CallRenderer>> = {
  ...LOGIC_CALLS,
  ...ARITHMETIC_CALLS,
  ...MATH_CALLS,
  ...TEXT_CALLS,
  ...DATE_CALLS,
};

/** For calls that short-circuit: the condition under which evaluation continues past an operand. */
const GOES_ON: Readonly<Record<string, (operand: string) => string>> = {
  and: (operand) => `COALESCE(${operand}, TRUE)`,
  or: (operand) => `NOT ${isTrue(operand)}`,
  coalesce: (operand) => `${operand} IS NULL`,
};

/** SQL for the expression. A row on which it can't be computed stops the statement, with the reason. */
export function renderExpression(typed: Typed, target: SqlTarget): string {
  return orRaise(renderOperand(typed, target), target);
}

/** SQL for the expression, and separately the conditions under which a row can't be computed. */
export function renderOperand(node: Typed, target: SqlTarget): Operand {
  // Whatever a column holds, an operand of a text type is text.
  const type = node.type.kind === 'text' && node.type.holds ? TEXT : node.type;
  switch (node.kind) {
    case 'constant':
      return { sql: renderConstant(node.value, type, target), type, constant: node.value, faults: [] };
    case 'column':
      if (node.readsElements) throw new TestError(elementsNeedStreaming(node.name));
      return { sql: rendered(columnSql(node, target), node.type, target), type, faults: [] };
    case 'cast': {
      const arg = withScale(renderOperand(node.arg, target), node.arg, type, target);
      const alreadyTyped =
        target.withoutCatalog && node.implicit && arg.type.kind === 'untyped' && type.kind !== 'text';
      return operand(alreadyTyped ? arg.sql : renderCast(arg, type, target), type, arg.faults);
    }
    case 'case':
      return { ...renderCase(node, target), type };
    case 'aggregate':
      return { sql: renderAggregate(node, target), type, faults: [] };
    case 'call':
      return { ...renderCall(node, target), type };
  }
}

/** A value that the database gives. One of a type that is not known here is tested as its text. */
function rendered(sql: string, type: DataType, target: SqlTarget): string {
  return type.kind === 'text' ? renderAsText({ sql, type }, target) : sql;
}

/** Tells a decimal's scale to a database that needs it to write the text. */
function withScale(value: Operand, node: Typed, to: DataType, { dialect }: SqlTarget): Operand {
  const scale = to.kind === 'text' && value.type.kind === 'decimal' && dialect.decimalText && scaleOf(node);
  return scale ? { ...value, type: { kind: 'decimal', scale } } : value;
}

export function orRaise({ sql, faults }: Fallible, { dialect }: SqlTarget): string {
  if (faults.length === 0) return sql;
  const sound = `CASE WHEN ${anyFault(faults)} THEN ${dialect.raise(firstReason(faults))} IS NULL ELSE TRUE END`;
  return `(CASE WHEN ${sound} THEN ${sql} END)`;
}

function operand(written: string | Fallible, type: DataType, inherited: Fallible['faults']): Operand {
  if (typeof written === 'string') return { sql: written, type, faults: inherited };
  return { sql: written.sql, type, faults: [...inherited, ...written.faults] };
}

function renderCall({ name, args: nodes, type }: Typed & { kind: 'call' }, target: SqlTarget): Operand {
  if (name === DATABASE_CLOCK) return { sql: target.dialect.now, type, faults: [] };
  const args = nodes.map((node) => renderOperand(node, target));
  if (name === AS_WRITTEN) return operand(rendered(constantText(args[0], 'SQL'), type, target), type, []);
  const goesOn = GOES_ON[name];
  const inherited = args.flatMap(({ faults }, index) =>
    goesOn && faults.length > 0
      ? onlyWhere(
          args.slice(0, index).map(({ sql }) => goesOn(sql)),
          faults,
        )
      : faults,
  );
  return operand(CALLS[name as FunctionName](args, target, type), type, inherited);
}

function renderCase({ branches, otherwise, type }: Typed & { kind: 'case' }, target: SqlTarget): Operand {
  const passed: string[] = [];
  const faults: Fallible['faults'][] = [];
  const arms = branches.map((branch) => {
    const [when, result] = [renderOperand(branch.when, target), renderOperand(branch.result, target)];
    faults.push(onlyWhere(passed, when.faults), onlyWhere([...passed, when.sql], result.faults));
    passed.push(`NOT ${isTrue(when.sql)}`);
    return `WHEN ${when.sql} THEN ${convert(result, type, target)}`;
  });
  const last = renderOperand(otherwise, target);
  faults.push(onlyWhere(passed, last.faults));
  return { sql: `(CASE ${arms.join(' ')} ELSE ${convert(last, type, target)} END)`, type, faults: faults.flat() };
}

function renderAggregate({ name, arg, distinct, type }: Typed & { kind: 'aggregate' }, target: SqlTarget): string {
  if (arg === null) return 'COUNT(*)';
  const { dialect } = target;
  const value = renderExpression(arg, target);
  if (name === 'bool_and' || name === 'bool_or') return dialect.every(name, value);
  const ordered = name === 'min' || name === 'max';
  if (ordered && type.kind === 'boolean') return dialect.every(name === 'min' ? 'bool_and' : 'bool_or', value);
  if (name === 'min' && type.kind === 'float' && dialect.can.ieeeNaN)
    return `COALESCE(MIN(${unlessNaN(value, target)}), MIN(${value}))`;
  const argument = ordered && type.kind === 'text' ? dialect.inCodePointOrder(value) : value;
  const values = `${distinct ? 'DISTINCT ' : ''}${argument}`;
  return name === 'avg' && type.kind === 'decimal' ? dialect.mean(values) : `${name.toUpperCase()}(${values})`;
}

export function renderConstant(value: Value, type: DataType, target: SqlTarget): string {
  const { dialect } = target;
  if (value === null) return type.kind === 'untyped' ? 'NULL' : cast('NULL', type, target);
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  if (typeof value === 'string') return dialect.text(value);
  if (typeof value === 'bigint' || value instanceof Decimal) return dialect.exactNumber(value.toString());
  if (value instanceof Interval) return dialect.interval(value);
  if (typeof value !== 'number' && isInfinite(value) && !dialect.can.infiniteDates)
    throw new TestError("This database has no infinite dates. Write a date such as '9999-12-31'.");
  return cast(
    dialect.text(formatValue(value, 'UTC')!),
    { kind: typeof value === 'number' ? 'float' : value.kind },
    target,
  );
}
