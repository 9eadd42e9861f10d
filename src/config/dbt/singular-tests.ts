import { TestError } from '../../data/errors.js';
import { didYouMean } from '../../data/suggest.js';
import type { JinjaFunctions } from '../../jinja/render.js';
import type { FileLine } from '../../rules/file-line.js';
import type { TableArgument } from '../../rules/rule.js';
import type { QueryPart, Shape } from '../../rules/shape.js';
import type { Setting } from '../setting.js';
import { ownLayers } from './declarations.js';
import type { LoadContext } from './project.js';
import { inheritedConfig } from './project.js';
import { testsKey } from './properties.js';
import { queryParts } from './query-parts.js';
import { renderSql } from './render-sql.js';
import { brokenShape, type TestDraft } from './test-config.js';

/** @param documents The properties files, whose top-level `data_tests` may configure these tests. */
export function singularTests(
  documents: readonly Setting[],
  functions: JinjaFunctions,
  context: LoadContext,
): TestDraft[] {
  const { project, read, files } = context;
  const patches = documents.flatMap((document) => read.named(document, testsKey(document, read.problems)));
  const names = project.singularTests.map(({ name }) => name);
  for (const { name, entry } of patches.filter((patch) => !names.includes(patch.name))) {
    const hint = didYouMean(name, names) || ' Singular tests are read when the rules are a directory with tests/.';
    read.problems.notice(entry.place, `there is no singular test '${name}' to configure.${hint}`);
  }
  return project.singularTests.map(({ path, name, folders }) => {
    const location = { file: path, line: 1 };
    const { parts, configs, error } = renderSql(files.read(path).replace(/^\uFEFF/, ''), path, functions);
    const patched = patches.filter((patch) => patch.name === name).flatMap(({ entry }) => ownLayers(entry, context));
    const query = error ? undefined : queryParts(parts);
    const tables = (query ?? parts).filter((part): part is TableArgument => typeof part !== 'string');
    return {
      ...{ name, alias: name, rule: 'singular', tags: [], location },
      table: tables[0]?.table ?? null,
      shape: query ? shapeOf(query, name, location) : brokenShape(error, location),
      layers: [...inheritedConfig(project, 'data_tests', [...folders, name]), ...patched, ...configs],
    };
  });
}

function shapeOf(parts: readonly QueryPart[], name: string, place: FileLine): Shape {
  if (parts.length === 0)
    return brokenShape(new TestError('the file holds no query. Write a SELECT of the failing rows.'), place);
  return { kind: 'query', parts, complaint: `The query of ${name} returned this row.` };
}
