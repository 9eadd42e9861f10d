import type { NamedType } from '../data/data-type.js';
import type { Expr } from '../expression/tree.js';
import type { Template } from './template.js';

/** What a test asks, as one of the few forms that the engines know. No engine knows a rule by name. */
export type Shape =
  | RowShape
  | DuplicateShape
  | LookupShape
  | AggregateShape
  | ColumnsShape
  | QueryShape
  | CustomShape
  | StandardSchemaShape
  | JsonSchemaShape
  | MonitorShape
  | BrokenShape;

export interface NamedExpr {
  readonly name: string;
  readonly expr: Expr;
}

/** A record fails when `check` is false. Result rows are the failing records, unless `distinct` is set. */
export interface RowShape {
  readonly kind: 'row';
  /** The rule's own condition, such as `row_condition`. It applies after the test's `where`. */
  readonly filter?: Expr | undefined;
  readonly check: Expr;
  /** What is tested. Its first column is the ATTRIBUTE; without it, the first that `check` reads. */
  readonly subject?: Expr | undefined;
  /** Follows the subject's name and value in the explanation: "is not between 1 and 100". */
  readonly complaint: string;
  /** Values that would have passed, for naming a near miss. */
  readonly accepted?: readonly string[] | undefined;
  /** One result row for each distinct failing subject, with these two columns. */
  readonly distinct?: { readonly value: string; readonly count: string } | undefined;
  /** Columns of dbt's result that `fail_calc` can name, but that are not stored. */
  readonly scaffolding?: readonly NamedExpr[] | undefined;
  /** The default `fail_calc`, where it is not `count(*)`. */
  readonly failCalc?: string | undefined;
}

/** Every record of a repeated key fails. There is one result row for each such key. */
export interface DuplicateShape {
  readonly kind: 'duplicate';
  readonly filter?: Expr | undefined;
  readonly keys: readonly NamedExpr[];
  /** `ignored` skips a record with a NULL in its key. */
  readonly nulls: 'ignored' | 'equal';
  /** Only the elements of one record are compared with each other. */
  readonly within?: 'record' | undefined;
  /** The result column that holds the number of records. Without `stored`, only `fail_calc` sees it. */
  readonly count: { readonly name: string; readonly stored: boolean };
}

/** A record fails when its key is not NULL and no parent has it. Its result row is the key. */
export interface LookupShape {
  readonly kind: 'lookup';
  readonly filter?: Expr | undefined;
  readonly key: NamedExpr;
  readonly parent: { readonly table: string; readonly key: Expr; readonly filter?: Expr | undefined };
}

/** A group, or the whole table, fails when `check` is false. Its result row is the group's keys, then its measures. */
export interface AggregateShape {
  readonly kind: 'aggregate';
  readonly filter?: Expr | undefined;
  readonly groupBy: readonly NamedExpr[];
  /** Expressions over aggregates. The first is the INVALID_VALUE. */
  readonly measures: readonly NamedExpr[];
  /** An expression over the names of the measures. */
  readonly check: Expr;
  readonly subject?: Expr | undefined;
  /** Follows the first measure's name and value: "is not between 9 and 11". */
  readonly complaint: string;
  /** Expressions over the names of the measures that `fail_calc` can name, but that are not stored. */
  readonly scaffolding?: readonly NamedExpr[] | undefined;
}

/** A question about the table's columns, which `judgeColumns` answers without a record. */
export interface ColumnsShape {
  readonly kind: 'columns';
  readonly expects:
    | { readonly kind: 'count'; readonly min?: number | undefined; readonly max?: number | undefined }
    | { readonly kind: 'contains' | 'excludes' | 'set' | 'list'; readonly names: readonly string[] }
    | { readonly kind: 'position'; readonly name: string; readonly position?: number | undefined }
    | TypeQuestion;
}

export interface TypeQuestion {
  readonly kind: 'type';
  readonly name: string;
  readonly types: readonly string[];
}

/** A piece of a query. Strings are SQL that every dialect takes, or a singular test's own text. */
export type QueryPart =
  | string
  | { readonly identifier: string }
  /** The table, as something that can follow FROM and take an alias. `tested` applies the test's `where`. */
  | { readonly table: string; readonly tested?: boolean }
  /** An expression over the columns of a table, which it names without a qualifier, or else over these `columns`. */
  | { readonly expr: Expr; readonly over: string; readonly columns?: readonly NamedType[] }
  /** The table's columns, joined by commas. With `roundTo`, fractional numbers are rounded, keeping their names. */
  | {
      readonly columnsOf: string;
      readonly only?: readonly string[] | undefined;
      readonly except?: readonly string[];
      readonly roundTo?: number | undefined;
      /** A table that may have no other columns, unless `only` is given. */
      readonly comparedWith: string;
    }
  /** How many columns the table has. */
  | { readonly columnCountOf: string }
  /** EXCEPT without ALL, which differs between dialects. */
  | { readonly keyword: 'except' };

