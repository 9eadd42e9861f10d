import { pythonModules } from '../../src/jinja/modules/modules.js';
import { hasJinja } from '../../src/jinja/scan.js';
import { parseTemplate, render } from '../../src/jinja/template.js';
import { define, iterate, PySet } from '../../src/jinja/values.js';

const modules = pythonModules(() => new Date('2024-05-01T12:00:00.250Z'));
const set = define('set', 'items', (items) => new PySet(iterate(items)));

/** Renders a template, or an expression without its braces. The Python modules are known by their own names. */
export function rendered(source) {
  const template = parseTemplate(hasJinja(source) ? source : `{{ ${source} }}`, { file: 'q.sql', line: 1 });
  return render(template, (name) => (name === 'set' ? set : modules.attribute(name)));
}
