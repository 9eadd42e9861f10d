import { looseName, matchColumn } from '../data/column-names.js';
import { type DataType, type NamedType, type Storage, UNTYPED } from '../data/data-type.js';
import { rootOf } from '../data/element-path.js';
import { RowgateError } from '../data/errors.js';
import type { TablePlan } from '../engine/plan.js';
import { declarationOf } from '../engine/records/table-layout.js';
import type { Header } from '../engine/state/settings.js';
import type { TypedLayout } from '../engine/typed/typed-check.js';
import { storedTypeOf } from '../formats/columnar/typed-columns.js';
import type { TableEncoderClass } from '../formats/encoder.js';

/** Where the typed records go: into lines, into a format's columns, or as text into a database. */
export type TypedTarget = 'csv' | 'json' | TableEncoderClass | 'database';

const WIDEST = { kind: 'decimal', precision: 38 } as const;
const PLACES_IF_UNDECLARED = 18;

/** The type of a column that must be made before its values are known. */
export function fixedType(type: DataType): DataType {
  if (type.kind === 'decimal' && type.scale === undefined) return { ...WIDEST, scale: PLACES_IF_UNDECLARED };
  return type.kind === 'integer' && type.bits === undefined ? { ...WIDEST, scale: 0 } : type;
}

export function typedLayout(target: TypedTarget, plan: TablePlan, header: Header): TypedLayout {
  const columns = [...typedColumns(plan, header), ...(target === 'json' ? [] : declaredArrays(plan))];
  if (columns.length === 0 && target !== 'json') {
    throw new RowgateError(
      `${header.name} has no header, so its typed records have the declared columns, and ${plan.table.name} declares none. Declare them, or write to a .jsonl file.`,
    );
  }
  if (target === 'csv' || target === 'json') return { form: target, columns };
  const withPacked = ({ name, type, storage }: TypedField): Extract<TypedLayout, { form: 'packed' }>['columns'][0] => {
    if (target === 'database' || !target.layoutOf) return { name, type, packed: { kind: 'text', width: 0 } };
    const stored = storedTypeOf(fixedType(type), storage, () => []);
    return { name, type, packed: { ...stored, ...target.layoutOf(stored) } };
  };
  return { form: 'packed', columns: columns.map(withPacked) };
}

interface TypedField extends NamedType {
  readonly storage?: Storage | undefined;
}

/** Without a header, declaring `items[].qty` declares `items` too. */
function declaredArrays({ scope: { open, columns, elements = [] } }: TablePlan): TypedField[] {
  const roots = new Map(elements.map(({ name }) => [looseName(rootOf(name)), rootOf(name)]));
  const undeclared = [...roots.values()].filter((name) => open && matchColumn(name, columns).length === 0);
  return undeclared.map((name) => ({ name, type: UNTYPED }));
}

/** The input's named columns in their order, and then the optional ones that it lacks. */
function typedColumns({ scope, table }: TablePlan, header: Header): TypedField[] {
  const { columns, nestedColumns = [], storages, partitionColumns = [] } = header;
  if (columns === undefined) {
    const undeclared = partitionColumns.filter((name) => matchColumn(name, scope.columns).length === 0);
    return [...scope.columns, ...undeclared.map((name) => ({ name, type: UNTYPED }))];
  }
  return scope.columns.flatMap(({ name, type }) => {
    const [place = -1] = matchColumn(name, columns);
    if (name.trim() === '' || (place < 0 && matchColumn(name, nestedColumns).length > 0)) return [];
    // A declared float has 64 bits, and a column of another kind is converted.
    const isAsStored = columns[place]?.type.kind === type.kind;
    const isWidened = type.kind === 'float' && declarationOf(table, name)?.type.kind === 'float';
    return [{ name, type, storage: isAsStored && !isWidened ? storages?.[place] : undefined }];
  });
}
