// The keywords about objects and arrays.
import { entriesOf, type SchemaObject } from '../../../../config/json-schema/subschemas.js';
import { compileJavaScriptRegex } from '../../../../expression/pattern/pattern.js';
import type { Arena } from '../../../../wasm/arena.js';
import { ABSENT, ARRAY, OBJECT } from '../../../../wasm/assembly/json/codes.js';
import { kernels } from '../../../../wasm/heap.js';
import { addressesOf } from '../../../../wasm/spans.js';
import { FALSE, TRUE, UNSURE } from '../../../kernels/kernel.js';
import { truthsToNumbers } from '../../../kernels/numbers.js';
import { chooseTruths } from '../../../kernels/truths.js';
import { apply } from '../../../records/number-vector.js';
import { schemasForSameValue } from '../cell-types.js';
import {
  allOf,
  BOTH,
  type Compiler,
  compareWith,
  fold,
  forKinds,
  type Keywords,
  type KindTest,
  type Screen,
  unlessAbsent,
} from './keyword.js';
import { type Items, kindTable, lookUp, type Values } from './values.js';

const IS_PRESENT = kindTable((kind) => +(kind !== ABSENT));
const NO_END = 2 ** 30;

const onObjects = (test: KindTest): Screen => forKinds((kind) => kind === OBJECT, test);

type CountTest = (counts: Float64Array, arena: Arena) => Uint8Array;

function atLeast(least: number): CountTest {
  return (counts, arena) => compareWith(counts, least, [FALSE, TRUE, TRUE], arena);
}

function atMost(most: number): CountTest {
  return (counts, arena) => compareWith(counts, most, [TRUE, TRUE, FALSE], arena);
}

function presence(property: Values | undefined, length: number, arena: Arena): Uint8Array {
  return property ? lookUp(IS_PRESENT, property.kinds, undefined, arena) : arena.filledBytes(length, FALSE);
}

function required(names: readonly string[]): Screen {
  return onObjects((values, arena) => {
    const { length } = values;
    const isPresent = (property: Values | undefined, inner: Arena): Uint8Array => presence(property, length, inner);
    return fold(values.properties(names), isPresent, BOTH, arena.filledBytes(length, TRUE));
  });
}

/** Screens each property for whose name there is a screen. */
function eachProperty(screenFor: (name: string) => Screen | undefined): Screen {
  return onObjects((values, arena) => {
    const names = values.names().filter(screenFor);
    const properties = values.properties(names);
    const screen = (place: number, inner: Arena): Uint8Array => {
      const property = properties[place]!;
      return unlessAbsent(screenFor(names[place]!)!(property, inner), property, inner);
    };
    const places = [...names.keys()].filter((place) => properties[place]);
    return fold(places, screen, BOTH, arena.filledBytes(values.length, TRUE));
  });
}

function matcherOf(pattern: string): (name: string) => boolean {
  const matcher = compileJavaScriptRegex(pattern);
  return (name) => matcher.test(name);
}

/** Screens the properties that none of the schemas names, or matches with a pattern. */
function otherProperties(schemas: readonly SchemaObject[], screen: Screen): Screen {
  const keysOf = (keyword: string): string[] => schemas.flatMap((schema) => Object.keys(schema[keyword] ?? {}));
  const named = new Set(keysOf('properties'));
  const patterns = keysOf('patternProperties').map(matcherOf);
  return eachProperty((name) => (named.has(name) || patterns.some((matches) => matches(name)) ? undefined : screen));
}

function dependencies(setting: SchemaObject, compile: Compiler): Screen {
  const screens = entriesOf(setting).map(([name, then]) => {
    const screen = Array.isArray(then) ? required(then) : compile.screenOf(then);
    return onObjects((values, arena) => {
      const isPresent = presence(values.property(name), values.length, arena);
      return chooseTruths(isPresent, screen(values, arena), arena.filledBytes(values.length, TRUE), arena);
    });
  });
  return allOf(screens);
}

