/** The record of rules that have no type of their own. It may have any field. */
export type AnyRecord = Record<string, unknown>;

/** A value that has no fields for a path to name. */
type Scalar =
  | string
  | number
  | bigint
  | boolean
  | symbol
  | null
  | undefined
  | Date
  | ArrayBufferView
  | ReadonlyMap<unknown, unknown>
  | ReadonlySet<unknown>
  | ((...args: never) => unknown);

type Key<T> = keyof T & (string | number);
type Onward = '' | `.${string}` | `[]${string}`;

/** Includes `true` if some member of `T` has the path. It follows only that path, so a recursive type costs no more. */
type Reaches<T, Path> = Path extends ''
  ? true
  : Path extends Onward
    ? unknown extends T
      ? true
      : T extends Scalar
        ? never
        : T extends readonly (infer Element)[]
          ? Path extends `[]${infer Rest}`
            ? Reaches<Element, Rest>
            : never
          : string extends keyof T
            ? true
            : { [K in Key<T>]: Path extends `.${K}${infer Rest}` ? Reaches<T[K], Rest> : never }[Key<T>]
    : never;

/** The objects and arrays directly within `T`. */
type Within<T> = unknown extends T
  ? never
  : T extends Scalar
    ? never
    : T extends readonly (infer Element)[]
      ? Nested<Element>
      : { [K in Key<T>]: Nested<T[K]> }[Key<T>];
type Nested<T> = unknown extends T ? never : Exclude<T, Scalar>;

/** A count, as a tuple's length. */
type Levels = readonly 0[];

/** Whether `T` nests no deeper than this. Each level is one union, so types that refer to each other stay cheap. */
type EndsWithin<T, Depth extends Levels> = [T] extends [never]
  ? true
  : Depth extends readonly [0, ...infer Less extends Levels]
    ? EndsWithin<Within<T>, Less>
    : false;

type Deep = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
/** The paths of a recursive type have no end, and multiply with each level. */
type DepthFor<T> = EndsWithin<T, Deep> extends true ? Deep : [0];

/** What may follow the path to a `T`. `Beyond` stands for whatever lies below `Depth` keys. */
type Suffixes<T, Depth extends Levels, Beyond extends string> = unknown extends T
  ? Onward
  : T extends Scalar
    ? ''
    : Depth extends readonly [0, ...infer Less extends Levels]
      ? T extends readonly (infer Element)[]
        ? '' | `[]${Suffixes<Element, [Extract<Element, readonly unknown[]>] extends [never] ? Depth : Less, Beyond>}`
        : '' | `.${Paths<T, Less, Beyond>}`
      : '' | Beyond;

type Paths<T, Depth extends Levels, Beyond extends string> = T extends unknown
  ? string extends keyof T
    ? string
    : { [K in Key<T>]: `${K}${Suffixes<T[K], Depth, Beyond>}` }[Key<T>]
  : never;

type IsUntyped<Row> = unknown extends Row ? true : string extends keyof Row ? true : false;

/** The columns of a record: `id`, `address.zip`, `items[].qty`. Of a recursive type, the first two keys are checked. */
export type ColumnPath<Row> = IsUntyped<Row> extends true ? string : NoInfer<Paths<Row, DepthFor<Row>, Onward>>;

/**
 * `Name`, if it is a column of the record at any depth, or is not known until run time. Otherwise it is the columns
 * nearest the top, from which the compiler suggests one.
 */
export type ColumnName<Row, Name extends string> =
  IsUntyped<Row> extends true
    ? string
    : Name extends unknown
      ? string extends Name
        ? Name
        : true extends Reaches<Row, `.${Name}`>
          ? Name
          : NoInfer<Paths<Row, DepthFor<Row>, never>>
      : never;
