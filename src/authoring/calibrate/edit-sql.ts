import { scan, type Token } from '../../jinja/scan.js';
import { insertion, lineBreakOf, type Splice } from './splice.js';

/** Sets `error_if` in a singular test's `config()`. Returns undefined if the current value is computed by Jinja. */
export function editSingularTest(text: string, threshold: string): Splice | undefined {
  const calls = scan(text).flatMap((piece) =>
    piece.kind === 'output' && piece.tokens[0]?.text === 'config' ? [piece.tokens] : [],
  );
  for (const tokens of calls.toReversed()) {
    const at = tokens.findLastIndex(
      (token, index) => /^(['"]?)error_if\1$/.test(token.text) && /^[=:]$/.test(tokens[index + 1]?.text ?? ''),
    );
    if (at < 0) continue;
    const [value, next] = tokens.slice(at + 2);
    if (value?.kind !== 'string' || !/^[,)}]$/.test(next?.text ?? '')) return undefined;
    return { start: value.start + 1, end: endOf(value) - 1, text: threshold };
  }
  const last = calls.at(-1);
  if (last !== undefined) return addArgument(text, last, threshold);
  return insertion(text.startsWith('\uFEFF') ? 1 : 0, `{{ config(error_if='${threshold}') }}${lineBreakOf(text)}`);
}

function addArgument(text: string, tokens: readonly Token[], threshold: string): Splice {
  // dbt takes a dictionary or named arguments, never both.
  const isDictionary = tokens[2]?.text === '{';
  const argument = isDictionary ? `'error_if': '${threshold}'` : `error_if='${threshold}'`;
  const closer = tokens.findLastIndex((token) => token.text === (isDictionary ? '}' : ')'));
  const previous = tokens.slice(0, closer).findLast((token) => token.text !== ',')!;
  if (previous.text === '(' || previous.text === '{') return insertion(endOf(previous), argument);
  const first = tokens[isDictionary ? 3 : 2]!;
  const gap = /\r?\n[ \t]*$/.exec(text.slice(tokens[1]!.start, first.start))?.[0] ?? ' ';
  return insertion(endOf(previous), `,${gap}${argument}`);
}

function endOf({ start, text }: Token): number {
  return start + text.length;
}
