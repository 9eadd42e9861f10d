import type { InvalidRow } from '../data/invalid-row.js';
import type { Samples, Summary, TestResult } from '../verdict/summary.js';
import { detailLines, verdictLine } from './result-text.js';
import { printable } from './terminal-text.js';

/** Names the run, and the suite of the tests that read no table. */
const RUN_NAME = 'rowgate';
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

interface TestCase {
  readonly result: TestResult;
  readonly samples: readonly InvalidRow[];
}

/** One suite for each table. It keeps to junit-10.xsd, the schema of Jenkins's xUnit plugin. */
export function junitText({ results, notices }: Summary, samples: Samples): string {
  const suites = new Map<string, TestCase[]>();
  results.forEach((result, index) => {
    const name = result.table ?? RUN_NAME;
    if (!suites.has(name)) suites.set(name, []);
    suites.get(name)!.push({ result, samples: samples[index] ?? [] });
  });
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: RUN_NAME, ...totals(results) })}>`,
    // The schema allows free text only in a suite, so the notices go in the first one.
    ...[...suites].flatMap(([name, cases], index) => suiteLines(name, cases, index === 0 ? notices : [])),
    '</testsuites>',
  ];
  return `${lines.join('\n')}\n`;
}

function suiteLines(name: string, cases: readonly TestCase[], notices: readonly string[]): string[] {
  const results = cases.map(({ result }) => result);
  const uses = new Map<string, number>();
  return [
    `  <testsuite${attributes({ name, ...totals(results), skipped: countOf('skipped', results), time: 0 })}>`,
    ...cases.flatMap((testCase) => {
      // GitLab shows only one of the cases that share a name, and that may be the one that passed.
      const own = testCase.result.name;
      const use = (uses.get(own) ?? 0) + 1;
      uses.set(own, use);
      const opening = `    <testcase${attributes({ classname: name, name: use > 1 ? `${own} (${use})` : own, time: 0 })}`;
      const outcome = outcomeOf(testCase);
      return outcome === undefined ? [`${opening}/>`] : [`${opening}>`, `      ${outcome}`, '    </testcase>'];
    }),
    ...(notices.length > 0 ? [`    ${element('system-err', {}, notices)}`] : []),
    '  </testsuite>',
  ];
}

function outcomeOf({ result, samples }: TestCase): string | undefined {
  const { status, message } = result;
  const heading = verdictLine(result);
  const details = detailLines(result, samples);
  switch (status) {
    case 'pass':
      return undefined;
    case 'warn':
      return element('system-out', {}, [`WARN ${heading}`, ...details]);
    case 'fail':
      return element('failure', { type: status, message: heading }, [heading, ...details]);
    case 'error':
      return element('error', { type: status, message: details[0] ?? '' }, details);
    case 'skipped':
      return element('skipped', { message: message ?? 'Its table was not among the inputs.' }, []);
  }
}

function totals(results: readonly TestResult[]): Record<string, number> {
  return { tests: results.length, failures: countOf('fail', results), errors: countOf('error', results) };
}

function countOf(status: TestResult['status'], results: readonly TestResult[]): number {
  return results.filter((result) => result.status === status).length;
}

function element(name: string, values: Record<string, string>, lines: readonly string[]): string {
  return `<${name}${attributes(values)}>${lines.map(xmlText).join('\n')}</${name}>`;
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${xmlText(String(value))}"`)
    .join('');
}

/**
 * XML can't hold control characters, lone surrogates, U+FFFE or U+FFFF even as references, so they are written as
 * escapes.
 */
function xmlText(text: string): string {
  return printable(text).replaceAll(
    /[&<>"\p{Cs}\ufffe\uffff]/gu,
    (character) => ENTITIES[character] ?? `\\u${character.charCodeAt(0).toString(16)}`,
  );
}
