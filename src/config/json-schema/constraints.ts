import type { JsonSchemaBundle } from '../../rules/shape.js';
import { entriesOf, follow, isObject, reachableSchemas, type SchemaObject } from './subschemas.js';

/** A step from a record to a value. `each` stands for any item or any property. */
export type PathStep = string | { readonly each: 'items' | 'values' };

/** One requirement of a schema on the values at one path in a record. Each becomes a test. */
export interface Constraint {
  /** Unique in its schema: the keyword, a colon, and the path, as in `minimum:amount`. */
  readonly id: string;
  /** The schema that holds the keyword, and the keyword, as Ajv's errors give them. */
  readonly schema: unknown;
  readonly keyword: string;
  /** The property that is required, and the one whose presence requires it. */
  readonly property?: string | undefined;
  readonly trigger?: string | undefined;
  readonly path: readonly PathStep[];
}

const FALSE_SCHEMA = 'false schema';

export const ASSERTIONS = [
  ...['type', 'enum', 'const', 'format', 'pattern', 'minLength', 'maxLength', 'anyOf', 'oneOf', 'not'],
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  ...['minItems', 'maxItems', 'uniqueItems', 'contains', 'minProperties', 'maxProperties', 'propertyNames'],
];

/** Past this many, a shared definition gives its tests once, and not for each place that uses it. */
const MOST_VISITS = 5000;

interface SchemaPosition {
  readonly path: readonly PathStep[];
  /** `then`, `else` or the property whose presence brings the schema into force. */
  readonly conditions: readonly string[];
  readonly ancestors: readonly SchemaObject[];
}

/** Lists the constraints in the order written. `knows` says whether a keyword exists in the schema's draft. */
export function listConstraints(bundle: JsonSchemaBundle, knows: (keyword: string) => boolean): Constraint[] {
  const constraints = new Map<string, Constraint>();
  const visited = new Set<SchemaObject>();
  const references = [...reachableSchemas(bundle)].flatMap(({ $ref }) => (typeof $ref === 'string' ? [$ref] : []));
  const referredTo = new Set(references.map((reference) => follow(bundle, reference)));
  let visits = 0;

  function add(
    schema: unknown,
    keyword: string,
    { path, conditions }: SchemaPosition,
    property?: string,
    trigger?: string,
  ): void {
    const words = [...path.map((step) => (typeof step === 'string' ? step : step.each)), property ?? '', ...conditions];
    const where = words.flatMap((word) => word.match(/[\p{L}\p{N}_]+/gu) ?? []);
    const label = keyword === FALSE_SCHEMA ? 'forbidden' : keyword.replace(/[A-Z]/g, '_$&').toLowerCase();
    let id = `${label}:${where.join('_')}`;
    for (let serial = 2; constraints.has(id); serial++) id = `${label}:${[...where, serial].join('_')}`;
    constraints.set(id, { id, schema, keyword, property, trigger, path });
  }

  function visit(schema: unknown, place: SchemaPosition): void {
    if (schema === false) add(false, FALSE_SCHEMA, place);
    if (!isObject(schema) || place.ancestors.includes(schema)) return;
    if (++visits > MOST_VISITS && visited.has(schema)) return;
    visited.add(schema);
    const inner = { ...place, ancestors: [...place.ancestors, schema] };
    for (const keyword of Object.keys(schema).filter(knows)) visitKeyword(schema, keyword, inner);
  }

  function visitKeyword(schema: SchemaObject, keyword: string, place: SchemaPosition): void {
    const value = schema[keyword];
    const below = (step: PathStep): SchemaPosition => ({ ...place, path: [...place.path, step] });
    const given = (condition: string): SchemaPosition => ({ ...place, conditions: [...place.conditions, condition] });
    if (isAssertion(schema, keyword, place, referredTo.has(schema))) add(schema, keyword, place);
    else if (keyword === '$ref') visit(follow(bundle, value as string), place);
    else if (keyword === 'required') for (const name of value as string[]) add(schema, keyword, place, name);
    else if (keyword === 'allOf') for (const part of value as unknown[]) visit(part, place);
    else if (/^(?:then|else)$/.test(keyword) && 'if' in schema) visit(value, given(keyword));
    else if (/^(?:additional|unevaluated)Properties$/.test(keyword)) visit(value, below({ each: 'values' }));
    else if (/^(?:items|(?:additional|unevaluated)Items)$/.test(keyword) && !Array.isArray(value)) {
      visit(value, below({ each: 'items' }));
    } else {
      for (const [key, member] of entriesOf(value)) {
        if (/^(?:properties|items|prefixItems)$/.test(keyword)) visit(member, below(key));
        else if (keyword === 'patternProperties') visit(member, below({ each: 'values' }));
        else if (!keyword.startsWith('dependen')) continue;
        else if (Array.isArray(member))
          for (const name of member) add(schema, keyword, given(`with_${key}`), name, key);
        else visit(member, given(`with_${key}`));
      }
    }
  }

  visit(follow(bundle, bundle.root), { path: [], conditions: [], ancestors: [] });
  return [...constraints.values()];
}

function isAssertion(schema: SchemaObject, keyword: string, { path }: SchemaPosition, shared: boolean): boolean {
  const value = schema[keyword];
  if (keyword === 'uniqueItems') return value === true;
  // A record that is no object is malformed, and never reaches the schema. A value within it may, through `$ref`.
  if (keyword === 'type') return path.length > 0 || value !== 'object' || shared;
  if (keyword === 'items') return value === false && 'prefixItems' in schema;
  return ASSERTIONS.includes(keyword) || (value === false && /^(?:additional|unevaluated)/.test(keyword));
}
