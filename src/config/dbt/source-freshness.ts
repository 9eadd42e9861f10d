import { TestError } from '../../data/errors.js';
import { located } from '../../rules/file-line.js';
import { FRESHNESS_RULE, freshnessCheck, hasFreshnessLimit } from '../../rules/freshness.js';
import { MAX_DEPTH } from '../../rules/rule.js';
import { DEFAULT_THRESHOLDS, type Test } from '../../rules/suite.js';
import { field, mappingOf, type Setting } from '../setting.js';
import type { Declaration } from './declarations.js';
import { lastSet } from './project.js';
import { brokenShape } from './test-config.js';

/** A source table's `freshness`, `loaded_at_field` and `loaded_at_query`, from wherever each is written. */
export function freshnessSettings({ entry, sourceEntry, layers }: Declaration): Map<string, Setting> {
  const owners = [sourceEntry, entry].flatMap((owner) => [owner, field(owner, 'config')]);
  const written = (key: string): Setting[] => owners.flatMap((owner) => owner?.fields?.get(key) ?? []);
  const parts = written('freshness');
  // A null switches off what came before it.
  const freshness = parts.length > 0 ? parts.reduce(merged) : lastSet(layers, 'freshness');
  const [loadedAt, query] = ['loaded_at_field', 'loaded_at_query'].map(
    (key) => written(key).at(-1) ?? lastSet(layers, key),
  );
  const settings = Object.entries({ freshness, loaded_at_field: loadedAt, loaded_at_query: query });
  return new Map(settings.flatMap(([key, setting]) => (setting && setting.value !== null ? [[key, setting]] : [])));
}

function merged(base: Setting, update: Setting): Setting {
  if (base.fields === undefined || update.fields === undefined) return update;
  const fields = new Map(base.fields);
  for (const [key, setting] of update.fields)
    fields.set(key, fields.has(key) ? merged(fields.get(key)!, setting) : setting);
  return mappingOf(fields, update.place);
}

/** Undefined for a table that sets no limit on its age. */
export function freshnessTest(table: string, declaration: Declaration): Test | undefined {
  const { source, tags, context } = declaration;
  const settings = source === undefined ? undefined : freshnessSettings(declaration);
  const freshness = settings?.get('freshness');
  if (!settings || !freshness || !hasFreshnessLimit(freshness.value)) return undefined;
  const name = `source_freshness_${source}_${declaration.name}`;
  const location = freshness.place;
  const test = { name, alias: name, rule: FRESHNESS_RULE, table, tags, location, storeAs: 'ephemeral' } as const;
  const loadedAt = settings.get('loaded_at_field');
  if (loadedAt === undefined || settings.has('loaded_at_query')) {
    const reason =
      "freshness is checked by a 'loaded_at_field', and not by a query or the warehouse's metadata. Set one, or pass --skip-unrunnable.";
    return {
      ...DEFAULT_THRESHOLDS,
      ...test,
      shape: { kind: 'broken', reason: located(location, reason), needsMacro: true },
    };
  }
  try {
    const { value } = context.read.render(
      mappingOf(new Map(freshness.fields).set('loaded_at_field', loadedAt), location),
    );
    if (!hasFreshnessLimit(value)) throw new TestError("its limits need a 'count' and a 'period'.");
    return { ...test, ...freshnessCheck({ ...value, [MAX_DEPTH]: context.limits.expressionDepth }) };
  } catch (error) {
    return { ...DEFAULT_THRESHOLDS, ...test, shape: brokenShape(error, location) };
  }
}
