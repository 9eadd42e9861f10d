import { RowgateError } from '../../data/errors.js';
import type { InvalidRow } from '../../data/invalid-row.js';
import type { ReadingOptions } from '../../data/reading-options.js';
import { MalformedText } from '../../formats/objects/malformed-text.js';
import { type Suite, tableNamed } from '../../rules/suite.js';

/** One file or stream, as plain records came from it. */
export interface ReadPart {
  readonly path: string;
  readonly reading: ReadingOptions;
  /** What has been amiss so far. */
  notices(): readonly string[];
}

export interface RecordOrigin {
  readonly part: ReadPart;
  readonly record: number;
  readonly line: number | null;
  readonly malformed: MalformedText | undefined;
}

export type RecordPlace = Pick<InvalidRow, 'TABLE_PATH' | 'RECORD_NUMBER' | 'LINE_NUMBER'>;

const ORIGIN = Symbol('origin');

/**
 * Marks a record with where it was read. Comparing or printing it does not show the mark. That of a malformed record
 * is enumerable, so that `{ ...record }` can't pass for a record of NULLs.
 */
export function withOrigin(fields: object, part: ReadPart, record: number, line: number | null): object {
  const malformed = fields instanceof MalformedText ? fields : undefined;
  const value: RecordOrigin = { part, record, line, malformed };
  return Object.defineProperty(fields, ORIGIN, { value, enumerable: malformed !== undefined });
}

export function originOf(record: unknown): RecordOrigin | undefined {
  return (record as { [ORIGIN]?: RecordOrigin } | null | undefined)?.[ORIGIN];
}

export function placeOf({ part, record, line }: RecordOrigin): RecordPlace {
  return { TABLE_PATH: part.path, RECORD_NUMBER: record, LINE_NUMBER: line };
}

/** The reading options that act when a value is parsed. The others act when the input is cut into cells. */
const PARSING: readonly string[] = [
  'decimal',
  'thousands',
  'currency',
  'percent',
  'accounting',
  'dateFormat',
  'typedInput',
];

/** Records that were read without the table's `null_values`, say, would pass tests that the file fails. */
export function requireSameReading(
  part: ReadPart,
  { suite, table }: { readonly suite: Suite; readonly table: string },
): void {
  const wanted = tableNamed(suite, table).reading;
  for (const option of Object.keys({ ...wanted, ...part.reading }) as (keyof ReadingOptions)[]) {
    const [ruled, used] = [wanted[option], part.reading[option]];
    if (PARSING.includes(option)) {
      if (used === undefined || used === ruled) continue;
      throw new RowgateError(
        `${part.path} is checked as plain records, and '${option}' from readRecords does not reach those. Set it in the rules, or pipe readRecords straight into the operator.`,
      );
    }
    if (ruled !== undefined && used === undefined) {
      throw new RowgateError(
        `${part.path} was read without '${option}', which the rules set for ${table}. Give readRecords the option { rules }.`,
      );
    }
  }
}
