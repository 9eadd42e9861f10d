import picocolors from 'picocolors';
import type { InvalidRow } from '../data/invalid-row.js';
import type { Samples, Summary, TableSummary, TestResult } from '../verdict/summary.js';
import { baselineFigures, detailLines, figures, thresholds } from './result-text.js';
import { counted, grouped, printable, withoutCommands } from './terminal-text.js';

type Colors = ReturnType<typeof picocolors.createColors>;

const COLORS = { pass: 'green', warn: 'yellow', fail: 'red', error: 'magenta', skipped: 'dim' } as const;
export const WORDS = {
  pass: 'passed',
  warn: 'warned',
  fail: 'failed',
  error: 'could not run',
  skipped: 'skipped',
} as const;
export const INDENT = ' '.repeat(7);

export function textSummary(summary: Summary, samples: Samples, color: boolean): string {
  const colors = picocolors.createColors(color);
  // Tests on tables that were not given are only counted.
  const listed = summary.results.flatMap((result, index, results) => {
    if (result.status === 'skipped' && result.message === null) return [];
    const lines = resultLines(result, samples[index] ?? [], colors);
    const next = results[index + 1];
    // Tests that are skipped for one reason, as monitors are while they learn, give it once.
    return result.status === 'skipped' && next?.status === 'skipped' && next.message === result.message
      ? lines[0]!
      : lines;
  });
  const tables = summary.tables.map((table) => `${printable(table.name)}: ${tableSize(table)}`);
  const verdict = colors.bold(colors[COLORS[summary.status]](summary.status.toUpperCase()));
  const sections = [
    listed,
    summary.notices.map((notice) => `${colors.cyan('note')}   ${printable(notice)}`),
    [...tables, `${verdict}: ${totals(summary.results)}`],
  ];
  const paragraphs = sections.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
  return withoutCommands(`${paragraphs.join('\n\n')}\n`);
}

/** "1,000 records, 12 invalid" */
export function tableSize({ records, invalid_records: invalid }: TableSummary): string {
  return `${counted(records, 'record')}${invalid === null ? '' : `, ${grouped(invalid)} invalid`}`;
}

/** "7 passed, 2 failed" */
export function totals(results: readonly TestResult[]): string {
  return Object.entries(WORDS)
    .flatMap(([status, word]) => {
      const count = results.filter((result) => result.status === status).length;
      return count === 0 ? [] : [`${count} ${word}`];
    })
    .join(', ');
}

export function statusLabel(status: TestResult['status'], colors: Colors): string {
  return colors[COLORS[status]]((status === 'skipped' ? 'SKIP' : status.toUpperCase()).padEnd(INDENT.length));
}

function resultLines(result: TestResult, samples: readonly InvalidRow[], colors: Colors): string[] {
  const { status, name } = result;
  const label = statusLabel(status, colors);
  const limits = thresholds(result);
  const heading = [label + printable(name), figures(result), baselineFigures(result), limits && colors.dim(limits)];
  return [heading.filter(Boolean).join('  '), ...detailLines(result, samples, colors.dim).map((line) => INDENT + line)];
}
