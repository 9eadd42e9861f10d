import type { GraphNode } from '../../rules/graph.js';
import { isMapping } from '../../rules/python-text.js';
import type { Argument } from '../../rules/rule.js';
import type { CalledTable, MacroProject, TableCall, TablePath, TemplateNode } from '../../rules/template.js';
import { fromArgument, parseNumber } from '../arguments.js';
import { JinjaError } from '../jinja-error.js';
import { scanned } from '../limits.js';
import { datetimeOf } from '../modules/datetime.js';
import { pythonModules } from '../modules/modules.js';
import { type Context, type Definition, Macro, parseTemplate, render, renderText } from '../template.js';
import { Attributes, Callable, call, Dict, define, type Keywords, own, str, type Value } from '../values.js';
import type { AdapterType } from './adapter-types.js';
import { adapterObject, apiObject, statementFunctions } from './database-functions.js';
import { DBT, type FoundMacro, findDispatched, findInPackage, findUnqualified, searchOrder } from './find-macro.js';
import { contextObject, envVarFunction, exceptionsObject, logFunction, PLAIN_FUNCTIONS } from './functions.js';
import { graphObject } from './graph.js';
import { TableNames } from './query-parts.js';
import { Relation } from './relation.js';
import type { ColumnInfo, Rows, Scope } from './scope.js';
import { ConfigObject, VarFunction } from './settings.js';
import { SUPPLIED_PACKAGES, suppliedMacro } from './supplied-macros.js';

/** The version of dbt whose behaviour this follows. */
const DBT_VERSION = '1.11.7';

const POSTGRES_PREFIXES = ['postgres', 'default'];

/** What differs between loading and running, and between engines. */
export interface Stage {
  readonly execute: boolean;
  readonly adapter: AdapterType;
  /** The result is for a built-in rule, whose expressions are PostgreSQL's whatever the database. */
  readonly isForRule?: boolean | undefined;
  readonly readsSecrets?: boolean | undefined;
  readonly startedAt: Date;
  readonly invocationId: string;
  readonly storesFailures?: boolean;
  /** The connection's own, where the target names none. */
  readonly database?: string | undefined;
  quote(name: string): string;
  nodes(): readonly GraphNode[];
  /** Without it there is no `ref()` or `source()`. */
  readonly tableFor?: ((call: TableCall) => CalledTable) | undefined;
  columnsAt(path: TablePath, table: string | undefined): readonly ColumnInfo[];
  rowsOf(sql: string, names: TableNames): Rows;
  readonly log?: (message: string) => void;
  readonly onConfig?: ((settings: Dict) => void) | undefined;
  /** With it, a variable that is not set is `none`. */
  readonly onUnsetVar?: ((error: JinjaError) => void) | undefined;
}

/** dbt's context for one rendering of a test, a model or a setting. Each name is made when it is first used. */
export class DbtContext implements Scope {
  readonly execute: boolean;
  readonly adapter: AdapterType;
  readonly sqlOf: string;
  readonly names: TableNames;
  /** Whether a relation has been written into text. */
  hasWrittenRelation = false;
  hasDispatched = false;
  /** Whether a macro of the project or of a package has been looked up. */
  hasUsedMacro = false;
  readonly #values = new Map<string, Value | undefined>();
  #statements: ReadonlyMap<string, Value> | undefined;
  #lastCalled: CalledTable | undefined;

  constructor(
    private readonly project: MacroProject,
    private readonly node: TemplateNode,
    private readonly stage: Stage,
  ) {
    this.execute = stage.execute;
    this.adapter = stage.adapter;
    this.sqlOf = stage.isForRule ? 'postgres' : stage.adapter.name;
    this.names = new TableNames(stage.adapter.onFiles);
  }

