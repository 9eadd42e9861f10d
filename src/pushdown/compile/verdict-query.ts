import { FLOAT } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import type { Test } from '../../rules/suite.js';
import { cast, type SqlTarget } from '../../sql/operand.js';
import { renderExpression } from '../../sql/render-expression.js';
import { readThresholds } from '../../verdict/decide.js';
import type { Threshold } from '../../verdict/threshold.js';
import { textOrNull } from './cells.js';
import type { CompiledTest } from './compiled-test.js';
import { figureOf, fromJudgedRows } from './result-rows.js';
import type { Compilation } from './source-table.js';
import { byTest, crossJoinTests, scansOf } from './table-scan.js';

const COUNT = { kind: 'integer', bits: 64 } as const;

export interface Uncompiled {
  readonly test: Test;
  readonly message: string;
}

/** Throws the `TestError` that `verdictQuery` would meet for this test. */
export function checkJudgeable(compiled: CompiledTest, compilation: Compilation): void {
  figureOf(compiled, compilation);
  const shares = Object.values(readThresholds(compiled.test)).find((threshold) => threshold?.isPercentage);
  if (shares && !compiled.scan?.records) {
    throw new TestError(`${shares.key} "${shares.text}" is a share of records, but this test is about a whole table.`);
  }
}

/** One row for each test, with the summary's columns. */
export function verdictQuery(
  tests: readonly CompiledTest[],
  broken: readonly Uncompiled[],
  warnError: boolean,
  compilation: Compilation,
): string {
  const { dialect } = compilation;
  const none = cast('NULL', COUNT, compilation);
  const select = (
    named: readonly Test[],
    figures: readonly string[],
    failed: string,
    evaluated: string,
    message?: string,
  ): string =>
    [
      `SELECT ${byTest(named.map(({ name }) => dialect.text(name)))} AS test_name`,
      `${byTest(named.map(({ table }) => textOrNull(table, compilation)))} AS table_name`,
      `${cast(byTest(figures), FLOAT, compilation)} AS failures`,
      `${failed} AS failed_records`,
      `${evaluated} AS evaluated_records`,
      `${textOrNull(message, compilation)} AS message`,
    ].join(',\n  ');
  const judged = (named: readonly Test[], figures: string): string =>
    `SELECT test_name, table_name, ${byTest(named.map((test) => statusOf(test, warnError, compilation)))} AS status,\n  failures, failed_records, evaluated_records, message\nFROM (${figures}) AS rowgate_figures`;

  const scanned = scansOf(
    tests.filter(({ scan }) => scan),
    dialect,
  ).map((scan) => {
    const named = scan.tests.map(({ test }) => test);
    const counts = scan.tests.map((test) => scan.countsOf(test));
    const figures = scan.tests.map((test, index) => figureSql(test, counts[index]!.results, compilation));
    const [failed, evaluated] = [counts.map((each) => each.failed ?? none), counts.map((each) => each.evaluated!)];
    const from = `FROM (${scan.counts()}) AS rowgate_counts\n${crossJoinTests(named.length, dialect)}`;
    return judged(named, `${select(named, figures, byTest(failed), byTest(evaluated))}, rowgate_test\n${from}`);
  });
  const alone = tests
    .filter(({ scan }) => !scan)
    .map((each) => judged([each.test], select([each.test], [figureSql(each, undefined, compilation)], none, none)));
  const errors = broken.map(({ test, message }) => {
    return `SELECT test_name, table_name, 'error' AS status, failures, failed_records, evaluated_records, message\nFROM (${select([test], [none], none, none, message)}) AS rowgate_figures`;
  });
  return `${[...scanned, ...alone, ...errors].join('\nUNION ALL\n')}\nORDER BY test_name`;
}

/** NULL where there is no figure although rows failed. */
function figureSql(compiled: CompiledTest, resultCount: string | undefined, compilation: Compilation): string {
  const { sql, isCount, needsSingleRow } = figureOf(compiled, compilation);
  const { limit } = compiled.test;
  if (isCount && resultCount) return limit === undefined ? resultCount : `LEAST(${resultCount}, ${limit})`;
  const figure = `CASE WHEN COUNT(*) = 0 THEN COALESCE(${sql}, 0) ${needsSingleRow ? 'WHEN COUNT(*) = 1 THEN' : 'ELSE'} ${sql} END`;
  return `(SELECT ${isCount ? sql : figure} ${fromJudgedRows(compiled, compilation.dialect)})`;
}

function statusOf(test: Test, warnError: boolean, target: SqlTarget): string {
  const { errorIf, warnIf } = readThresholds(test);
  const arm = (threshold: Threshold | undefined, status: string): string => {
    if (!threshold) return '';
    const columns: Record<string, string> = {
      failures: threshold.isPercentage ? 'failed_records' : 'failures',
      evaluated_records: 'GREATEST(evaluated_records, 1)',
    };
    const holds = renderExpression(threshold.condition, {
      ...target,
      dialect: { ...target.dialect, quote: (name) => columns[name]! },
    });
    return `WHEN ${holds} IS NULL THEN 'error' WHEN ${holds} THEN '${status}' `;
  };
  const noFigure = `WHEN failures IS NULL OR ${target.dialect.isNaN('failures')} THEN 'error' `;
  return `CASE ${noFigure}${arm(errorIf, 'fail')}${arm(warnIf, warnError ? 'fail' : 'warn')}ELSE 'pass' END`;
}
