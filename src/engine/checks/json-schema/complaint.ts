import type { ErrorObject } from 'ajv';
import type { ExactNumbers } from '../../../config/json-schema/exact-numbers.js';
import { isObject, type SchemaObject } from '../../../config/json-schema/subschemas.js';
import { nearMiss } from '../../../data/near-miss.js';
import { numeralHint } from '../../../data/parse/numeral.js';
import { trimSpaces } from '../../../data/parse/text.js';
import { listChoices, typeChoice } from '../schema/issue.js';

const LONGEST_LIST = 10;

type Complaint = Pick<ErrorObject, 'keyword' | 'schema' | 'params' | 'message' | 'data'>;

/** The keywords for which `causeOf` may find one. */
export const WITH_CAUSES = ['enum', 'const', 'type'];

const counted = (count: string, one: string, many = `${one}s`): string => `${count} ${count === '1' ? one : many}`;

/** By keyword, given the keyword's value as JSON. */
const DESCRIPTIONS: Readonly<Record<string, (limit: string) => string>> = {
  const: (value) => `is not ${value}`,
  minimum: (limit) => `is less than ${limit}`,
  maximum: (limit) => `is greater than ${limit}`,
  exclusiveMinimum: (limit) => `is not greater than ${limit}`,
  exclusiveMaximum: (limit) => `is not less than ${limit}`,
  multipleOf: (step) => `is not a multiple of ${step}`,
  minLength: (limit) => `is shorter than ${counted(limit, 'character')}`,
  maxLength: (limit) => `is longer than ${counted(limit, 'character')}`,
  minItems: (limit) => `has fewer than ${counted(limit, 'item')}`,
  maxItems: (limit) => `has more than ${counted(limit, 'item')}`,
  minProperties: (limit) => `has fewer than ${counted(limit, 'property', 'properties')}`,
  maxProperties: (limit) => `has more than ${counted(limit, 'property', 'properties')}`,
};

const LIMITS = /^(?:format|pattern|multipleOf|m(?:in|ax)(?:imum|Length)|exclusiveM(?:in|ax)imum)$/;
const NOTES = /^(?:title|description|default|examples)$/;

/** Whether it is an `anyOf` of constants and of types with simple limits, which can be listed without seeing a value. */
export function isPlainUnion(keyword: string, alternatives: unknown): boolean {
  const names = (key: string): boolean => key === 'type' || key === 'const' || key === 'enum';
  const isPlain = (keys: string[]): boolean =>
    keys.some(names) && keys.every((key) => names(key) || LIMITS.test(key) || NOTES.test(key));
  return (
    keyword === 'anyOf' && (alternatives as unknown[]).every((each) => isObject(each) && isPlain(Object.keys(each)))
  );
}

/** `"S"`, or `a number (minimum 1)`. */
function choicesOf(schema: SchemaObject, numbers: ExactNumbers): string[] {
  const constants = 'const' in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
  if (constants) return constants.map((value) => numbers.stringify(value));
  const limits = Object.entries(schema)
    .filter(([key]) => LIMITS.test(key) && !(key === 'pattern' && 'format' in schema))
    .map(([key, limit]) => `${key} ${typeof limit === 'string' ? limit : numbers.stringify(limit)}`);
  const suffix = limits.length > 0 ? ` (${limits.join(', ')})` : '';
  return [schema.type as string | string[]].flat().map((type) => typeChoice(type) + (type === 'null' ? '' : suffix));
}

/** Describes a violation, in words that follow the pointer and the value. It quotes only the schema, never the data. */
export function describeViolation({ keyword, schema, params, message }: Complaint, numbers: ExactNumbers): string {
  switch (keyword) {
    case 'type':
      return `is not of type ${[schema].flat().join(' or ')}`;
    case 'enum': {
      const values = (schema as unknown[]).slice(0, LONGEST_LIST).map((value) => numbers.stringify(value));
      return `is not one of ${values.join(', ')}${(schema as unknown[]).length > LONGEST_LIST ? ', …' : ''}`;
    }
    case 'pattern':
      return `does not match the pattern ${schema}`;
    case 'format':
      return `is not a valid ${schema}`;
    case 'required':
      return 'is required, but has no value';
    case 'dependencies':
    case 'dependentRequired':
      return `is required when ${params.property} is present, but has no value`;
    case 'uniqueItems':
      return 'has a repeated item';
    case 'anyOf':
      if (!isPlainUnion(keyword, schema)) return 'matches none of the alternatives of anyOf';
      return `is not ${listChoices((schema as SchemaObject[]).flatMap((each) => choicesOf(each, numbers)))}`;
    case 'oneOf':
      return `matches ${params.passingSchemas ? 'more than one' : 'none'} of the alternatives of oneOf`;
    case 'not':
      return 'matches what the schema rules out with not';
    case 'propertyNames':
      return 'has a name that the schema does not allow';
    case 'additionalProperties':
    case 'unevaluatedProperties':
    case 'false schema':
      return 'is not allowed by the schema';
    default:
      return DESCRIPTIONS[keyword]?.(numbers.stringify(schema)) ?? message!.replace('NOT', 'not');
  }
}

const stringLists = new WeakMap<unknown[], string[]>();

/** The same list each time, which `nearMiss` then prepares only once. */
function stringsIn(setting: unknown): string[] {
  if (!Array.isArray(setting)) return typeof setting === 'string' ? [setting] : [];
  if (!stringLists.has(setting))
    stringLists.set(
      setting,
      setting.filter((each) => typeof each === 'string'),
    );
  return stringLists.get(setting)!;
}

/** The likely cause, as a clause. It reveals something about the value, so it must not be used for a masked one. */
export function causeOf({ keyword, schema, data }: Omit<Complaint, 'params'>, isCell: boolean): string | undefined {
  if (typeof data !== 'string' || !WITH_CAUSES.includes(keyword)) return undefined;
  const listed = stringsIn(schema);
  if (keyword === 'enum' || keyword === 'const') {
    const miss = nearMiss(data, listed);
    return miss && `it ${miss}`;
  }
  if (!(listed.includes('number') || listed.includes('integer'))) return undefined;
  return isCell ? numeralHint(trimSpaces(data)) : 'it is a string';
}
