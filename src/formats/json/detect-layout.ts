import { RowgateError } from '../../data/errors.js';
import { CLOSE_BRACKET, CR, isSpace, LF, OPEN_BRACE, OPEN_BRACKET } from './characters.js';
import type { TextWindow } from './text-window.js';
import { ValueFinder } from './value-finder.js';

/** A sequence is objects one after another, each of any number of lines. */
export type Layout = 'lines' | 'array' | 'sequence';

/** The layout is decided by this much of the input, however it arrives. */
const HEAD_BYTES = 2 ** 20;
const REMARK_BYTES = 4096;

/** File names often say `.json` for JSON Lines and the reverse, so the content decides. It uses up no bytes. */
export async function detectLayout(window: TextWindow, named: 'lines' | 'array', name: string): Promise<Layout> {
  const finder = new ValueFinder();
  let start = 0;
  let end = -1;
  while (true) {
    await window.fill();
    const head = window.bytes.subarray(0, HEAD_BYTES);
    const complete = window.ended || head.length === HEAD_BYTES;
    while (isSpace(head[start])) start++;
    if (head[start] === OPEN_BRACE && end < 0) end = finder.findEnd(head, start);
    const layout =
      head[start] === OPEN_BRACE
        ? layoutOfObjects(head, start, end, complete)
        : layoutOfOthers(head, start, named, name);
    if (layout || complete) return layout ?? 'lines';
  }
}

function layoutOfOthers(head: Buffer, start: number, named: Layout, name: string): Layout | undefined {
  if (start === head.length) return undefined;
  if (head[start] !== OPEN_BRACKET)
    return layoutAfterRemarks(head.toString('latin1', start, start + REMARK_BYTES), name);
  let next = start + 1;
  while (isSpace(head[next])) next++;
  if (named === 'array' || head[next] === OPEN_BRACE) return 'array';
  if (next === head.length) return undefined;
  return head[next] === CLOSE_BRACKET ? 'array' : 'lines';
}

/** Read as lines, an indented document under a comment would be nothing but malformed records. */
function layoutAfterRemarks(text: string, name: string): Layout | undefined {
  const rest = text.replace(/^(?:[/#`].*\s*)+/, '');
  if (rest !== text && /^(\[|\{[\r\n])/.test(rest)) {
    throw new RowgateError(`${name} starts with a comment or a Markdown fence, which JSON does not allow. Remove it.`, {
      code: 'INPUT_INVALID',
      file: name,
    });
  }
  return rest !== text && rest.length < 2 && text.length < REMARK_BYTES ? undefined : 'lines';
}

/** A broken first line must not turn JSON Lines into a sequence, so it takes a valid object or a lone brace. */
function layoutOfObjects(head: Buffer, start: number, end: number, complete: boolean): Layout | undefined {
  const lineEnds = [head.indexOf(LF, start), head.indexOf(CR, start)].filter((at) => at >= 0);
  const lineEnd = Math.min(head.length, ...lineEnds);
  const after = (at: number): string => head.toString('latin1', at, at + 256);
  if (/^\{[ \t]*[\r\n]\s*"/.test(after(start))) return 'sequence';
  if (end < 0) return /[^\s,:[][ \t]*[\r\n]\s*\{/.test(after(lineEnd - 1)) ? 'lines' : undefined;
  if (!isJson(head.toString('utf8', start, end))) return 'lines';
  if (end > lineEnd || /^[ \t]*[,{]/.test(after(end))) return 'sequence';
  return lineEnd < head.length || complete ? 'lines' : undefined;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
