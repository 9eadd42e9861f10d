import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { GraphNode, ProjectGraph } from '../../rules/graph.js';
import type { Arguments } from '../../rules/rule.js';
import { type Suite, type Table, type Test, tablesReadBy } from '../../rules/suite.js';
import { dbtVariable } from '../../rules/target.js';
import { field, type Setting } from '../setting.js';
import { checkConflicts, type WrittenTest } from './conflicts.js';
import { constraintTests } from './constraints.js';
import { type Declaration, type Package, quotingOf } from './declarations.js';
import { DeclaredTables } from './declared-tables.js';
import { ephemeralModel } from './ephemeral-models.js';
import { GenericPlanner } from './generic-plan.js';
import { genericTests } from './generic-tests.js';
import { consumerNodes, idsOf, type PackageTest, TestNode, tableNode } from './graph-nodes.js';
import { ManifestCheck } from './manifest-check.js';
import type { LoadContext } from './project.js';
import { lastSet } from './project.js';
import { checkSections } from './properties.js';
import { withRelation } from './relations.js';
import { singularTests } from './singular-tests.js';
import { freshnessTest } from './source-freshness.js';
import { readTable } from './table.js';
import { checkThresholdDepth, configureTest } from './test-config.js';
import { noticeUnknownTarget } from './unknown-target.js';
import { noticeAbsentPackages, noticeHooks, noticeUnreadTests, noticeUnusedOverrides } from './unread-tests.js';
import { failsOnWarning } from './warn-error.js';

/** A suite, with where each of its tests is written. */
export interface WrittenSuite {
  readonly suite: Suite;
  readonly written: readonly WrittenTest[];
  /** The text that was read, by path. */
  readonly sources: ReadonlyMap<string, string>;
}

interface ReadOptions {
  readonly manifest?: boolean | undefined;
  readonly freshness?: boolean | undefined;
  readonly hasGivenVars: boolean;
  readYaml(path: string): Setting | undefined;
}

/** Turns the properties files and singular tests of a project, which comes first, and of its packages into a suite. */
export async function readSuite(
  path: string,
  packages: readonly Package[],
  options: ReadOptions,
): Promise<WrittenSuite> {
  const { project, read, files, target } = packages[0]!.context;
  const { problems } = read;
  const documents = packages.flatMap((each) => each.documents);
  for (const document of documents) checkSections(document, read);
  const manifest = options.manifest === false ? undefined : ManifestCheck.open(packages, options.hasGivenVars);
  const declared = new DeclaredTables(packages, (table) => {
    const placed = withRelation(table);
    return noticeUnreadConfig(manifest?.complete(placed) ?? placed);
  });
  const drafts = packages.flatMap((each) => draftsIn(each, declared));
  const enabled = enabledTests(drafts, declared, manifest);
  manifest?.compareTests(drafts, enabled);
  const written = [...enabled].map(([{ draft, identity, entry, context }, { test, reads }]) => {
    // As in dbt, a test is selected by the tags of any table that it reads.
    const tags = [...new Set(test.tags.concat(...reads.map((table) => table.tags)))];
    const tagged = tags.length === test.tags.length ? test : Object.assign({}, test, { tags });
    const isInstalled = context.project !== project;
    return {
      test: tagged,
      identity,
      entry,
      isInstalled,
      place: draft.location,
      errorIf: lastSet(draft.layers, 'error_if'),
    };
  });
  checkConflicts(written, problems);
  noticeUnreadTests(documents, options.freshness ?? false, problems);
  noticeUnusedOverrides(packages[0]!.context, options.freshness ?? false);
  noticeHooks(packages[0]!.context);
  noticeAbsentPackages(packages[0]!.context);
  const warnError = failsOnWarning(packages[0]!.context);

  const tables: Table[] = [];
  const tests: Test[] = written.map(({ test }) => test);
  const byName = new Map(tests.map((test) => [test.name, test]));
  const entries = new Set(written.map(({ entry }) => entry));
  for (const [name, declaration] of declared.tables) {
    const { entry, context } = declaration;
    if (!declaration.enabled) {
      noticeUnknownTarget(declaration.layers, 'enabled', context);
      continue;
    }
    const { table, tests: schemaTests } = await readTable(name, declaration, entries);
    for (const thresholds of [...Object.values(table.builtInChecks), ...schemaTests]) {
      checkThresholdDepth(thresholds, entry.place, context);
    }
    tables.push(table);
    const freshness = (options.freshness && freshnessTest(name, declaration, declared)) || [];
    for (const test of constraintTests(table, declared, byName, context).concat(schemaTests, freshness))
      tests.push(test);
  }
  problems.throwIfAny(tests.flatMap(({ shape }) => (shape.kind === 'broken' ? [shape.reason] : [])));

  let nodes: GraphNode[] | undefined;
  const graph: ProjectGraph = {
    isDbt: project.settings !== undefined,
    packages: packages.map(({ context }) => context.project),
    targetPath: project.targetPath,
    indirectSelection:
      (project.settings && dbtVariable('INDIRECT_SELECTION')) ??
      read.text(field(field(project.settings, 'flags'), 'indirect_selection'), 'indirect_selection'),
    warnError,
    nodes() {
      nodes ??= [
        ...declared
          .all()
          .flatMap(({ table, declaration }) =>
            declaration.enabled
              ? tableNode(table, declaration, idsOf(declaration.code.calls, declaration.owner, declared))
              : [],
          ),
        ...[...enabled].map(
          ([each, { test, reads }]) => new TestNode(each, test.tags, reads, manifest?.adapter ?? target.type),
        ),
        ...consumerNodes(packages, declared),
      ];
      problems.throwIfAny();
      return nodes;
    },
    selectors: () => selectorsIn(packages[0]!.context, options),
    notices: () => problems.notices,
  };
  const modelOf: Suite['ephemeralModel'] = (name) => {
    const table = declared.tables.get(name);
    const home = packages.find(({ context }) => context.project === table?.owner);
    return table && home && ephemeralModel(table, home.context, declared, manifest);
  };
  return {
    suite: {
      name: project.name,
      path,
      tables,
      tests,
      quoting: quotingOf(project.settings, { read }),
      notices: problems.notices,
      graph,
      ephemeralModel: modelOf,
    },
    written,
    sources: files.sources,
  };
}

