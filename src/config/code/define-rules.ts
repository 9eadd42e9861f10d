import { UNTYPED } from '../../data/data-type.js';
import { RowgateError, TestError } from '../../data/errors.js';
import { compileDateFormat } from '../../data/parse/date-format.js';
import { parseDataType } from '../../data/type-names.js';
import { bareTable, type DeclaredColumn, type Suite, type Table, type Test } from '../../rules/suite.js';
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

export interface TableRules {
  /** The CONFIGURATION_ID. In a list of tables, the first one given. Default: the first table's name. */
  readonly name?: string;
  readonly table: string;
  /** Each column's SQL type, or its settings. Columns need not be declared. */
  readonly columns?: Readonly<Record<string, string | ColumnDefinition>>;
  /** The columns of the RECORD_ID. */
  readonly primaryKey?: string | readonly string[];
  /** Columns to add to ADDITIONAL_ATTRIBUTES. */
  readonly attributes?: readonly string[];
  readonly tests?: readonly TestDefinition[];
}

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
 */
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
  const tables = definitions.map((definition) => buildTable(definition, attempt));
  const tests = definitions.flatMap(({ table, tests = [] }) =>
    tests.flatMap((test, index) => attempt(`${table}, test ${index + 1}`, () => buildTest(test, table))),
  );
  mistakes.push(
    ...repeatedNames(tables).map((name) => `${name}: the table is defined twice. Merge the two.`),
    ...repeatedNames(tests).map((name) => `${name}: two tests have this name. Give one another, with { name }.`),
  );
  if (mistakes.length > 0)
    throw new RowgateError(`The rules have mistakes:\n  ${mistakes.join('\n  ')}`, { code: 'RULES_INVALID' });
  const name = definitions.find((definition) => definition.name !== undefined)?.name ?? tables[0]!.name;
  return { name, tables, tests, notices: [] };
}

function buildTable(definition: TableRules, attempt: Attempt): Table {
  const { table, columns = {}, primaryKey = [], attributes = [] } = definition;
  attempt(table, () => refuseStrayKeys(definition, ['name', 'table', 'columns', 'primaryKey', 'attributes', 'tests']));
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