/** Each row that the query returns is a result row. */
export interface QueryShape {
  readonly kind: 'query';
  readonly parts: readonly QueryPart[];
  /** The user's Jinja. An engine renders it, and runs what it gives in place of `parts`. */
  readonly template?: Template | undefined;
  /** DuckDB's own SQL for the same rows from the same columns. It is quicker, but holds a value of each record in memory. */
  readonly inMemory?: readonly QueryPart[] | undefined;
  readonly subject?: Expr | undefined;
  /** What the query sorts the tested table by. */
  readonly sorts?: readonly Expr[] | undefined;
  /** The result column that holds the INVALID_VALUE, where it is not named after the subject. */
  readonly valueColumn?: string | undefined;
  /** A result column. A row in which it is 0 is no failure: `fail_calc` sees it, but it is not exported or stored. */
  readonly excess?: string | undefined;
  /** The default `fail_calc`, where it is not `count(*)`. */
  readonly failCalc?: string | undefined;
  /** The explanation of each row, as a sentence. */
  readonly complaint: string;
}

/** `true` passes. `false` fails, and so does a string, which is the explanation. */
export type CustomOutcome = boolean | string;

/** A predicate in the caller's code. */
export interface CustomShape {
  readonly kind: 'custom';
  readonly column?: string | undefined;
  readonly predicate: (record: Readonly<Record<string, unknown>>) => CustomOutcome | Promise<CustomOutcome>;
  /** How many calls may be pending at once. Absent for a synchronous predicate. */
  readonly concurrency?: number | undefined;
}

/** A schema in the caller's code. Each of its issues is a failure, and each record that has any is a result row. */
export interface StandardSchemaShape {
  readonly kind: 'standard-schema';
  readonly vendor: string;
  /** Gives a Standard Schema's result, or a promise of one. */
  readonly validate: (record: unknown) => unknown;
  /** The same, for a schema that is known to be asynchronous. */
  readonly validateAsync: (record: unknown) => unknown;
  /** How many calls may be pending at once. Absent unless the schema is known to be asynchronous. */
  readonly concurrency?: number | undefined;
  /** The caller needs its answer at once, so a promise is an error. */
  readonly mustNotWait?: boolean;
}

/** For an asynchronous schema that was given no `concurrency`. */
export const SCHEMA_CONCURRENCY = 16;

/** Whether the shape holds a function of the caller's, which can't go to another thread or into a database. */
export function isInCode(shape: Shape): shape is CustomShape | StandardSchemaShape {
  return shape.kind === 'custom' || shape.kind === 'standard-schema';
}

/** Whether the shape is a whole schema, which one record may fail several times. */
export function failsByIssue(shape: Shape): boolean {
  return shape.kind === 'standard-schema' || (shape.kind === 'json-schema' && shape.constraint === undefined);
}

/** One constraint of a JSON Schema. The tests of one schema share the object, so a record is validated once. */
export interface JsonSchemaShape {
  readonly kind: 'json-schema';
  readonly schema: JsonSchemaBundle;
  /** Without one, the test is of the whole schema, and each issue is a failure. */
  readonly constraint?: string | undefined;
}

export interface JsonSchemaBundle {
  /** The schema of one record: a document's key, perhaps with a pointer. */
  readonly root: string;
  readonly draft: 'draft-07' | '2019-09' | '2020-12';
  /** The schema and the local files that it refers to, by the keys that their references use. */
  readonly documents: Readonly<Record<string, unknown>>;
}

/** Compares the table's profile with those of earlier runs. Each alarm is a result row. */
export interface MonitorShape {
  readonly kind: 'monitor';
  readonly watches: 'volume' | 'schema' | 'drift';
  /** A drift monitor without one stands for a monitor of each column, `except` some. */
  readonly column?: string | undefined;
  readonly except: readonly string[];
  readonly minRuns: number;
  readonly maxRuns: number;
  /** Multiplies the width of each usual range. */
  readonly tolerance: number;
  /** What it found, once it has been judged. A database is given these as constants. */
  readonly alarms?: readonly Alarm[] | undefined;
}

export interface Alarm {
  /** What changed, such as `null_share`. */
  readonly measure: string;
  readonly column: string | null;
  readonly value: string | null;
  readonly explanation: string;
}

/** A test that can't run. Its status is `error`. */
export interface BrokenShape {
  readonly kind: 'broken';
  readonly reason: string;
  /** `--skip-unrunnable` skips these. */
  readonly needsMacro?: boolean;
}

export function defaultFailCalc(shape: Shape): string | undefined {
  return 'failCalc' in shape ? shape.failCalc : undefined;
}
