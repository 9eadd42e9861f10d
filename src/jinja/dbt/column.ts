import type { NamedType } from '../../data/data-type.js';
import { describeType } from '../../data/type-names.js';
import type { TablePath } from '../../rules/template.js';
import { JinjaError } from '../jinja-error.js';
import { Attributes, define, JinjaObject, str, type Value } from '../values.js';
import type { ColumnInfo, Scope } from './scope.js';

const KINDS: ReadonlyMap<string, RegExp> = new Map([
  ['is_string', /^(?:text|character varying|character|varchar|string)$/i],
  ['is_integer', /^(?:u?(?:tiny|small|big|huge)int|u?integer|int(?:[248]|64)?)$/i],
  ['is_float', /^(?:real|float(?:[48]|64)?|double(?: precision)?)$/i],
  ['is_numeric', /^(?:numeric|decimal|number|bignumeric)$/i],
]);

/** The length that dbt gives text that has none. */
const TEXT_SIZE = 256n;

const LONG_NAMES: Readonly<Record<string, string>> = {
  varchar: 'character varying',
  timestamp: 'timestamp without time zone',
  timestamptz: 'timestamp with time zone',
  time: 'time without time zone',
};

const BIGQUERY_TYPES = new Map(Object.entries({ text: 'STRING', float: 'FLOAT64', integer: 'INT64' }));

/** An adapter's name for one of dbt's types, such as `string`. */
export function translateType(adapter: string, label: string): string {
  if (adapter === 'bigquery') return BIGQUERY_TYPES.get(label.toLowerCase()) ?? label;
  return label.toLowerCase() === 'string' && !['spark', 'databricks', 'iomete'].includes(adapter) ? 'TEXT' : label;
}

/** A column with its type as PostgreSQL's catalog names it. */
export function columnInfo({ name, type }: NamedType): ColumnInfo {
  const short = type.kind === 'untyped' ? 'text' : describeType(type);
  return { name, sqlType: short.replace(/^\w+/, (word) => LONG_NAMES[word] ?? word) };
}

/** dbt's `Column`. */
export class Column extends JinjaObject {
  readonly type = 'Column';
  private readonly dtype: string;
  private readonly sizes: readonly bigint[];

  constructor(
    private readonly scope: Scope,
    readonly name: string,
    private readonly sqlType: string,
  ) {
    super();
    const sized = /\((\d+)(?:,\s*(\d+))?\)/.exec(sqlType);
    this.dtype = sized ? sqlType.replace(sized[0], '') : sqlType;
    this.sizes = sized?.slice(1).flatMap((digits) => (digits === undefined ? [] : BigInt(digits))) ?? [];
  }

  static allAt(scope: Scope, path: TablePath): Column[] {
    return scope.execute ? scope.columnsAt(path).map(({ name, sqlType }) => new Column(scope, name, sqlType)) : [];
  }

  static ofType(scope: Scope, column: NamedType): Column {
    return new Column(scope, column.name, columnInfo(column).sqlType);
  }

  override repr(): string {
    return `<Column ${this.name} (${this.sqlType})>`;
  }

  override key(): string {
    return this.repr();
  }

  override attribute(name: string): Value | undefined {
    const is = (kind: string): boolean => KINDS.get(kind)!.test(this.dtype);
    if (KINDS.has(name)) return define(name, '', () => is(name));
    const [size = null, scale = null] = this.sizes;
    switch (name) {
      case 'name':
      case 'column':
        return this.name;
      case 'quoted':
        return this.scope.quote(this.name);
      case 'dtype':
        return this.dtype;
      case 'data_type':
        return this.sqlType;
      case 'char_size':
        return is('is_string') ? size : null;
      case 'numeric_precision':
        return is('is_numeric') ? size : null;
      case 'numeric_scale':
        return scale;
      case 'is_number':
        return define(name, '', () => ['is_integer', 'is_float', 'is_numeric'].some(is));
      case 'string_size':
        return define(name, '', () => {
          if (is('is_string')) return size ?? TEXT_SIZE;
          throw new JinjaError(`string_size() is for text, and ${this.name} is ${this.sqlType}.`);
        });
      case 'literal':
        return define(name, 'value', (value: Value) => `cast(${str(value)} as ${this.sqlType})`);
      default:
        return undefined;
    }
  }
}

/** `api.Column`. */
export function columnClass(scope: Scope): Value {
  const translated = (label: Value): string => translateType(scope.sqlOf, str(label));
  return new Attributes('api.Column', {
    translate_type: define('translate_type', 'dtype', translated),
    create: define(
      'create',
      'name, label_or_dtype',
      (name: Value, label: Value) => new Column(scope, str(name), translated(label)),
    ),
    from_description: define(
      'from_description',
      'name, raw_data_type',
      (name: Value, type: Value) => new Column(scope, str(name), str(type)),
    ),
    string_type: define('string_type', 'size', (size: Value) => `character varying(${str(size)})`),
    numeric_type: define('numeric_type', 'dtype, precision, scale', (dtype: Value, precision: Value, scale: Value) =>
      precision === null || scale === null ? dtype : `${str(dtype)}(${str(precision)},${str(scale)})`,
    ),
  });
}
