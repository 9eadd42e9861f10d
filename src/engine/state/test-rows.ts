import type { ColumnBatch, ColumnData, DictionaryData, NumberData } from '../../data/column-batch.js';
import { matchColumn } from '../../data/column-names.js';
import type { InvalidRow, InvalidRows, RunIdentity, Sample } from '../../data/invalid-row.js';
import { columnLetters } from '../../data/sheet.js';
import type { Test } from '../../rules/suite.js';
import type { BatchPlace } from '../checks/check.js';
import type { Evidence, Failures } from '../evidence/failures.js';
import { evidenceAt, failuresOf } from '../evidence/failures.js';
import type { TestState } from './test-state.js';

/** Where some failures lie. Those about a table as a whole have only its path, and no `firstIndex`. */
type Place = Pick<BatchPlace, 'firstRecord' | 'firstLine' | 'sheet'> & {
  readonly path: string | null;
  readonly firstIndex?: number;
};

type Describe = (test: Test) => string | number | null;

/** The columns that are the same for every row of a test. */
const TEST_COLUMNS: readonly Describe[] = [
  ({ name }) => name,
  ({ score }) => score ?? null,
  ({ table }) => table,
  ({ severity }) => severity,
];

/** The values of `TEST_COLUMNS`, cached by a table's list of tests, which is the same for each of its batches. */
const dictionaries = new WeakMap<object, DictionaryData['values'][]>();

/** Failures with all that the export says of them. A row becomes an object only when it is asked for as one. */
export class TestRows implements InvalidRows {
  readonly length: number;

  /** @param tests By the check that each failure names. */
  constructor(
    readonly failures: Failures,
    readonly tests: readonly (TestState | undefined)[],
    readonly place: Place,
    private readonly identity: RunIdentity,
  ) {
    this.length = failures.length;
  }

  at(index: number, evidence = evidenceAt(this.failures, index)!): InvalidRow {
    const { identity, place, failures } = this;
    const { test } = this.tests[failures.checks[index]!]!;
    const line = failures.lines[index]!;
    return {
      TABLE_PATH: place.path,
      PROCESSING_TIME: identity.startedAt,
      PROCESSING_ID: identity.processingId,
      CONFIGURATION_ID: identity.configurationId,
      RECORD_ID: evidence.recordId,
      RULE_NAME: test.name,
      ATTRIBUTE: evidence.attribute,
      INVALID_VALUE: evidence.value,
      SCORE: test.score ?? null,
      EXPLANATION: evidence.explanation,
      ADDITIONAL_ATTRIBUTES: evidence.attributes,
      TABLE_NAME: test.table,
      SEVERITY: test.severity,
      RECORD_NUMBER: place.firstIndex === undefined ? null : place.firstRecord + failures.rows[index]!,
      LINE_NUMBER: line < 0 ? null : place.firstLine + line,
    };
  }

  /** The row, with its cell if it is in a workbook. */
  sampleAt(index: number, evidence?: Evidence): Sample {
    const row = this.at(index, evidence);
    const { sheet } = this.place;
    if (sheet === undefined || row.LINE_NUMBER === null) return row;
    const [column] = row.ATTRIBUTE === null ? [] : matchColumn(row.ATTRIBUTE, sheet.columns);
    const cell = column === undefined ? null : columnLetters(sheet.margin + column) + row.LINE_NUMBER;
    return { ...row, sheet: sheet.name, cell };
  }

  columns(): ColumnBatch | undefined {
    const { identity, place, failures, tests, length } = this;
    const { evidence } = failures;
    if (!('explanation' in evidence)) return undefined;
    const same = (value: string | number | null): ColumnData => ({ kind: 'dictionary', values: [value] });
    if (!dictionaries.has(tests))
      dictionaries.set(
        tests,
        TEST_COLUMNS.map((describe) => tests.map((each) => (each ? describe(each.test) : null))),
      );
    const [rule, score, table, severity] = dictionaries
      .get(tests)!
      .map((values): ColumnData => ({ kind: 'dictionary', values, picks: failures.checks as Int32Array }));
    const columns = [
      ...[place.path, identity.startedAt.getTime(), identity.processingId, identity.configurationId].map(same),
      ...[
        evidence.recordId,
        rule!,
        evidence.attribute,
        evidence.value,
        score!,
        evidence.explanation,
        evidence.attributes,
      ],
      ...[
        table!,
        severity!,
        numbersFrom(place.firstRecord, failures.rows),
        numbersFrom(place.firstLine, failures.lines),
      ],
    ];
    return { length, columns };
  }
}

function numbersFrom(first: number, offsets: ArrayLike<number>): NumberData {
  const values = new Float64Array(offsets.length);
  for (let index = 0; index < values.length; index++)
    values[index] = offsets[index]! < 0 ? Number.NaN : first + offsets[index]!;
  return { kind: 'number', values };
}

/**
 * Makes the rows for failures of a table as a whole, and adds them to the test's samples and baseline. They mark no
 * record.
 */
export function rowsAboutTable(
  test: TestState,
  evidence: readonly Evidence[],
  path: string | null,
  identity: RunIdentity,
): TestRows {
  const failures = failuresOf(evidence.map((each) => ({ check: 0, row: 0, line: -1, evidence: each })));
  const rows = new TestRows(failures, test.alone, { path, firstRecord: 0, firstLine: 0 }, identity);
  for (let index = 0; index < rows.length && test.wantsRows; index++) test.see(rows.at(index), evidence[index]!);
  return rows;
}
