import type { AggregateShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { bindConditionInTable, bindInTable } from '../../sql/bind-in-table.js';
import { isTrue } from '../../sql/operand.js';
import { orRaise, renderOperand } from '../../sql/render-expression.js';
import { renderAsText } from '../../sql/render-value.js';
import {
  attributesOf,
  findCell,
  ownExplanation,
  quoted,
  recordIdOf,
  resultCells,
  resultKey,
  sentence,
  shown,
  textOrNull,
  unlessFaulty,
} from './cells.js';
import type { CompiledTest, ResultColumn } from './compiled-test.js';
import type { Compilation, SourceTable } from './source-table.js';
import { evaluatedBy, orFaulty, recordFilterOf, termOf, whereClause } from './term.js';

export function aggregateTest(
  shape: AggregateShape,
  test: Test,
  table: SourceTable,
  compilation: Compilation,
): CompiledTest {
  const { dialect, clock } = compilation;
  const terms = [...shape.groupBy, ...shape.measures].map(({ name, expr }) => ({
    ...termOf(expr, table, compilation),
    name,
  }));
  const filter = recordFilterOf([test.where, shape.filter], table, compilation);
  // An aggregate over only some of the records would mislead, so a record that can't be computed stops the test.
  const where = filter.sql && orRaise({ sql: filter.sql, faults: filter.faults }, compilation);
  const items = terms.map((term) => `${orRaise(term, compilation)} AS ${dialect.quote(term.name)}`);
  const grouping = shape.groupBy.length > 0 ? ` GROUP BY ${shape.groupBy.map((_, index) => index + 1).join(', ')}` : '';
  const groups = `SELECT ${items.join(', ')} FROM ${table.records}${whereClause(where)}${grouping}`;

  const cells = resultCells(terms, compilation);
  const [keys, measures] = [cells.slice(0, shape.groupBy.length), cells.slice(shape.groupBy.length)];
  const records = `(${groups}) AS rowgate_groups`;
  const scope = { table: "the test's measures", columns: measures, open: false, clock };
  const figures = { scope, liveClock: true, records, recipient: table.recipient };
  const check = renderOperand(bindConditionInTable(shape.check, figures), compilation);
  const fails = orFaulty(`(NOT ${test.nullFails ? isTrue(check.sql) : check.sql})`, check.faults);
  const scaffolding = (shape.scaffolding ?? []).map(({ name, expr }): ResultColumn => {
    return { ...renderOperand(bindInTable(expr, figures), compilation), name, hidden: true };
  });

  const measure = measures[0]!;
  const usual = sentence(
    [
      `${measure.name} `,
      { sql: quoted(measure, compilation) },
      ...keys.flatMap((key, index) => [
        ` ${index === 0 ? 'where' : 'and'} ${key.name} is `,
        { sql: quoted(key, compilation) },
      ]),
      ` ${shape.complaint}.`,
    ],
    compilation,
  );
  const explanation = ownExplanation(test, (name) => findCell(cells, name), compilation) ?? usual;
  const faults = measures.some(({ masked }) => masked) ? [] : check.faults;
  return {
    test,
    table,
    results: {
      columns: [...cells, ...scaffolding],
      from: `FROM ${records} WHERE ${fails}`,
      order: keys.map(({ sql }) => sql),
    },
    invalidRow: {
      recordId: recordIdOf(resultKey(keys, table, dialect), compilation),
      attribute: textOrNull(shape.subject && termOf(shape.subject, table, compilation).attribute, compilation),
      value: renderAsText(shown(measure), compilation),
      explanation: unlessFaulty(explanation, faults, "The test can't be computed from the values: ", compilation),
      attributes: attributesOf([...keys, ...measures.slice(1)], compilation),
    },
    scan: evaluatedBy(filter),
  };
}
