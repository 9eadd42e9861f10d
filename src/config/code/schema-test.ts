import { RowgateError, TestError } from '../../data/errors.js';
import { type JsonSchemaShape, SCHEMA_CONCURRENCY, type StandardSchemaShape } from '../../rules/shape.js';
import { compileSchema } from '../json-schema/compiled-schema.js';
import { loadSchema } from '../json-schema/load-json-schema.js';
import { isObject, subschemasOf } from '../json-schema/subschemas.js';
import { uncheckedKeywords } from '../json-schema/unchecked-keywords.js';
import { refuseBadConcurrency } from './custom.js';
import { defineTest, type TestConfig, type TestDefinition } from './test-definition.js';
import { withSafeTrial } from './zod-trial.js';

/** What rowgate needs of a schema of Zod, Valibot, ArkType or another library that follows standardschema.dev. */
export interface StandardSchema<Input = unknown> {
  readonly '~standard': {
    readonly vendor: string;
    readonly validate: (value: unknown) => unknown;
    readonly types?: { readonly input: Input } | undefined;
  };
}

export interface SchemaConfig extends Omit<TestConfig, 'nullFails'> {
  /** Says that the schema is asynchronous, and how many records may be pending at once. Order is kept. Default: 16. */
  readonly concurrency?: number;
}

/** What two vendors offer beyond the standard. */
interface VendorSchema extends StandardSchema {
  /** Valibot's. */
  readonly async?: unknown;
  /** Zod's. */
  safeParseAsync?(value: unknown): Promise<{ readonly error?: { readonly issues: unknown } }>;
}

/** The one test of a table's `schema`. */
export function schemaTest(
  schema: unknown,
  { concurrency, ...config }: SchemaConfig,
  onNotice: (notice: string) => void,
): TestDefinition {
  return defineTest(config, (table) => {
    refuseBadConcurrency('the schema', concurrency);
    const shape = isStandard(schema) ? standardShape(schema, concurrency) : jsonSchemaShape(schema, onNotice);
    return { name: `schema_${table}`, alias: `schema_${table}`, rule: 'schema', shape };
  });
}

/** The JSON Schema that Zod writes has a `~standard` too, which would judge by the Zod schema and not by the JSON. */
function isStandard(schema: unknown): schema is VendorSchema {
  const validate = (schema as Partial<StandardSchema> | null)?.['~standard']?.validate;
  return typeof validate === 'function' && !Object.hasOwn(schema as object, '$schema');
}

function standardShape(schema: VendorSchema, concurrency: number | undefined): StandardSchemaShape {
  const standard = schema['~standard'];
  const validate = (record: unknown): unknown => standard.validate(record);
  // Zod's `validate` first tries synchronously, so it calls an asynchronous refinement twice.
  const parseAsync = async (record: unknown): Promise<unknown> => ({
    issues: (await schema.safeParseAsync!(record)).error?.issues,
  });
  return {
    kind: 'standard-schema',
    vendor: standard.vendor,
    validate: standard.vendor === 'zod' ? withSafeTrial(schema, validate) : validate,
    validateAsync: standard.vendor === 'zod' && schema.safeParseAsync ? parseAsync : validate,
    concurrency: concurrency ?? (schema.async === true ? SCHEMA_CONCURRENCY : undefined),
  };
}

function jsonSchemaShape(given: unknown, onNotice: (notice: string) => void): JsonSchemaShape {
  if (!isObject(given)) {
    throw new TestError('it must be a Standard Schema, such as z.object({ … }), or a JSON Schema object');
  }
  try {
    const schema = loadSchema({ inline: given, directory: process.cwd(), onNotice });
    if (hasCode(given)) {
      throw new TestError(
        'it is JSON Schema, so a TypeBox refinement or a Standard Schema within it would check nothing. Write that as custom(…).',
      );
    }
    const [reason] = uncheckedKeywords(compileSchema(schema), true).values();
    if (reason !== undefined) throw new TestError(reason);
    return { kind: 'json-schema', schema };
  } catch (error) {
    throw error instanceof RowgateError ? new TestError(error.message) : error;
  }
}

function hasCode(schema: Record<string, unknown>): boolean {
  return '~refine' in schema || subschemasOf(schema).some(([, inner]) => isStandard(inner) || hasCode(inner));
}