  readonly lookup: Context = Object.assign(
    (name: string) => {
      if (!this.#values.has(name)) this.#values.set(name, this.#find(name));
      return this.#values.get(name);
    },
    { names: () => [...Object.keys(DbtContext.#BUILT_INS), ...this.project.root.macros.keys()] },
  );

  renderArgument(value: Argument, prepare = (text: string) => text): Value {
    if (typeof value === 'string') return this.#valueOf(renderText(prepare(value), this.lookup));
    if (Array.isArray(value)) return value.map((item) => this.renderArgument(item, prepare));
    if (!isMapping(value)) return this.#valueOf(value);
    return new Dict(Object.entries(value).map(([key, item]) => [key, this.renderArgument(item, prepare)]));
  }

  #macro({ package: owner, name, definition }: FoundMacro): Value {
    if (definition === undefined) return suppliedMacro(this, owner, name);
    this.hasUsedMacro = true;
    return new Macro(definition as Definition, this.lookup);
  }

  dispatch(name: string, namespace: string | undefined): Value {
    const { project, node, adapter, stage } = this;
    this.hasDispatched = true;
    const prefixesFor = (owner: string | undefined): readonly string[] =>
      stage.isForRule && (owner === DBT || owner === 'dbt_date') ? POSTGRES_PREFIXES : adapter.prefixes;
    const found = findDispatched(project, node.package, name, namespace, prefixesFor);
    if (found) return this.#macro(found);
    const tried = adapter.prefixes.map((prefix) => `${prefix}__${name}`).join(', ');
    const owners = (searchOrder(project, namespace) ?? [project.root.name]).join(', ');
    throw new JinjaError(`adapter.dispatch finds none of ${tried} in ${owners}.`, true);
  }

  callDbt(name: string, args: readonly Value[]): Value {
    return call(this.inPackage(DBT, name)!, args);
  }

  dbt(name: string, ...args: Value[]): string {
    return str(this.callDbt(name, args));
  }

  configured(key: string): Value | undefined {
    const value = own(this.node.config, key) ?? null;
    return value === null ? undefined : this.renderArgument(value);
  }

  quote(name: string): string {
    return this.stage.quote(name);
  }

  tableAt(path: TablePath): string | undefined {
    return this.names.tableAt(path);
  }

  onWritten(): void {
    this.hasWrittenRelation = true;
  }

  columnsAt(path: TablePath): readonly ColumnInfo[] {
    return this.stage.columnsAt(path, this.tableAt(path));
  }

  rowsOf(sql: string): Rows {
    return this.stage.rowsOf(sql, this.names);
  }

  /** As in dbt, a macro hides a package of its name, and both hide the context's own names. */
  #find(name: string): Value | undefined {
    const { project, node } = this;
    const found = findUnqualified(project, node.package, name);
    if (found)
      return name === 'ref' || name === 'source' ? this.#ownResolver(this.#macro(found), name) : this.#macro(found);
    if (project.packages.has(name) || SUPPLIED_PACKAGES.includes(name))
      return new Attributes(name, (macro) => this.inPackage(name, macro));
    return this.#builtIn(name);
  }

  inPackage(owner: string, name: string): Value | undefined {
    const found = findInPackage(this.project, owner, name);
    if (found) return this.#macro(found);
    return owner === DBT ? this.#statement(name) : undefined;
  }

  #statement(name: string): Value | undefined {
    this.#statements ??= statementFunctions(this);
    return this.#statements.get(name);
  }

  #builtIn(name: string): Value | undefined {
    const make = own(DbtContext.#BUILT_INS, name) ?? own(PLAIN_FUNCTIONS, name);
    return make ? make(this) : this.#statement(name);
  }

  static readonly #BUILT_INS: Readonly<Record<string, (context: DbtContext) => Value | undefined>> = {
    ref: (context) => context.#resolver('ref'),
    source: (context) => context.#resolver('source'),
    var: (context) => new VarFunction(context.project, context.node.package, context, context.stage.onUnsetVar),
    env_var: ({ stage }) => envVarFunction(stage.readsSecrets ?? false),
    config: (context) => new ConfigObject(context, context.stage.onConfig),
    execute: ({ execute }) => execute,
    target: (context) => context.#target(),
    adapter: adapterObject,
    api: apiObject,
    this: (context) => context.#ownRelation(),
    database: (context) => context.#ownPath().database ?? null,
    schema: (context) => context.#ownPath().schema ?? null,
    model: (context) => context.#model(),
    graph: (context) =>
      graphObject(
        context.execute ? context.stage.nodes() : [],
        (path) => new Relation(context, context.#completed(path)),
      ),
    project_name: ({ project }) => project.root.name,
    flags: ({ stage }) => fromArgument({ ...FLAGS, STORE_FAILURES: stage.storesFailures ?? false }),
    invocation_args_dict: ({ project }) => fromArgument({ which: 'test', vars: Object.fromEntries(project.givenVars) }),
    selected_resources: () => [],
    run_started_at: ({ stage }) => datetimeOf(stage.startedAt),
    invocation_id: ({ stage }) => stage.invocationId,
    dbt_version: () => DBT_VERSION,
    modules: ({ stage }) => pythonModules(() => stage.startedAt),
    exceptions: ({ stage }) => exceptionsObject((message) => stage.log?.(message)),
    fromyaml: ({ project }) =>
      define('fromyaml', 'value, default?', (text, fallback = null) => {
        const parsed = project.parseYaml(scanned(str(text)));
        return parsed === undefined ? fallback : fromArgument(parsed);
      }),
    log: ({ stage }) => logFunction('log', stage.log),
    print: ({ stage }) => logFunction('print', stage.log),
    render: ({ lookup }) => define('render', 'string', (text) => render(parseTemplate(str(text)), lookup)),
    builtins: (context) => new Attributes('builtins', (name) => context.#builtIn(name)),
    context: ({ lookup }) => contextObject(lookup),
  };

  #resolver(kind: 'ref' | 'source'): Value | undefined {
    const { tableFor } = this.stage;
    if (tableFor === undefined) return undefined;
    return new Callable(kind, (args, keywords) => {
      this.#lastCalled = tableFor(callOf(kind, args, keywords));
      return new Relation(this, this.names.add(this.#lastCalled.table, this.#completed(this.#lastCalled.path)));
    });
  }

  /** A project's own `ref` or `source` may move a table to another schema. On files it is still the same table. */
  #ownResolver(macro: Value, name: string): Value {
    return new Callable(name, (args, keywords) => {
      this.#lastCalled = undefined;
      const relation = call(macro, args, keywords);
      const called = this.#lastCalled as CalledTable | undefined;
      const isMoved = relation instanceof Relation && this.tableAt(relation.path) === undefined;
      if (!isMoved || !this.adapter.onFiles || relation.path.name !== called?.path.name) return relation;
      return relation.with(this.names.add(called.table, relation.path));
    });
  }

  #completed({ database, schema, name }: TablePath): TablePath {
    const { target } = this.project;
    return { database: database ?? target.database ?? this.stage.database, schema: schema ?? target.schema, name };
  }

  #ownRelation(): Value {
    const { name, properties } = this.node;
    const source = properties.source_name;
    return typeof source === 'string'
      ? call(this.#resolver('source')!, [source, name])
      : new Relation(this, this.#ownPath());
  }

  #ownPath(): TablePath {
    const { name, properties } = this.node;
    const schema = properties.resource_type === 'test' ? `${this.project.target.schema}_dbt_test__audit` : undefined;
    return this.#completed({ schema, name });
  }

  #model(): Value {
    const { name, package: owner, properties, config } = this.node;
    const { database = null, schema = null } = this.#ownPath();
    const unique_id = `${properties.resource_type}.${owner}.${name}`;
    const fields = { name, alias: name, unique_id, package_name: owner, database, schema, config };
    return fromArgument({ ...fields, meta: config.meta ?? {}, tags: config.tags ?? [], columns: {}, ...properties });
  }

