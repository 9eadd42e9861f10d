import type { Samples, Summary, TestResult } from '../verdict/summary.js';
import { baselineFigures, detailLines, figures, thresholds } from './result-text.js';
import { clipped, counted, printable, spelledOut, withoutCommands } from './terminal-text.js';
import { tableSize, totals } from './text-summary.js';

/** In characters. The limits below leave room for at least the first test, whatever the names and values. */
const LONGEST_SUMMARY = 12_000;
const MOST_TESTS = 50;
const MOST_TABLES = 10;
const MOST_NOTICES = 5;
const MOST_LINES = 8;
const LONGEST_LINE = 300;
const LONGEST_NAME = 150;
/** For the sentence about the tests that are left out. */
const RESERVED = 100;
const LISTED: readonly TestResult['status'][] = ['error', 'fail', 'warn', 'skipped'];
const GAP = '\n\n';

/**
 * The summary for a pull request or a chat message. It has no table, which chat can't draw. Every text of a user's is
 * code, in which nothing is markup, a link or a mention.
 */
export function markdownSummary(summary: Summary, samples: Samples): string {
  const { status, results, tables, notices } = summary;
  const sizes = tables.map((table) => `- ${code(table.name)}: ${tableSize(table)}`);
  const opening = [
    `### rowgate: ${status.toUpperCase()}`,
    totals(results),
    atMost(MOST_TABLES, sizes, (more) => `- and ${counted(more, 'more table')}`).join('\n'),
  ];
  const notes = atMost(MOST_NOTICES, notices, (more) => `and ${counted(more, 'more note')}`);
  const closing = notes.length === 0 ? [] : ['**Notes**', block(notes)];
  // Tests on tables that were not given are only counted.
  const tests = results
    .map((result, place) => ({ result, rows: samples[place] ?? [] }))
    .filter(({ result }) => result.status !== 'pass' && (result.status !== 'skipped' || result.message !== null))
    .sort((a, b) => LISTED.indexOf(a.result.status) - LISTED.indexOf(b.result.status));

  let room = LONGEST_SUMMARY - RESERVED - [...opening, ...closing].join(GAP).length;
  const fits = (text: string): boolean => {
    room -= text.length + GAP.length;
    return room >= 0;
  };
  // Which tests failed matters more than their rows, so the headings get the room first.
  const headings = tests
    .slice(0, MOST_TESTS)
    .map(({ result }) => headingOf(result))
    .filter(fits);
  const listed = headings.flatMap((heading, place) => {
    const lines = detailLines(tests[place]!.result, tests[place]!.rows);
    const details = block(atMost(MOST_LINES, lines, () => '…'));
    return lines.length > 0 && fits(details) ? [heading, details] : [heading];
  });
  const leftOut = tests.length - headings.length;
  const rest = leftOut === 0 ? '' : `And ${counted(leftOut, 'more test')} that did not pass.`;
  // The blank line at the end keeps one window's summary apart from the next.
  return [...opening, ...listed, rest, ...closing].filter(Boolean).join(GAP) + GAP;
}

function headingOf(result: TestResult): string {
  const limits = thresholds(result);
  const facts = [code(result.name), figures(result), baselineFigures(result), limits && code(limits)];
  return `**${result.status.toUpperCase()}** ${facts.filter(Boolean).join(' · ')}`;
}

function atMost(most: number, lines: readonly string[], sayMore: (more: number) => string): readonly string[] {
  return lines.length <= most ? lines : [...lines.slice(0, most), sayMore(lines.length - most)];
}

function code(text: string): string {
  return `\`${clipped(inert(text), LONGEST_NAME) || ' '}\``;
}

function block(lines: readonly string[]): string {
  return ['```', ...lines.map((line) => clipped(inert(line), LONGEST_LINE)), '```'].join('\n');
}

/**
 * A backtick could end the code, and chat does not know Markdown's longer fences. Slack reads `<!channel>`, `<@user>`,
 * `<#channel>` and `<https://…>` even within code. The summary may also pass through a workflow's log.
 */
function inert(text: string): string {
  return withoutCommands(printable(text)).replaceAll(/`|<(?=[!@#]|[a-z]+:)/gi, spelledOut);
}
