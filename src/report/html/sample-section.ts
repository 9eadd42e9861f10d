import type { InvalidRow } from '../../data/invalid-row.js';
import { placeOf } from '../result-text.js';
import { counted, grouped } from '../terminal-text.js';
import { html, type Markup } from './markup.js';
import type { ReportedTest } from './report.js';

const MOST_ROWS = 1000;
const MOST_BYTES = 700_000;

export function sampleSection(tests: readonly ReportedTest[]): Markup | undefined {
  const sampled = tests.flatMap(({ result, sample }) => (sample ? [{ name: result.name, sample }] : []));
  if (sampled.length === 0) return undefined;
  const total = sampled.reduce((sum, { sample }) => sum + sample.total, 0);
  const shares = withinBudget(
    sampled.map(({ sample }, test) => ({ rows: sample.rows, render: (row) => rowOf(row, test) })),
  );
  const count = shares.flat().length;
  const options = sampled.map(
    ({ name }, test) => shares[test]!.length > 0 && html`<option value="${test}">${name}</option>`,
  );
  const scope =
    count === total
      ? `This sample is complete: it has all ${counted(total, 'invalid row')}.`
      : `This is a sample: ${grouped(count)} of ${counted(total, 'invalid row')}, spread over each test's failures. --export writes them all.`;
  return html`<section aria-labelledby="sample">
    <h2 id="sample">Sample of invalid rows</h2>
    <p class="quiet">${scope}</p>
    <div class="filters" id="filters" hidden>
      <label>Filter <input id="words" type="search" placeholder="Any text in a row" autocomplete="off"></label>
      <label>Test <select id="test"><option value="">All tests</option>${options}</select></label>
      <output id="shown" class="quiet" aria-live="polite"></output>
    </div>
    <div class="card scroll" role="region" aria-label="Sampled rows" tabindex="0"><table class="rows">
      <thead><tr><th>Test</th><th>Place</th><th>Key</th><th>Value</th><th>Explanation</th></tr></thead>
      <tbody id="rows">${shares}</tbody>
    </table></div>
  </section>`;
}

interface Candidates {
  readonly rows: readonly InvalidRow[];
  readonly render: (row: InvalidRow) => Markup;
}

/**
 * Gives each test the same number of rows, as many as fit. If even one each is too many, only the first tests get one.
 */
function withinBudget(tests: readonly Candidates[]): Markup[][] {
  for (let quota = Math.max(...tests.map(({ rows }) => rows.length)); ; quota = Math.floor(quota * 0.8)) {
    const budget = { rows: MOST_ROWS, bytes: MOST_BYTES };
    const fits = (): boolean => budget.rows >= 0 && budget.bytes >= 0;
    const shares = tests.map(({ rows, render }) => {
      const own = fits() ? evenly(rows, quota).map(render) : [];
      budget.rows -= own.length;
      for (const row of own) budget.bytes -= row.bytes;
      return own;
    });
    if (fits() || quota === 1) return shares;
  }
}

function evenly<T>(items: readonly T[], most: number): T[] {
  const length = Math.min(most, items.length);
  return Array.from({ length }, (_, index) => items[Math.floor((index * items.length) / length)]!);
}

function rowOf(row: InvalidRow, test: number): Markup {
  const { INVALID_VALUE: value, ATTRIBUTE: attribute } = row;
  const place = placeOf(row) ?? false;
  const shown = value === null ? attribute !== null && html`<i>NULL</i>` : html`<code>${value}</code>`;
  return html`<tr data-test="${test}"><td>${row.RULE_NAME}</td><td>${place}<small>${row.TABLE_PATH}</small></td><td>${row.RECORD_ID}</td><td>${shown}<small>${attribute}</small></td><td>${row.EXPLANATION}<small>${row.ADDITIONAL_ATTRIBUTES}</small></td></tr>`;
}
