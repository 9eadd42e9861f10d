import { TestError } from '../../data/errors.js';
import type { Severity } from '../../data/invalid-row.js';
import { nearest } from '../../data/suggest.js';
import { parseArgument, refuseDeepSubjects } from '../../rules/arguments.js';
import { partsOf } from '../../rules/needs-database.js';
import { defaultFailCalc } from '../../rules/shape.js';
import { DEFAULT_THRESHOLDS, type Test } from '../../rules/suite.js';
import { refuseDeepThresholds } from '../../verdict/decide.js';
import type { AnyRecord } from './column-path.js';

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

type BuiltTest = Pick<Test, 'name' | 'alias' | 'rule' | 'shape'>;

/**
 * A test that has no table yet. `defineRules` gives it one; its members are not for callers.
 *
 * Its parameters only hand the record's type from `defineRules` to the call that makes the test.
 */
export interface TestDefinition<_Row = AnyRecord, _PredicateRow = _Row> {
  readonly config: TestConfig;
  build(table: string): BuiltTest;
}

export function defineTest(config: TestConfig, build: (table: string) => BuiltTest): TestDefinition {
  return { config, build };
}

/** An overload that no call matches. */
export type CheckedLast = <_>(this: never) => () => void;

/**
 * Has the compiler check calls of `makeTest` once it has inferred the record's type from the `schema` beside them. It
 * puts off a call in that way only if some generic overload returns a function.
 */
export function checkedLast<MakeTest>(makeTest: MakeTest): CheckedLast & MakeTest {
  return makeTest as CheckedLast & MakeTest;
}

interface Requirement {
  readonly what: string;
  holds(value: unknown): boolean;
}

const TEXT: Requirement = { what: 'a string', holds: (value) => typeof value === 'string' };

function oneOf(...choices: unknown[]): Requirement {
  return { what: choices.join(' or '), holds: (value) => choices.includes(value) };
}

/** Checked at run time, since plain JavaScript has no compiler and a mistyped key would silently change a verdict. */
const REQUIREMENTS: Readonly<Record<keyof TestConfig, Requirement>> = {
  name: TEXT,
  severity: oneOf('error', 'warn'),
  warnIf: TEXT,
  errorIf: TEXT,
  failCalc: TEXT,
  limit: { what: 'a whole number, 0 or more', holds: (value) => Number.isSafeInteger(value) && Number(value) >= 0 },
  where: TEXT,
  tags: { what: 'a list of strings', holds: (value) => Array.isArray(value) && value.every(TEXT.holds) },
  storeFailuresAs: oneOf('table', 'view', 'ephemeral'),
  score: { what: 'a 32-bit integer', holds: (value) => value === (Number(value) | 0) },
  explanation: TEXT,
  nullFails: oneOf(true, false),
};

export function buildTest(definition: TestDefinition, table: string): Test {
  if (typeof definition?.build !== 'function') throw new TestError("it is not a test, such as notNull('email')");
  const { config } = definition;
  for (const [key, value] of Object.entries(config)) {
    if (!Object.hasOwn(REQUIREMENTS, key)) throw unknownName('option', key, Object.keys(REQUIREMENTS));
    const { what, holds } = REQUIREMENTS[key as keyof TestConfig];
    if (value !== undefined && !holds(value)) throw new TestError(`${key} must be ${what}, not ${String(value)}`);
  }
  const { name, alias, rule, shape } = definition.build(table);
  refuseDeepSubjects(shape);
  refuseDeepThresholds(config);
  const where = config.where === undefined ? undefined : parseArgument(config.where, 'where');
  // Rules in code are checked where they are written.
  for (const part of partsOf(shape, where))
    if ('written' in part && 'reason' in part) throw new TestError(String(part.reason));
  return {
    name: config.name ?? name,
    alias: config.name ?? alias,
    rule,
    table,
    shape,
    severity: config.severity ?? DEFAULT_THRESHOLDS.severity,
    warnIf: config.warnIf ?? DEFAULT_THRESHOLDS.warnIf,
    errorIf: config.errorIf ?? DEFAULT_THRESHOLDS.errorIf,
    failCalc: config.failCalc ?? defaultFailCalc(shape) ?? DEFAULT_THRESHOLDS.failCalc,
    limit: config.limit,
    where,
    tags: config.tags ?? [],
    storeAs: config.storeFailuresAs,
    score: config.score,
    explanation: config.explanation,
    nullFails: config.nullFails,
  };
}

export function unknownName(kind: string, name: string, known: readonly string[]): TestError {
  const suggestion = nearest(name, known);
  return new TestError(`there is no ${kind} '${name}'.${suggestion ? ` Did you mean '${suggestion}'?` : ''}`);
}
