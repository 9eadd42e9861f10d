import { INTEGER } from '../../data/data-type.js';
import { TestError } from '../../data/errors.js';
import { WITHIN_NEEDS_ELEMENTS } from '../../rules/arguments.js';
import type { DuplicateShape } from '../../rules/shape.js';
import type { Test } from '../../rules/suite.js';
import { isTrue, sqlOf } from '../../sql/operand.js';
import { phrase, sentence } from './cells.js';
import type { CompiledTest } from './compiled-test.js';
import { keyOrder, recordInvalidRow } from './record-row.js';
import { aliasOf, type Compilation, numberedRecords, RECORD_NUMBER, type SourceTable } from './source-table.js';
import { allOf, evaluatedBy, faultsWithin, noFault, onlyWithin, orFaulty, recordFilterOf, termOf } from './term.js';

const COPIES = 'rowgate_copies';
const COPY = 'rowgate_copy';

/** Fails each element whose key is on another of the same record. A record has no key to join on, so a window counts them. */
export function withinRecordTest(
  shape: DuplicateShape,
  test: Test,
  elements: SourceTable,
  compilation: Compilation,
): CompiledTest {
  const terms = shape.keys.map(({ name, expr }) => ({ ...termOf(expr, elements, compilation), name }));
  const { unnested } = elements;
  if (!unnested?.level) throw new TestError(WITHIN_NEEDS_ELEMENTS);
  const filter = recordFilterOf([test.where, shape.filter], elements, compilation);
  const keys = terms.map((term) => onlyWithin(filter.sql, term));
  const faults = faultsWithin(filter, keys);
  const present = shape.nulls === 'ignored' ? keys.map(({ sql }) => `${sql} IS NOT NULL`) : [];
  const counted = isTrue(allOf([filter.sql, ...noFault(keys.flatMap((key) => key.faults)), ...present]) ?? 'TRUE');

  const alias = aliasOf(elements, compilation.dialect);
  const group = `OVER (PARTITION BY ${[RECORD_NUMBER, counted, ...sqlOf(keys)].join(', ')})`;
  const figures = `CASE WHEN ${counted} THEN COUNT(*) ${group} ELSE 1 END AS ${COPIES}, ROW_NUMBER() ${group} AS ${COPY}`;
  const over = (numbered: string): string => `(SELECT *, ${figures} FROM ${unnested.over(numbered)}) AS ${alias}`;
  const records = over(`(${numberedRecords(unnested.table)}) AS ${alias}`);
  const table = { ...elements, records, unnested: { ...unnested, over } };

  const phrases = terms.flatMap((key, index) => [...(index > 0 ? [' with '] : []), ...phrase(key, compilation)]);
  const explanation = sentence([...phrases, ' is on more than one element of its record.'], compilation);
  const inputs = keys.flatMap(({ columns }) => columns);
  const { invalidRow, reads } = recordInvalidRow(test, { inputs, explanation, faults }, table, compilation);
  // A result row stands for a repeated key, or for an element whose key can't be computed.
  const isResult = orFaulty(`(${COPIES} > 1 AND ${COPY} = 1)`, faults);
  return {
    test,
    table,
    results: {
      columns: [
        ...keys.map(({ name, sql, type, masked }) => ({ name, sql, type, masked })),
        { name: shape.count.name, sql: COPIES, type: INTEGER, hidden: !shape.count.stored },
      ],
      from: `FROM ${records} WHERE ${isResult}`,
      order: [...keyOrder(unnested.table, compilation), ...sqlOf(keys)],
    },
    invalidRow,
    scan: {
      ...evaluatedBy(filter),
      records: {
        fails: orFaulty(`${COPIES} > 1`, faults),
        reads: [...reads, ...filter.columns, COPIES, COPY],
        countResults: () => `COUNT(CASE WHEN ${isResult} THEN 1 END)`,
      },
    },
  };
}
