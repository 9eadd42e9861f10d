import type { CompiledSchema } from '../../../../config/json-schema/compiled-schema.js';
import { follow, isObject, reachableSchemas, type SchemaObject } from '../../../../config/json-schema/subschemas.js';
import type { Arena } from '../../../../wasm/arena.js';
import { ABSENT, OBJECT } from '../../../../wasm/assembly/json/kinds.js';
import { kernels } from '../../../../wasm/heap.js';
import { FALSE, NULL, UNSURE } from '../../../kernels/kernel.js';
import { chooseTruths, combineTruths, negateTruths, truthTable } from '../../../kernels/truths.js';
import { repaysAPass } from '../../../records/number-vector.js';
import type { Records } from '../../../records/records.js';
import { schemasForSameValue } from '../cell-types.js';
import { type Field, setOwn } from '../documents.js';
import {
  allOf,
  byKind,
  type Compiler,
  doubtfulRows,
  EITHER,
  folding,
  type Keywords,
  listRows,
  type Screen,
} from './keyword.js';
import { recordValues } from './record-values.js';
import { SCALAR_KEYWORDS } from './scalar-keywords.js';
import { STRUCTURE_KEYWORDS } from './structure-keywords.js';
import type { Values } from './values.js';

/** The keywords that check nothing, or that another keyword reads. */
const PASSIVE = new Set([
  ...['$defs', 'definitions', '$comment', '$vocabulary', 'title', 'description', 'default', 'examples', 'deprecated'],
  ...['readOnly', 'writeOnly', 'contentMediaType', 'contentEncoding', 'contentSchema', 'nullable', 'then', 'else'],
]);

/** Counts the alternatives that hold, with NULL for more than one. */
const COUNT = truthTable((count, truth) =>
  count === UNSURE || truth === UNSURE ? UNSURE : Math.min(count + truth, NULL),
);
const IS_ONE = truthTable((count) => (count === NULL ? FALSE : count));

const LOGIC_KEYWORDS: Keywords = {
  allOf: (schemas: unknown[], compile) => allOf(schemas.map(compile.screenOf)),
  anyOf: (schemas: unknown[], compile) => folding(schemas.map(compile.screenOf), EITHER, FALSE),
  oneOf(schemas: unknown[], compile) {
    const count = folding(schemas.map(compile.screenOf), COUNT, FALSE);
    return (values, arena) => {
      const counts = count(values, arena);
      return combineTruths(counts, counts, IS_ONE, arena);
    };
  },
  not(schema: unknown, compile) {
    const screen = compile.screenOf(schema);
    return (values, arena) => negateTruths(screen(values, arena), arena);
  },
  if(condition: unknown, { screenOf }, schema) {
    const [holds, then, otherwise] = [
      screenOf(condition),
      screenOf(schema.then ?? true),
      screenOf(schema.else ?? true),
    ];
    return (values, arena) => chooseTruths(holds(values, arena), then(values, arena), otherwise(values, arena), arena);
  },
  // It is compiled at its first use, since a schema may refer to itself, and it screens the same values only once.
  $ref(reference: string, compile) {
    const known = new WeakMap<Values, Uint8Array>();
    return (values, arena) => {
      if (!known.has(values)) {
        const screen = compile.screenOf(follow(compile.bundle, reference));
        known.set(values, values.reading.arena.copy(screen(values, arena)));
      }
      return known.get(values)!;
    };
  },
};

const KEYWORDS = new Map(Object.entries({ ...STRUCTURE_KEYWORDS, ...SCALAR_KEYWORDS, ...LOGIC_KEYWORDS }));

/** These look at each property of a record apart from the others. */
const SEPARABLE = ['type', 'required', 'properties', 'patternProperties', 'additionalProperties', 'allOf', '$ref'];

/** The records of a batch that may be invalid. They last until the check ends. */
export interface Suspects {
  /** In order. */
  readonly rows: Int32Array;
  /** A record without the properties that are surely valid, where that changes only which ones seem to be missing. */
  excerpt(row: number): object | undefined;
  /** Whether the whole record has a property that is required. */
  has(row: number, name: string): boolean;
}

/** Undefined for records that it can't read. */
export type SuspectFinder = (records: Records, fields: readonly Field[]) => Suspects | undefined;

