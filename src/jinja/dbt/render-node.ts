import type { Arguments } from '../../rules/rule.js';
import type { GenericCall, TableCall, Template, TemplateNode } from '../../rules/template.js';
import { limited, moveTo } from '../limits.js';
import { parseTemplate, render } from '../template.js';
import { call, str, type Value } from '../values.js';
import type { DbtContext } from './context.js';

/** dbt renders an argument that is a bare call as if it stood in braces. */
const BARE_CALL = /^\s*(?:env_var|ref|var|source)\s*\(.+\)\s*$/;

/** A test's argument as the template that dbt makes of it. Jinja drops one final line break, which a YAML block leaves. */
export function argumentTemplate(text: string): string {
  return BARE_CALL.test(text) ? `{{ ${text} }}` : text.replace(/\n$/, '');
}

/** Runs some Jinja of a node within one set of limits. An error that has no line of its own gets the node's. */
export function atNode<T>({ place }: TemplateNode, work: () => T): T {
  return limited(() => {
    moveTo(place);
    return work();
  });
}

/** The SQL of a test or a model. */
export function renderNode(context: DbtContext, node: TemplateNode, body: Template['body']): string {
  return atNode(node, () => {
    if (typeof body !== 'string') return str(callTest(context, body));
    return render(parseTemplate(body, node.place), context.lookup, context.execute ? {} : { undefined: 'lenient' });
  });
}

/** The `model` that a generic test is given: the tested table, after `get_where_subquery`. */
export function testedModel({ lookup }: DbtContext, { source, name, version }: TableCall): Value {
  const relation =
    source === undefined
      ? call(lookup('ref')!, [name], new Map(version === undefined ? [] : [['version', version]]))
      : call(lookup('source')!, [source, name]);
  return call(lookup('get_where_subquery')!, [relation]);
}

function callTest(context: DbtContext, { macro, tested, args }: GenericCall): Value {
  const model = testedModel(context, tested);
  const keywords = new Map([...renderArguments(context, args), ['model', model]]);
  return call(context.inPackage(macro.package, macro.name)!, [], keywords);
}

function renderArguments(context: DbtContext, args: Arguments): [string, Value][] {
  return Object.entries(args).map(([key, value]) => [
    key,
    key === 'column_name' && typeof value === 'string' ? value : context.renderArgument(value, argumentTemplate),
  ]);
}
