import { TestError } from '../../data/errors.js';
import { located } from '../../rules/file-line.js';
import { FRESHNESS_RULE, freshnessByQuery, freshnessCheck, hasFreshnessLimit } from '../../rules/freshness.js';
import { type Arguments, MAX_DEPTH } from '../../rules/rule.js';
import type { Shape } from '../../rules/shape.js';
import { DEFAULT_THRESHOLDS, type Test, type Thresholds } from '../../rules/suite.js';
import { field, mappingOf, merged, type Setting } from '../setting.js';
import type { Declaration } from './declarations.js';
import type { DeclaredTables } from './declared-tables.js';
import { lastSet } from './project.js';
import { parseTemplate } from './render-sql.js';
import { brokenShape } from './test-config.js';

/** A source table's `freshness`, `loaded_at_field` and `loaded_at_query`, from wherever each is written. */
export function freshnessSettings({ entry, sourceEntry, layers }: Declaration): Map<string, Setting> {
  const owners = [sourceEntry, entry].flatMap((owner) => [owner, field(owner, 'config')]);
  const written = (key: string): Setting[] => owners.flatMap((owner) => owner?.fields?.get(key) ?? []);
  const parts = written('freshness');
  // A null switches off what came before it.
  const freshness =
    parts.length > 0 ? parts.reduce((base, update) => merged(base, update)) : lastSet(layers, 'freshness');
  const [loadedAt, query] = ['loaded_at_field', 'loaded_at_query'].map(
    (key) => written(key).at(-1) ?? lastSet(layers, key),
  );
  // A table's own field comes before its source's query.
  const isOwn = (key: string): boolean => [entry, field(entry, 'config')].some((owner) => owner?.fields?.has(key));
  const usesField = isOwn('loaded_at_field') && !isOwn('loaded_at_query');
  const settings = Object.entries({
    freshness,
    loaded_at_field: loadedAt,
    loaded_at_query: usesField ? undefined : query,
  });
  return new Map(settings.flatMap(([key, setting]) => (setting && setting.value !== null ? [[key, setting]] : [])));
}

/** Undefined for a table that sets no limit on its age. */
export function freshnessTest(table: string, declaration: Declaration, declared: DeclaredTables): Test | undefined {
  const { source, tags, context } = declaration;
  const settings = source === undefined ? undefined : freshnessSettings(declaration);
  const freshness = settings?.get('freshness');
  if (!settings || !freshness || !hasFreshnessLimit(freshness.value)) return undefined;
  const name = `source_freshness_${source}_${declaration.name}`;
  const location = freshness.place;
  const test = { name, alias: name, rule: FRESHNESS_RULE, table, tags, location, storeAs: 'ephemeral' } as const;
  const [loadedAt, query] = [settings.get('loaded_at_field'), settings.get('loaded_at_query')];
  if (loadedAt === undefined && query === undefined) {
    const reason =
      "freshness is checked by a 'loaded_at_field' or a 'loaded_at_query', and not by the warehouse's metadata. Set one, or pass --skip-unrunnable.";
    return {
      ...DEFAULT_THRESHOLDS,
      ...test,
      shape: { kind: 'broken', reason: located(location, reason), needsMacro: true },
    };
  }
  try {
    const fields = new Map(freshness.fields);
    if (query === undefined) fields.set('loaded_at_field', loadedAt!);
    const { value } = context.read.render(mappingOf(fields, location));
    if (!hasFreshnessLimit(value)) throw new TestError("its limits need a 'count' and a 'period'.");
    if (query) return { ...test, ...checkByQuery(query, value, table, declaration, declared) };
    return { ...test, ...freshnessCheck({ ...value, [MAX_DEPTH]: context.limits.expressionDepth }) };
  } catch (error) {
    return { ...DEFAULT_THRESHOLDS, ...test, shape: brokenShape(error, location) };
  }
}

/** As in dbt, the query is rendered with the source's table as `this`, and `filter` does not apply. */
function checkByQuery(
  query: Setting,
  limits: Arguments,
  table: string,
  { name, source, context }: Declaration,
  declared: DeclaredTables,
): Thresholds & { shape: Shape } {
  const { jinja, complaint, thresholds } = freshnessByQuery(context.read.text(query, 'loaded_at_query') ?? '', limits);
  const properties = { resource_type: 'source', source_name: source! };
  const node = { package: context.project.name, name, place: query.place, config: {}, properties };
  const resolve = declared.resolverFor(context.project);
  const { template, error } = parseTemplate(node, jinja, context, (call) =>
    call.source === source && call.name === name ? declared.called(table) : resolve(call),
  );
  if (error) throw error;
  return { ...thresholds, shape: { kind: 'query', parts: [], template, valueColumn: 'seconds_since_load', complaint } };
}
