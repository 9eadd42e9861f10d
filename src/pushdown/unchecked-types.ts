import { type DataType, type IntegerType, integerRange, type TypeKind } from '../data/data-type.js';
import { elementColumns } from './compile/array-paths.js';
import { findColumn, type SourceTable } from './compile/source-table.js';

const MOST_NAMES = 10;

/** For each declared kind, the other kinds whose values always fit it. */
const NARROWER: Partial<Record<TypeKind, readonly TypeKind[]>> = {
  decimal: ['integer'],
  float: ['integer', 'decimal'],
  timestamp: ['date', 'instant'],
  instant: ['date', 'timestamp'],
};

/**
 * A notice for declared types that the database's own types do not guarantee, since pushdown does not check each value.
 */
export function uncheckedTypesNotice(table: SourceTable): string | undefined {
  const { name: tableName, columns, builtInChecks } = table.rules;
  const withPaths = {
    scope: { ...table.scope, columns: [...table.scope.columns, ...elementColumns(table.scope.columns)] },
  };
  const names = columns
    .filter(({ name, type }) => !ensures(findColumn(withPaths, name)?.type ?? type, type))
    .map(({ name }) => name);
  if (names.length === 0 || builtInChecks.data_type?.enabled === false) return undefined;
  const list = `${names.slice(0, MOST_NAMES).join(', ')}${names.length > MOST_NAMES ? ', …' : ''}`;
  return `${tableName}: data_type is not checked with --source, and the database's types may allow other values than the rules declare in ${list}. Test those with an expression, or switch the data_type check off.`;
}

function ensures(stored: DataType, declared: DataType): boolean {
  if (declared.kind === 'untyped') return true;
  if (declared.kind === 'text') {
    const own = stored.kind === 'text' ? stored : undefined;
    return (!declared.uuid || own?.uuid === true) && isAtMost(own?.maxLength, declared.maxLength);
  }
  if (stored.kind === 'integer' && declared.kind === 'integer') return holds(declared, stored);
  if (stored.kind === 'decimal' && declared.kind === 'decimal') {
    const wholeDigits = ({ precision, scale = 0 }: typeof stored): number | undefined => precision && precision - scale;
    return isAtMost(wholeDigits(stored), wholeDigits(declared));
  }
  return stored.kind === declared.kind || (NARROWER[declared.kind]?.includes(stored.kind) ?? false);
}

/** Undefined is no limit. */
function isAtMost(size: number | undefined, limit: number | undefined): boolean {
  return limit === undefined || (size !== undefined && size <= limit);
}

function holds(outer: IntegerType, inner: IntegerType): boolean {
  const [wide, narrow] = [integerRange(outer), integerRange(inner)];
  return wide === undefined || (narrow !== undefined && wide[0] <= narrow[0] && narrow[1] <= wide[1]);
}
