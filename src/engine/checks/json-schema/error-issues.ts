import type { ErrorObject } from 'ajv';
import type { CompiledSchema } from '../../../config/json-schema/compiled-schema.js';
import { fromPointer, valueAt } from '../../../config/json-schema/subschemas.js';
import { type Issue, type Step, typeChoice, under, unionIssues } from '../schema/issue.js';
import { describeViolation } from './complaint.js';

/** Each failed alternative is validated again, so unions within unions are explained only this deep. */
const DEEPEST_UNION = 4;

/** The key that an error is about, where its path leads only to the object. */
export function propertyOf({ params }: ErrorObject): string | undefined {
  return params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
}

/** Ajv's errors about a value, as issues. */
export function errorIssues(
  errors: readonly ErrorObject[],
  value: unknown,
  schema: CompiledSchema,
  depth = 0,
): Issue[] {
  const badFormats = new Set(errors.flatMap(({ keyword, instancePath }) => (keyword === 'format' ? instancePath : [])));
  const issues = errors.flatMap((error): Issue | Issue[] => {
    const format = error.keyword === 'pattern' ? error.parentSchema?.format : undefined;
    // Zod spells each format out as a pattern beside it, and a bad email is still one issue.
    if (format !== undefined && badFormats.has(error.instancePath)) return [];
    const property = propertyOf(error);
    const path = [...stepsOf(error.instancePath, value), ...(property === undefined ? [] : [property])];
    const ofUnion = issuesOfUnion(error, schema, depth);
    if (ofUnion) return under(path, ofUnion);
    if (schema.formats.includes(format))
      return { path, complaint: ` is not a valid ${format} by the schema's pattern` };
    return { path, complaint: ` ${describeViolation(error, schema.numbers)}`, expected: expectedBy(error, schema) };
  });
  // A value that is none of some constants need not be told that it lacks their type too.
  const listed = new Set(issues.flatMap(({ path, expected }) => (expected?.kind === 'constant' ? path.join('/') : [])));
  return issues.filter(({ path, expected }) => expected?.kind !== 'type' || !listed.has(path.join('/')));
}

/** For a value that matches no alternative of `anyOf` or `oneOf`: why, with paths from that value. */
export function issuesOfUnion(error: ErrorObject, schema: CompiledSchema, depth = 0): readonly Issue[] | undefined {
  const { keyword, params, data } = error;
  const matchesNone = keyword === 'anyOf' || (keyword === 'oneOf' && !params.passingSchemas);
  if (!matchesNone || depth >= DEEPEST_UNION) return undefined;
  const alternatives = error.schema as unknown[];
  return unionIssues(
    alternatives.map((each) => errorIssues(schema.errorsAgainst(each, data), data, schema, depth + 1)),
  );
}

function stepsOf(pointer: string, value: unknown): Step[] {
  const keys = fromPointer(pointer);
  return keys.map((key, at) => (Array.isArray(valueAt(value, keys.slice(0, at))) ? Number(key) : key));
}

function expectedBy({ keyword, schema }: ErrorObject, { numbers }: CompiledSchema): Issue['expected'] {
  if (keyword === 'type') return { kind: 'type', choices: [schema as string | string[]].flat().map(typeChoice) };
  const constants = keyword === 'const' ? [schema] : keyword === 'enum' ? (schema as unknown[]) : undefined;
  return constants && { kind: 'constant', choices: constants.map((value) => numbers.stringify(value)) };
}
