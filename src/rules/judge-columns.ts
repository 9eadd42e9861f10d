import { looseName, matchColumn } from '../data/column-names.js';
import { BOOLEAN, type DataType, INTEGER, type NamedType, TEXT } from '../data/data-type.js';
import { levelOf } from '../data/element-path.js';
import { TestError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';
import { describeType, type OwnTypes, parseDataType } from '../data/type-names.js';
import type { TextRow } from '../data/value.js';
import type { Scope } from '../expression/tree.js';
import type { ColumnsShape } from './shape.js';

interface ColumnFailure {
  row: TextRow;
  attribute: string | null;
  explanation: string;
}

interface ColumnsVerdict {
  columns: NamedType[];
  failures: ColumnFailure[];
}

/** Answers a question about a table's columns, with the result rows that dbt_expectations gives. */
export function judgeColumns(
  { expects }: ColumnsShape,
  columns: readonly NamedType[],
  ownTypes?: OwnTypes,
): ColumnsVerdict {
  switch (expects.kind) {
    case 'count':
      return judgeCount(columns.length, expects.min, expects.max);
    case 'position':
      return judgePosition(columns, expects.name, expects.position);
    case 'type':
      return judgeType(columns, expects.name, expects.types, ownTypes);
    case 'list':
      return judgeOrder(namesOf(columns), expects.names);
    default:
      return judgeNames(namesOf(columns), expects.names, expects.kind);
  }
}

/** Whether the test asks for the type of a column that has none declared, so that the values must be read. */
export function needsValues({ expects }: ColumnsShape, { columns, elements = [], open }: Scope): boolean {
  if (expects.kind !== 'type') return false;
  const type = typeOf(expects.name, columns) ?? typeOf(expects.name, elements);
  return type === undefined ? open || levelOf(expects.name) !== '' : type.kind === 'untyped';
}

/** The paths into arrays that the test asks about. They count as columns for that question only. */
export function pathsAskedBy({ expects }: ColumnsShape, { columns }: Scope): string[] {
  const names = 'name' in expects ? [expects.name] : 'names' in expects ? expects.names : [];
  return names.filter((name) => levelOf(name) !== '' && typeOf(name, columns) === undefined);
}

function typeOf(name: string, columns: readonly NamedType[]): DataType | undefined {
  return columns[matchColumn(name, columns)[0] ?? -1]?.type;
}

function namesOf(columns: readonly NamedType[]): string[] {
  return columns.map(({ name }) => name);
}

function resultColumns(types: Record<string, DataType>): NamedType[] {
  return Object.entries(types).map(([name, type]) => ({ name, type }));
}

function describeAbsence(name: string, header: readonly string[]): string {
  const suggestion = nearest(name, header);
  return `There is no column ${name}${suggestion === undefined ? '' : `; the nearest is ${suggestion}`}.`;
}

function judgeCount(count: number, min: number | undefined, max: number | undefined): ColumnsVerdict {
  const bounds = min === max ? { value: min } : { min_value: min, max_value: max };
  const columns = ['number_actual_columns', ...Object.keys(bounds)].map((name) => ({ name, type: INTEGER }));
  const fault = count < (min ?? count) ? `fewer than ${min}` : count > (max ?? count) ? `more than ${max}` : undefined;
  const row = [count, ...Object.values(bounds)].map((figure) => figure?.toString() ?? null);
  const explanation = `The number of columns, ${count}, is ${min === max ? `not ${min}` : fault}.`;
  return { columns, failures: fault === undefined ? [] : [{ row, attribute: null, explanation }] };
}

function judgePosition(table: readonly NamedType[], name: string, position: number | undefined): ColumnsVerdict {
  const columns = resultColumns({ column_name: TEXT, matching_column_index: INTEGER, column_index_matches: BOOLEAN });
  const index = matchColumn(name, table)[0] ?? -1;
  const inPlace = position === undefined || position === index + 1;
  if (index >= 0 && inPlace) return { columns, failures: [] };
  const explanation =
    index < 0 ? describeAbsence(name, namesOf(table)) : `${name} is column ${index + 1}, not ${position}.`;
  return { columns, failures: [{ row: [name, `${index}`, `${inPlace}`], attribute: name, explanation }] };
}

function judgeNames(
  header: readonly string[],
  listed: readonly string[],
  kind: 'contains' | 'excludes' | 'set',
): ColumnsVerdict {
  const missing = kind === 'excludes' ? [] : listed.filter((name) => matchColumn(name, header).length === 0);
  const isListed = (name: string): boolean => matchColumn(name, listed).length > 0;
  const unwanted = kind === 'contains' ? [] : header.filter((name) => isListed(name) === (kind === 'excludes'));
  return {
    columns: resultColumns({ input_column: TEXT, relation_column: TEXT }),
    failures: [
      ...missing.map((name) => ({ row: [name, null], attribute: name, explanation: describeAbsence(name, header) })),
      ...unwanted.map((name) => ({
        row: [isListed(name) ? name : null, name],
        attribute: name,
        explanation: `The column ${name} is not expected.`,
      })),
    ],
  };
}

/** A position with the wrong column fails twice: once for the column that is there, and once for the expected one. */
function judgeOrder(header: readonly string[], listed: readonly string[]): ColumnsVerdict {
  const misplaced = (names: readonly string[], others: readonly string[]): { name: string; place: string }[] =>
    names.flatMap((name, index) =>
      looseName(name) === looseName(others[index] ?? '') ? [] : [{ name, place: `${index + 1}` }],
    );
  return {
    columns: resultColumns({
      relation_column_idx: INTEGER,
      relation_column: TEXT,
      input_column_idx: INTEGER,
      input_column: TEXT,
    }),
    failures: [
      ...misplaced(header, listed).map(({ name, place }) => ({
        row: [place, name, null, null],
        attribute: name,
        explanation: `${name} is not expected as column ${place}.`,
      })),
      ...misplaced(listed, header).map(({ name, place }) => ({
        row: [null, null, place, name],
        attribute: name,
        explanation: `Column ${place} is not ${name}.`,
      })),
    ],
  };
}

/** Types are compared by kind, since a file has no warehouse type names to match. */
function judgeType(
  table: readonly NamedType[],
  name: string,
  wanted: readonly string[],
  ownTypes: OwnTypes | undefined,
): ColumnsVerdict {
  const type = typeOf(name, table);
  if (type === undefined) throw new TestError(describeAbsence(name, namesOf(table)));
  if (type.kind === 'untyped') throw new TestError(`the type of ${name} is unknown: declare its data_type`);
  const columns = resultColumns({ relation_column: TEXT, relation_column_type: TEXT });
  if (wanted.some((text) => parseDataType(text, ownTypes)?.kind === type.kind)) return { columns, failures: [] };
  const explanation = `The type of ${name} is ${describeType(type)}, not ${wanted.join(' or ')}.`;
  return { columns, failures: [{ row: [name, describeType(type)], attribute: name, explanation }] };
}
