import { TestError } from '../../data/errors.js';
import { didYouMean } from '../../data/suggest.js';
import { parseExpression } from '../../expression/parse.js';
import { adapterAtLoad } from '../../jinja/dbt/adapter-types.js';
import type { DbtContext } from '../../jinja/dbt/context.js';
import { DBT, type FoundMacro, findTest, findUnqualified } from '../../jinja/dbt/find-macro.js';
import { loadContext, NeedsData, type TableResolver } from '../../jinja/dbt/load-stage.js';
import { Overrides } from '../../jinja/dbt/overrides.js';
import { queryParts } from '../../jinja/dbt/query-parts.js';
import { Relation } from '../../jinja/dbt/relation.js';
import { argumentTemplate, atNode, testedModel } from '../../jinja/dbt/render-node.js';
import { hasJinja } from '../../jinja/scan.js';
import { type Definition, renderText } from '../../jinja/template.js';
import { call, str } from '../../jinja/values.js';
import { refuseDeepSubjects } from '../../rules/arguments.js';
import { describeFileLine, located } from '../../rules/file-line.js';
import { whyNeedsDatabase } from '../../rules/needs-database.js';
import { findRule, RULES } from '../../rules/registry.js';
import { type Argument, type Arguments, MAX_DEPTH, type Rule, TableArgument, TIME_ZONE } from '../../rules/rule.js';
import type { Shape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { callKey, type TableCall, type TemplateNode } from '../../rules/template.js';
import { type Fields, type Setting, valuesOf } from '../setting.js';
import { renderSetting } from '../setting-reader.js';
import type { DeclaredTables } from './declared-tables.js';
import { type LoadContext, lastSet } from './project.js';
import { configOf, forTemplate, parseTemplate, withConfig } from './render-sql.js';
import { brokenShape, CONFIG_KEYS, DEFAULT_CONFIG, type TestDraft } from './test-config.js';
import type { TestEntry } from './test-entry.js';

/** One use of a generic test. */
export interface GenericUse {
  readonly written: TestEntry;
  readonly base: Pick<TestDraft, 'name' | 'alias' | 'rule' | 'tags' | 'location' | 'folders'> & {
    readonly table: string;
  };
  readonly tested: TableCall;
  /** Its config, with what its macro sets between that of dbt_project.yml and its own. */
  layersWith(ofMacro: readonly Fields[]): readonly Fields[];
}

const FILTER_START = /^\(\s*select\s+\*\s+from\s+$/i;
const FILTER_END = /^\s+where\b(.+)\)\s*(?:as\s+)?\w*$/is;
/** The commonest Jinja in an argument, which needs no rendering. */
const PLAIN_REF = /^ref\((['"])(\w+)\1\)$/;
const TIME_ZONE_VAR = 'dbt_date:time_zone';

/** Decides whether each generic test of one package runs as a built-in rule or as its macro's SQL. */
export class GenericPlanner {
  readonly #overrides: Overrides;
  readonly #rules = new Map<string, Rule | undefined>();
  #replacesModel: boolean | undefined;

  constructor(
    private readonly declared: DeclaredTables,
    private readonly context: LoadContext,
  ) {
    const { macros, project } = context;
    this.#overrides = new Overrides(macros, project.name, adapterAtLoad(macros.target.type).prefixes);
  }

  /** The built-in rule that a test's name means, unless the project has a test of that name. */
  ruleFor(test: string): Rule | undefined {
    if (this.#rules.has(test)) return this.#rules.get(test);
    const { macros, project } = this.context;
    const isOwn = !test.includes('.') && findTest(macros, project.name, test)?.definition !== undefined;
    return this.#rules.set(test, isOwn ? undefined : findRule(test.replace(/^dbt\./, ''))).get(test);
  }

  draft(use: GenericUse): TestDraft {
    const rule = this.ruleFor(use.written.rule);
    if (rule === undefined) return this.#asSql(use) ?? unrunnable(use, unknownTest(use.written.rule, this.context));
    const [name, owner = DBT] = rule.name.split('.').reverse();
    const override = this.#overrides.reachedFrom(owner, `test_${name}`);
    const draft = override ? this.#asSql(use, override) : (this.#asRule(rule, use) ?? this.#asSql(use));
    if (draft) return draft;
    const cause = override
      ? `${describeFileLine(override.definition!.place)} overrides this test`
      : 'this test reads more than its table and a condition';
    const remedy = 'Run dbt deps, or pass --skip-unrunnable.';
    return unrunnable(use, `${cause}, so it must run as the SQL of ${owner}, which is not installed. ${remedy}`);
  }

  /**
   * Undefined if the test has no macro.
   * @param override Is called directly if the package that would dispatch to it is not installed.
   */
  #asSql(use: GenericUse, override?: FoundMacro): TestDraft | undefined {
    const { context } = this;
    const { written, base, tested } = use;
    const found = findTest(context.macros, context.project.name, written.rule);
    const macro = found ?? (override && standsAlone(override, use) ? override : undefined);
    if (macro === undefined) return undefined;
    const args = valuesOf(written.args);
    const node = this.#nodeOf(use, { where: this.#whereOf(use.layersWith([]))?.value ?? null });
    const { template, configs, error } = parseTemplate(node, { macro, tested, args }, context, this.#resolver(use));
    const layers = use.layersWith(configs);
    const shape: Shape = error
      ? brokenShape(error, base.location)
      : {
          kind: 'query',
          parts: [],
          template: withConfig(template, { ...DEFAULT_CONFIG, ...configOf(layers, context) }),
          valueColumn: typeof args.column_name === 'string' ? args.column_name : undefined,
          complaint: `The query of ${written.rule} returned this row.`,
        };
    return { ...base, shape, layers, dependsOn: template.tables };
  }

  /** Undefined if the use needs more than the rule can say: a subquery, or an answer from the database. */
  #asRule(rule: Rule, use: GenericUse): TestDraft | undefined {
    const { written, base } = use;
    const { macros } = this.context;
    const layers = use.layersWith([]);
    const dependsOn = new Set([base.table]);
    let made: DbtContext | undefined;
    // Most tests have no Jinja, and need no context.
    const jinja = (): DbtContext => {
      made ??= loadContext(macros, this.#nodeOf(use, { ...DEFAULT_CONFIG, ...configOf(layers, this.context) }), {
        execute: true,
        isForRule: true,
        tableFor: (tableCall) => {
          const called = this.#resolver(use)(tableCall);
          dependsOn.add(called.table);
          return called;
        },
      });
      return made;
    };
    const render = (text: string): Argument => (hasJinja(text) ? renderText(text, jinja().lookup) : text);
    const renderArgument = (text: string): Argument => {
      const name = PLAIN_REF.exec(text)?.[2];
      if (name === undefined || this.#isModelReplaced()) return render(argumentTemplate(text));
      const { table } = this.#resolver(use)({ name });
      dependsOn.add(table);
      return new TableArgument(table);
    };
    let shape: Shape;
    let where: Setting | null | undefined;
    try {
      const rendered = new Map(written.args);
      for (const [key, setting] of written.args)
        if (key !== 'column_name') rendered.set(key, renderSetting(setting, renderArgument));
      const isModelReplaced = this.#isModelReplaced();
      const given = isModelReplaced ? undefined : this.#whereOf(layers);
      where = given && renderSetting(given, render);
      if (made?.hasWrittenRelation) return undefined;
      if (isModelReplaced) where = conditionIn(jinja(), use, this.#nodeOf(use, {}));
      if (where === null) return undefined;
      const zone = rule.readsClock ? call(jinja().lookup('var')!, [TIME_ZONE_VAR, null]) : null;
      const settings = {
        [TIME_ZONE]: zone === null ? undefined : str(zone),
        [MAX_DEPTH]: this.context.limits.expressionDepth,
      };
      shape = ruleShape(rule, Object.assign(valuesOf(rendered), settings), use);
    } catch (error) {
      if (error instanceof NeedsData) return undefined;
      shape = brokenShape(error, base.location);
    }
    const [, owner] = rule.name.split('.').reverse();
    const isInstalled = owner !== undefined && macros.packages.has(owner);
    const fallback = (asRule: Test): TestDraft | undefined => {
      // A database gets unknown SQL as it is written, which is wrong only if a macro wrote it for another dialect.
      const prefersMacro = made?.hasDispatched || (isInstalled && adapterAtLoad(macros.target.type).onFiles);
      const fallsBack = asRule.shape.kind === 'broken' ? isInstalled : prefersMacro && whyNeedsDatabase(asRule);
      return fallsBack ? this.#asSql(use) : undefined;
    };
    return { shape, layers, where: where ?? undefined, dependsOn: [...dependsOn], fallback, ...base };
  }

  /** Whether the project has its own way to name or to filter a tested table. */
  #isModelReplaced(): boolean {
    const { macros, project } = this.context;
    this.#replacesModel ??=
      ['ref', 'source', 'get_where_subquery'].some((name) => findUnqualified(macros, project.name, name)?.definition) ||
      this.#overrides.reachedFrom(DBT, 'get_where_subquery') !== undefined;
    return this.#replacesModel;
  }

  #whereOf(layers: readonly Fields[]): Setting | undefined {
    const setting = lastSet(layers, 'where');
    return setting && forTemplate(setting, this.context);
  }

  #resolver({ tested, base }: GenericUse): TableResolver {
    const resolve = this.declared.resolverFor(this.context.project);
    return (tableCall) =>
      callKey(tableCall) === callKey(tested) ? this.declared.called(base.table) : resolve(tableCall);
  }

  #nodeOf({ written, base }: GenericUse, config: Arguments): TemplateNode {
    const [name = '', namespace = null] = written.rule.split('.').reverse();
    const kwargs = valuesOf(written.args);
    const properties = {
      resource_type: 'test',
      alias: base.alias,
      column_name: kwargs.column_name ?? null,
      test_metadata: { name, namespace, kwargs },
    };
    return { package: this.context.project.name, name: base.name, place: base.location, config, properties };
  }
}

/** Whether the macro is a whole version of the test, and needs none of the defaults that the package would give it. */
function standsAlone({ name, definition }: FoundMacro, { written, base }: GenericUse): boolean {
  if (!name.endsWith(`__test_${base.rule}`)) return false;
  try {
    const { parameters } = (definition as Definition).tree;
    return parameters.every((each) => each.fallback || each.name === 'model' || written.args.has(each.name));
  } catch (error) {
    // Its syntax is wrong, which calling it will report.
    if (error instanceof TestError) return true;
    throw error;
  }
}

function unrunnable({ base, layersWith }: GenericUse, reason: string): TestDraft {
  const shape: Shape = { kind: 'broken', reason: located(base.location, reason), needsMacro: true };
  return { ...base, shape, layers: layersWith([]), dependsOn: [base.table] };
}

/**
 * What the project's `get_where_subquery` comes down to: a condition, or undefined for the whole table. Null if it is
 * neither.
 */
function conditionIn(jinja: DbtContext, { tested, base }: GenericUse, node: TemplateNode): Setting | undefined | null {
  const model = atNode(node, () => testedModel(jinja, tested));
  if (model instanceof Relation) return jinja.tableAt(model.path) === base.table ? undefined : null;
  const parts = queryParts(
    atNode(node, () => str(model)),
    jinja.adapter.name,
    jinja.names,
  );
  const isTested = (part: unknown): boolean => JSON.stringify(part) === JSON.stringify({ table: base.table });
  if (parts.length === 1 && isTested(parts[0])) return undefined;
  const [start, table, end] = parts;
  if (parts.length !== 3 || !FILTER_START.test(String(start)) || !isTested(table)) return null;
  const condition = FILTER_END.exec(String(end))?.[1];
  return condition !== undefined && isPlainCondition(condition) ? { value: condition, place: base.location } : null;
}

function isPlainCondition(sql: string): boolean {
  try {
    parseExpression(sql);
    return true;
  } catch (error) {
    if (error instanceof TestError) return false;
    throw error;
  }
}

function ruleShape(rule: Rule, args: Arguments, { written, base }: GenericUse): Shape {
  for (const [key, { place }] of written.args) {
    if (rule.arguments.includes(key)) continue;
    const hint =
      didYouMean(key, [...rule.arguments, ...CONFIG_KEYS, 'arguments', 'config', 'name']) ||
      ` It takes ${rule.arguments.join(', ')}.`;
    return brokenShape(new TestError(`${rule.name} has no argument '${key}'.${hint}`), place);
  }
  const shape = rule.shape(args, base.table);
  refuseDeepSubjects(shape, args[MAX_DEPTH]);
  return shape;
}

function unknownTest(name: string, { macros }: LoadContext): string {
  const [bare, owner] = name.split('.').reverse();
  const testsOf = (prefix: string, keys: Iterable<string>): string[] =>
    [...keys].filter((key) => key.startsWith('test_')).map((key) => prefix + key.slice('test_'.length));
  const names = [
    ...RULES.map((rule) => rule.name),
    ...[...macros.packages.values()].flatMap((each) =>
      testsOf(each === macros.root ? '' : `${each.name}.`, each.macros.keys()),
    ),
  ].filter((known) => known !== name);
  const inPackage = names.find((known) => known.endsWith(`.${bare}`));
  const remedy =
    owner === undefined || macros.packages.has(owner)
      ? ' Define it with {% test %} in the macros folder, or pass --skip-unrunnable.'
      : ` Install ${owner} with dbt deps, or pass --skip-unrunnable.`;
  return `there is no test '${name}'.${didYouMean(inPackage ?? name, names) || remedy}`;
}
