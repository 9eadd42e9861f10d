import type { Overlap, Spread } from '../../causes/cause.js';
import { percent } from '../../causes/wording.js';
import { groupBy } from '../../data/groups.js';
import { counted, grouped } from '../terminal-text.js';
import { along, html, type Markup } from './markup.js';
import { utcText } from './report.js';
import { MOST_RUNS, type TrendPoint } from './trend.js';

const HEIGHT = 56;
/** The least height of a bar, so that a single failure beside thousands can still be seen. */
const LEAST_BAR = 2;
const MOST_DIVIDERS = 40;
/** As a share of the chart's width. */
const WIDEST_BAR = 0.05;

function barHeight(count: number, peak: number): number {
  return Math.max(LEAST_BAR, Math.round((count / (peak || 1)) * HEIGHT));
}

/** Failures along the table, from its first record to its last, with a line between its files. */
export function spreadChart({ counts, parts }: Spread): Markup {
  const peak = Math.max(...counts);
  const records = parts.reduce((sum, part) => sum + part.records, 0);
  const bars = counts.map((count, index) => {
    return count === 0 ? '' : `M${index}.1 ${HEIGHT}v-${barHeight(count, peak)}h.8V${HEIGHT}z`;
  });
  let before = 0;
  const dividers = (parts.length > MOST_DIVIDERS ? [] : parts.slice(0, -1)).map((part) => {
    before += part.records;
    return `M${((before / records) * counts.length).toFixed(2)} 0V${HEIGHT}`;
  });
  const size = Math.ceil(records / counts.length);
  const scale = size === 1 ? 'A bar is a record' : `Tallest bar: ${grouped(peak)} of about ${grouped(size)} records`;
  const [first, last] = [parts[0]!, parts.at(-1)!];
  const ends = parts.length === 1 ? ['record 1', grouped(records)] : [first.path, last.path];
  const touched = counts.filter(Boolean).length;
  return html`<figure>
    <h4>Where in ${parts.length === 1 ? first.path : counted(parts.length, 'file')}</h4>
    <svg class="chart" role="img" aria-label="Failures lie in ${touched} of ${counts.length} equal stretches" viewBox="0 0 ${counts.length} ${HEIGHT}" preserveAspectRatio="none"><path class="divider" d="${dividers.join('')}"/><path class="bar" d="${bars.join('')}"/></svg>
    <figcaption><span>${ends[0]}</span><span>${scale}</span><span>${ends[1]}</span></figcaption>
  </figure>`;
}

/** A bar for each run, of which the last is this one. A run with nothing to show has a low mark, so that it is seen. */
function runBars(points: readonly TrendPoint[]): Markup {
  const peak = Math.max(...points.map(({ rows }) => Math.abs(rows)));
  const width = Math.min(0.8, points.length * WIDEST_BAR);
  const bars = points.map(({ time, rows, status }, index) => {
    const [x, height] = [
      (index + (1 - width) / 2).toFixed(2),
      rows === 0 && !status ? 0 : barHeight(Math.abs(rows), peak),
    ];
    const tone = status ? `bar ${status}` : index === points.length - 1 ? 'bar' : 'earlier';
    return html`<path class="${tone}" d="M${x} ${HEIGHT}v-${height}h${width.toFixed(2)}V${HEIGHT}z"><title>${utcText(time)}: ${grouped(rows)}</title></path>`;
  });
  return html`<svg class="chart" role="img" aria-label="Oldest first: ${points.map(({ rows }) => rows).join(', ')}" viewBox="0 0 ${points.length} ${HEIGHT}" preserveAspectRatio="none">${bars}</svg>`;
}

export function trendChart(points: readonly TrendPoint[], heading: string): Markup {
  const [previous, current] = points.slice(-2).map(({ rows }) => grouped(rows));
  return html`<figure>
    <h4>${heading}</h4>
    ${runBars(points)}
    <figcaption><span>${counted(points.length, 'run')} since ${utcText(points[0]!.time)}</span><span>${previous} before, ${current} now</span></figcaption>
  </figure>`;
}

/** The same bars, small enough for a row of the verdicts. Runs that ended alike share a path, which keeps the page small. */
export function sparkline(points: readonly TrendPoint[]): Markup {
  const peak = Math.max(...points.map(({ rows }) => Math.abs(rows)));
  const first = MOST_RUNS - points.length;
  const paths = [...groupBy(points.entries(), ([, { status }]) => [status])].map(([status, own]) => {
    const steps = own.map(
      ([index, { rows }]) =>
        `M${first + index} ${HEIGHT}v-${Math.max(8, barHeight(Math.abs(rows), peak))}h.7V${HEIGHT}z`,
    );
    return html`<path class="bar ${status}" d="${steps.join('')}"/>`;
  });
  const label = `The last ${points.length} runs, oldest first: ${points.map(({ rows }) => rows).join(', ')}`;
  return html`<svg class="sparkline" role="img" viewBox="0 0 ${MOST_RUNS} ${HEIGHT}" preserveAspectRatio="none"><title>${label}</title>${paths}</svg>`;
}

/** A share of the failures, above the same share of all records. */
export function shareBars({ share, base_share }: Overlap): Markup {
  const bar = (kind: string, part: number, whole: string): Markup =>
    html`<svg aria-hidden="true"><rect class="${kind}" width="${along(Math.max(part, 0.005))}" height="100%"/></svg><span><b>${percent(part)}</b> of ${whole}</span>`;
  return html`<div class="shares">${bar('bar', share, 'failures')}${bar('earlier', base_share, 'all records')}</div>`;
}
