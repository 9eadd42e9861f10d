import { type DataType, DECIMAL, integerRange } from '../data/data-type.js';
import { describeType } from '../data/type-names.js';
import { wider } from '../expression/binding/types.js';
import { cast, type Fallible, guarded, type Operand, type SqlTarget } from './operand.js';
import { isFiniteFloat, localTime, renderAsText, type SqlValue, zoneOf } from './render-value.js';

const UUID = '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$';
const ZONED = '[0-9]:[0-9]{2}(:[0-9.]+)?(Z|[+-][0-9:]+) *$';

/** A conversion that can't fail: to a wider kind of number, or between dates and times. */
export function convert(value: SqlValue, to: DataType, target: SqlTarget): string {
  const from = value.type.kind;
  if (from === 'integer' && to.kind === 'decimal') return target.dialect.toDecimal(value.sql);
  if (from === to.kind || from === 'untyped' || to.kind === 'decimal') return value.sql;
  if (to.kind === 'instant') return target.dialect.toInstant(localTime(value, target), zoneOf(target));
  if (to.kind === 'timestamp') return localTime(value, target);
  return cast(from === 'instant' ? localTime(value, target) : value.sql, to, target);
}

/** Databases compare numbers of any kind by themselves, but a date with a timestamp only by their session's zone. */
export function comparable(args: readonly Operand[], target: SqlTarget): string[] {
  const type = args.map((arg) => arg.type).reduce((a, b) => wider(a, b) ?? a);
  const dated = type.kind === 'timestamp' || type.kind === 'instant';
  return args.map((arg) => (dated ? convert(arg, type, target) : arg.sql));
}

export function renderCast(arg: SqlValue, to: DataType, target: SqlTarget): string | Fallible {
  const from = arg.type.kind;
  if (to.kind === 'untyped' || (to.kind === 'text' && !to.uuid)) {
    const text = renderAsText(arg, target);
    return to.kind === 'text' && to.maxLength !== undefined ? `LEFT(${text}, ${to.maxLength})` : text;
  }
  if (from === 'text' || from === 'untyped') return readText(renderAsText(arg, target), to, target);
  if (to.kind === 'boolean' && from === 'integer') return `(${arg.sql} <> 0)`;
  if (to.kind === 'integer' && from === 'boolean') return `(CASE ${arg.sql} WHEN TRUE THEN 1 WHEN FALSE THEN 0 END)`;
  return to.kind === 'integer' || to.kind === 'decimal' ? toExact(arg, to, target) : convert(arg, to, target);
}

function toExact(arg: SqlValue, to: DataType & { kind: 'integer' | 'decimal' }, target: SqlTarget): string | Fallible {
  const { dialect } = target;
  const isFloat = arg.type.kind === 'float';
  if (!isFloat && to.kind === 'decimal' && to.scale === undefined) return convert(arg, to, target);
  // Some databases truncate when they cast.
  let rounded = arg.sql;
  if (isFloat && to.kind === 'integer') rounded = dialect.roundFloat(arg.sql);
  else if (isFloat) rounded = cast(arg.sql, DECIMAL, target);
  if (to.kind === 'decimal' ? to.scale !== undefined : arg.type.kind === 'decimal') {
    rounded = `ROUND(${rounded}, ${to.kind === 'decimal' ? to.scale : 0})`;
  }
  const reasons: Record<string, string> = {};
  if (isFloat) reasons['the value is not a finite number'] = `NOT ${isFiniteFloat(arg.sql, target)}`;
  const outside = outOfRange(isFloat && to.kind === 'decimal' ? arg.sql : rounded, to, target);
  if (outside) reasons[`the value is out of range for ${describeType(to)}`] = outside;
  const sql = cast(rounded, to, target);
  return Object.keys(reasons).length > 0 ? guarded(sql, target, reasons) : sql;
}

function outOfRange(number: string, to: DataType, { dialect }: SqlTarget): string | undefined {
  const literal = (value: bigint): string => dialect.exactNumber(`${value}`);
  const range = to.kind === 'integer' ? integerRange(to) : undefined;
  if (range) return `${number} NOT BETWEEN ${literal(range[0])} AND ${literal(range[1])}`;
  if (to.kind !== 'decimal' || to.precision === undefined) return undefined;
  return `ABS(${number}) > ${dialect.exactNumber(`${'9'.repeat(to.precision - (to.scale ?? 0)) || 0}.${'9'.repeat(to.scale ?? 0) || 0}`)}`;
}

function readText(text: string, to: DataType, target: SqlTarget): Fallible {
  const sql = tryReading(text, to, target);
  const reason = target.dialect.text(`a value can't be read as ${describeType(to)}`);
  return { sql, faults: [{ when: `(${text} IS NOT NULL AND ${sql} IS NULL)`, reason }] };
}

function tryReading(text: string, to: DataType, target: SqlTarget): string {
  const { dialect } = target;
  if (to.kind === 'text') return `(CASE WHEN ${dialect.matches(text, UUID, 'i')} THEN LOWER(${text}) END)`;
  if (to.kind === 'instant') {
    const local = dialect.toInstant(dialect.tryCast(text, { kind: 'timestamp' }), zoneOf(target));
    return `(CASE WHEN ${dialect.matches(text, ZONED, '')} THEN ${dialect.tryCast(text, to)} ELSE ${local} END)`;
  }
  if (to.kind !== 'integer' && to.kind !== 'decimal') return dialect.tryCast(text, to);
  // A database would round 2.5 to make an integer of it.
  const number = dialect.tryCast(text, to.kind === 'integer' ? { kind: 'decimal', precision: 38, scale: 0 } : DECIMAL);
  const sized = renderCast({ sql: number, type: DECIMAL }, to, target);
  const sql = typeof sized === 'string' ? sized : sized.sql;
  if (to.kind === 'decimal') return sql;
  return `(CASE WHEN ${dialect.matches(text, '^ *[+-]?[0-9]{1,38}([.]0*)? *$', '')} THEN ${sql} END)`;
}
