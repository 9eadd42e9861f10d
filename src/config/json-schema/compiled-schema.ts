import type { Ajv, AnySchema, ErrorObject, ValidateFunction } from 'ajv';
import type { JsonSchemaBundle } from '../../rules/shape.js';
import { type Constraint, listConstraints, type PathStep } from './constraints.js';
import { createRecordAjv } from './create-ajv.js';
import { ExactNumbers, mapNumerals } from './exact-numbers.js';
import { fromPointer } from './subschemas.js';

const compiled = new WeakMap<JsonSchemaBundle, CompiledSchema>();
const NO_ERRORS: ReadonlyMap<Constraint, ErrorObject[]> = new Map();

export function compileSchema(bundle: JsonSchemaBundle): CompiledSchema {
  if (!compiled.has(bundle)) compiled.set(bundle, new CompiledSchema(bundle));
  return compiled.get(bundle)!;
}

/** Validates a record against a schema, and reports which constraints it fails. */
export class CompiledSchema {
  readonly numbers = new ExactNumbers();
  /** The bundle with its numbers as `numbers` gives them. */
  readonly bundle: JsonSchemaBundle;
  readonly constraints: readonly Constraint[];
  readonly byId: ReadonlyMap<string, Constraint>;
  readonly formats: readonly string[];
  /** The keywords of the schema's draft, annotations included. */
  readonly keywords: ReadonlySet<string>;
  private readonly ajv: Ajv;
  private readonly validate: ValidateFunction;
  private readonly bySchema = new Map<unknown, Constraint[]>();

  constructor(source: JsonSchemaBundle) {
    const documents = mapNumerals(source.documents, (numeral) => this.numbers.toDouble(numeral));
    this.numbers.keep();
    this.bundle = { ...source, documents: documents as JsonSchemaBundle['documents'] };
    const ajv = createRecordAjv(source.draft, this.numbers);
    for (const [url, document] of Object.entries(this.bundle.documents)) ajv.addSchema(document as AnySchema, url);
    this.ajv = ajv;
    this.validate = ajv.compile({ $ref: source.root });
    this.keywords = new Set(Object.keys(ajv.RULES.keywords));
    this.formats = Object.keys(ajv.formats);
    this.constraints = listConstraints(this.bundle, (keyword) => ajv.getKeyword(keyword) !== false);
    this.byId = new Map(this.constraints.map((constraint) => [constraint.id, constraint]));
    for (const constraint of this.constraints) append(this.bySchema, constraint.schema, constraint);
  }

  /** Whether a value is valid against one of the bundle's schemas. Ajv compiles each at its first use. */
  accepts(schema: unknown, value: unknown): boolean {
    return this.ajv.validate(schema as AnySchema, value) === true;
  }

  /** Ajv's errors about a value, against one of the bundle's schemas or else the record's. */
  errorsAgainst(schema: unknown, value: unknown): ErrorObject[] {
    const validate = schema === undefined ? this.validate : this.ajv.compile(schema as AnySchema);
    return validate(value) ? [] : withoutEchoes(validate.errors!);
  }

  /** Ajv's errors, by the constraint that each breaks. */
  errorsOf(record: unknown): ReadonlyMap<Constraint, ErrorObject[]> {
    if (this.validate(record)) return NO_ERRORS;
    const byConstraint = new Map<Constraint, ErrorObject[]>();
    for (const error of withoutEchoes(this.validate.errors!)) append(byConstraint, this.constraintOf(error), error);
    return byConstraint;
  }

  /**
   * Finds the constraint that an error belongs to. Deep in a recursive schema no path matches, so it falls back to the
   * nearest constraint: every error must fail some test.
   */
  constraintOf({ parentSchema, keyword, params, instancePath }: Omit<ErrorObject, 'schemaPath'>): Constraint {
    const siblings = this.bySchema.get(parentSchema) ?? [];
    const candidates = siblings.filter(
      (each) =>
        each.keyword === keyword && each.property === params.missingProperty && each.trigger === params.property,
    );
    const steps = candidates.length > 1 ? fromPointer(instancePath) : [];
    return candidates.find(({ path }) => fits(path, steps)) ?? candidates[0] ?? siblings[0] ?? this.constraints[0]!;
  }
}

/** Leaves out an `if` that only repeats the failure of its `then` or `else`. */
function withoutEchoes(errors: ErrorObject[]): ErrorObject[] {
  const own = errors.filter(({ keyword }) => keyword !== 'if');
  return own.length > 0 ? own : errors;
}

function fits(path: readonly PathStep[], steps: readonly string[]): boolean {
  return path.length === steps.length && path.every((step, at) => typeof step !== 'string' || step === steps[at]);
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}
