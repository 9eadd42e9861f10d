import { entriesOf, follow, isObject, type SchemaObject, valueAt } from '../../../config/json-schema/subschemas.js';
import { compileJavaScriptRegex } from '../../../expression/pattern/pattern.js';
import type { JsonSchemaBundle } from '../../../rules/shape.js';

const NUMBER_KEYWORDS = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'];
const ARRAY_KEYWORDS = ['items', 'prefixItems', 'contains', 'minItems', 'maxItems', 'uniqueItems'];

/**
 * The schemas that always apply to the same value as these. With `withConditional`, also those that apply under some condition.
 */
export function schemasForSameValue(
  bundle: JsonSchemaBundle,
  schemas: readonly unknown[],
  withConditional: boolean,
): SchemaObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const schema of found) {
    const members = (...keywords: string[]): unknown[] =>
      keywords.flatMap((keyword) => entriesOf(schema[keyword]).map(([, member]) => member));
    const next = [typeof schema.$ref === 'string' && follow(bundle, schema.$ref), ...members('allOf')];
    if (withConditional) {
      next.push(schema.if, schema.then, schema.else, schema.not);
      next.push(...members('anyOf', 'oneOf', 'dependentSchemas', 'dependencies'));
    }
    for (const each of next.filter(isObject)) found.add(each);
  }
  return [...found];
}

/** The names that the schema gives to a record's properties. */
export function propertyNames(bundle: JsonSchemaBundle): string[] {
  const names = schemasForSameValue(bundle, [follow(bundle, bundle.root)], true).flatMap((schema) => [
    ...entriesOf(schema.properties).map(([name]) => name),
    ...((schema.required as string[] | undefined) ?? []),
    ...[schema.dependentRequired, schema.dependencies, schema.dependentSchemas].flatMap(entriesOf).flat(2),
  ]);
  return [...new Set(names)].filter((name) => typeof name === 'string');
}

/** The JSON types that a cell of the property may be read as, with `number` for integers too. */
export function cellTypes(bundle: JsonSchemaBundle, property: string): ReadonlySet<string> {
  const schemasOf = (withConditional: boolean): SchemaObject[] => {
    const holders = schemasForSameValue(bundle, [follow(bundle, bundle.root)], withConditional);
    const own = holders.flatMap((holder) => propertySchemas(holder, property));
    return schemasForSameValue(
      bundle,
      own.length > 0 ? own : holders.map((holder) => holder.unevaluatedProperties),
      withConditional,
    );
  };
  const stated = schemasOf(false)
    .map(statedTypes)
    .filter((types) => types.length > 0);
  if (stated.length > 0)
    return new Set(stated.reduce((common, types) => common.filter((each) => types.includes(each))));
  return new Set(schemasOf(true).flatMap((schema) => (statedTypes(schema)[0] ? statedTypes : impliedTypes)(schema)));
}

function propertySchemas(holder: SchemaObject, property: string): unknown[] {
  const named = [
    valueAt(holder.properties, [property]),
    ...entriesOf(holder.patternProperties).map(([pattern, schema]) =>
      compileJavaScriptRegex(pattern).test(property) ? schema : undefined,
    ),
  ].filter((schema) => schema !== undefined);
  return named.length > 0 ? named : [holder.additionalProperties].filter(isObject);
}

function statedTypes(schema: SchemaObject): string[] {
  if (schema.type !== undefined) {
    const types = [schema.type as string | string[], schema.nullable === true ? 'null' : []].flat();
    return types.map((type) => (type === 'integer' ? 'number' : type));
  }
  const values = 'const' in schema ? [schema.const] : ((schema.enum as unknown[] | undefined) ?? []);
  return values.map((value) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value));
}

/** A `minimum` with no `type` says nothing about a string, so text left as text would always pass it. */
function impliedTypes(schema: SchemaObject): string[] {
  if (NUMBER_KEYWORDS.some((keyword) => keyword in schema)) return ['number'];
  if (ARRAY_KEYWORDS.some((keyword) => keyword in schema)) return ['array'];
  return 'properties' in schema || 'required' in schema ? ['object'] : [];
}