function noticeUnreadConfig(table: Declaration): Declaration {
  const { code, name, entry, context } = table;
  if (code.error) {
    const complaint = `the config() of ${name} can't be read in full, so its tags, alias or 'enabled' may be missed`;
    context.read.problems.notice(code.error.place ?? entry.place, `${complaint}: ${code.error.reason}`);
  }
  return table;
}

function draftsIn({ context, documents }: Package, declared: DeclaredTables): PackageTest[] {
  const planner = new GenericPlanner(declared, context);
  const generic = [...declared.tables]
    .filter(([, declaration]) => declaration.enabled && declaration.context === context)
    .flatMap(([table, declaration]) => genericTests({ table, declaration, planner }, context));
  const singular = singularTests(documents, declared, context).map((draft) => ({
    draft,
    context,
    identity: `${context.project.name}.${draft.name}`,
  }));
  return [...generic, ...singular];
}

interface EnabledTest {
  readonly test: Test;
  /** Every table that it names, even in a comment. */
  readonly reads: readonly Declaration[];
}

/** As in dbt, a test is disabled with any table that it reads. */
function enabledTests(
  drafts: readonly PackageTest[],
  declared: DeclaredTables,
  manifest: ManifestCheck | undefined,
): Map<PackageTest, EnabledTest> {
  const enabled = new Map<PackageTest, EnabledTest>();
  for (const each of drafts) {
    const { draft, context } = each;
    const test = configureTest(draft, context) ?? (manifest?.enables(each) && configureTest(draft, context, true));
    if (!test) {
      noticeUnknownTarget(draft.layers, 'enabled', context);
      continue;
    }
    if (test.severity === 'warn') noticeUnknownTarget(draft.layers, 'severity', context);
    const reads = [...new Set([...tablesReadBy(test), ...draft.dependsOn])].flatMap(
      (name) => declared.tables.get(name) ?? [],
    );
    const disabled = reads.find((table) => !table.enabled);
    if (disabled === undefined) enabled.set(each, { test, reads });
    else if (reads.some((table) => table.enabled))
      context.read.problems.notice(draft.location, `${test.name} is not run, since '${disabled.name}' is disabled.`);
  }
  return enabled;
}

function selectorsIn({ project, read }: LoadContext, { readYaml }: ReadOptions): Arguments[] {
  const file = join(project.root, 'selectors.yml');
  if (project.settings === undefined || !existsSync(file)) return [];
  const entries = read.named(readYaml(file), 'selectors').map(({ entry }) => read.renderOrRefuse(entry));
  read.problems.throwIfAny();
  return entries.map((entry) => entry!.value as Arguments);
}
