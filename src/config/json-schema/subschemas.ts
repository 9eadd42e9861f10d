import type { JsonSchemaBundle } from '../../rules/shape.js';

export type SchemaObject = Record<string, unknown>;

const HOLD_SCHEMAS = new Set([
  ...['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'propertyNames', 'contains'],
  ...['additionalProperties', 'unevaluatedProperties', 'items', 'prefixItems', 'additionalItems', 'unevaluatedItems'],
]);
const NAME_SCHEMAS = new Set([
  ...['properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions'],
]);

export function isObject(value: unknown): value is SchemaObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}

/** The schemas directly within one, each with the steps that lead to it. */
export function subschemasOf(schema: SchemaObject): [steps: string[], subschema: SchemaObject][] {
  const found = Object.entries(schema).flatMap(([keyword, value]): [string[], unknown][] => {
    if (HOLD_SCHEMAS.has(keyword) && !Array.isArray(value)) return [[[keyword], value]];
    if (!HOLD_SCHEMAS.has(keyword) && !NAME_SCHEMAS.has(keyword)) return [];
    return entriesOf(value).map(([key, member]) => [[keyword, key], member]);
  });
  return found.filter((entry): entry is [string[], SchemaObject] => isObject(entry[1]));
}

export function toPointer(steps: readonly string[]): string {
  return steps.map((step) => `/${step.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export function fromPointer(pointer: string): string[] {
  const [, ...steps] = pointer.split('/');
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function valueAt(value: unknown, steps: readonly string[]): unknown {
  let current = value;
  for (const step of steps) {
    if (typeof current !== 'object' || current === null || !Object.hasOwn(current, step)) return undefined;
    current = (current as SchemaObject)[step];
  }
  return current;
}

/** In a bundle, every reference is a document's key and a pointer. */
export function referenceTo(key: string, steps: readonly string[]): string {
  return `${key}#${toPointer(steps).split('/').map(encodeURIComponent).join('/')}`;
}

export function follow({ documents }: JsonSchemaBundle, reference: string): unknown {
  const [key, fragment = ''] = reference.split('#');
  return valueAt(documents[key!], fromPointer(decodeURIComponent(fragment)));
}

/** Every schema object that a record can meet. */
export function reachableSchemas(bundle: JsonSchemaBundle): Set<SchemaObject> {
  const reached = new Set([follow(bundle, bundle.root)].filter(isObject));
  for (const schema of reached) {
    const target = typeof schema.$ref === 'string' ? follow(bundle, schema.$ref) : undefined;
    if (isObject(target)) reached.add(target);
    for (const [[keyword], subschema] of subschemasOf(schema)) {
      if (keyword !== '$defs' && keyword !== 'definitions') reached.add(subschema);
    }
  }
  return reached;
}
