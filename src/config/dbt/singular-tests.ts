import { TestError } from '../../data/errors.js';
import type { TableArgument } from '../../rules/rule.js';
import type { QueryPart, Shape } from '../../rules/shape.js';
import type { JinjaFunctions } from '../jinja/render.js';
import { renderSql } from '../jinja/render-sql.js';
import { didYouMean, type Place } from '../problems.js';
import type { Setting } from '../setting.js';
import type { Context } from './context.js';
import { ownLayers } from './declarations.js';
import { inheritedConfig } from './project.js';
import { testsKey } from './properties.js';
import { queryParts } from './query-parts.js';
import { brokenBy, type Draft } from './test-config.js';

/** @param documents The properties files, whose top-level `data_tests` may configure these tests. */
export function singularTests(documents: readonly Setting[], functions: JinjaFunctions, context: Context): Draft[] {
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
      shape: query ? shapeOf(query, name, location) : brokenBy(error, location),
      layers: [...inheritedConfig(project, 'data_tests', [...folders, name]), ...patched, ...configs],
    };
  });
}

function shapeOf(parts: readonly QueryPart[], name: string, place: Place): Shape {
  if (parts.length === 0)
    return brokenBy(new TestError('the file holds no query. Write a SELECT of the failing rows.'), place);
  return { kind: 'query', parts, complaint: `The query of ${name} returned this row.` };
}