function propertyCount(test: CountTest): Screen {
  return onObjects((values, arena) => {
    let counts = arena.filledNumbers(values.length, 0);
    for (const property of values.properties(values.names())) {
      const ones = property && truthsToNumbers(presence(property, values.length, arena), arena);
      if (ones) counts = apply('addFloats', counts, ones.values, arena);
    }
    return test(counts, arena);
  });
}

function onArrays(test: (items: Items, length: number, arena: Arena) => Uint8Array): Screen {
  return forKinds(
    (kind) => kind === ARRAY,
    (values, arena) => {
      const items = values.items();
      return items && test(items, values.length, arena);
    },
  );
}

/** Screens the items of each array from its place `from` up to its place `to`. */
function eachItem(screen: Screen, from: number, to: number): Screen {
  return onArrays(({ values, offsets }, length, arena) => {
    const out = arena.bytes(length);
    const truths = values.length > 0 ? screen(values, arena).byteOffset : 0;
    kernels()!.allItems(truths, offsets.byteOffset, from, to, length, out.byteOffset);
    return out;
  });
}

function tuple(schemas: readonly unknown[], compile: Compiler): Screen {
  return allOf(schemas.map((schema, place) => eachItem(compile.screenOf(schema), place, place + 1)));
}

function itemCount(test: CountTest): Screen {
  return onArrays(({ offsets }, length, arena) => {
    const counts = arena.numbers(length);
    kernels()!.countItems(offsets.byteOffset, length, counts.byteOffset);
    return test(counts, arena);
  });
}

function distinctItems({ values: { cells }, offsets }: Items, length: number, arena: Arena): Uint8Array {
  const out = arena.bytes(length);
  const vectors = [cells.kinds.byteOffset, arena.addressOf(cells.numbers), offsets.byteOffset] as const;
  kernels()!.findDistinctItems(...addressesOf(cells.spans!), ...vectors, length, out.byteOffset);
  return out;
}

export const STRUCTURE_KEYWORDS: Keywords = {
  required,
  properties(setting: SchemaObject, compile) {
    const screens = new Map(entriesOf(setting).map(([name, schema]) => [name, compile.screenOf(schema)]));
    return eachProperty((name) => screens.get(name));
  },
  patternProperties(setting: SchemaObject, compile) {
    const screens = entriesOf(setting).map(([pattern, schema]) => {
      const [matches, screen] = [matcherOf(pattern), compile.screenOf(schema)];
      return eachProperty((name) => (matches(name) ? screen : undefined));
    });
    return allOf(screens);
  },
  additionalProperties: (setting: unknown, compile, schema) =>
    setting === true ? allOf([]) : otherProperties([schema], compile.screenOf(setting)),
  // A property that is named only under some condition may or may not have been evaluated.
  unevaluatedProperties: (_: unknown, { schema: { bundle } }, schema) =>
    otherProperties(schemasForSameValue(bundle, [schema], false), ({ length }, arena) =>
      arena.filledBytes(length, UNSURE),
    ),
  propertyNames(setting: unknown, compile) {
    const never = compile.screenOf(false);
    return eachProperty((name) => (compile.schema.accepts(setting, name) ? undefined : never));
  },
  dependencies,
  dependentRequired: dependencies,
  dependentSchemas: dependencies,
  minProperties: (least: number) => propertyCount(atLeast(least)),
  maxProperties: (most: number) => propertyCount(atMost(most)),

  items(setting: unknown, compile, { prefixItems }) {
    if (Array.isArray(setting)) return tuple(setting, compile);
    const from = compile.schema.keywords.has('prefixItems') && Array.isArray(prefixItems) ? prefixItems.length : 0;
    return eachItem(compile.screenOf(setting), from, NO_END);
  },
  prefixItems: tuple,
  additionalItems: (setting: unknown, compile, { items }) =>
    Array.isArray(items) ? eachItem(compile.screenOf(setting), items.length, NO_END) : allOf([]),
  minItems: (least: number) => itemCount(atLeast(least)),
  maxItems: (most: number) => itemCount(atMost(most)),
  uniqueItems: (unique: boolean) => (unique ? onArrays(distinctItems) : allOf([])),
};
