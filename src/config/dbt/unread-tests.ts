import { basename } from 'node:path';
import { didYouMean } from '../../data/suggest.js';
import { adapterAtLoad } from '../../jinja/dbt/adapter-types.js';
import { findRule, RULES } from '../../rules/registry.js';
import { Problems } from '../problems.js';
import { field, type Setting } from '../setting.js';
import { parseYaml } from '../yaml/parse-yaml.js';
import type { LoadContext } from './project.js';

const TEST_KEYS = ['data_tests', 'tests'];
/** Keys whose content is never a data test, even if it looks like one. */
const FREE_KEYS = ['meta', 'tags', 'constraints', 'unit_tests'];

const PACKAGE_LISTS = ['packages.yml', 'dependencies.yml'];
/** The packages whose tests are built in, and which test no table of their own. */
const BUILT_IN_PACKAGE = /\bdbt[-_](?:utils|expectations|date)(?:\.git)?$/;
const TEST_MATERIALIZATION = /\{%[-+]?\s*materialization\s+test\b/;
const FRESHNESS_MACRO = /^(?:\w+__)?collect_freshness(?:_custom_sql)?$/;

type Owner = 'file' | 'source' | 'table' | 'column';

/** The keys under which each kind of entry has other entries. */
const CHILDREN: Readonly<Record<Owner, ReadonlyMap<string, Owner>>> = {
  file: new Map(Object.entries({ models: 'table', seeds: 'table', snapshots: 'table', sources: 'source' } as const)),
  source: new Map([['tables', 'table']]),
  table: new Map(Object.entries({ columns: 'column', versions: 'table' } as const)),
  column: new Map(),
};

/** Gives a notice for whatever the rules ask to be checked, and rowgate will not check. */
export function noticeUnreadTests(documents: readonly Setting[], checksFreshness: boolean, problems: Problems): void {
  const entries = documents.map((document) => entriesUnder(document, 'file'));
  for (const ofFile of entries) noticeMisplacedTests(ofFile, problems);

  const unitTest = documents.flatMap((document) => field(document, 'unit_tests')?.items ?? [])[0];
  if (unitTest) problems.notice(unitTest.place, 'unit tests are not run, since rowgate builds no models. Use dbt.');
  const [freshness] = entries
    .flat()
    .filter(({ owner }) => owner === 'source' || owner === 'table')
    .flatMap(({ entry }) => field(entry, 'freshness') ?? field(field(entry, 'config'), 'freshness') ?? [])
    .filter((setting) => field(setting, 'warn_after') ?? field(setting, 'error_after'));
  if (freshness && !checksFreshness)
    problems.notice(freshness.place, 'source freshness is not checked. Add --freshness.');
}

interface Entry {
  readonly entry: Setting;
  readonly owner: Owner;
}

function entriesUnder(entry: Setting, owner: Owner): Entry[] {
  const below = [...CHILDREN[owner]].flatMap(([key, kind]) =>
    (field(entry, key)?.items ?? []).flatMap((item) => entriesUnder(item, kind)),
  );
  return [{ entry, owner }, ...below];
}

/** A wrong indent, or another tool's word for `data_tests`, would otherwise drop tests without a trace. */
function noticeMisplacedTests(entries: readonly Entry[], problems: Problems): void {
  const testKeysOf = (owner: Owner): readonly string[] => (owner === 'source' ? [] : TEST_KEYS);
  // Tests are compared by route, so an anchor outside `data_tests` counts as read when its alias is.
  const read = new Set(
    entries
      .flatMap(({ entry, owner }) => testKeysOf(owner).flatMap((key) => field(entry, key)?.items ?? []))
      .map(({ route }) => String(route)),
  );
  const isUnread = ({ route }: Setting): boolean => !read.has(String(route));
  for (const { entry, owner } of entries) {
    const known = [...CHILDREN[owner].keys(), ...testKeysOf(owner)];
    for (const [key, setting] of entry.fields ?? []) {
      if (known.includes(key) || FREE_KEYS.includes(key)) continue;
      const stray = findRule(key) && setting.value ? setting : testsWithin(key, setting).find(isUnread);
      // A mistyped key already gets its own notice.
      if (stray === undefined || didYouMean(key, known)) continue;
      problems.notice(
        stray.place,
        `'${key}' is ignored, so this test is not run. List it under the 'data_tests' of a table or a column.`,
      );
    }
  }
}

function testsWithin(key: string, { fields, items }: Setting): readonly Setting[] {
  if (FREE_KEYS.includes(key)) return [];
  if (items === undefined) return [...(fields ?? [])].flatMap(([inner, setting]) => testsWithin(inner, setting));
  if (TEST_KEYS.includes(key)) return items;
  const namesRule = ({ value, fields: own }: Setting): boolean => {
    const name = own?.size === 1 ? [...own.keys()][0] : value;
    return typeof name === 'string' && findRule(name) !== undefined;
  };
  return items.flatMap((item) => (namesRule(item) ? [item] : testsWithin(key, item)));
}

/** Gives a notice for each macro of the project that changes how dbt runs the built-in tests, and changes nothing here. */
export function noticeUnusedOverrides({ macros, read, project, files }: LoadContext, checksFreshness: boolean): void {
  for (const file of project.macroFiles) {
    const [before, after] = files.peek(file).split(TEST_MATERIALIZATION);
    if (after === undefined) continue;
    const place = { file, line: before!.split('\n').length };
    read.problems.notice(place, 'this materialization is not used, since rowgate runs and judges the tests itself.');
  }
  const { type } = macros.target;
  for (const key of macros.root.macros.keys()) {
    const collector = checksFreshness && FRESHNESS_MACRO.test(key) && macros.root.macros.get(key);
    if (collector) read.problems.notice(collector.place, `${key} is not used, since rowgate checks freshness itself.`);
    const [, prefix, name = '', test] = /^(?:(\w+?)__)?(get_test_sql|get_where_subquery|test_(\w+))$/.exec(key) ?? [];
    const isBuiltIn = test === undefined || RULES.some((rule) => rule.name.replace(/^.*\./, '') === test);
    const isForAnother = prefix !== undefined && !adapterAtLoad(type).prefixes.includes(prefix);
    const place = isBuiltIn && (isForAnother || name === 'get_test_sql') && macros.root.macros.get(key)?.place;
    if (!place) continue;
    const cause = isForAnother ? `the target's type is ${type}` : 'rowgate applies the thresholds itself';
    read.problems.notice(place, `${key} is not used, since ${cause}.`);
  }
}

/** dbt runs these around its tests, which may count on what they do. */
export function noticeHooks({ project, read }: LoadContext): void {
  for (const key of ['on-run-start', 'on-run-end']) {
    const hooks = field(project.settings, key);
    if (hooks && hooks.items?.length !== 0) read.problems.notice(hooks.place, `the ${key} hooks are not run.`);
  }
}

/**
 * dbt would refuse to run, since a package may have tests of its own. Like dbt, this only counts them, since the list
 * does not give their names.
 */
export function noticeAbsentPackages({ project, read, files, limits, macros }: LoadContext): void {
  const installed = [...macros.packages.keys()].filter((name) => name !== project.name && !BUILT_IN_PACKAGE.test(name));
  const listed = project.yamlFiles
    .filter((file) => project.settings !== undefined && PACKAGE_LISTS.includes(basename(file)))
    .flatMap(
      (file) => field(parseYaml(files.peek(file), file, limits.rulesBytes, new Problems()), 'packages')?.items ?? [],
    )
    .filter(
      (entry) =>
        !BUILT_IN_PACKAGE.test(
          String((field(entry, 'package') ?? field(entry, 'git') ?? field(entry, 'local'))?.value),
        ),
    );
  if (listed.length <= installed.length) return;
  const which = installed.length === 0 ? 'the' : 'some';
  read.problems.notice(
    listed[0]!.place,
    `${which} packages are not installed, so their own tests are not run. Run dbt deps.`,
  );
}
