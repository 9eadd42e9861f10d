import { didYouMean } from '../../data/suggest.js';
import { renderAtLoad } from '../../jinja/dbt/render-template.js';
import type { Shape } from '../../rules/shape.js';
import type { Template } from '../../rules/template.js';
import type { Setting } from '../setting.js';
import { ownLayers } from './declarations.js';
import type { DeclaredTables } from './declared-tables.js';
import type { LoadContext } from './project.js';
import { withProjectConfig } from './project.js';
import { testsKey } from './properties.js';
import { configOf, fileNode, parseTemplate, withConfig } from './render-sql.js';
import { brokenShape, DEFAULT_CONFIG, type TestDraft } from './test-config.js';

/** @param documents The properties files, whose top-level `data_tests` may configure these tests. */
export function singularTests(
  documents: readonly Setting[],
  declared: DeclaredTables,
  context: LoadContext,
): TestDraft[] {
  const { project, read, files } = context;
  const patches = documents.flatMap((document) => read.named(document, testsKey(document, read.problems)));
  const names = project.singularTests.map(({ name }) => name);
  for (const { name, entry } of patches.filter((patch) => !names.includes(patch.name))) {
    const hint = didYouMean(name, names) || ' Singular tests are read when the rules are a directory with tests/.';
    read.problems.notice(entry.place, `there is no singular test '${name}' to configure.${hint}`);
  }
  return project.singularTests.map((file) => {
    const { path, name, folders } = file;
    const sql = files.read(path).replace(/^\uFEFF/, '');
    const { template, configs, error } = parseTemplate(
      fileNode(file, 'test', context),
      sql,
      context,
      declared.resolverFor(project),
    );
    const patched = patches.filter((patch) => patch.name === name).flatMap(({ entry }) => ownLayers(entry, context));
    const { layers } = withProjectConfig(project, 'data_tests', [...folders, name], [...patched, ...configs]);
    const location = template.node.place;
    const shape = error
      ? brokenShape(error, location)
      : shapeOf(withConfig(template, { ...DEFAULT_CONFIG, ...configOf(layers, context) }));
    const [table = null] = (shape.kind === 'query' ? shape.template! : template).tables;
    return {
      name,
      alias: name,
      rule: 'singular',
      tags: [],
      location,
      folders,
      table,
      shape,
      layers,
      dependsOn: template.tables,
    };
  });
}

/** Unless its SQL depends on the data, the test reads only the tables that stand in that SQL. */
function shapeOf(template: Template): Shape {
  const { name, place } = template.node;
  try {
    const parts = renderAtLoad(template);
    const read = parts?.flatMap((part) => (typeof part === 'object' && 'table' in part ? part.table : []));
    return {
      kind: 'query',
      parts: parts ?? [],
      template: read ? { ...template, tables: [...new Set(read)] } : template,
      complaint: `The query of ${name} returned this row.`,
    };
  } catch (error) {
    return brokenShape(error, place);
  }
}
