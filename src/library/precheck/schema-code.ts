import type { CompiledSchema } from '../../config/json-schema/compiled-schema.js';
import { isSurrogate } from '../../config/json-schema/exact-numbers.js';
import {
  entriesOf,
  follow,
  isObject,
  reachableSchemas,
  type SchemaObject,
} from '../../config/json-schema/subschemas.js';
import { type Code, js, Program } from '../../data/code.js';
import { asJson } from '../../engine/checks/json-schema/documents.js';
import { isBeyondScreen } from '../../engine/checks/json-schema/screen/rules.js';
import { PLAIN_FORMATS } from '../../engine/checks/json-schema/screen/scalar-keywords.js';
import { codePointCount } from '../../expression/functions/text.js';
import { compileJavaScriptRegex } from '../../expression/pattern/pattern.js';
import { hasFields } from '../../formats/objects/find-field.js';
import { remainderOfDecimals } from './plain-values.js';
import { isAmong, matches } from './text-code.js';

/** It may throw, which is a no. */
export type SchemaPrecheck = (record: unknown) => boolean;

const DEEPEST = 64;
/** Up to this many, comparing a key with each name in turn is quicker than a Map. */
const FEW_PROPERTIES = 24;

const ANNOTATION =
  /^(?:\$(?:id|schema|anchor|comment|defs|vocabulary)|definitions|title|description|default|examples|deprecated|(?:read|write)Only|content[A-Z]\w+)$/;
/** These depend on the keywords beside them, or those on these. */
const ENTANGLED = ['unevaluatedProperties', 'unevaluatedItems', 'patternProperties', 'prefixItems'];
const BOUNDS = { minimum: js`>=`, maximum: js`<=`, exclusiveMinimum: js`>`, exclusiveMaximum: js`<` };
const GENERATED = new Set([
  ...['type', 'nullable', 'enum', 'const', 'format', 'pattern', 'minLength', 'maxLength', 'multipleOf'],
  ...['required', 'properties', 'additionalProperties', 'items', 'minItems', 'maxItems', 'allOf', 'anyOf', '$ref'],
  ...Object.keys(BOUNDS),
]);

const prechecks = new WeakMap<CompiledSchema, SchemaPrecheck>();

/** Tells whether a caller's record is surely valid. Common keywords read it in place, and Ajv takes a copy for the rest. */
export function schemaPrecheck(schema: CompiledSchema): SchemaPrecheck {
  if (!prechecks.has(schema)) prechecks.set(schema, new SchemaCode(schema).compile());
  return prechecks.get(schema)!;
}

/** Generates statements that return false unless a value is surely valid. */
class SchemaCode {
  private readonly program = new Program();
  /** The schemas that have a function of their own. */
  private readonly functions = new Map<unknown, Code>();

  constructor(private readonly compiled: CompiledSchema) {}

  compile(): SchemaPrecheck {
    const { compiled, program } = this;
    const { bundle } = compiled;
    const byAjv: SchemaPrecheck = (record) => compiled.errorsOf(this.copy(record)).size === 0;
    const needsRoot = (schema: SchemaObject): boolean => '$dynamicRef' in schema || '$recursiveRef' in schema;
    if ([...reachableSchemas(bundle)].some((each) => needsRoot(each) || isBeyondScreen(each, compiled))) return byAjv;
    const root = this.functionFor(follow(bundle, bundle.root));
    const declarations: Code[] = [];
    // The loop also meets the functions that it asks for.
    for (const [schema, name] of this.functions) {
      declarations.push(js`function ${name}(value, depth = 0) {
        if (depth > ${DEEPEST}) throw new RangeError();
        ${this.statements(schema, js`value`)}
        return true;
      }`);
    }
    return program.evaluate<SchemaPrecheck>(js`(() => { ${declarations} return ${root}; })()`) ?? byAjv;
  }

  private copy(value: unknown): unknown {
    this.compiled.numbers.forget();
    return asJson(value, this.compiled.numbers);
  }

  private functionFor(schema: unknown): Code {
    if (!this.functions.has(schema)) this.functions.set(schema, this.program.name());
    return this.functions.get(schema)!;
  }