/** A schema as kernels, which pass the plainly valid records of a batch. Ajv judges the others, and explains them. */
export function compileScreen(schema: CompiledSchema): SuspectFinder | undefined {
  const { bundle, numbers } = schema;
  if (!kernels() || [...reachableSchemas(bundle)].some((each) => isBeyondScreen(each, schema))) return undefined;
  const root = follow(bundle, bundle.root);
  const screen = compilerOf(schema).screenOf(root);
  const isSeparable = schemasForSameValue(bundle, [root], false).every((each) =>
    activeKeywords(each, schema).every((keyword) => SEPARABLE.includes(keyword)),
  );
  return (records, fields) => {
    const values = recordValues(records, fields, numbers);
    if (values === undefined) return undefined;
    if (isSeparable) values.doubts = [];
    return suspectsOf(values, doubtfulRows(screen(values, records.temporary), records.temporary));
  };
}

function suspectsOf(records: Values, rows: Int32Array): Suspects {
  // Null where there are several. Their order in the record decides which one a test shows, so it is read whole.
  const doubtedNames = new Map<number, string | null>();
  for (const doubt of records.doubts ?? []) {
    for (const row of doubt.rows) doubtedNames.set(row, doubtedNames.has(row) ? null : doubt.name);
  }
  return {
    rows,
    excerpt(row) {
      const name = doubtedNames.get(row);
      if (name === null || !records.doubts || records.kinds[row] !== OBJECT) return undefined;
      const excerpt = {};
      if (name !== undefined) setOwn(excerpt, name, records.property(name)!.cells.valueAt!(row));
      return excerpt;
    },
    has: (row, name) => (records.property(name)?.kinds[row] ?? ABSENT) !== ABSENT,
  };
}

function activeKeywords(schema: SchemaObject, { keywords }: CompiledSchema): string[] {
  return Object.keys(schema).filter((keyword) => keywords.has(keyword) && !PASSIVE.has(keyword));
}

/** Ajv never ends on a schema that applies itself to the same value, and it skips a property named `__proto__`. */
export function isBeyondScreen(schema: SchemaObject, { bundle }: CompiledSchema): boolean {
  const { $ref } = schema;
  if (typeof $ref === 'string' && schemasForSameValue(bundle, [follow(bundle, $ref)], true).includes(schema))
    return true;
  return Object.values(schema).some((setting) => isObject(setting) && Object.hasOwn(setting, '__proto__'));
}

function compilerOf(compiled: CompiledSchema): Compiler {
  const { bundle, numbers, formats, keywords } = compiled;
  const unsure = byKind(() => UNSURE);
  const screens = new Map<unknown, Screen>([
    [true, allOf([])],
    [false, byKind(() => FALSE)],
  ]);
  const compiler: Compiler = {
    bundle,
    numbers,
    formats,
    keywords,
    accepts: (schema, value) => compiled.accepts(schema, value),
    screenOf(schema) {
      if (!screens.has(schema)) screens.set(schema, isObject(schema) ? compileObject(schema) : unsure);
      return screens.get(schema)!;
    },
  };
  function compileObject(schema: SchemaObject): Screen {
    const active = activeKeywords(schema, compiled);
    const screen = allOf(
      active.map((keyword) => KEYWORDS.get(keyword)?.(schema[keyword] as never, compiler, schema) ?? unsure),
    );
    return (values, arena) => settle(screen(values, arena), values, schema, compiled, arena);
  }
  return compiler;
}

/** Where many values are unsure, Ajv judges just those, and not the whole records that hold them. */
function settle(
  truths: Uint8Array,
  values: Values,
  schema: SchemaObject,
  compiled: CompiledSchema,
  arena: Arena,
): Uint8Array {
  const { valueAt, kinds } = values.cells;
  const rows = valueAt && listRows(truths, UNSURE, arena);
  if (!rows || !repaysAPass(rows.length, truths.length)) return truths;
  const settled = arena.copy(truths);
  for (const row of rows) {
    compiled.numbers.forget();
    try {
      settled[row] = +(kinds[row] === ABSENT || compiled.accepts(schema, valueAt(row)));
    } catch {
      // It stays unsure, so it will throw again for its record, which reports that.
    }
  }
  return settled;
}
