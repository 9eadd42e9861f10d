import { UNTYPED } from '../../data/data-type.js';
import { RowgateError, TestError } from '../../data/errors.js';
import { compileDateFormat } from '../../data/parse/date-format.js';
import { parseDataType } from '../../data/type-names.js';
import { bareTable, type DeclaredColumn, type Suite, type SuiteOf, type Table, type Test } from '../../rules/suite.js';
import type { AnyRecord, ColumnPath } from './column-path.js';
import { type SchemaConfig, type StandardSchema, schemaTest } from './schema-test.js';
import type { TestDefinition } from './test-definition.js';
import { buildTest, unknownName } from './test-definition.js';

export interface ColumnDefinition {
  /** A SQL type, such as `integer` or `numeric(10,2)`. */
  readonly type?: string;
  readonly dateFormat?: string;
  /** Other names that an input may have for it. */
  readonly aliases?: readonly string[];
  /** It may be absent from the input. */
  readonly optional?: boolean;
  /** Its values appear in no export or message. */
  readonly mask?: boolean;
}

export interface TableRules<Row = unknown> {
  /** The CONFIGURATION_ID. In a list of tables, the first one given. Default: the first table's name. */
  readonly name?: string;
  readonly table: string;
  /** A Standard Schema (Zod, Valibot, ArkType) or a JSON Schema object (TypeBox). Each issue gives an invalid row. */
  readonly schema?: StandardSchema<Row> | object;
  /** The config of the schema's test, which is named `schema_<table>`. */
  readonly schemaConfig?: SchemaConfig;
  /** Each column's SQL type, or its settings. Columns need not be declared. */
  readonly columns?: unknown extends Row
    ? Readonly<Record<string, string | ColumnDefinition>>
    : NoInfer<Readonly<Partial<Record<ColumnPath<Row>, string | ColumnDefinition>>>>;
  /** The columns of the RECORD_ID. */
  readonly primaryKey?: ColumnPath<Row> | readonly ColumnPath<Row>[];
  /** Columns to add to ADDITIONAL_ATTRIBUTES. */
  readonly attributes?: readonly ColumnPath<Row>[];
  readonly tests?: NoInfer<readonly TestDefinition<unknown extends Row ? AnyRecord : Row>[]>;
}

const SETTINGS = ['name', 'table', 'schema', 'schemaConfig', 'columns', 'primaryKey', 'attributes', 'tests'];

/** Runs one step. If it throws a `TestError`, that is recorded under `place` and the result is empty. */
type Attempt = <T>(place: string, step: () => T) => T[];

/**
 * Makes a set of rules in code, to use wherever `loadRules` would give one. Throws one error that lists all mistakes.
 *
 * @example
 * const rules = defineRules({
 *   table: 'orders',
 *   columns: { id: 'integer', total: 'numeric(10,2)' },
 *   primaryKey: 'id',
 *   tests: [unique('id'), notNull('email', { errorIf: '>12' }), acceptedRange('total', { min: 0 })],
 * });
 * @example
 * // Column names are checked against the type argument, or else against what the schema takes.
 * defineRules<Order>({ table: 'orders', tests: [notNull('address.zip')] });
 * defineRules({ table: 'orders', schema: z.object({ id: z.int() }), tests: [unique('id')] });
 */
export function defineRules<Row = unknown>(
  rules: TableRules<Row> | (unknown extends Row ? readonly TableRules[] : never),
): unknown extends Row ? Suite : SuiteOf<Row>;
export function defineRules(rules: TableRules | readonly TableRules[]): Suite {
  const definitions = [rules].flat();
  if (definitions.length === 0 || definitions.some((definition) => typeof definition?.table !== 'string')) {
    throw new RowgateError("defineRules needs a table's name: defineRules({ table: 'orders', tests: [...] })", {
      code: 'RULES_INVALID',
    });
  }
  const mistakes: string[] = [];
  const attempt: Attempt = (place, step) => {
    try {
      return [step()];
    } catch (error) {
      if (!(error instanceof TestError)) throw error;
      mistakes.push(`${place}: ${error.message}`);
      return [];
    }
  };
  const notices: string[] = [];
  const tables = definitions.map((definition) => buildTable(definition, attempt));
  const tests = definitions.flatMap((definition) => buildTests(definition, attempt, notices));
  mistakes.push(
    ...repeatedNames(tables).map((name) => `${name}: the table is defined twice. Merge the two.`),
    ...repeatedNames(tests).map((name) => `${name}: two tests have this name. Give one another, with { name }.`),
  );
  if (mistakes.length > 0)
    throw new RowgateError(`The rules have mistakes:\n  ${mistakes.join('\n  ')}`, { code: 'RULES_INVALID' });
  const name = definitions.find((definition) => definition.name !== undefined)?.name ?? tables[0]!.name;
  return { name, tables, tests, notices };
}

/** The schema comes last, so that the precheck does not run it on a record that another test has made a suspect. */
function buildTests(definition: TableRules, attempt: Attempt, notices: string[]): Test[] {
  const { table, tests = [], schema, schemaConfig } = definition;
  const listed = tests.flatMap((test, index) => attempt(`${table}, test ${index + 1}`, () => buildTest(test, table)));
  // A schema that is undefined by mistake, as through a circular import, must not pass every record.
  if (!('schema' in definition) && schemaConfig === undefined) return listed;
  const onNotice = (notice: string): void => void notices.push(`${table}, schema: ${notice}`);
  return [
    ...listed,
    ...attempt(`${table}, schema`, () => buildTest(schemaTest(schema, schemaConfig ?? {}, onNotice), table)),
  ];
}

function buildTable(definition: TableRules, attempt: Attempt): Table {
  const { table, columns = {}, primaryKey = [], attributes = [] } = definition;
  attempt(table, () => refuseStrayKeys(definition, SETTINGS));
  return {
    ...bareTable(table),
    columns: Object.entries(columns).flatMap(([name, column]) =>
      attempt(`${table}.${name}`, () => buildColumn(name, column)),
    ),
    primaryKey: [primaryKey].flat(),
    additionalAttributes: attributes,
  };
}

function buildColumn(name: string, column: string | ColumnDefinition): DeclaredColumn {
  const { type: typeName, ...settings } = typeof column === 'string' ? { type: column } : column;
  refuseStrayKeys(settings, ['type', 'dateFormat', 'aliases', 'optional', 'mask']);
  if (settings.dateFormat !== undefined) compileDateFormat(settings.dateFormat);
  const type = typeName === undefined ? UNTYPED : parseDataType(typeName);
  if (type !== undefined) return { name, type, ...settings };
  throw unknownName('type', typeName!, [
    'text',
    'boolean',
    'integer',
    'bigint',
    'numeric',
    'double',
    'date',
    'timestamp',
  ]);
}

function refuseStrayKeys(given: object, known: readonly string[]): void {
  const stray = Object.keys(given).find((key) => !known.includes(key));
  if (stray !== undefined) throw unknownName('setting', stray, known);
}

function repeatedNames(items: readonly (Table | Test)[]): string[] {
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const { name } of items) (seen.has(name) ? repeated : seen).add(name);
  return [...repeated];
}
