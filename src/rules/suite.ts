import { columnNamed } from '../data/column-names.js';
import type { DataType } from '../data/data-type.js';
import type { Severity } from '../data/invalid-row.js';
import type { ReadingOptions } from '../data/reading-options.js';
import type { Expr } from '../expression/tree.js';
import type { ProjectGraph, Relation } from './graph.js';
import type { Shape } from './shape.js';
import type { Template } from './template.js';

/** A set of rules, wherever they came from. */
export interface Suite {
  /** The CONFIGURATION_ID. */
  readonly name: string;
  /** The absolute path that the rules were loaded from. */
  readonly path?: string | undefined;
  readonly tables: readonly Table[];
  /** Enabled tests only, in the order written. */
  readonly tests: readonly Test[];
  readonly notices: readonly string[];
  /** Undefined for any table but an ephemeral model of a dbt project. */
  ephemeralModel?(table: string): EphemeralModel | undefined;
  /** From dbt_project.yml. It holds for what dbt builds, and so for stored failures. */
  readonly quoting?: Quoting | undefined;
  /** Rules from code or from a JSON Schema have none. */
  readonly graph?: ProjectGraph | undefined;
}

/** Rules for records of a known type, which `validate` and the gates take from them. Any `Suite` will do for one. */
export interface SuiteOf<Row> extends Suite {
  /** For the compiler only. It is never set. */
  readonly '~record'?: Row;
}

/** A model that has no table in the database, so that its SQL stands in for one. */
export interface EphemeralModel {
  readonly template: Template;
  /** Why its Jinja can't be rendered. */
  readonly error?: string | undefined;
  /** What dbt compiled it to, if the manifest is current. */
  readonly compiled?: string | undefined;
}

/** The parts of a table's name that dbt writes in quotes. It matters where a database changes the case of the others. */
export type Quoting = Readonly<Partial<Record<'database' | 'schema' | 'identifier', boolean>>>;

export interface Table {
  readonly name: string;
  readonly columns: readonly DeclaredColumn[];
  readonly primaryKey: readonly string[];
  /** Absolute globs. */
  readonly files: readonly string[];
  readonly additionalAttributes: readonly string[];
  readonly reading: ReadingOptions;
  /** A dbt seed, whose CSV is read as dbt loads it. */
  readonly isSeed?: boolean | undefined;
  readonly builtInChecks: Readonly<Partial<Record<BuiltInCheck, BuiltInConfig>>>;
  /** Where dbt puts it in a database. What is not given is the run's own. */
  readonly relation?: Relation | undefined;
  /** Why that may be wrong, which matters only in a database. */
  readonly relationNotice?: string | undefined;
  /** A source has its own, and the project's does not apply to it. */
  readonly quoting?: Quoting | undefined;
}

export interface DeclaredColumn {
  readonly name: string;
  readonly type: DataType;
  readonly dateFormat?: string | undefined;
  /** Other names that an input may have for it. */
  readonly aliases?: readonly string[] | undefined;
  readonly optional?: boolean | undefined;
  readonly mask?: boolean | undefined;
  /** In a dbt project, it has no test and no contract. dbt would not miss it, so its absence only warns. */
  readonly isOnlyDocumented?: boolean | undefined;
  /** dbt writes its name in quotes. */
  readonly quoted?: boolean | undefined;
}

export type BuiltInCheck = 'well_formed' | 'data_type' | 'columns' | 'not_empty';

export interface BuiltInConfig extends Partial<Pick<Thresholds, 'severity' | 'warnIf' | 'errorIf'>> {
  readonly enabled?: boolean;
}

export interface Thresholds {
  readonly severity: Severity;
  readonly warnIf: string;
  readonly errorIf: string;
  readonly failCalc: string;
  readonly limit?: number | undefined;
}

export const DEFAULT_THRESHOLDS: Thresholds = {
  severity: 'error',
  warnIf: '!= 0',
  errorIf: '!= 0',
  failCalc: 'count(*)',
};

export interface Test extends Thresholds {
  readonly name: string;
  /** Names the stored table. */
  readonly alias: string;
  /** The generic test's name without its package, or `singular`. */
  readonly rule: string;
  /** For a singular test, the first table that it reads, if any. */
  readonly table: string | null;
  readonly shape: Shape;
  readonly where?: Expr | undefined;
  readonly tags: readonly string[];
  /** Undefined leaves it to `--store-failures`. */
  readonly storeAs?: 'table' | 'view' | 'ephemeral' | undefined;
  /** Replaces `dbt_test__audit` in the schema's name. */
  readonly storeSchema?: string | undefined;
  readonly score?: number | undefined;
  /** With `{column}` placeholders. */
  readonly explanation?: string | undefined;
  readonly nullFails?: boolean | undefined;
  readonly location?: { readonly file: string; readonly line: number } | undefined;
}

export function bareTable(name: string): Table {
  return { name, columns: [], primaryKey: [], files: [], additionalAttributes: [], reading: {}, builtInChecks: {} };
}

/** As the rules declare it, or else bare. */
export function tableNamed({ tables }: Suite, name: string): Table {
  return columnNamed(name, tables) ?? bareTable(name);
}

/** The tested table first, then the others that the test reads. */
export function tablesReadBy({ table, shape }: Test): string[] {
  const names = table === null ? [] : [table];
  if (shape.kind === 'lookup') names.push(shape.parent.table);
  if (shape.kind === 'query') {
    names.push(...(shape.template?.tables ?? []));
    for (const part of shape.parts) {
      if (typeof part === 'object' && 'table' in part) names.push(part.table);
      if (typeof part === 'object' && 'columnCountOf' in part) names.push(part.columnCountOf);
    }
  }
  return [...new Set(names)];
}

export function auditSchema(test: Test, schema: string): string {
  return `${schema}_${test.storeSchema ?? 'dbt_test__audit'}`;
}
