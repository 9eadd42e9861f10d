import { looseName } from '../../data/column-names.js';
import { type DataType, UNTYPED } from '../../data/data-type.js';
import { parseDataType } from '../../data/type-names.js';
import { dialectOfType } from '../../databases/registry.js';
import type { DeclaredColumn } from '../../rules/suite.js';
import { checkMeta, gatherMeta } from '../meta.js';
import { field, type Setting } from '../setting.js';
import { type Declaration, hasEnforcedContract, ownLayers } from './declarations.js';
import type { LoadContext } from './project.js';
import { testsKey } from './properties.js';

const COLUMN_KEYS = ['data_tests', 'tests', 'data_type', 'constraints', 'config', 'meta'];

/** @param tests The entries of the tests that are enabled. */
export function columnsOf(
  declaration: Declaration,
  tests: ReadonlySet<Setting | undefined>,
  context: LoadContext,
): DeclaredColumn[] {
  const { read, project } = context;
  const { entry, layers, sharedLayers, quoteColumns } = declaration;
  const mayBeStale = (project.parent ?? project).settings !== undefined && !hasEnforcedContract(declaration, context);
  const key = primaryKeyOf(declaration, context);
  const columns = new Map<string, DeclaredColumn>();
  for (const { name: written, entry: column } of read.named(entry, 'columns')) {
    read.noticeTypos(column.fields, COLUMN_KEYS, ['name', 'tags']);
    const name = unquoted(written);
    const meta = checkMeta(
      'column',
      read.renderOrRefuse(gatherMeta(ownLayers(column, context), read.problems)),
      read.problems,
    );
    // dbt lets a column be listed twice.
    const earlier = columns.get(name);
    const isTested = read.list(column, testsKey(column, read.problems)).some((test) => tests.has(test));
    const isUsed =
      isTested || key.includes(name) || Object.keys(meta).length > 0 || (earlier && !earlier.isOnlyDocumented);
    columns.set(name, {
      name,
      type: typeOf(field(column, 'data_type'), name, context) ?? earlier?.type ?? UNTYPED,
      dateFormat: meta.date_format ?? earlier?.dateFormat,
      aliases: meta.aliases === undefined ? earlier?.aliases : [meta.aliases].flat(),
      optional: meta.optional ?? earlier?.optional,
      mask: meta.mask ?? earlier?.mask,
      ...(mayBeStale && !isUsed && { isOnlyDocumented: true }),
      quoted: name !== written || (read.flag(field(column, 'quote'), 'quote') ?? quoteColumns ?? earlier?.quoted),
    });
  }
  for (const layer of layers) {
    for (const [name, setting] of read.mapping(layer.get('column_types'), 'column_types')) {
      const known =
        columns.get(name) ?? [...columns.values()].find((column) => looseName(column.name) === looseName(name));
      // Types that are set on a folder apply only to the seeds that have the column.
      const column = known ?? { name, optional: sharedLayers.includes(layer), isOnlyDocumented: mayBeStale };
      columns.set(column.name, { ...column, type: typeOf(setting, name, context) ?? UNTYPED });
    }
  }
  return [...columns.values()];
}

export function primaryKeyOf({ entry }: Declaration, { read }: LoadContext): string[] {
  const keysOf = (owner: Setting): Setting[] =>
    read.list(owner, 'constraints').filter((constraint) => field(constraint, 'type')?.value === 'primary_key');
  const marked = read.named(entry, 'columns').filter((column) => keysOf(column.entry).length > 0);
  const [key, second] = keysOf(entry);
  if (key === undefined) return [...new Set(marked.map(({ name }) => unquoted(name)))];
  if (second) read.problems.mistake(second.place, 'a table has one primary_key. List all its columns in the first.');
  const names = read.texts(read.renderOrRefuse(field(key, 'columns')), 'columns').map(unquoted);
  if (names.length === 0)
    read.problems.mistake(key.place, "this primary_key needs its 'columns', as in columns: [id].");
  return names;
}

function typeOf(setting: Setting | undefined, column: string, { read, target }: LoadContext): DataType | undefined {
  const sql = read.text(read.renderIfPossible(setting, 'data_type'), 'data_type');
  if (sql === undefined) return undefined;
  const type = parseDataType(sql, dialectOfType(target.type).ownTypes);
  if (type === undefined) {
    // In a flow mapping, the comma of numeric(10,2) ends the value.
    const hint = /\([^)]*$/.test(sql)
      ? 'Put quotes around a type that holds a comma.'
      : 'Name a SQL type, such as text or integer.';
    read.problems.notice(
      setting!.place,
      `the type '${sql}' is not known, so '${column}' is read as undeclared. ${hint}`,
    );
  }
  return type;
}

function unquoted(name: string): string {
  return /^"[^"]+"$|^`[^`]+`$/.test(name) ? name.slice(1, -1) : name;
}
