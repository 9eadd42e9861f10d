import { TestError } from '../../data/errors.js';
import { refuseDeepSubjects } from '../../rules/arguments/depth.js';
import { parseArgument } from '../../rules/arguments/expressions.js';
import { defaultFailCalc } from '../../rules/shape.js';
import { DEFAULT_THRESHOLDS, type Test } from '../../rules/suite.js';
import { refuseDeepThresholds } from '../../verdict/thresholds.js';
import { unknownName } from './dbt-test.js';
import type { TestConfig, TestDefinition } from './test-definition.js';

interface Demand {
  readonly what: string;
  holds(value: unknown): boolean;
}

const TEXT: Demand = { what: 'a string', holds: (value) => typeof value === 'string' };

function oneOf(...choices: unknown[]): Demand {
  return { what: choices.join(' or '), holds: (value) => choices.includes(value) };
}

/** Callers in plain JavaScript have no compiler, and a misspelt key would quietly change a verdict. */
const DEMANDS: Readonly<Record<keyof TestConfig, Demand>> = {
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
    if (!Object.hasOwn(DEMANDS, key)) throw unknownName('option', key, Object.keys(DEMANDS));
    const { what, holds } = DEMANDS[key as keyof TestConfig];
    if (value !== undefined && !holds(value)) throw new TestError(`${key} must be ${what}, not ${String(value)}`);
  }
  const { name, alias, rule, shape } = definition.build(table);
  refuseDeepSubjects(shape);
  refuseDeepThresholds(config);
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
    where: config.where === undefined ? undefined : parseArgument(config.where, 'where'),
    tags: config.tags ?? [],
    storeAs: config.storeFailuresAs,
    score: config.score,
    explanation: config.explanation,
    nullFails: config.nullFails,
  };
}
