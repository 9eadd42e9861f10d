import type { Sample } from '../data/invalid-row.js';
import { describeLine } from '../data/sheet.js';
import { DEFAULT_THRESHOLDS } from '../rules/suite.js';
import type { BaselineCounts, TestResult } from '../verdict/summary.js';
import { clipped, counted, grouped, printable } from './terminal-text.js';

const LONGEST_DETAIL = 100;
const THRESHOLD_MET = /^(?:Got \S+ results?|\d+ of \d+ records failed), configured to (fail|warn) if /;
const WARNINGS_FAIL = ', and warnings count as failures';

type Dim = (text: string) => string;

/** "2 failures on 5 records of 1,000", or nothing. */
export function figures({ failures, failed_records: records, evaluated_records: evaluated }: TestResult): string {
  if (failures === null || (failures === 0 && !records)) return '';
  // A fraction or a negative number comes from a custom fail_calc, and is not a count.
  if (!Number.isInteger(failures) || failures < 0)
    return `figure ${grouped(failures)}${records === null ? '' : ` from ${counted(records, 'failing record')}`}`;
  const both = records === null || records === failures ? '' : ` on ${counted(records, 'record')}`;
  return `${counted(failures, 'failure')}${both}${records === null || evaluated === null ? '' : ` of ${grouped(evaluated)}`}`;
}

/** "4 known, 8 new, 8 fixed", or nothing. */
export function baselineFigures({ known = 0, new: fresh = 0, fixed = 0 }: Partial<BaselineCounts>): string {
  return known + fresh + fixed === 0 ? '' : `${grouped(known)} known, ${grouped(fresh)} new, ${grouped(fixed)} fixed`;
}

export function thresholds(result: TestResult): string {
  const { severity, status, warn_if: warnIf, error_if: errorIf } = result;
  if (status === 'error' || status === 'skipped') return '';
  // The baseline decided, and not the thresholds.
  if (result.known || result.new) return severity === 'warn' ? '(severity warn)' : '';
  const isDefault = warnIf === DEFAULT_THRESHOLDS.warnIf && errorIf === DEFAULT_THRESHOLDS.errorIf;
  if (isDefault && status === 'pass') return '';
  if (severity === 'warn') return printable(`(severity warn, warn_if ${warnIf})`);
  return printable(isDefault ? `(error_if ${errorIf})` : `(warn_if ${warnIf}, error_if ${errorIf})`);
}

/** A test's figures and thresholds, on one line. */
export function verdictLine(result: TestResult): string {
  return [figures(result), baselineFigures(result), thresholds(result)].filter(Boolean).join('  ');
}

/** What there is to say of a test beyond its figures and thresholds: its message, and its first few invalid rows. */
export function detailLines(result: TestResult, samples: readonly Sample[], dim: Dim = String): string[] {
  const { status, message, stored } = result;
  if (status === 'pass') return [];
  const shown = (status === 'warn' || status === 'fail' ? samples : []).flatMap((row, index) => {
    const label = result.new === undefined ? '' : index < result.new ? 'new    ' : dim('known  ');
    return message?.includes(row.EXPLANATION) ? [] : [label + sampleLine(row, dim)];
  });
  const more = shown.length > 0 ? (result.failed_records ?? 0) - shown.length : 0;
  const remark = remarkOf(result);
  return [
    ...(remark === '' ? [] : remark.split('\n').map(printable)),
    ...shown,
    ...(more > 0 ? [dim(`and ${grouped(more)} more`)] : []),
    ...(stored ? [dim(`stored in ${printable(stored.path ?? `${stored.schema}.${stored.table}`)}`)] : []),
  ];
}

/** The message, without the sentence that only repeats the figure and the threshold. */
export function remarkOf({ message, warn_if: warnIf, error_if: errorIf }: TestResult): string {
  const met = THRESHOLD_MET.exec(message ?? '');
  if (message === null || met === null) return message ?? '';
  const rest = message.slice(met[0].length + (met[1] === 'fail' ? errorIf : warnIf).length);
  return rest.startsWith(WARNINGS_FAIL)
    ? `Warnings count as failures.${rest.slice(WARNINGS_FAIL.length)}`
    : rest.trim();
}

/** "line 7", "record 7", or a workbook's sheet and cell. Undefined for a row about a whole table. */
export function placeOf({ LINE_NUMBER: line, RECORD_NUMBER: record, sheet, cell }: Sample): string | undefined {
  if (cell) return `sheet ${JSON.stringify(sheet)} cell ${cell}`;
  if (line !== null) return describeLine(line, sheet === undefined ? undefined : { name: sheet });
  return record === null ? undefined : `record ${record}`;
}

function sampleLine(row: Sample, dim: Dim): string {
  const { TABLE_PATH: path, RECORD_NUMBER: record, RECORD_ID: key } = row;
  const place = placeOf(row);
  const where = [place && `${path} ${place}`, key === null ? undefined : `key ${clipped(key, LONGEST_DETAIL)}`]
    .filter(Boolean)
    .join(', ');
  const value = row.ATTRIBUTE === null ? row.INVALID_VALUE : `${row.ATTRIBUTE} = ${row.INVALID_VALUE ?? 'NULL'}`;
  // A row about a whole table, or a malformed one, has its figures outside the explanation.
  const extras = record !== null && row.ATTRIBUTE !== null ? [] : [value, row.ADDITIONAL_ATTRIBUTES];
  const detail = extras
    .flatMap((text) => (text === null ? [] : [` ${printable(clipped(text, LONGEST_DETAIL))}`]))
    .join('');
  return `${where ? dim(`${printable(where)}: `) : ''}${printable(row.EXPLANATION)}${detail && dim(detail)}`;
}
