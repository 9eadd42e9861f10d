import type { Severity } from '../../data/invalid-row.js';
import type { Test } from '../../rules/suite.js';

/** A test's config. Each key means what its snake_case twin does in a dbt file. */
export interface TestConfig {
  /** Default: the name that dbt would give, such as `not_null_orders_email`. */
  readonly name?: string;
  readonly severity?: Severity;
  /** A comparison such as `> 12` or `> 0.5%`. Default: `!= 0`. */
  readonly warnIf?: string;
  readonly errorIf?: string;
  readonly failCalc?: string;
  readonly limit?: number;
  /** A SQL condition. Only the records that meet it are tested. */
  readonly where?: string;
  readonly tags?: readonly string[];
  readonly storeFailuresAs?: 'table' | 'view' | 'ephemeral';
  /** The SCORE of its invalid rows: an integer. */
  readonly score?: number;
  /** Replaces the EXPLANATION. `{column}` stands for that column's value. */
  readonly explanation?: string;
  /** Counts a NULL result as a failure. */
  readonly nullFails?: boolean;
}

/** A test that has no table yet. `defineRules` gives it one; its members are not for callers. */
export interface TestDefinition {
  readonly config: TestConfig;
  build(table: string): Pick<Test, 'name' | 'alias' | 'rule' | 'shape'>;
}
