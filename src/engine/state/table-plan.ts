import { columnNamed, matchColumn } from '../../data/column-names.js';
import { type DataType, type NamedType, UNTYPED } from '../../data/data-type.js';
import { levelOf, rootOf } from '../../data/element-path.js';
import { RowgateError } from '../../data/errors.js';
import { aliasesOf } from '../../rules/aliases.js';
import { refuseAttribute } from '../../rules/attributes.js';
import { hasMask } from '../../rules/masking.js';
import type { DeclaredColumn, Table } from '../../rules/suite.js';
import type { TablePlan } from '../plan.js';
import { requireDistinctNames } from './repeated-names.js';
import type { Header, RunSettings } from './settings.js';

/** Joins what the rules declare to what the input has. Declared names and types win. */
export function planTable(table: Table, header: Header, settings: RunSettings): TablePlan {
  const present = header.columns ? headerColumns(table, header) : [];
  const named = (column: DeclaredColumn): NamedType => ({ name: column.name, type: declaredType(column) });
  const others = table.columns.filter(({ name }) => !columnNamed(name, present));
  const absent = others.filter(({ name, optional }) => (optional || !header.columns) && !levelOf(name)).map(named);
  const elements = others.filter(({ name }) => levelOf(name)).map(named);
  const columns = [...present, ...absent];
  refuseMisplacedPaths(table, present);
  const names = columns.map(({ name }) => name);
  const resolve = (name: string): string | undefined =>
    names[matchColumn(name, names)[0] ?? -1] ?? (hasColumn(header, rootOf(name)) ? name : undefined);
  const lacking = table.columns.map(({ name }) => name).filter((name) => resolve(name) === undefined);
  const own = table.additionalAttributes.map((name) => resolve(name) ?? refuseAttribute(name, header.name, names));
  return {
    table: {
      ...table,
      primaryKey: table.primaryKey.map((name) => resolve(name) ?? name),
      additionalAttributes: [...new Set([...own, ...settings.attributes.flatMap((name) => resolve(name) ?? [])])],
    },
    scope: { table: table.name, columns, elements, open: header.columns === undefined, clock: settings.clock, lacking },
    eager: settings.eager,
    isGated: settings.isGated?.(table.name),
    keepsInput: settings.isGated?.(table.name) && !settings.dropsInput,
    hasKeyClaims: settings.acceptedKeys !== undefined || settings.freesRejectedKeys,
    freesRejectedKeys: settings.freesRejectedKeys,
    isWindow: settings.isWindow,
    maskKey: settings.maskKey,
    identifies: settings.track !== undefined,
  };
}

/** Either would be passed over in silence: the key would be NULL, and the field under its alias would go untested. */
function refuseMisplacedPaths(table: Table, header: readonly NamedType[]): void {
  const isPath = (name: string): boolean => levelOf(name) !== '' && matchColumn(name, header).length === 0;
  const key = table.primaryKey.find(isPath);
  const aliased = [...(aliasesOf(table)?.values() ?? [])].find(isPath);
  const problem = key
    ? `the primary key names '${key}', but it must identify a whole record. Test the elements with unique instead.`
    : aliased && `'${aliased}' has aliases, which only a top-level field can have. Remove them.`;
  if (problem) throw new RowgateError(`In ${table.name}, ${problem}`, { code: 'RULES_INVALID' });
}

function headerColumns(table: Table, header: Header): NamedType[] {
  requireUsableHeader(table, header);
  const all = [...(header.columns ?? []), ...(header.nestedColumns ?? [])];
  const names = all.map(({ name }) => name);
  const declared = new Map(table.columns.map((column) => [matchColumn(column.name, names)[0], column]));
  return all.flatMap(({ name, type }, place) => {
    // Unnamed columns can't be told apart.
    if (matchColumn(name, names)[0] !== place) return [];
    const declaration = declared.get(place);
    const native = type.kind !== 'untyped' && type.kind !== 'text';
    const own = declaration && !(native && declaration.type.kind === 'untyped') ? declaredType(declaration) : UNTYPED;
    return [{ name: declaration?.name ?? name, type: own.kind === 'untyped' ? type : own }];
  });
}

/** A `date_format` says that the column holds dates, even without a `data_type`. */
function declaredType({ type, dateFormat }: DeclaredColumn): DataType {
  if (type.kind !== 'untyped' || dateFormat === undefined) return type;
  return { kind: /[HhIT]/.test(dateFormat) ? 'timestamp' : 'date' };
}

export function requireUsableHeader(table: Table, header: Header): void {
  if (hasMask(table)) refuseRecordAsHeader(table, header);
  requireDistinctNames(header, [
    ...table.columns.map(({ name }) => name),
    ...table.primaryKey,
    ...table.additionalAttributes,
  ]);
}

/** Messages quote a header's names, which are values where the file has no header. */
function refuseRecordAsHeader(table: Table, header: Header): void {
  const columns = table.columns.filter(({ name }) => matchColumn(name, header.partitionColumns ?? []).length === 0);
  const isText = header.columns?.every(({ type }) => type.kind === 'untyped');
  if (!isText || columns.every(({ optional }) => optional) || columns.some(({ name }) => hasColumn(header, name)))
    return;
  throw new RowgateError(
    `${header.name}: the first row names none of the declared columns. It is not shown, since it may hold masked values. ` +
      'Correct the header or --delimiter. If the file has no header, set --no-header and declare its columns in order.',
    { code: 'INPUT_INVALID', file: header.name },
  );
}

export function hasColumn({ columns, nestedColumns = [] }: Header, name: string): boolean {
  return columns === undefined || [columns, nestedColumns].some((each) => matchColumn(name, each).length > 0);
}