  private call(schema: unknown, value: Code): Code {
    return js`${this.functionFor(schema)}(${value}, depth + 1)`;
  }

  private askAjv(schema: unknown, value: Code): Code {
    return js`${this.program.use((given: unknown) => this.compiled.accepts(schema, this.copy(given)))}(${value})`;
  }

  /** Even a value that may be anything must not hold a cycle. */
  private inner(schema: unknown, value: Code): Code {
    return (schema ?? true) === true
      ? demand(js`typeof ${value} !== 'object' || ${this.call(true, value)}`)
      : this.statements(schema, value);
  }

  private statements(given: unknown, value: Code): Code {
    if (given === false) return js`return false;`;
    const { bundle, keywords } = this.compiled;
    const active = entriesOf(given).filter(([keyword]) => keywords.has(keyword) && !ANNOTATION.test(keyword));
    const schema: SchemaObject = Object.fromEntries(active);
    const byAjv = demand(this.askAjv(given, value));
    if (ENTANGLED.some((keyword) => keyword in schema) || Array.isArray(schema.items)) return byAjv;

    const types = schema.type === undefined ? undefined : [schema.type, schema.nullable === true ? 'null' : []].flat(2);
    const lists = [schema.enum as unknown[] | undefined, 'const' in schema ? [schema.const] : undefined].filter(
      (list) => list !== undefined,
    );
    const listed = lists.map((list) => demand(isAmong(value, list.filter(isPlainScalar), this.program)));
    const allows = (type: string): boolean => types?.includes(type) ?? true;
    const scalar = (isAllowed: boolean, own: readonly Code[]): Code =>
      isAllowed ? js`${listed} ${own}` : js`return false;`;
    const nested = (type: string, own: () => Code): Code =>
      allows(type) ? (lists.length > 0 ? byAjv : own()) : js`return false;`;
    const members = (keyword: string): unknown[] => (schema[keyword] as unknown[] | undefined) ?? [];
    const others = active.filter(([keyword]) => !GENERATED.has(keyword));

    return js`if (typeof ${value} === 'string') {
        ${scalar(allows('string'), this.ofString(schema, value))}
      } else if (typeof ${value} === 'number' && ${value} > ${-(2 ** 53)} && ${value} < ${2 ** 53}) {
        ${scalar(allows('number') || allows('integer'), this.ofNumber(schema, value, !allows('number')))}
      } else if (${value} === null) {
        ${scalar(allows('null'), [])}
      } else if (typeof ${value} === 'boolean') {
        ${scalar(allows('boolean'), [])}
      } else if (typeof ${value} !== 'object' || typeof ${value}.toJSON === 'function') {
        ${byAjv}
      } else if (Array.isArray(${value})) {
        ${nested('array', () => this.ofArray(schema, value))}
      } else if (${value}.constructor === Object || ${this.program.use(isClassInstance)}(${value})) {
        ${nested('object', () => this.ofObject(schema, value))}
      } else {
        ${byAjv}
      }
      ${typeof schema.$ref === 'string' ? demand(this.call(follow(bundle, schema.$ref), value)) : []}
      ${members('allOf').map((each) => demand(this.call(each, value)))}
      ${schema.anyOf ? demand(js`${members('anyOf').map((each) => js`${this.call(each, value)} ||`)} false`) : []}
      ${others.length > 0 ? demand(this.askAjv(Object.fromEntries(others), value)) : []}`;
  }

  private ofString({ minLength, maxLength, pattern, format }: SchemaObject, text: Code): Code[] {
    const { program, compiled } = this;
    const count = js`${program.use(codePointCount)}(${text})`;
    const tests: Code[] = [];
    // A code point takes one or two code units.
    if (typeof minLength === 'number')
      tests.push(js`${text}.length >= ${2 * minLength - 1} || ${count} >= ${minLength}`);
    if (typeof maxLength === 'number') tests.push(js`${text}.length <= ${maxLength} || ${count} <= ${maxLength}`);
    if (typeof pattern === 'string') tests.push(matches(text, compileJavaScriptRegex(pattern), program));
    if (typeof format === 'string' && compiled.formats.includes(format)) {
      const usual = Object.hasOwn(PLAIN_FORMATS, format)
        ? matches(text, compileJavaScriptRegex(`^${PLAIN_FORMATS[format]}$`), program)
        : false;
      tests.push(js`${usual} || ${this.askAjv({ format }, text)}`);
    }
    return tests.map(demand);
  }

