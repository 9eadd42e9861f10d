import { _, Ajv, type CodeKeywordDefinition, type KeywordCxt, Name, type Options } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { compareValues } from '../../data/compare-values.js';
import { compileJavaScriptRegex } from '../../expression/pattern/pattern.js';
import type { JsonSchemaBundle } from '../../rules/shape.js';
import { type ExactNumbers, isSurrogate } from './exact-numbers.js';
import { INTERNATIONAL_FORMATS } from './international-formats.js';
import { isObject } from './subschemas.js';

const DRAFTS = { 'draft-07': Ajv, '2019-09': Ajv2019, '2020-12': Ajv2020 };

const linearRegExp = Object.assign(
  (pattern: string) => {
    const matcher = compileJavaScriptRegex(pattern);
    // Ajv tells patterns apart by their text.
    return { test: (text: string) => matcher.test(text), toString: () => pattern };
  },
  { code: 'linearRegExp' },
);

const OPTIONS: Options = { allErrors: true, strict: false, strictNumbers: true, logger: false, validateSchema: false };

const BOUNDS: Readonly<Record<string, (order: number) => boolean>> = {
  minimum: (order) => order >= 0,
  maximum: (order) => order <= 0,
  exclusiveMinimum: (order) => order > 0,
  exclusiveMaximum: (order) => order < 0,
};

/** An Ajv that knows what a schema of the draft must look like. */
export function createMetaAjv(draft: JsonSchemaBundle['draft']): Ajv {
  // It runs once, so optimising its code would cost more than it saves.
  return new DRAFTS[draft]({ ...OPTIONS, code: { optimize: false } });
}

/** An Ajv for records: exact in numbers, linear in patterns, and with one error for each failed constraint. */
export function createRecordAjv(draft: JsonSchemaBundle['draft'], numbers: ExactNumbers): Ajv {
  const ajv = new DRAFTS[draft]({
    ...OPTIONS,
    meta: false,
    verbose: true,
    ownProperties: true,
    code: { regExp: linearRegExp },
  });
  ajv.removeKeyword('id');
  addFormats(ajv, numbers);
  useExactNumbers(ajv, numbers);
  for (const keyword of ['anyOf', 'oneOf', 'contains', 'propertyNames']) beforeKeyword(ajv, keyword, dropInnerErrors);
  beforeKeyword(ajv, 'patternProperties', ensureEvaluated);
  useEqualityKeys(ajv);
  return ajv;
}

function addFormats(ajv: Ajv, numbers: ExactNumbers): void {
  formats.default(ajv, { keywords: false });
  for (const [name, test] of Object.entries(INTERNATIONAL_FORMATS)) ajv.addFormat(name, test);
  // The one format whose own RegExp backtracks without bound.
  const url = compileJavaScriptRegex(`(?i)${(formats.default.get('url') as RegExp).source}`);
  ajv.addFormat('url', (text) => url.test(text));
  const isInt64 = (value: number): boolean => {
    const { units } = numbers.exact(value).withScale(0);
    return Number.isInteger(value) && BigInt.asIntN(64, units) === units;
  };
  ajv.addFormat('int64', { type: 'number', validate: isInt64 });
}

/** Ajv's `compile` makes a function for each use of a keyword, at a cost that grows with the square of their number. */
function validatorOf<Setting, Value>(
  compile: (setting: Setting) => (value: Value) => boolean,
): (setting: Setting, value: Value) => boolean {
  const compiled = new Map<Setting, (value: Value) => boolean>();
  return (setting, value) => (compiled.get(setting) ?? compiled.set(setting, compile(setting)).get(setting)!)(value);
}

function useExactNumbers(ajv: Ajv, numbers: ExactNumbers): void {
  const replace = (keyword: string, validate: (limit: number, value: number) => boolean): void => {
    ajv.removeKeyword(keyword).addKeyword({ keyword, type: 'number', schemaType: 'number', errors: false, validate });
  };
  const compare = (a: number, b: number): number =>
    isSurrogate(a) || isSurrogate(b) ? compareValues(numbers.exact(a), numbers.exact(b)) : a - b;
  for (const [keyword, holds] of Object.entries(BOUNDS)) {
    replace(keyword, (limit, value) => holds(compare(value, limit)));
  }
  replace(
    'multipleOf',
    validatorOf((limit) => {
      const step = numbers.exact(limit);
      return (value) => {
        const exact = numbers.exact(value);
        const scale = Math.max(exact.scale, step.scale);
        return exact.withScale(scale).units % step.withScale(scale).units === 0n;
      };
    }),
  );
}

/** Ajv's own comparison takes quadratic time in `uniqueItems`, and throws on a property named `valueOf`. */
function useEqualityKeys(ajv: Ajv): void {
  const oneOf = (values: unknown[]): ((value: unknown) => boolean) => {
    const keys = new Set(values.map(equalityKey));
    return (value) => keys.has(equalityKey(value));
  };
  ajv.removeKeyword('enum').addKeyword({ keyword: 'enum', errors: false, validate: validatorOf(oneOf) });
  ajv
    .removeKeyword('const')
    .addKeyword({ keyword: 'const', errors: false, validate: validatorOf((value) => oneOf([value])) });
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    validate: (unique: boolean, items: unknown[]) => !unique || new Set(items.map(equalityKey)).size === items.length,
  });
}

function equalityKey(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(equalityKey)}]`;
  if (!isObject(value)) return String(value);
  return `{${Object.entries(value).map(equalityKey).sort()}}`;
}

function beforeKeyword(ajv: Ajv, keyword: string, prepare: (context: KeywordCxt) => void): void {
  const original = ajv.getKeyword(keyword) as CodeKeywordDefinition;
  // A re-added keyword runs last, but `patternProperties` must run before `unevaluatedProperties`.
  const last =
    keyword === 'patternProperties' && ajv.getKeyword('unevaluatedProperties') ? 'unevaluatedProperties' : undefined;
  ajv.removeKeyword(keyword).addKeyword({
    ...original,
    before: last ?? original.before,
    trackErrors: true,
    code(context, ruleType) {
      prepare(context);
      original.code(context, ruleType);
    },
  });
}

/** Drops the errors from inside `anyOf` and the like, which would look like failures of the record itself. */
function dropInnerErrors(context: KeywordCxt): void {
  const report = context.error.bind(context);
  context.error = (...details) => {
    context.reset();
    report(...details);
  };
}

/** After a branch that was not taken, Ajv's set of evaluated properties is undefined, and adding to it throws. */
function ensureEvaluated({ gen, it: { props } }: KeywordCxt): void {
  if (props instanceof Name) gen.assign(props, _`${props} || {}`);
}
