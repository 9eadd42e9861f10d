import { pythonText } from '../../rules/python-text.js';
import { testName } from '../../rules/test-name.js';
import type { Problems } from '../problems.js';
import { field, type Setting, valuesOf } from '../setting.js';
import { isSurprising } from '../yaml/scalars.js';
import { type Declaration, ownLayers, tagsOf } from './declarations.js';
import type { GenericPlanner } from './generic-plan.js';
import type { LoadContext } from './project.js';
import { foldersOfProperties, withProjectConfig } from './project.js';
import { testsKey } from './properties.js';
import { CONFIG_KEYS, type TestDraft } from './test-config.js';
import { readTestEntry, type TestEntry } from './test-entry.js';

export interface GenericDraft {
  readonly draft: TestDraft;
  readonly entry: Setting;
  readonly written: TestEntry;
  readonly context: LoadContext;
  /** The table under which it is written. */
  readonly declaration: Declaration;
  /** Equal for two tests that differ only in config. */
  readonly identity: string;
}

interface TestedTable {
  readonly table: string;
  readonly declaration: Declaration;
  readonly planner: GenericPlanner;
}

/** The tests on a table and on its columns, in the order written. */
export function genericTests(tested: TestedTable, context: LoadContext): GenericDraft[] {
  const { read, project } = context;
  const { table, declaration, planner } = tested;
  const folders = foldersOfProperties(project, (declaration.sourceEntry ?? declaration.entry).place.file);

  const testsOn = (owner: Setting, column: string | undefined, tags: readonly string[]): GenericDraft[] =>
    read.list(owner, testsKey(owner, read.problems)).flatMap((entry) => {
      const written = readTestEntry(entry, column, read);
      if (written === undefined) return [];
      const location = entry.place;
      const { args } = written;
      const unrendered = valuesOf(args);
      const given = written.name === undefined ? undefined : { name: written.name, alias: written.name };
      const { name, alias } = given ?? testName(written.rule, declaration.name, unrendered, declaration.source);
      const path = [...folders, name];
      const rule = planner.ruleFor(written.rule);
      for (const argument of args.values()) noticeSurprisingScalars(argument, read.problems);
      for (const [key, { place }] of written.config) {
        if (rule?.arguments.includes(key) && !CONFIG_KEYS.includes(key))
          read.problems.notice(place, `'${key}' is ignored under 'config', as in dbt. Move it under 'arguments'.`);
      }
      const base = { name, alias, table, tags, location, folders, rule: written.rule.replace(/^.*\./, '') };
      const draft = planner.draft({
        written,
        base,
        layersWith: (own) => withProjectConfig(project, 'data_tests', path, [...own, written.config]).layers,
        tested: { name: declaration.refName, source: declaration.source, version: declaration.version },
      });
      const values = [...args.keys()].sort().map((key) => [key, pythonText(unrendered[key] ?? null)]);
      return [
        {
          draft,
          entry,
          written,
          declaration,
          context,
          identity: JSON.stringify([project.name, name, table, written.rule, values]),
        },
      ];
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

function noticeSurprisingScalars({ items = [] }: Setting, problems: Problems): void {
  for (const { written, value, place } of items) {
    if (written === undefined || typeof value === 'string' || !isSurprising(written)) continue;
    problems.notice(
      place,
      `as in dbt, a bare ${written} is read as ${pythonText(value)}. Quote it to mean the text '${written}'.`,
    );
  }
}
