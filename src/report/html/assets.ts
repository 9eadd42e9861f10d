const LIGHT = `color-scheme: light; --page: #f7f7f5; --card: #ffffff; --ink: #1e2227; --quiet: #636b75; --line: #e4e4e0;
  --pass: #23744d; --warn: #8f5f00; --fail: #b7382f; --error: #7d44b5; --link: #2459b3; --base: #b4bac2;
  --pass-fill: #6dbb93; --warn-fill: #e9b949; --fail-fill: #e0776d;`;
const DARK = `color-scheme: dark; --page: #14171b; --card: #1c2025; --ink: #e5e8ec; --quiet: #99a2ad; --line: #2d333b;
  --pass: #6fcb9c; --warn: #e6b854; --fail: #f28f86; --error: #c39bf0; --link: #8ab4f8; --base: #5a636e;
  --pass-fill: #3f9169; --warn-fill: #c0922f; --fail-fill: #c95f56;`;

export const STYLES = `
:root { ${LIGHT} }
:root[data-theme=dark] { ${DARK} }
@media screen and (prefers-color-scheme: dark) { :root:not([data-theme=light]) { ${DARK} } }
.pass { --tone: var(--pass); --fill: var(--pass-fill) }
.warn { --tone: var(--warn); --fill: var(--warn-fill) }
.fail { --tone: var(--fail); --fill: var(--fail-fill) }
.error { --tone: var(--error); --fill: var(--error) }
.skipped { --tone: var(--quiet); --fill: var(--base) }

* { box-sizing: border-box; margin: 0 }
[hidden] { display: none !important }
body { max-width: 1120px; margin: auto; padding: 36px 28px; background: var(--page); color: var(--ink);
  font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere }
h1 { display: flex; align-items: center; gap: 14px; margin: 10px 0 12px; font-size: 28px; font-weight: 600; letter-spacing: -.02em }
h2 { margin: 32px 0 10px; font-size: 17px; font-weight: 600 }
h3 { display: flex; align-items: center; gap: 12px; font-size: 15px; font-weight: 600 }
h4, th { color: var(--quiet); font-size: 12px; font-weight: 500; text-align: left }
h4 { margin-bottom: 8px }
b { font-weight: 600 }
ul, ol { padding: 0; list-style: none }
a { color: var(--link); text-decoration: none; font-weight: 500 }
a:hover { text-decoration: underline }
small { display: block; font-size: 12px }
small, i, .quiet, figcaption { color: var(--quiet) }
code { padding: 1px 4px; border-radius: 4px; background: var(--page); font: 12px ui-monospace, monospace; white-space: pre-wrap }
button, input, select { padding: 6px 10px; border: 1px solid var(--base); border-radius: 7px; background: var(--card); color: inherit; font: inherit }
button, summary { cursor: pointer }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px }
header { position: relative }
header > p { padding-right: 120px }
footer { margin-top: 32px; font-size: 12px }
#theme { position: absolute; top: -4px; right: 0; border-color: var(--line); color: var(--quiet); font-size: 12px }

.badge { display: inline-block; flex: none; min-width: 54px; padding: 2px 8px; border-radius: 20px; color: var(--tone);
  background: color-mix(in srgb, var(--fill) 16%, transparent); font-size: 11px; font-weight: 600; letter-spacing: .04em;
  text-align: center; text-transform: uppercase; white-space: nowrap }
h1 .badge { padding: 4px 14px; font-size: 14px }
.totals, .tables { display: flex; flex-wrap: wrap; gap: 2px 22px; color: var(--quiet) }
.totals b { color: var(--tone) }
.tables { margin-top: 2px }
.tables b { color: var(--ink) }
.card { border: 1px solid var(--line); border-radius: 12px; background: var(--card) }
.notes li { margin: 10px 20px }

table { width: 100%; border-collapse: collapse; table-layout: fixed }
th, td { padding: 8px 0 8px 20px }
th:last-child, td:last-child { padding-right: 20px }
td, details { border-top: 1px solid var(--line) }
summary { padding: 10px 20px; color: var(--quiet) }
.verdicts th:nth-child(1) { width: 80px }
.verdicts th:nth-child(3), .verdicts th:nth-child(4) { width: 27% }
.gauge { display: block; width: 100%; height: 30px; margin-top: 6px; overflow: visible }
.gauge rect { fill: color-mix(in srgb, var(--fill) 38%, var(--card)) }
.gauge .met { fill: var(--fill) }
.gauge circle { fill: var(--ink); stroke: var(--card); stroke-width: 2.5 }
.gauge text { fill: var(--ink); font-size: 10px; font-weight: 600; text-anchor: middle }
.gauge .tick { fill: var(--quiet); font-weight: 400 }
.title { display: block }

article { margin-bottom: 12px; padding: 16px 20px; break-inside: avoid }
article > p { margin-top: 8px }
.heading { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 4px 20px }
.panels { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 0 44px }
.panels > div, figure + figure { margin-top: 14px }
.causes li + li { margin-top: 12px }
.shares { display: grid; grid-template-columns: minmax(0, 1fr) 140px; align-items: center; gap: 0 12px; margin-top: 2px; color: var(--quiet); font-size: 12px }
.values { margin-top: 14px }
.values li { display: grid; grid-template-columns: minmax(0, 1fr) 25% 70px; align-items: center; gap: 0 12px }
.values b { text-align: right }
.shares svg, .values svg { width: 100%; height: 6px; border-radius: 3px; background: var(--page) }
.chart { display: block; width: 100%; height: 56px; border-bottom: 1px solid var(--base) }
.sparkline { display: block; width: 150px; height: 16px; margin-top: 4px }
.volumes { --fill: var(--link); grid-template-columns: repeat(auto-fit, minmax(min(360px, 100%), 1fr)); margin-top: -14px }
.bar { fill: var(--fill) }
.earlier { fill: var(--base) }
.divider { stroke: var(--base); stroke-dasharray: 2 3; vector-effect: non-scaling-stroke }
figcaption { display: flex; justify-content: space-between; gap: 16px; margin-top: 4px; font-size: 11px }

.filters { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 20px; margin-top: 12px }
.filters label { display: flex; align-items: center; gap: 8px; color: var(--quiet); white-space: nowrap }
.filters input, .filters select { width: 240px; color: var(--ink) }
.scroll { max-height: 560px; margin-top: 12px; overflow: auto }
.rows { min-width: 760px; font-size: 13px }
.rows th { position: sticky; top: 0; background: var(--card) }
.rows th:first-child { width: 23% }
.rows th:last-child { width: 35% }
.rows td { vertical-align: top }

@media (max-width: 720px) {
  body { padding: 20px 14px }
  h1 { font-size: 21px }
  .panels { grid-template-columns: minmax(0, 1fr) }
  .verdicts, .verdicts tbody { display: block }
  .verdicts thead { display: none }
  .verdicts tr { display: grid; grid-template-columns: 66px minmax(0, 1fr); padding: 10px 14px }
  .verdicts tr + tr { border-top: 1px solid var(--line) }
  .verdicts tr td { padding: 0; border: 0 }
  .verdicts td + td { grid-column: 2 }
}
@media print { #theme, .filters { display: none } .scroll { max-height: none } }
`;

/** Adds the filters and the theme switch. The page reads well without it. */
export const SCRIPT = `
const byId = (id) => document.getElementById(id);
const root = document.documentElement;

byId('theme').hidden = false;
byId('theme').addEventListener('click', () => {
  const isDark = getComputedStyle(root).colorScheme === 'dark';
  root.dataset.theme = isDark ? 'light' : 'dark';
});

if (byId('rows')) {
  const textOf = (row) => [...row.querySelectorAll('td, small')].map((part) => part.textContent).join(' ');
  const rows = [...byId('rows').rows].map((row) => ({ row, text: textOf(row).toLowerCase() }));
  const filter = () => {
    const words = byId('words').value.toLowerCase().split(' ');
    const test = byId('test').value;
    for (const { row, text } of rows) {
      row.hidden = (test !== '' && row.dataset.test !== test) || !words.every((word) => text.includes(word));
    }
    const shown = rows.filter(({ row }) => !row.hidden).length;
    byId('shown').textContent = shown + ' of ' + rows.length + ' sampled rows';
  };
  byId('filters').hidden = false;
  byId('filters').addEventListener('input', filter);
  filter();
}
`;
