import type { CompiledSchema } from '../../../../config/json-schema/compiled-schema.js';
import { ASSERTIONS, type Constraint } from '../../../../config/json-schema/constraints.js';
import {
  entriesOf,
  follow,
  isObject,
  reachableSchemas,
  type SchemaObject,
  toPointer,
} from '../../../../config/json-schema/subschemas.js';
import { type Arena, withArena } from '../../../../wasm/arena.js';
import { kernels } from '../../../../wasm/heap.js';
import { FALSE, UNSURE } from '../../../kernels/kernel.js';
import type { Records } from '../../../records/records.js';
import { schemasForSameValue } from '../cell-types.js';
import { isPlainUnion } from '../complaint.js';
import type { Field } from '../documents.js';
import { forKinds, listRows, type Screen, unlessAbsent } from './keyword.js';
import { recordValues } from './record-values.js';
import { ScreenCompiler } from './screen.js';
import type { Values } from './values.js';

/** Ajv's words for these depend on more than the keyword and the value. */
const VARIED = ['anyOf', 'oneOf', 'contains', 'propertyNames'];
/** Past this many parts, a schema is screened whole, however often its definitions are shared. */
const MOST_PARTS = 20_000;

/** A constraint on the value at one fixed path. A record that fails it can be explained without Ajv. */
export interface Rule {
  readonly constraint: Constraint;
  /** To the value, or to where a required one is missing. */
  readonly steps: readonly string[];
  readonly keyword: string;
  readonly setting: unknown;
}

export interface RuleFailures {
  readonly rule: Rule;
  /** Undefined for a required value. */
  readonly values: Values | undefined;
  /** In order. */
  readonly rows: readonly number[];
}

/** What the screen finds in a batch. Every other record is valid. */
export interface Screening {
  /** The rows that only Ajv can judge or explain, in order. */
  readonly suspects: readonly number[];
  /** All that is wrong with the other rows. */
  readonly failures: readonly RuleFailures[];
}

/**
 * Undefined for records that it can't read.
 * @param canShow Whether a rule's own evidence can show this value. If not, its record is a suspect.
 */
export type BatchScreen = (
  records: Records,
  fields: readonly Field[],
  canShow: (rule: Rule, values: Values | undefined, row: number) => boolean,
) => Screening | undefined;

/** A record is valid if each part of its schema passes the value at that part's path. */
interface Part {
  readonly path: readonly string[];
  readonly screen: Screen;
  readonly rule?: Rule | undefined;
}

/** A schema as kernels. Undefined if Ajv must judge every record. */
export function compileScreen(schema: CompiledSchema): BatchScreen | undefined {
  if (!kernels() || [...reachableSchemas(schema.bundle)].some((each) => isBeyondScreen(each, schema))) return undefined;
  const parts = partsOf(schema);
  return (records, fields, canShow) => {
    const root = recordValues(records, fields, schema.numbers);
    if (root === undefined) return undefined;
    const suspects = new Set<number>();
    const failures: RuleFailures[] = [];
    const run = ({ screen, rule }: Part, values: Values, arena: Arena): void => {
      const truths = unlessAbsent(screen(values, arena), values, arena);
      for (const row of listRows(truths, UNSURE, arena)) suspects.add(row);
      const shown = rule?.keyword === 'required' ? undefined : values;
      const rows: number[] = [];
      for (const row of listRows(truths, FALSE, arena)) {
        if (rule && canShow(rule, shown, row)) rows.push(row);
        else suspects.add(row);
      }
      if (rule && rows.length > 0) failures.push({ rule, values: shown, rows });
    };
    for (const part of parts) {
      const values = part.path.reduce<Values | undefined>((outer, name) => outer?.property(name), root);
      if (values) withArena((arena) => run(part, values, arena));
    }
    return {
      suspects: [...suspects].sort((a, b) => a - b),
      failures: failures.map((each) => ({ ...each, rows: each.rows.filter((row) => !suspects.has(row)) })),
    };
  };
}

/** Ajv never ends on a schema that applies itself to the same value, and it skips a property named `__proto__`. */
export function isBeyondScreen(schema: SchemaObject, { bundle }: CompiledSchema): boolean {
  const { $ref } = schema;
  if (typeof $ref === 'string' && schemasForSameValue(bundle, [follow(bundle, $ref)], true).includes(schema))
    return true;
  return Object.values(schema).some((setting) => isObject(setting) && Object.hasOwn(setting, '__proto__'));
}

/** Takes a schema apart along `properties`, `allOf` and `$ref`. */
function partsOf(compiled: CompiledSchema): Part[] {
  const compiler = new ScreenCompiler(compiled);
  const parts: Part[] = [];
  let visits = 0;

  function visit(schema: unknown, path: readonly string[], ancestors: readonly unknown[]): void {
    // Which properties count as evaluated depends on whether the other keywords hold.
    if (!isObject(schema) || ancestors.includes(schema) || ++visits > MOST_PARTS || 'unevaluatedProperties' in schema) {
      parts.push({ path, screen: compiler.screenOf(schema) });
      return;
    }
    const inner = [...ancestors, schema];
    for (const keyword of compiler.activeKeywords(schema)) {
      const setting = schema[keyword];
      if (keyword === '$ref') visit(follow(compiled.bundle, setting as string), path, inner);
      else if (keyword === 'allOf') for (const member of setting as unknown[]) visit(member, path, inner);
      else if (keyword === 'required') for (const name of setting as string[]) addRule(schema, keyword, path, name);
      else if (keyword === 'properties') {
        parts.push({ path, screen: compiler.settling(opening(Object.keys(setting as object)), schema) });
        for (const [name, member] of entriesOf(setting)) visit(member, [...path, name], inner);
      } else if (
        path.length > 0 &&
        ASSERTIONS.includes(keyword) &&
        (!VARIED.includes(keyword) || isPlainUnion(keyword, setting))
      )
        addRule(schema, keyword, path);
      else parts.push({ path, screen: compiler.settling(compiler.keywordOf(schema, keyword), schema) });
    }
  }

  function addRule(schema: SchemaObject, keyword: string, path: readonly string[], missingProperty?: string): void {
    const setting = missingProperty === undefined ? schema[keyword] : [missingProperty];
    const alone = { [keyword]: setting, ...(keyword === 'type' && schema.nullable === true && { nullable: true }) };
    const error = { parentSchema: schema, keyword, params: { missingProperty }, instancePath: toPointer(path) };
    const steps = missingProperty === undefined ? path : [...path, missingProperty];
    parts.push({
      path,
      screen: compiler.exactly(alone),
      rule: { constraint: compiled.constraintOf(error), steps, keyword, setting },
    });
  }

  visit(follow(compiled.bundle, compiled.bundle.root), [], []);
  // Where a record can fail one constraint twice, Ajv counts the times.
  const counts = new Map<Constraint | undefined, number>();
  for (const { rule } of parts) counts.set(rule?.constraint, (counts.get(rule?.constraint) ?? 0) + 1);
  // Reading an object's properties together is quickest, so that comes before any rule asks for one.
  return parts
    .sort((a, b) => +(a.rule !== undefined) - +(b.rule !== undefined))
    .map((part) => (counts.get(part.rule?.constraint) === 1 ? part : { ...part, rule: undefined }));
}

/** Reads some properties, and is unsure of the objects that can't be opened. */
function opening(names: readonly string[]): Screen {
  return forKinds(
    () => false,
    (values) => void values.properties(names),
  );
}
