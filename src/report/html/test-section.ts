import type { Explanation } from '../../causes/cause.js';
import { runPhrase, traitPhrase, withoutCause } from '../../causes/wording.js';
import type { TestResult } from '../../verdict/summary.js';
import { figures, remarkOf } from '../result-text.js';
import { grouped } from '../terminal-text.js';
import { shareBars, spreadChart } from './charts.js';
import { html, type Markup } from './markup.js';
import type { ReportedTest } from './report.js';
import { badge } from './verdicts.js';

export function testSection({ result, explanation }: ReportedTest, anchor: string, trend: Markup | undefined): Markup {
  const { status, name, stored } = result;
  const remarks = [
    ...remarkOf(result).split('\n'),
    stored && `Stored in ${stored.path ?? `${stored.schema}.${stored.table}`}.`,
  ];
  return html`<article class="card ${status}" id="${anchor}" tabindex="-1">
    <div class="heading"><h3>${badge(status)} ${name}</h3><span class="quiet">${figures(result)}</span></div>
    ${remarks.map((remark) => remark && html`<p>${remark}</p>`)}
    <div class="panels">
      ${explanation && html`<div><h4>What the failures share</h4>${shared(result, explanation)}</div>`}
      ${(explanation ?? trend) && html`<div>${explanation && spreadChart(explanation.spread)}${trend}</div>`}
    </div>
  </article>`;
}

function shared(result: TestResult, { failing, causes, files, runs }: Explanation): Markup {
  const some = (records: number): string => `${grouped(records)} of ${grouped(failing)}`;
  const items = [
    ...causes.map(
      (cause) => html`<li>${some(cause.records)} have <b>${traitPhrase(cause)}</b>${shareBars(cause)}</li>`,
    ),
    ...files.map((file) => html`<li>${some(file.records)} are in <b>${file.path}</b>${shareBars(file)}</li>`),
    ...runs.map((run) => html`<li>${some(run.records)} are adjacent: <b>${runPhrase(run)}</b></li>`),
  ];
  return items.length > 0 ? html`<ul class="causes">${items}</ul>` : html`<p class="quiet">${withoutCause(result)}</p>`;
}
