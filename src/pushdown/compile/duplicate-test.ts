import { INTEGER } from '../../data/data-type.js';
import type { DuplicateShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { anyFault, sqlOf } from '../../sql/operand.js';
import { phrase, sentence } from './cells.js';
import type { CompiledTest, RecordTest, ResultRows } from './compiled-test.js';
import { recordInvalidRow } from './record-row.js';
import type { Compilation, SourceTable } from './source-table.js';
import {
  allOf,
  evaluatedBy,
  faultsWithin,
  noFault,
  onlyWithin,
  orFaulty,
  recordFilterOf,
  termOf,
  whereClause,
} from './term.js';

/** @param prefix Starts the names that the test adds to its table's scan. */
export function duplicateTest(
  shape: DuplicateShape,
  test: Test,
  table: SourceTable,
  compilation: Compilation,
  prefix: string,
): CompiledTest {
  const { dialect } = compilation;
  const terms = shape.keys.map(({ name, expr }, index) => {
    return { ...termOf(expr, table, compilation), name, alias: `${prefix}_key_${index}` };
  });
  const filter = recordFilterOf([test.where, shape.filter], table, compilation);
  const keys = terms.map((term) => onlyWithin(filter.sql, term));
  const faults = faultsWithin(filter, keys);
  const counted = allOf([filter.sql, ...noFault(keys.flatMap((key) => key.faults))]);
  const present = shape.nulls === 'ignored' ? keys.map(({ sql }) => `${sql} IS NOT NULL`) : [];

  const aliases = keys.map(({ alias }) => alias);
  const keyed = (values: readonly string[]): string =>
    `SELECT ${values.map((sql, place) => `${sql} AS ${aliases[place]}`).join(', ')}`;
  const repeated = (values: readonly string[], figure: string): string =>
    `SELECT ${aliases.join(', ')}, ${figure} FROM (${keyed(values)} FROM ${table.records}${whereClause(allOf([counted, ...present]))}) AS rowgate_keys GROUP BY ${aliases.join(', ')} HAVING COUNT(*) > 1`;
  const joined = keys.map(({ sql, type }) => {
    const mayBeMissed = shape.nulls === 'equal' || type.kind === 'float' || type.kind === 'untyped';
    return (mayBeMissed && dialect.joinKey?.(sql, type)) || sql;
  });
  const matches = joined.map((sql, place) =>
    shape.nulls === 'equal' ? dialect.joinsNullSafely(sql, aliases[place]!) : `${sql} = ${aliases[place]}`,
  );
  const total = `${prefix}_repeated`;

  const phrases = terms.flatMap((key, index) => [...(index > 0 ? [' with '] : []), ...phrase(key, compilation)]);
  const explanation = sentence(
    [...phrases, ` is on more than one ${table.unnested?.level ? 'element' : 'record'}.`],
    compilation,
  );
  const inputs = keys.flatMap(({ columns }) => columns);
  const { invalidRow, reads } = recordInvalidRow(test, { inputs, explanation, faults }, table, compilation);

  // A record whose key can't be computed is a result row of its own.
  const faulty = faults.length > 0 ? anyFault(faults) : undefined;
  const records: RecordTest = {
    join: {
      sql: `LEFT JOIN (${repeated(joined, `COUNT(*) OVER () AS ${total}`)}) AS ${prefix} ON ${matches.join(' AND ')}`,
      columns: [total],
    },
    fails: orFaulty(allOf([counted, `${total} IS NOT NULL`])!, faults),
    reads: [...reads, ...filter.columns],
    countResults: () => `COALESCE(MAX(${total}), 0)${faulty ? ` + COUNT(CASE WHEN ${faulty} THEN 1 END)` : ''}`,
  };
  const faultyRows = faulty ? ` UNION ALL ${keyed(sqlOf(keys))}, 1 FROM ${table.records} WHERE ${faulty}` : '';
  const results: ResultRows = {
    columns: [
      ...keys.map(({ name, alias, type, masked }) => ({ name, sql: alias, type, masked })),
      { name: shape.count.name, sql: 'rowgate_records', type: INTEGER, hidden: !shape.count.stored },
    ],
    from: `FROM (${repeated(sqlOf(keys), 'COUNT(*) AS rowgate_records')}${faultyRows}) AS ${prefix}`,
    order: aliases,
  };
  return { test, table, results, invalidRow, scan: { ...evaluatedBy(filter), records } };
}
