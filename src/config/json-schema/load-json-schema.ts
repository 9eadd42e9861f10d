import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf, RowgateError } from '../../data/errors.js';
import { DEFAULT_LIMITS } from '../../data/reading-options.js';
import type { JsonSchemaBundle, Shape } from '../../rules/shape.js';
import { DEFAULT_THRESHOLDS, type Test } from '../../rules/suite.js';
import { TextReader } from '../read-text.js';
import { bundleSchema } from './bundle-schema.js';
import { compileSchema } from './compiled-schema.js';
import { ASSERTIONS } from './constraints.js';
import { mapNumerals, wrapNumeral } from './exact-numbers.js';
import { readSchemaFile, schemaError } from './schema-files.js';
import { follow, isObject } from './subschemas.js';
import { ignoredKeys, uncheckedKeywords } from './unchecked-keywords.js';

export type SchemaSource = ({ readonly path: string } | { readonly inline: unknown; readonly directory: string }) & {
  /** The rule set's reader, so that the schema's files count towards its size limit. */
  readonly files?: TextReader;
  readonly onNotice?: (notice: string) => void;
};

/** One test for each constraint of a schema, named like `minimum_orders_amount`. */
export async function jsonSchemaTests(source: SchemaSource, table: string, config: Partial<Test>): Promise<Test[]> {
  return shapesOf(loadSchema(source)).map(([id, shape]) => {
    const [keyword, ...where] = id.split(':');
    const name = [keyword, table, ...where].filter(Boolean).join('_');
    return { ...DEFAULT_THRESHOLDS, tags: [], ...config, name, alias: name, rule: 'json_schema', table, shape };
  });
}

/** Reads and compiles the schema of one record. */
export function loadSchema(source: SchemaSource): JsonSchemaBundle {
  const url =
    'path' in source ? pathToFileURL(source.path).href : `${pathToFileURL(join(source.directory, '/'))}?inline`;
  const files = source.files ?? new TextReader(DEFAULT_LIMITS.rulesBytes);
  try {
    const document = 'path' in source ? readSchemaFile(url, files) : mapNumerals(source.inline, wrapNumeral);
    const schema = ofOneRecord(url, bundleSchema(url, document, files));
    if (shapesOf(schema).length === 0)
      throw schemaError(url, 'has no constraint to test. Add `properties` or `required`.');
    const ignored = ignoredKeys(compileSchema(schema)).map((word) => `'${word}'`);
    if (ignored.length > 0) {
      source.onNotice?.(
        `under JSON Schema ${schema.draft}, these keys check nothing where they stand: ${ignored.join(', ')}. Correct them or $schema, or start a note of your own with 'x-'.`,
      );
    }
    return schema;
  } catch (error) {
    if (error instanceof RowgateError) throw error;
    throw schemaError(url, `can't be used: ${error instanceof RangeError ? 'it nests too deep.' : messageOf(error)}`);
  }
}

function shapesOf(schema: JsonSchemaBundle): [string, Shape][] {
  const compiled = compileSchema(schema);
  return [
    ...compiled.constraints.map(({ id }): [string, Shape] => [id, { kind: 'json-schema', schema, constraint: id }]),
    ...[...uncheckedKeywords(compiled)].map(([id, reason]): [string, Shape] => [id, { kind: 'broken', reason }]),
  ];
}

/** If the schema describes a whole JSON array, returns the schema of one record, which is under `items`. */
function ofOneRecord(url: string, bundle: JsonSchemaBundle): JsonSchemaBundle {
  const root = follow(bundle, bundle.root);
  if (!isObject(root) || root.type !== 'array') return bundle;
  const others = [...ASSERTIONS, 'allOf', 'if', '$ref', 'prefixItems'].filter((key) => key !== 'type' && root[key]);
  if (isObject(root.items) && others.length === 0) return { ...bundle, root: `${bundle.root}#/items` };
  const remedy = others.length > 0 ? `remove ${others.join(', ')}` : 'describe a record under `items`';
  throw schemaError(url, `describes a whole array, but records are checked one at a time: ${remedy}.`);
}
