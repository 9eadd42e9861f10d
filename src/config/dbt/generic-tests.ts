import { TestError } from '../../data/errors.js';
import { didYouMean } from '../../data/suggest.js';
import { type JinjaFunctions, renderText } from '../../jinja/render.js';
import { refuseDeepSubjects } from '../../rules/arguments.js';
import type { FileLine } from '../../rules/file-line.js';
import { located } from '../../rules/file-line.js';
import { pythonText } from '../../rules/python-text.js';
import { findRule, RULES } from '../../rules/registry.js';
import { type Argument, type Arguments, MAX_DEPTH, type Rule } from '../../rules/rule.js';
import type { Shape } from '../../rules/shape.js';
import { testName } from '../../rules/test-name.js';
import type { Problems } from '../problems.js';
import { type Fields, field, mappingOf, type Setting } from '../setting.js';
import { renderSetting } from '../setting-reader.js';
import { isSurprising } from '../yaml/scalars.js';
import { type Declaration, ownLayers, tagsOf } from './declarations.js';
import type { LoadContext } from './project.js';
import { foldersOfProperties, inheritedConfig } from './project.js';
import { testsKey } from './properties.js';
import { brokenShape, CONFIG_KEYS, type TestDraft } from './test-config.js';
import { readTestEntry } from './test-entry.js';

/** dbt renders an argument that is a bare call as if it stood in braces. */
const BARE_CALL = /^\s*(?:env_var|ref|var|source)\s*\(.+\)\s*$/;

export interface GenericDraft {
  readonly draft: TestDraft;
  readonly entry: Setting;
  /** Equal for two tests that differ only in config. */
  readonly identity: string;
}

interface TestedTable {
  readonly table: string;
  readonly declaration: Declaration;
  readonly functions: JinjaFunctions;
  /** The generic tests that the project defines itself. */
  readonly customTests: ReadonlySet<string>;
}

/** The tests on a table and on its columns, in the order written. */
export function genericTests(tested: TestedTable, context: LoadContext): GenericDraft[] {
  const { read, project } = context;
  const { table, declaration } = tested;

  const testsOn = (owner: Setting, column: string | undefined, tags: readonly string[]): GenericDraft[] =>
    read.list(owner, testsKey(owner, read.problems)).flatMap((entry) => {
      const written = readTestEntry(entry, column, read);
      if (written === undefined) return [];
      const location = entry.place;
      const { args } = written;
      const unrendered = mappingOf(args, location).value as Arguments;
      const given = written.name === undefined ? undefined : { name: written.name, alias: written.name };
      const { name, alias } = given ?? testName(written.rule, declaration.name, unrendered, declaration.source);
      const inherited = inheritedConfig(project, 'data_tests', [...foldersOfProperties(project, location.file), name]);
      const rule = tested.customTests.has(written.rule) ? undefined : findRule(written.rule.replace(/^dbt\./, ''));
      for (const argument of args.values()) noticeSurprisingScalars(argument, read.problems);
      for (const [key, { place }] of written.config) {
        if (rule?.arguments.includes(key) && !CONFIG_KEYS.includes(key))
          read.problems.notice(place, `'${key}' is ignored under 'config', as in dbt. Move it under 'arguments'.`);
      }
      const draft: TestDraft = {
        ...{ name, alias, table, tags, location },
        rule: written.rule.replace(/^.*\./, ''),
        shape: rule ? shapeOf(rule, args, location, tested, context) : unknownTest(written.rule, location, tested),
        layers: [...inherited, written.config],
      };
      const values = [...args.keys()].sort().map((key) => [key, pythonText(unrendered[key] ?? null)]);
      return [{ draft, entry, identity: JSON.stringify([name, table, written.rule, values]) }];
    });

  const onColumns = read.named(declaration.entry, 'columns').flatMap(({ name, entry }) => {
    const isQuoted = read.flag(field(entry, 'quote'), 'quote') ?? declaration.quoteColumns;
    const tags = tagsOf(ownLayers(entry, context), context);
    return testsOn(entry, isQuoted ? `"${name.replaceAll('"', '""')}"` : name, tags);
  });
  const onTable = testsOn(declaration.entry, undefined, []);
  const order = [...(declaration.entry.fields?.keys() ?? [])];
  const columnsComeFirst = order.indexOf('columns') < order.indexOf(testsKey(declaration.entry, read.problems));
  return columnsComeFirst ? [...onColumns, ...onTable] : [...onTable, ...onColumns];
}

function shapeOf(
  rule: Rule,
  args: Fields,
  place: FileLine,
  { table, functions }: TestedTable,
  { limits }: LoadContext,
): Shape {
  // Jinja drops one final line break, which a YAML block leaves.
  const render = (text: string): Argument =>
    renderText(BARE_CALL.test(text) ? `{{ ${text} }}` : text.replace(/\n$/, ''), functions);
  for (const [key, setting] of args) {
    if (rule.arguments.includes(key)) continue;
    const hint =
      didYouMean(key, [...rule.arguments, ...CONFIG_KEYS, 'arguments', 'config', 'name']) ||
      ` It takes ${rule.arguments.join(', ')}.`;
    return brokenShape(new TestError(`${rule.name} has no argument '${key}'.${hint}`), setting.place);
  }
  try {
    const rendered = [...args].map(([key, setting]) => [
      key,
      (key === 'column_name' ? setting : renderSetting(setting, render)).value,
    ]);
    const shape = rule.shape({ ...Object.fromEntries(rendered), [MAX_DEPTH]: limits.expressionDepth }, table);
    refuseDeepSubjects(shape, limits.expressionDepth);
    return shape;
  } catch (error) {
    return brokenShape(error, place);
  }
}

function unknownTest(name: string, place: FileLine, { customTests }: TestedTable): Shape {
  const names = RULES.map((rule) => rule.name);
  const inPackage = names.find((known) => known.endsWith(`.${name.replace(/^.*\./, '')}`));
  const remedy = ' Rewrite it with a known test or as a singular test, or pass --skip-unrunnable.';
  const reason = customTests.has(name)
    ? `the test '${name}' is a macro of this project, and rowgate runs no macros.${remedy}`
    : `there is no test '${name}'.${didYouMean(inPackage ?? name, names) || remedy}`;
  return { kind: 'broken', reason: located(place, reason), needsMacro: true };
}

function noticeSurprisingScalars({ items = [] }: Setting, problems: Problems): void {
  for (const { written, value, place } of items) {
    if (written === undefined || typeof value === 'string' || !isSurprising(written)) continue;
    problems.notice(
      place,
      `as in dbt, a bare ${written} is read as ${pythonText(value)}. Quote it to mean the text '${written}'.`,
    );
  }
}
