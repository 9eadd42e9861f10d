import type { Status, TestResult } from '../../verdict/summary.js';
import { baselineFigures, figures } from '../result-text.js';
import { counted, grouped } from '../terminal-text.js';
import { WORDS } from '../text-summary.js';
import { sparkline } from './charts.js';
import { gauges, reachOf } from './gauge.js';
import { html, type Markup } from './markup.js';
import { type Report, type ReportedTest, utcText } from './report.js';
import type { TrendPoint } from './trend.js';

export const WORST_FIRST = ['error', 'fail', 'warn', 'pass', 'skipped'] as const;
const LISTED_OPENLY = 8;
const MOST_GAUGES = 400;

export function badge(status: TestResult['status']): Markup {
  return html`<span class="badge ${status}">${status}</span>`;
}

export function headline(status: Status, results: readonly TestResult[]): string {
  const ran = results.filter((result) => result.status !== 'skipped').length;
  const count = results.filter((result) => result.status === status).length;
  return count === ran && ran > 1
    ? `All ${counted(ran, 'test')} ${WORDS[status]}`
    : `${grouped(count)} of ${counted(ran, 'test')} ${WORDS[status]}`;
}

export function overview({ summary, identity }: Report): Markup {
  const { status, results, tables } = summary;
  const totals = WORST_FIRST.map((each) => {
    const count = results.filter((result) => result.status === each).length;
    return count > 0 && html`<li class="${each}"><b>${grouped(count)}</b> ${WORDS[each]}</li>`;
  });
  const sizes = tables.map(({ name, records, invalid_records: invalid }) => {
    return html`<li><b>${name}</b> ${counted(records, 'record')}${invalid !== null && `, ${grouped(invalid)} invalid`}</li>`;
  });
  return html`<header>
    <p class="quiet">rowgate · ${identity.configurationId} · ${utcText(identity.startedAt)}</p>
    <button id="theme" type="button" hidden>Switch theme</button>
    <h1>${badge(status)} ${headline(status, results)}</h1>
    <ul class="totals">${totals}</ul>
    <ul class="tables">${sizes}</ul>
  </header>`;
}

/** @param anchors The HTML id of each test that has a section of its own. */
export function verdicts(
  tests: readonly ReportedTest[],
  anchors: ReadonlyMap<ReportedTest, string>,
  trendOf: (result: TestResult) => TrendPoint[] | undefined,
): Markup {
  const reach = tests.reduce((most, { result }) => Math.max(most, reachOf(result)), 0);
  const rows = tests.map((test, index) =>
    verdictRow(
      test,
      anchors.get(test),
      index < MOST_GAUGES,
      reach,
      index < MOST_GAUGES ? trendOf(test.result) : undefined,
    ),
  );
  const unremarkable = tests.filter(({ result }) => result.status === 'pass' || result.status === 'skipped').length;
  const folded = unremarkable > LISTED_OPENLY && unremarkable < tests.length ? rows.splice(-unremarkable) : [];
  return html`<section aria-labelledby="verdicts">
    <h2 id="verdicts">Verdicts</h2>
    <div class="card list">${verdictTable(rows)}${
      folded.length > 0 &&
      html`<details><summary>${counted(unremarkable, 'test')} passed or skipped</summary>${verdictTable(folded)}</details>`
    }</div>
  </section>`;
}

function verdictTable(rows: readonly Markup[]): Markup {
  return html`<table class="verdicts">
    <thead><tr><th>Status</th><th>Test</th><th>Figure</th><th>Against its thresholds</th></tr></thead>
    <tbody>${rows}</tbody>
  </table>`;
}

function verdictRow(
  { result, title }: ReportedTest,
  anchor: string | undefined,
  isDrawn: boolean,
  reach: number,
  trend: readonly TrendPoint[] | undefined,
): Markup {
  const { status, name, failures, severity, warn_if, error_if } = result;
  const limits = severity === 'warn' ? `warn_if ${warn_if}` : `warn_if ${warn_if} · error_if ${error_if}`;
  const isByBaseline = Boolean(result.known || result.new);
  const judge = isByBaseline ? 'Judged by the baseline' : limits;
  const remark = failures === null ? anchor === undefined && result.message : judge;
  return html`<tr><td>${badge(status)}</td><td>${anchor ? html`<a href="#${anchor}">${name}</a>` : name}${title && html`<span class="title">${title}</span>`}<small>${remark}</small></td><td>${
    figures(result) || (failures === 0 && html`<span class="quiet">No failures</span>`)
  }<small>${baselineFigures(result)}</small>${trend && sparkline(trend)}</td><td>${isDrawn && !isByBaseline && gauges(result, reach)}</td></tr>`;
}
