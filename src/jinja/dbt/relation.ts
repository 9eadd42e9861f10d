import { type Argument, TableArgument } from '../../rules/rule.js';
import type { TablePath } from '../../rules/template.js';
import { JinjaError } from '../jinja-error.js';
import { Dict, define, isTrue, JinjaObject, str, typeName, type Value } from '../values.js';
import type { Scope } from './scope.js';

type Part = keyof TablePath;
type Policy = Readonly<Record<Part, boolean>>;
type Given = Value | undefined;

const PARTS: readonly Part[] = ['database', 'schema', 'name'];
const PART_PARAMETERS = 'database?, schema?, identifier?';
const EVERY_PART: Policy = { database: true, schema: true, name: true };
const NO_PART: Policy = { database: false, schema: false, name: false };

/** dbt leaves these adapters' names unquoted, so that the database folds their letter case. */
const UNQUOTED = ['snowflake', 'spark'];

interface Traits {
  readonly kind: string | null;
  readonly included: Policy;
  readonly quoted: Policy;
}

/**
 * dbt's `Relation`. Its text is its name as dbt writes it, so that macros can take it apart. Once the SQL is rendered,
 * the names of the suite's tables are turned back into tables.
 */
export class Relation extends JinjaObject {
  readonly type = 'Relation';
  override readonly isMapping = true;
  private readonly traits: Traits;

  constructor(
    private readonly scope: Scope,
    readonly path: TablePath,
    traits: Partial<Traits> = {},
  ) {
    super();
    const quoted = scope.adapter.prefixes.some((prefix) => UNQUOTED.includes(prefix)) ? NO_PART : EVERY_PART;
    this.traits = { kind: null, included: EVERY_PART, quoted, ...traits };
  }

  override text(): string {
    const { scope, path, traits } = this;
    scope.onWritten();
    const written = (part: Part, name: string): string =>
      traits.quoted[part] || (!/^[a-z_]\w*$/i.test(name) && scope.tableAt(path)) ? scope.quote(name) : name;
    return PARTS.flatMap((part) => (traits.included[part] && path[part] ? written(part, path[part]) : [])).join('.');
  }

  override repr(): string {
    return `<Relation ${this.text()}>`;
  }

  override key(): string {
    return `Relation ${JSON.stringify(PARTS.map((part) => this.path[part]))}`;
  }

  override toArgument(): Argument {
    const table = this.scope.tableAt(this.path);
    return table === undefined ? this.text() : new TableArgument(table);
  }

  override attribute(name: string): Value | undefined {
    const { scope, path, traits } = this;
    switch (name) {
      case 'database':
      case 'project':
        return path.database ?? null;
      case 'schema':
      case 'dataset':
        return path.schema ?? null;
      case 'identifier':
      case 'name':
      case 'table':
        return path.name || null;
      case 'type':
        return traits.kind;
      case 'is_table':
      case 'is_view':
      case 'is_cte':
      case 'is_materialized_view':
        return name === `is_${traits.kind}`;
      case 'metadata':
        return new Dict([['type', 'Relation']]);
      case 'path':
        return new Dict(['database', 'schema', 'identifier'].map((key) => [key, this.attribute(key)!]));
      case 'get':
        return define(
          name,
          'key, default?',
          (key: Value, fallback?: Value) => this.attribute(str(key)) ?? fallback ?? null,
        );
      case 'render':
        return define(name, '', () => this.text());
      case 'quoted':
        return define(name, 'identifier', (identifier: Value) => scope.quote(str(identifier)));
      case 'include':
      case 'quote': {
        const key = name === 'include' ? 'included' : 'quoted';
        return define(name, PART_PARAMETERS, (...given: Given[]) =>
          this.with({}, { [key]: policyOf(traits[key], given) }),
        );
      }
      case 'replace_path':
        return define(name, PART_PARAMETERS, (...given: Given[]) => this.with(changesOf(given)));
      case 'incorporate':
        return define(name, 'path?, type?', (changed?: Value, kind?: Value) =>
          this.with(changesOf(partsIn(changed)), kind ? { kind: str(kind) } : {}),
        );
      case 'without_identifier':
        return define(name, '', () => this.with({ name: '' }));
      case 'information_schema':
        return define(name, 'view_name?', (view?: Value) =>
          this.with(
            { schema: 'information_schema', name: view ? str(view) : '' },
            { quoted: { ...NO_PART, database: traits.quoted.database } },
          ),
        );
      default:
        return undefined;
    }
  }

  with(path: Partial<TablePath>, traits: Partial<Traits> = {}): Relation {
    return new Relation(this.scope, { ...this.path, ...path }, { ...this.traits, ...traits });
  }
}

function partsIn(mapping: Given): Given[] {
  return mapping instanceof Dict ? ['database', 'schema', 'identifier'].map((key) => mapping.get(key)) : [];
}

function changesOf(given: readonly Given[]): Partial<TablePath> {
  const changed = PARTS.flatMap((part, index) => {
    const value = given[index];
    return value === undefined ? [] : [[part, isTrue(value) ? str(value) : part === 'name' ? '' : undefined]];
  });
  return Object.fromEntries(changed);
}

function policyOf(policy: Policy, given: readonly Given[]): Policy {
  const [database, schema, name] = PARTS.map((part, index) => isTrue(given[index] ?? policy[part]));
  return { database: database!, schema: schema!, name: name! };
}

/** `api.Relation.create`. */
export function createRelation(scope: Scope, parts: readonly Given[], kind?: Value, quoting?: Value): Relation {
  const quoted = quoting instanceof Dict ? { quoted: policyOf(EVERY_PART, partsIn(quoting)) } : {};
  return new Relation(scope, { name: '', ...changesOf(parts) }, { kind: kind ? str(kind) : null, ...quoted });
}

export function relationIn(value: Value): Relation {
  if (value instanceof Relation) return value;
  const hint = typeof value === 'string' ? " A test's 'where' makes its model a subquery, as in dbt." : '';
  throw new JinjaError(`a relation is needed here, not ${typeName(value)}.${hint}`);
}

/** The relation, or `none` if the database has no such table or view. */
export function existing(scope: Scope, relation: Relation): Value {
  if (!scope.execute) return null;
  const exists = scope.tableAt(relation.path) !== undefined || scope.columnsAt(relation.path).length > 0;
  return exists ? relation.with({}, { kind: 'table' }) : null;
}
