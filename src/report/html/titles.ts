import { suiteNodes } from '../../config/select/suite-nodes.js';
import type { Argument } from '../../rules/argument.js';
import type { GraphNode } from '../../rules/graph.js';
import { isList, pythonText } from '../../rules/python-text.js';
import type { Suite, Test } from '../../rules/suite.js';
import type { TestResult } from '../../verdict/summary.js';
import { clipped } from '../terminal-text.js';
import { testsOfResults } from '../tests-of-results.js';

const LONGEST_TITLE = 140;

/** For each result whose name was generated from a generic test's arguments, what the test asks, in words. */
export function titlesOf(results: readonly TestResult[], suite: Suite, tests: readonly Test[]): (string | undefined)[] {
  const { ofTests, madeUp } = suiteNodes(suite, suite.tests);
  return testsOfResults(results, tests).map((test) => {
    const node = test && ofTests.get(test);
    const title = node && !madeUp.has(node) ? titleOf(node) : undefined;
    const where = node?.config.where ? `, where ${textOf(node.config.where)}` : '';
    return title && clipped((title + where).replaceAll(/\s+/g, ' '), LONGEST_TITLE);
  });
}

function titleOf({ name, table, generic }: GraphNode): string | undefined {
  if (generic === undefined) return undefined;
  const { name: rule, namespace, kwargs } = generic;
  const isGenerated = ['', 'source_'].some((kind) =>
    name.startsWith(`${namespace ? `${namespace}_` : ''}${kind}${rule}_`),
  );
  if (!isGenerated) return undefined;
  const { model: _, column_name: column, ...args } = kwargs;
  const subject = column === undefined || column === null ? `${table}` : `${table}.${textOf(column)}`;
  const demand = demandOf(rule, args);
  if (demand !== undefined) return `${subject} must ${demand}`;
  const settings = Object.entries(args).map(([key, value]) => `${inWords(key)} ${textOf(value ?? null)}`);
  return `${subject}: ${inWords(rule)}${settings.length > 0 ? ` (${settings.join('; ')})` : ''}`;
}

/** What the most used tests ask. Any other is titled by its own name and arguments. */
function demandOf(rule: string, args: Readonly<Record<string, Argument | undefined>>): string | undefined {
  const given = (key: string): string | undefined =>
    args[key] === undefined || args[key] === null ? undefined : textOf(args[key]);
  const [values, to, field] = ['values', 'to', 'field'].map(given);
  switch (rule) {
    case 'not_null':
      return 'not be NULL';
    case 'unique':
      return 'be unique';
    case 'accepted_values':
      return values && `be one of ${values}`;
    case 'not_accepted_values':
      return values && `be none of ${values}`;
    case 'relationships':
      return to && field && `be in ${to}.${field}`;
    case 'unique_combination_of_columns':
      return given('combination_of_columns') && `be unique by ${given('combination_of_columns')}`;
    case 'expression_is_true':
      return given('expression') && `satisfy ${given('expression')}`;
    case 'accepted_range': {
      const [least, most] = ['min_value', 'max_value'].map(given);
      const [above, below] = args.inclusive === false ? ['above', 'below'] : ['at least', 'at most'];
      const limits = [least && `${above} ${least}`, most && `${below} ${most}`].filter(Boolean);
      return limits.length > 0 ? `be ${limits.join(' and ')}` : undefined;
    }
    default:
      return undefined;
  }
}

function inWords(name: string): string {
  return name.replaceAll('_', ' ');
}

/** `ref('customers')` and `source('shop', 'customers')` are just the table's name. */
function textOf(value: Argument): string {
  if (isList(value)) return value.map(textOf).join(', ');
  return pythonText(value).replace(/^(?:ref|source)\(.*['"]([^'"]+)['"]\s*\)$/, '$1');
}
