import { type Suite, type Table, type Test, tablesReadBy } from '../../rules/suite.js';
import type { Setting } from '../setting.js';
import { checkConflicts, type WrittenTest } from './conflicts.js';
import { constraintTests } from './constraints.js';
import { declarationsIn, tagsOf } from './declarations.js';
import { DeclaredTables } from './declared-tables.js';
import { GenericPlanner } from './generic-plan.js';
import { genericTests } from './generic-tests.js';
import { manifestRelations } from './manifest.js';
import type { LoadContext } from './project.js';
import { lastSet } from './project.js';
import { checkSections } from './properties.js';
import { singularTests } from './singular-tests.js';
import { readTable } from './table.js';
import { checkThresholdDepth, configureTest, type TestDraft } from './test-config.js';
import { noticeUnreadTests } from './unread-tests.js';

/** A suite, with where each of its tests is written. */
export interface WrittenSuite {
  readonly suite: Suite;
  readonly written: readonly WrittenTest[];
  /** The text that was read, by path. */
  readonly sources: ReadonlyMap<string, string>;
}

/** Turns the properties files of a project, and its singular tests, into a suite. */
export async function readSuite(
  path: string,
  documents: readonly Setting[],
  context: LoadContext,
): Promise<WrittenSuite> {
  const { project, read } = context;
  for (const document of documents) checkSections(document, read);
  const declared = new DeclaredTables(
    documents.flatMap((document) => declarationsIn(document, context)),
    context,
  );
  const written = writtenTests(documents, declared, context);
  checkConflicts(written, read.problems);
  noticeUnreadTests(documents, context);

  const relationOf = manifestRelations(context);
  const tables: Table[] = [];
  const tests: Test[] = written.map(({ test }) => test);
  const byName = new Map(tests.map((test) => [test.name, test]));
  for (const [name, declaration] of declared.tables) {
    if (!declaration.enabled) continue;
    const { table, tests: schemaTests } = await readTable(name, declaration, context);
    for (const thresholds of [...Object.values(table.builtInChecks), ...schemaTests]) {
      checkThresholdDepth(thresholds, declaration.entry.place, context);
    }
    tables.push({ ...table, relation: relationOf(declaration) ?? table.relation });
    for (const test of [...constraintTests(table, declared, byName, context), ...schemaTests]) tests.push(test);
  }
  read.problems.throwIfAny(tests.flatMap(({ shape }) => (shape.kind === 'broken' ? [shape.reason] : [])));
  return {
    suite: { name: project.name, path, tables, tests, notices: read.problems.notices },
    written,
    sources: context.files.sources,
  };
}

function writtenTests(documents: readonly Setting[], declared: DeclaredTables, context: LoadContext): WrittenTest[] {
  const planner = new GenericPlanner(declared, context);
  const generic = [...declared.tables]
    .filter(([, { enabled }]) => enabled)
    .flatMap(([table, declaration]) => genericTests({ table, declaration, planner }, context));
  const singular = singularTests(documents, declared, context).map((draft) => ({ draft, identity: draft.name }));
  const drafts: { draft: TestDraft; identity: string; entry?: Setting }[] = [...generic, ...singular];
  return drafts.flatMap(({ draft, identity, entry }) => {
    const test = configureTest(draft, context);
    if (test === undefined) return [];
    // As in dbt, a test goes with any table that it reads: it is disabled with it, and selected by its tags.
    const tables = tablesReadBy(test).flatMap((name) => declared.tables.get(name) ?? []);
    const disabled = tables.find(({ enabled }) => !enabled);
    if (disabled && tables.some(({ enabled }) => enabled))
      context.read.problems.notice(draft.location, `${test.name} is not run, since '${disabled.name}' is disabled.`);
    if (disabled) return [];
    const tags = [...new Set([...test.tags, ...tables.flatMap(({ layers }) => tagsOf(layers, context))])];
    return [
      { test: { ...test, tags }, place: draft.location, identity, entry, errorIf: lastSet(draft.layers, 'error_if') },
    ];
  });
}