  #target(): Value {
    const { target } = this.project;
    const fields = new Dict();
    for (const [key, value = null] of Object.entries(target))
      fields.set(key, typeof value === 'number' ? parseNumber(String(value)) : value);
    fields.set('database', target.database ?? this.stage.database ?? null);
    fields.set('type', this.adapter.name);
    return fields;
  }

  #valueOf(argument: Argument): Value {
    return fromArgument(argument, ({ table }) => new Relation(this, this.names.pathOf(table)));
  }
}

const FLAGS = { WHICH: 'test', FULL_REFRESH: false, EMPTY: false, WARN_ERROR: false, FAIL_FAST: false };

function callOf(kind: 'ref' | 'source', args: readonly Value[], keywords: Keywords): TableCall {
  const names = args.filter((arg) => typeof arg === 'string');
  if (kind === 'source') {
    if (names.length === 2 && args.length === 2) return { source: names[0]!, name: names[1]! };
    throw new JinjaError("source() takes two names: source('shop', 'orders').");
  }
  if (names.length < Math.max(args.length, 1) || args.length > 2)
    throw new JinjaError("ref() takes a name: ref('orders').");
  const version = keywords.get('version') ?? keywords.get('v') ?? null;
  return { name: names.at(-1)!, package: names.at(-2), version: version === null ? undefined : str(version) };
}
