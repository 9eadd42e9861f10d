import type { BadValue, Explanation } from '../../causes/cause.js';
import { runPhrase, traitPhrase, valueText, withoutCause } from '../../causes/wording.js';
import type { TestResult } from '../../verdict/summary.js';
import { figures, remarkOf } from '../result-text.js';
import { grouped } from '../terminal-text.js';
import { shareBars, spreadChart } from './charts.js';
import { along, html, type Markup } from './markup.js';
import type { ReportedTest } from './report.js';
import { badge } from './verdicts.js';

export function testSection(test: ReportedTest, anchor: string, trend: Markup | undefined): Markup {
  const { result, explanation, values, title } = test;
  const { status, name, stored } = result;
  const remarks = [
    ...remarkOf(result).split('\n'),
    stored && `Stored in ${stored.path ?? `${stored.schema}.${stored.table}`}.`,
  ];
  return html`<article class="card ${status}" id="${anchor}" tabindex="-1">
    <div class="heading"><h3>${badge(status)} ${name}</h3><span class="quiet">${figures(result)}</span></div>
    ${title && html`<p class="title">${title}</p>`}
    ${remarks.map((remark) => remark && html`<p>${remark}</p>`)}
    <div class="panels">
      ${explanation && html`<div><h4>What the failures share</h4>${shared(result, explanation)}${values.length > 0 && badValues(values)}</div>`}
      ${(explanation ?? trend) && html`<div>${explanation && spreadChart(explanation.spread)}${trend}</div>`}
    </div>
  </article>`;
}

function badValues(values: readonly BadValue[]): Markup {
  const items = values.map(({ column, value, count }) => {
    const shown = value === null ? html`<i>NULL</i>` : html`<code>${valueText(value)}</code>`;
    const bar = html`<rect class="bar" width="${along(Math.max(count / values[0]!.count, 0.01))}" height="100%"/>`;
    return html`<li><span>${column} = ${shown}</span><svg aria-hidden="true">${bar}</svg><b>${grouped(count)}</b></li>`;
  });
  return html`<div class="values"><h4>Most frequent bad values</h4><ol>${items}</ol></div>`;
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
