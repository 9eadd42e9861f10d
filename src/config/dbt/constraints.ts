import { TestError } from '../../data/errors.js';
import { didYouMean } from '../../data/suggest.js';
import { expr } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import { loadContext, settingsNode } from '../../jinja/dbt/load-stage.js';
import { renderText } from '../../jinja/template.js';
import { namedSubject, tableOf } from '../../rules/arguments.js';
import { notNull, unique } from '../../rules/dbt.js';
import { expressionIsTrue } from '../../rules/dbt-utils.js';
import { MAX_DEPTH } from '../../rules/rule.js';
import type { Shape } from '../../rules/shape.js';
import { DEFAULT_THRESHOLDS, type Table, type Test } from '../../rules/suite.js';
import { testName } from '../../rules/test-name.js';
import { field, type Setting } from '../setting.js';
import { primaryKeyOf } from './columns.js';
import { type Declaration, hasEnforcedContract, ownLayers, tagsOf } from './declarations.js';
import type { DeclaredTables } from './declared-tables.js';
import type { LoadContext } from './project.js';
import { brokenShape } from './test-config.js';

const TESTED_TYPES = ['not_null', 'unique', 'primary_key', 'foreign_key', 'check'];
/** A foreign key's `expression`: `analytics.customers (id)`, where any part of the name may be Jinja. */
const REFERENCE = /^\s*((?:\{\{.*?\}\}|"[^"]*"|[^\s("])+)\s*(?:\(([^)]*)\))?/s;
const TABLE_CALL = /^(?:\{\{-?)?\s*((?:ref|source)\s*\(.+\))\s*(?:-?\}\})?$/s;

interface Constraint {
  readonly type: string;
  readonly entry: Setting;
  /** The column that it stands under, or those that it lists. */
  readonly columns: readonly string[];
  readonly tags: readonly string[];
}

/** One test of a constraint. */
interface ConstraintTest {
  readonly type: string;
  /** What distinguishes it from the table's other constraints of this type, such as its columns. */
  readonly words: readonly string[];
  readonly name?: string | undefined;
  readonly shape: () => Shape;
}

/**
 * Turns a table's constraints into tests. dbt applies constraints only under an enforced contract, where a violation
 * stops the build, so no test config makes these more lenient.
 * @param written The project's own tests. One that is as strict as a constraint replaces it.
 */
export function constraintTests(
  table: Table,
  declared: DeclaredTables,
  written: ReadonlyMap<string, Test>,
  context: LoadContext,
): Test[] {
  const { problems } = context.read;
  const declaration = declared.tables.get(table.name)!;
  const constraints = constraintsOf(declaration, context);
  if (constraints.length === 0) return [];
  if (!hasEnforcedContract(declaration, context)) {
    // A primary key gets no notice, since it is still used as the RECORD_ID.
    const untested = constraints.filter(({ type }) => type !== 'primary_key');
    const types = [...new Set(untested.map(({ type }) => type))].join(', ');
    const remedy = 'Set contract: {enforced: true} in its config, or write them as data_tests.';
    if (untested[0])
      problems.notice(
        untested[0].entry.place,
        `the constraints of ${table.name} (${types}) were not tested. ${remedy}`,
      );
    return [];
  }

  const tests: Test[] = [];
  const identities = new Set<string>();
  const names = new Set<string>();
  for (const constraint of constraints) {
    const location = constraint.entry.place;
    for (const { type, words, name: given, shape } of testsOf(constraint, table, declared, context)) {
      const identity = JSON.stringify([type, words]);
      const equivalent = written.get(testName(type, declaration.name, { words }, declaration.source).name);
      if (identities.has(identity) || (words.length === 1 && equivalent?.table === table.name && isStrict(equivalent)))
        continue;
      identities.add(identity);
      const nameWith = (...suffix: string[]): Pick<Test, 'name' | 'alias'> =>
        given === undefined
          ? testName(`${type}_constraint`, declaration.name, { words: [...words, ...suffix] }, declaration.source)
          : { name: [given, ...suffix].join('__'), alias: [given, ...suffix].join('__') };
      // `a > 0` and `a < 0` would get the same name, so later ones are numbered.
      let naming = nameWith();
      for (let count = 2; names.has(naming.name); count++) naming = nameWith(`${count}`);
      names.add(naming.name);
      const tags = [...new Set([...constraint.tags, ...declaration.tags])];
      const test = { ...DEFAULT_THRESHOLDS, ...naming, rule: 'constraint', table: table.name, tags, location };
      try {
        tests.push({ ...test, shape: shape() });
      } catch (error) {
        tests.push({ ...test, shape: brokenShape(error, location) });
      }
    }
  }
  return tests;
}

function constraintsOf({ entry: table }: Declaration, context: LoadContext): Constraint[] {
  const { read } = context;
  const under = (owner: Setting, column?: string): Constraint[] =>
    read.list(owner, 'constraints').map((entry) => ({
      entry,
      type: read.text(field(entry, 'type'), 'type') ?? 'no type',
      columns:
        column === undefined
          ? read.texts(read.renderIfPossible(field(entry, 'columns'), 'columns'), 'columns')
          : [column],
      tags: column === undefined ? [] : tagsOf(ownLayers(owner, context), context),
    }));
  return [...read.named(table, 'columns').flatMap(({ name, entry }) => under(entry, name)), ...under(table)];
}

