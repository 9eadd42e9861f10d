import type { DataType } from '../../data/data-type.js';
import { parseNumber } from '../arguments.js';
import { spend } from '../limits.js';
import { parseTemporal } from '../modules/datetime.js';
import { DecimalValue } from '../python/decimal.js';
import { Attributes, Callable, Dict, define, JinjaObject, PySet, repr, Tuple, type Value } from '../values.js';
import { columnInfo } from './column.js';
import type { Rows } from './scope.js';

// A query's result as dbt gives it to a macro, which is a table of the Python library agate.

/** Values that have both a position and a name, as a row's cells and a table's columns do. */
class NamedSequence extends JinjaObject {
  constructor(
    readonly type: string,
    private readonly values: readonly Value[],
    private readonly names: readonly string[] = [],
    private readonly own: (name: string) => Value | undefined = () => undefined,
  ) {
    super();
  }

  override elements(): readonly Value[] {
    return this.values;
  }

  override item(key: Value): Value | undefined {
    return typeof key === 'string' ? this.values[this.names.indexOf(key)] : undefined;
  }

  override repr(): string {
    return `<agate.${this.type}: ${repr(new Tuple(this.values))}>`;
  }

  override attribute(name: string): Value | undefined {
    const pairs = (): [string, Value][] => this.names.map((key, index) => [key, this.values[index]!]);
    switch (name) {
      case 'values':
        return define(name, '', () => new Tuple(this.values));
      case 'keys':
        return define(name, '', () => new Tuple(this.names));
      case 'items':
        return define(name, '', () => new Tuple(pairs().map((pair) => new Tuple(pair))));
      case 'dict':
        return define(name, '', () => new Dict(pairs()));
      case 'get':
        return define(name, 'key, default?', (key: Value, fallback: Value = null) => this.item(key) ?? fallback);
      default:
        return this.own(name);
    }
  }
}

function cellValue(text: string | null, { kind }: DataType): Value {
  if (text === null) return null;
  if (kind === 'boolean') return text === 'true';
  if (kind === 'date' || kind === 'timestamp' || kind === 'instant') return parseTemporal(text) ?? text;
  if (kind === 'float') return Number(text);
  if (kind !== 'integer' && kind !== 'decimal') return text;
  return DecimalValue.parse(text) ?? parseNumber(text);
}

function columnOf(name: string, sqlType: string, values: readonly Value[]): Value {
  const present = (): Value[] => values.filter((value) => value !== null);
  const own = new Attributes('Column', {
    name,
    data_type: sqlType,
    values_distinct: define('values_distinct', '', () => new Tuple(new PySet(values).elements())),
    values_without_nulls: define('values_without_nulls', '', () => new Tuple(present())),
  });
  return new NamedSequence('Column', values, [], (key) => own.attribute(key));
}

/** What `load_result` gives. */
export function statementResult({ columns, rows }: Rows): Dict {
  const names = columns.map(({ name }) => name);
  spend(rows.length * columns.length);
  const cells = rows.map((row) => columns.map(({ type }, index) => cellValue(row[index] ?? null, type)));
  const types = columns.map((column) => columnInfo(column).sqlType);
  const rowList = cells.map((row) => new NamedSequence('Row', row, names));
  const columnList = names.map((name, index) =>
    columnOf(
      name,
      types[index]!,
      cells.map((row) => row[index]!),
    ),
  );
  const own = new Map<string, Value>([
    ['rows', new NamedSequence('MappedSequence', rowList)],
    ['columns', new NamedSequence('MappedSequence', columnList, names)],
    ['column_names', new Tuple(names)],
    ['column_types', new Tuple(types)],
  ]);
  const prints = (name: string): Value | undefined =>
    name.startsWith('print_') ? new Callable(name, () => null) : undefined;
  const table = new NamedSequence('Table', rowList, [], (name) => own.get(name) ?? prints(name));
  return new Dict([
    ['response', new Dict([['rows_affected', BigInt(rows.length)]])],
    ['data', cells.map((row) => new Tuple(row))],
    ['table', table],
  ]);
}
