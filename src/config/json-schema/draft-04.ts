import { isObject, subschemasOf } from './subschemas.js';

const BOUNDS = { exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' };

export const DRAFT_04 = /json-schema\.org\/draft-04\//;

/** Rewrites a draft-04 schema in place as the draft-07 one that means the same. */
export function upgradeDraft04(schema: unknown): void {
  if (!isObject(schema)) return;
  const { id } = schema;
  // An empty id names nothing new.
  if (typeof id === 'string' && /[^#]/.test(id)) schema.$id = id;
  for (const [exclusive, bound] of Object.entries(BOUNDS)) {
    if (schema[exclusive] === false) delete schema[exclusive];
    // Without its bound it stays `true`, and is refused as invalid.
    else if (schema[exclusive] === true && bound in schema) {
      schema[exclusive] = schema[bound];
      delete schema[bound];
    }
  }
  for (const [, inner] of subschemasOf(schema)) upgradeDraft04(inner);
}