function isStrict(test: Test): boolean {
  const { severity, errorIf, failCalc } = DEFAULT_THRESHOLDS;
  const isWhole = test.where === undefined && test.limit === undefined && test.shape.kind !== 'broken';
  return isWhole && test.severity === severity && test.errorIf === errorIf && test.failCalc === failCalc;
}

function testsOf(
  constraint: Constraint,
  table: Table,
  declared: DeclaredTables,
  context: LoadContext,
): ConstraintTest[] {
  const { type, entry, columns } = constraint;
  const { read, limits } = context;
  const text = (key: string): string | undefined => read.text(field(entry, key), key);
  const name = text('name');
  const present = (column: string): ConstraintTest => ({
    ...{ type: 'not_null', words: [column], name: type === 'not_null' ? name : undefined },
    shape: () => notNull.shape({ column_name: column }, table.name),
  });
  const distinct = (key: readonly string[]): ConstraintTest => ({
    type: 'unique',
    words: key,
    name,
    shape: () => uniqueKey(key, table),
  });
  const lacking = (key: string): ConstraintTest[] => {
    const shape = (): never => {
      throw new TestError(`this ${type} constraint needs its '${key}'.`);
    };
    return [{ type, words: columns, name, shape }];
  };

  if (!TESTED_TYPES.includes(type)) {
    const remedy = didYouMean(type, TESTED_TYPES) || ' Write it as a check, or under data_tests.';
    read.problems.notice(entry.place, `a constraint of ${table.name} (${type}) was not tested.${remedy}`);
    return [];
  }
  if (type === 'check') {
    const written = text('expression');
    if (written === undefined) return lacking('expression');
    const shape = (): Shape => {
      const expression = read.render(field(entry, 'expression')!).value;
      return expressionIsTrue.shape({ expression, [MAX_DEPTH]: limits.expressionDepth }, table.name);
    };
    return [{ type, words: [written.trim()], name, shape }];
  }
  if (columns.length === 0) return lacking('columns');
  if (type === 'not_null') return columns.map(present);
  if (type === 'unique') return [distinct(columns)];
  if (type === 'primary_key') {
    // Where several columns are each marked, the key is all of them together.
    const key = table.primaryKey.length > columns.length ? table.primaryKey : columns;
    return [...columns.map(present), distinct(key)];
  }
  const [, target = text('to'), listed] = (text('to') ? null : REFERENCE.exec(text('expression') ?? '')) ?? [];
  if (target === undefined) return lacking('to');
  const fields =
    listed?.split(',').map((column) => column.trim()) ?? read.texts(field(entry, 'to_columns'), 'to_columns');
  const shape = (): Shape => {
    const parent = parentOf(target, declared, context);
    const declaration = declared.tables.get(parent);
    const key = fields.length > 0 || !declaration ? fields : primaryKeyOf(declaration, context);
    return foreignKey(table, columns, parent, key);
  };
  return [{ type, words: [...columns, target, ...fields], name, shape }];
}

/** As in SQL, a key that contains a NULL is never a duplicate. */
function uniqueKey(columns: readonly string[], table: Table): Shape {
  if (columns.length === 1) return unique.shape({ column_name: columns[0]! }, table.name);
  const count = { name: 'n_records', stored: true };
  return { kind: 'duplicate', keys: columns.map(namedSubject), nulls: 'ignored', count };
}

/** The parent table of a foreign key. A database name such as `analytics.customers` means the table `customers`. */
function parentOf(target: string, declared: DeclaredTables, { project, macros }: LoadContext): string {
  const call = TABLE_CALL.exec(target.trim())?.[1];
  const { lookup } = loadContext(macros, settingsNode(project.name, project.root), {
    tableFor: declared.resolverFor(project),
  });
  if (call !== undefined) return tableOf({ to: renderText(`{{ ${call} }}`, lookup) }, 'to');
  const name = /(?:^|\.)["`]?([^."`{}]+)["`]?$/.exec(target)?.[1];
  if (name === undefined) throw new TestError(`${target} names no table. Write to: ref('customers').`);
  return declared.resolve({ name }, project);
}

function foreignKey(table: Table, columns: readonly string[], parent: string, fields: readonly string[]): Shape {
  if (fields.length !== columns.length) {
    throw new TestError(`this foreign_key needs 'to_columns', with one column of ${parent} for each of its own.`);
  }
  const isDecimal = columns.map(
    (name) => table.columns.find((column) => column.name === name)?.type.kind === 'decimal',
  );
  const keyOf = (names: readonly string[]): Expr => {
    const parts = names.map((name) => namedSubject(name).expr);
    if (parts.length === 1) return parts[0]!;
    // A lookup has one key, so the parts are joined as text. A NULL in any makes the key NULL, which SQL lets pass.
    return parts.map((part, index) => keyPart(part, isDecimal[index]!)).reduce((a, b) => expr`${a} || ', ' || ${b}`);
  };
  return {
    kind: 'lookup',
    key: { name: 'from_field', expr: keyOf(columns) },
    parent: { table: parent, key: keyOf(fields) },
  };
}

/** Equal values get equal text: 1.50 is 1.5. A comma is doubled, so that the parts can't run into each other. */
function keyPart(value: Expr, isDecimal: boolean): Expr {
  const text = expr`cast(${value} as text)`;
  if (!isDecimal) return expr`replace(${text}, ',', ',,')`;
  return expr`case when strpos(${text}, '.') > 0 then rtrim(rtrim(${text}, '0'), '.') else ${text} end`;
}
