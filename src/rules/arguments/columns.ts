import { subject } from '../../expression/build.js';
import type { Expr } from '../../expression/tree.js';
import type { Arguments } from '../rule.js';
import type { NamedExpr } from '../shape.js';
import { pasted, textOf, textsOf } from './plain.js';

/** A column or an expression, under the name that its author wrote. */
export function namedSubject(text: string): NamedExpr {
  return { name: /^"((?:[^"]|"")+)"$/.exec(text)?.[1]?.replaceAll('""', '"') ?? text, expr: subject(text) };
}

export function columnOf(args: Arguments, name = 'column_name'): Expr {
  return subject(textOf(args, name));
}

export function columnListOf(args: Arguments, name: string): NamedExpr[] {
  return textsOf(args, name).map(namedSubject);
}

/** A list, or one string with commas. Without either, the whole table is one group. */
export function groupsOf(args: Arguments, name: string): NamedExpr[] {
  const value = args[name] ?? [];
  const texts = Array.isArray(value) ? value.map((item) => pasted(item, name)) : splitAtCommas(pasted(value, name));
  return texts.map(namedSubject);
}

/** Commas inside quotes or parentheses separate nothing. */
function splitAtCommas(text: string): string[] {
  const items = [''];
  let depth = 0;
  for (const [token] of text.matchAll(/'[^']*'|"[^"]*"|./gs)) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    if (token === ',' && depth === 0) items.push('');
    else items[items.length - 1] += token;
  }
  return items.map((item) => item.trim()).filter((item) => item !== '');
}
