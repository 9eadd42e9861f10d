import type { JinjaError } from '../../jinja/jinja-error.js';
import type { TableCall } from '../../rules/template.js';
import type { Fields } from '../setting.js';
import type { LoadContext, NodeFile } from './project.js';
import { fileNode, parseTemplate } from './render-sql.js';
import { configCalls } from './unknown-target.js';

/** What the code of a model or a snapshot says about it. */
export interface NodeCode {
  readonly text: string;
  /** What each `config()` call set, in order. */
  readonly configs: readonly Fields[];
  readonly calls: readonly TableCall[];
  /** Why some of its config may be missing. */
  readonly error?: JinjaError | undefined;
}

export const NO_CODE: NodeCode = { text: '', configs: [], calls: [] };

const JINJA_COMMENT = /\{#.*?#\}/gs;
const PYTHON_TOKEN =
  /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\bdbt\.(?:config|ref|source)\s*\(|[()]/g;
const LITERAL_CALL =
  /\b(ref|source)\(\s*(["'])([^"']+)\2\s*(?:,\s*(["'])([^"']+)\4\s*)?(?:,\s*v(?:ersion)?\s*=\s*["']?([\w.]+)["']?\s*)?\)/g;

/** Config that only adds tests to a selection or says where a table is, and whose value is written out. */
const LITERAL_CONFIG =
  /\b(?:tags|alias|schema|database|materialized)\s*=\s*(?:\[[\s\w'",-]*\]|'[^']*'|"[^"]*")(?=\s*[,)])/g;

export function readNodeCode(file: NodeFile | undefined, context: LoadContext): NodeCode {
  if (file === undefined || file.section === 'seeds') return NO_CODE;
  const written = file.block ?? context.files.peek(file.path);
  const template = /\.py$/i.test(file.path) ? pythonAsJinja(written) : written;
  const text = template.replaceAll(JINJA_COMMENT, '');
  // Many models only call ref() and source(), and need no rendering.
  if (!/\{%|\{\{(?!-?\s*-?\}\})/.test(text.replaceAll(LITERAL_CALL, '')))
    return { text, configs: [], calls: literalCalls((text.match(/\{\{.*?\}\}/gs) ?? []).join('')) };
  const node = fileNode(file, file.section === 'snapshots' ? 'snapshot' : 'model', context);
  const { configs, calls, error } = parseTemplate(node, template, context);
  if (error === undefined) return { text, configs, calls };

  // What follows the error is read as far as it is written out. At worst, that selects too many tests.
  const tags = configCalls(text);
  const unread = tags.slice(configs.length).flatMap((tag) => tag.match(LITERAL_CONFIG) ?? []);
  const rest = parseTemplate(node, unread.map((setting) => `{{ config(${setting}) }}`).join(''), context);
  return {
    text,
    configs: [...configs, ...rest.configs],
    calls: [...calls, ...literalCalls(text)],
    error: configs.length >= Math.max(tags.length, 1) ? undefined : error,
  };
}

/** Each `ref()` and `source()` in a text whose arguments are written out. */
export function literalCalls(text: string): TableCall[] {
  return [...text.matchAll(LITERAL_CALL)].map(([, kind, , first, , second, version]) => {
    if (second === undefined) return { name: first!, version };
    return kind === 'source' ? { source: first, name: second } : { package: first, name: second, version };
  });
}

/** dbt takes only literals in a Python model's `dbt.config()`, `dbt.ref()` and `dbt.source()`, and Jinja reads those. */
function pythonAsJinja(code: string): string {
  let [jinja, at, depth] = ['', 0, 0];
  for (const { 0: token, index } of code.matchAll(PYTHON_TOKEN)) {
    const before = code.slice(at, index);
    at = index + token.length;
    if (depth === 0) {
      depth = token.startsWith('dbt.') ? 1 : 0;
      jinja += keepLines(before) + (depth > 0 ? `{{ ${token.slice('dbt.'.length)}` : keepLines(token));
      continue;
    }
    depth += token === ')' ? -1 : token.endsWith('(') && !token.startsWith('#') ? 1 : 0;
    jinja += before + (token.startsWith('#') ? '' : token) + (depth === 0 ? ' }}' : '');
  }
  return jinja;
}

function keepLines(text: string): string {
  return text.replaceAll(/[^\n]+/g, '');
}
