import picocolors from 'picocolors';
import type { InvalidRow } from '../data/invalid-row.js';
import { DEFAULT_THRESHOLDS } from '../rules/suite.js';
import type { Summary, TestResult } from '../verdict/summary.js';
import { counted, grouped, printable } from './terminal-text.js';

type Colors = ReturnType<typeof picocolors.createColors>;
type Samples = ReadonlyMap<string, readonly InvalidRow[]>;

const COLORS = { pass: 'green', warn: 'yellow', fail: 'red', error: 'magenta', skipped: 'dim' } as const;
const WORDS = { pass: 'passed', warn: 'warned', fail: 'failed', error: 'could not run', skipped: 'skipped' } as const;
const INDENT = ' '.repeat(7);
const LONGEST_DETAIL = 100;

export function textSummary(summary: Summary, samples: Samples, color: boolean): string {
  const colors = picocolors.createColors(color);
  // Tests on tables that were not given are only counted.
  const listed = summary.results.filter(({ status, message }) => status !== 'skipped' || message !== null);
  const tables = summary.tables.map(({ name, records, invalid_records: invalid }) => {
    return `${printable(name)}: ${counted(records, 'record')}${invalid === null ? '' : `, ${grouped(invalid)} invalid`}`;
  });
  const totals = Object.entries(WORDS).flatMap(([status, word]) => {
    const count = summary.results.filter((result) => result.status === status).length;
    return count === 0 ? [] : [`${count} ${word}`];
  });
  const sections = [
    listed.flatMap((result) => resultLines(result, samples.get(result.name) ?? [], colors)),
    summary.notices.map((notice) => `${colors.cyan('note')}   ${printable(notice)}`),
    [...tables, `${colors.bold(colors[COLORS[summary.status]](summary.status.toUpperCase()))}: ${totals.join(', ')}`],
  ];
  return `${sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function resultLines(result: TestResult, samples: readonly InvalidRow[], colors: Colors): string[] {
  const { status, name, message, stored } = result;
  const label = colors[COLORS[status]]((status === 'skipped' ? 'SKIP' : status.toUpperCase()).padEnd(INDENT.length));
  const heading = [label + printable(name), figures(result), colors.dim(thresholds(result))];
  const lines = [heading.filter((part) => part !== '' && part !== colors.dim('')).join('  ')];
  if (status === 'pass') return lines;
  const shown =
    status === 'warn' || status === 'fail' ? samples.filter((row) => !message?.includes(row.EXPLANATION)) : [];
  const more = shown.length > 0 ? (result.failed_records ?? 0) - shown.length : 0;
  const details = [
    ...(message?.split('\n') ?? []).map(printable),
    ...shown.map((row) => sampleLine(row, colors)),
    ...(more > 0 ? [colors.dim(`and ${grouped(more)} more`)] : []),
    ...(stored ? [colors.dim(`stored in ${printable(stored.path ?? `${stored.schema}.${stored.table}`)}`)] : []),
  ];
  return [...lines, ...details.map((line) => INDENT + line)];
}

function figures({ failures, failed_records: records, evaluated_records: evaluated }: TestResult): string {
  if (failures === null || (failures === 0 && !records)) return '';
  const both = records === null || records === failures ? '' : ` on ${counted(records, 'record')}`;
  return `${counted(failures, 'failure')}${both}${records === null || evaluated === null ? '' : ` of ${grouped(evaluated)}`}`;
}

function thresholds({ severity, status, warn_if: warnIf, error_if: errorIf }: TestResult): string {
  if (status === 'error' || status === 'skipped') return '';
  const isDefault = warnIf === DEFAULT_THRESHOLDS.warnIf && errorIf === DEFAULT_THRESHOLDS.errorIf;
  if (isDefault && status === 'pass') return '';
  if (severity === 'warn') return printable(`(severity warn, warn_if ${warnIf})`);
  return printable(isDefault ? `(error_if ${errorIf})` : `(warn_if ${warnIf}, error_if ${errorIf})`);
}

function sampleLine(row: InvalidRow, colors: Colors): string {
  const { TABLE_PATH: path, LINE_NUMBER: line, RECORD_NUMBER: record } = row;
  const place = line !== null ? `${path} line ${line}` : record !== null ? `${path} record ${record}` : undefined;
  const where = [place, row.RECORD_ID === null ? undefined : clipped(row.RECORD_ID)].filter(Boolean).join(', ');
  const value = row.ATTRIBUTE === null ? row.INVALID_VALUE : `${row.ATTRIBUTE} = ${row.INVALID_VALUE ?? 'NULL'}`;
  // A row about a whole table, or a malformed one, has its figures outside the explanation.
  const extras = record !== null && row.ATTRIBUTE !== null ? [] : [value, row.ADDITIONAL_ATTRIBUTES];
  const detail = extras.flatMap((text) => (text === null ? [] : [` ${printable(clipped(text))}`])).join('');
  return `${where ? colors.dim(`${printable(where)}: `) : ''}${printable(row.EXPLANATION)}${detail && colors.dim(detail)}`;
}

function clipped(text: string): string {
  return text.length > LONGEST_DETAIL ? `${text.slice(0, LONGEST_DETAIL)}…` : text;
}