  private ofNumber(schema: SchemaObject, number: Code, isWhole: boolean): Code[] {
    const { multipleOf, format } = schema;
    const tests = isWhole || format === 'int64' ? [js`Math.floor(${number}) === ${number}`] : [];
    if (format === 'int32') tests.push(js`(${number} | 0) === ${number}`);
    for (const [keyword, holds] of Object.entries(BOUNDS)) {
      const limit = schema[keyword];
      if (typeof limit !== 'number') continue;
      const nearest = Number(this.compiled.numbers.stringify(limit));
      // Rounding keeps numbers in order, so only one that equals a rounded limit is in doubt.
      tests.push(js`${number} ${holds} ${nearest} ${isSurrogate(limit) ? js`&& ${number} !== ${nearest}` : []}`);
    }
    if (typeof multipleOf === 'number') {
      const surely = isSurrogate(multipleOf)
        ? false
        : js`${this.program.use(remainderOfDecimals)}(${number}, ${multipleOf}) === 0`;
      tests.push(js`${surely} || ${this.askAjv({ multipleOf }, number)}`);
    }
    return tests.map(demand);
  }

  private ofArray({ items, minItems = 0, maxItems = Number.POSITIVE_INFINITY }: SchemaObject, array: Code): Code {
    const [at, item] = [this.program.name(), this.program.name()];
    return js`${demand(js`${array}.length >= ${minItems as number} && ${array}.length <= ${maxItems as number}`)}
      for (let ${at} = 0; ${at} < ${array}.length; ${at}++) {
        const ${item} = ${array}[${at}];
        ${this.inner(items, item)}
      }`;
  }

  /**
   * As in JSON, only own, enumerable properties count, and not one that is undefined or a function. No other is read, since
   * its getter may change the record. The named ones are read after the loop, where V8 knows their places.
   */
  private ofObject({ properties, additionalProperties, required = [] }: SchemaObject, object: Code): Code {
    const { program } = this;
    const [key, member] = [program.name(), program.name()];
    const described = new Map(isObject(properties) ? Object.entries(properties) : []);
    const needed = new Set(required as string[]);
    const named = [...new Set([...described.keys(), ...needed])].map((name) => ({ name, isOwn: program.name() }));
    const isWide = named.length > FEW_PROPERTIES;
    const places = new Map(named.map(({ name }, place) => [name, place]));
    const check = (value: Code, schema: unknown, isNeeded: boolean): Code => js`{
      const ${member} = ${value};
      if (${member} !== undefined && typeof ${member} !== 'function') { ${this.inner(schema, member)} }
      ${isNeeded ? js`else return false;` : []}
    }`;
    return js`${named.map(({ isOwn }) => js`let ${isOwn} = false;`)}
      for (const ${key} in ${object}) {
        if (!Object.prototype.hasOwnProperty.call(${object}, ${key})) continue;
        switch (${isWide ? js`${program.use(places)}.get(${key})` : key}) {
          ${named.map(({ name, isOwn }, place) => js`case ${isWide ? place : name}: ${isOwn} = true; break;`)}
          default: ${check(js`${object}[${key}]`, additionalProperties, false)}
        }
      }
      ${named.map(({ name, isOwn }) =>
        check(
          js`${isOwn} ? ${object}[${name}] : undefined`,
          described.get(name) ?? additionalProperties,
          needed.has(name),
        ),
      )}`;
  }
}

function demand(condition: Code): Code {
  return js`if (!(${condition})) return false;`;
}

function isPlainScalar(value: unknown): value is string | number | boolean | null {
  return typeof value === 'number'
    ? Number.isFinite(value) && !isSurrogate(value)
    : value === null || typeof value !== 'object';
}

function isClassInstance(value: object): boolean {
  return hasFields(value) && !(value instanceof Map || value instanceof Set || value instanceof Date);
}
