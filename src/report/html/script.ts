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
