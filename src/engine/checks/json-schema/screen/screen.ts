import type { CompiledSchema } from '../../../../config/json-schema/compiled-schema.js';
import { follow, isObject, type SchemaObject } from '../../../../config/json-schema/subschemas.js';
import { ABSENT } from '../../../../wasm/assembly/json/codes.js';
import { FALSE, NULL, UNSURE } from '../../../kernels/kernel.js';
import { chooseTruths, combineTruths, negateTruths, truthTable } from '../../../kernels/truths.js';
import { repaysAPass } from '../../../records/number-vector.js';
import { allOf, byKind, type Compiler, EITHER, folding, type Keywords, listRows, type Screen } from './keyword.js';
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
        const screen = compile.screenOf(follow(compile.schema.bundle, reference));
        known.set(values, values.reading.arena.copy(screen(values, arena)));
      }
      return known.get(values)!;
    };
  },
};

const KEYWORDS = new Map(Object.entries({ ...STRUCTURE_KEYWORDS, ...SCALAR_KEYWORDS, ...LOGIC_KEYWORDS }));

/** Compiles the schemas of one bundle. Where the kernels are unsure of a value, its screens may ask Ajv about just that. */
export class ScreenCompiler implements Compiler {
  private readonly unsure = byKind(() => UNSURE);
  private readonly screens = new Map<unknown, Screen>([
    [true, allOf([])],
    [false, byKind(() => FALSE)],
  ]);
  private readonly keywordsAlone = new Map<string, Screen>();

  constructor(readonly schema: CompiledSchema) {}

  readonly screenOf = (schema: unknown): Screen => {
    if (!this.screens.has(schema) && isObject(schema)) {
      const screens = this.activeKeywords(schema).map((keyword) => this.keywordOf(schema, keyword));
      this.screens.set(schema, this.settling(allOf(screens), schema));
    }
    return this.screens.get(schema) ?? this.unsure;
  };

  activeKeywords(schema: SchemaObject): string[] {
    return Object.keys(schema).filter((keyword) => this.schema.keywords.has(keyword) && !PASSIVE.has(keyword));
  }

  keywordOf(schema: SchemaObject, keyword: string): Screen {
    return KEYWORDS.get(keyword)?.(schema[keyword] as never, this, schema) ?? this.unsure;
  }

  /** A schema of one keyword, with every unsure value settled. Equal ones share what is compiled. */
  exactly(alone: SchemaObject): Screen {
    const key = this.schema.numbers.stringify(alone);
    if (!this.keywordsAlone.has(key))
      this.keywordsAlone.set(
        key,
        this.settling(this.keywordOf(alone, Object.keys(alone)[0]!), alone, () => true),
      );
    return this.keywordsAlone.get(key)!;
  }

  /** Has Ajv judge the unsure values against `schema`. A few cost less with their records than compiling it does. */
  settling(screen: Screen, schema: SchemaObject, isWorthIt = repaysAPass): Screen {
    return (values, arena) => {
      const truths = screen(values, arena);
      const { valueAt, kinds } = values.cells;
      if (valueAt === undefined) return truths;
      const rows = listRows(truths, UNSURE, arena);
      if (rows.length === 0 || !isWorthIt(rows.length, truths.length)) return truths;
      const settled = arena.copy(truths);
      for (const row of rows) {
        this.schema.numbers.forget();
        try {
          settled[row] = +(kinds[row] === ABSENT || this.schema.accepts(schema, valueAt(row)));
        } catch {
          // It stays unsure, so it will throw again for its record, which reports that.
        }
      }
      return settled;
    };
  }
}
