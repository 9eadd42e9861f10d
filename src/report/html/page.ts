import { createHash } from 'node:crypto';
import { counted } from '../terminal-text.js';
import { SCRIPT, STYLES } from './assets.js';
import { trendChart } from './charts.js';
import { html, Markup } from './markup.js';
import type { Report, ReportedTest } from './report.js';
import { sampleSection } from './sample-section.js';
import { testSection } from './test-section.js';
import { figureTrend, trendsOf, volumeTrend } from './trend.js';
import { headline, overview, verdicts, WORST_FIRST } from './verdicts.js';

const MOST_VOLUMES = 100;
const SECTION_BYTES = 600_000;
const IN_SOURCE =
  'The tests ran inside a database, and no record left it. So this report has no places, causes or sample of rows.';

/**
 * The report as one self-contained page. Its content security policy allows only its own style and script, and no
 * requests.
 */
export function reportPage(report: Report): string {
  const { summary, identity, inSource } = report;
  const rank = ({ result }: ReportedTest): number => WORST_FIRST.indexOf(result.status);
  const tests = report.tests.toSorted((a, b) => rank(a) - rank(b));
  const { sections, anchors, leftOut } = sectionsOf(tests, report);
  const notices = [...(inSource ? [IN_SOURCE] : []), ...summary.notices];
  const allowed = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
  const policy = `default-src 'none'; style-src ${allowed(STYLES)}; script-src ${allowed(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${new Markup(policy)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${headline(summary.status, summary.results)} · ${identity.configurationId} · rowgate</title>
    <style>${new Markup(STYLES)}</style>
    </head>
    <body>
    ${overview(report)}
    <main>
    ${volumes(report)}
    ${verdicts(tests, anchors, (result) => figureTrend(result, report))}
    ${sections.length > 0 && html`<section><h2>Test by test</h2>${sections}</section>`}
    ${leftOut > 0 && html`<p class="quiet">To keep the page small, ${counted(leftOut, 'more test')} went without a section. Use --select to see them.</p>`}
    ${notices.length > 0 && html`<section><h2>Notes</h2><ul class="card notes">${notices.map((notice) => html`<li>${notice}</li>`)}</ul></section>`}
    ${sampleSection(tests)}
    </main>
    <footer class="quiet">Run ${identity.processingId}</footer>
    <script>${new Markup(SCRIPT)}</script>
    </body>
    </html>
  `.source;
}

function volumes({ runs = new Map() }: Report): Markup | undefined {
  const charts = [...runs]
    .filter(([, own]) => own.length > 1)
    .slice(0, MOST_VOLUMES)
    .map(([table, own]) => html`<div>${trendChart(volumeTrend(own), `Records of ${table} by run`)}</div>`);
  if (charts.length === 0) return undefined;
  return html`<section><h2>Volume</h2><article class="card"><div class="panels volumes">${charts}</div></article></section>`;
}

interface Sections {
  readonly sections: Markup[];
  readonly anchors: Map<ReportedTest, string>;
  leftOut: number;
}

function sectionsOf(tests: readonly ReportedTest[], report: Report): Sections {
  const trends = trendsOf(report);
  const found: Sections = { sections: [], anchors: new Map(), leftOut: 0 };
  let bytesLeft = SECTION_BYTES;
  for (const test of tests) {
    const { name, status, failures } = test.result;
    const figures = figureTrend(test.result, report);
    // One that has always been clean has its line among the verdicts, and needs no section.
    const points = failures === null ? undefined : figures?.some(({ rows }) => rows !== 0) ? figures : trends.get(name);
    if (!test.explanation && !points && (status === 'pass' || status === 'skipped')) continue;
    if (bytesLeft <= 0) {
      found.leftOut++;
      continue;
    }
    const anchor = `test-${found.sections.length + 1}`;
    const isShared = tests.some((other) => other !== test && other.result.name === name);
    const heading = figures
      ? 'Failures by run'
      : `Invalid rows by run${isShared ? ', for all tests of this name' : ''}`;
    const section = testSection(test, anchor, points && trendChart(points, heading));
    found.sections.push(section);
    found.anchors.set(test, anchor);
    bytesLeft -= section.bytes;
  }
  return found;
}
