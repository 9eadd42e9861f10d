import { parseNumber } from '../arguments.js';
import { evaluate, Scope } from '../evaluate-expression.js';
import { fail, JinjaError } from '../jinja-error.js';
import { scanned, spend } from '../limits.js';
import { scan } from '../scan.js';
import { parseExpression } from '../syntax/parse-expression.js';
import type { Expression } from '../syntax/tree.js';
import { str, type Value } from '../values.js';

/** dbt's filters that give a YAML setting its type. In SQL they change nothing. */
export const SETTING_FILTERS: Readonly<Record<string, (value: Value) => Value>> = {
  as_text: str,
  as_bool(value) {
    const text = str(value);
    return /^(?:true|false)$/i.test(text) ? text.length === 4 : fail(`'${text}' is neither True nor False.`);
  },
  as_number(value) {
    const text = scanned(str(value)).trim();
    const isNumber = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i.test(text);
    return isNumber ? parseNumber(text) : fail(`'${text}' is not a number.`);
  },
  as_native: (value) => (typeof value === 'string' ? literalOf(value) : value),
};

/** The Python literal that a text spells, or else the text. */
function literalOf(text: string): Value {
  spend(text.length);
  const [piece, extra] = scan(`{{ ${text} }}`);
  if (piece?.kind !== 'output' || extra || piece.tokens.some((token) => /^(?:true|false|none)$/.test(token.text)))
    return text;
  let node: Expression;
  try {
    node = parseExpression(piece.tokens);
  } catch (error) {
    if (error instanceof JinjaError) return text;
    throw error;
  }
  return isLiteral(node) ? evaluate(node, new Scope({ context: () => undefined })) : text;
}

function isLiteral(node: Expression): boolean {
  if (node.kind === 'list' || node.kind === 'tuple') return node.items.every(isLiteral);
  if (node.kind === 'dict') return node.pairs.flat().every(isLiteral);
  if (node.kind !== 'unary') return node.kind === 'literal';
  return node.operator !== 'not' && node.operand.kind === 'literal' && typeof node.operand.value !== 'string';
}
