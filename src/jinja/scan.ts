export interface Token {
  readonly kind: 'name' | 'number' | 'string' | 'symbol';
  /** As written: a string has its quotes. */
  readonly text: string;
  readonly start: number;
}

/** Plain text or one tag of a template, from the offset `start` on the line `line`. */
export type Piece = { readonly start: number; readonly line: number } & (
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'output' | 'statement'; readonly tokens: readonly Token[]; readonly end: number }
  | { readonly kind: 'unclosed'; readonly closer: string }
);

const CLOSERS: Readonly<Record<string, string>> = { '{{': '}}', '{%': '%}', '{#': '#}' };
/** Each may be scanned to the end of the file. */
const MAX_UNCLOSED = 100;

const DIGITS = String.raw`\d+(?:_\d+)*`;
const NUMBER = String.raw`0[xXoObB][\da-fA-F_]+|(?<=\.)\d+|${DIGITS}(?:\.${DIGITS})?(?:[eE][-+]?${DIGITS})?`;
const STRING = String.raw`'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"`;
/** Close to Unicode's letters, whose exact class would take a millisecond to compile. */
const LETTER = String.raw`A-Za-z_\u00c0-\u1fff\u3040-\ud7ff`;
const TOKEN = new RegExp(String.raw`([${LETTER}][${LETTER}\d]*)|(${NUMBER})|(${STRING})|[=!<>]=|\*\*|//|\S`, 'gs');

export function hasJinja(text: string): boolean {
  return /\{[{%#]/.test(text);
}

/**
 * Splits a template into text and tags, and goes on after a tag that is not closed. Comments are dropped, and whitespace
 * control is applied.
 */
export function scan(template: string, firstLine = 1): Piece[] {
  const pieces: Piece[] = [];
  const opening = /(\{[{%#])([-+]?)/g;
  const lineAt = lineCounter(template, firstLine);
  let at = 0;
  let trimsNext = false;
  let unclosed = 0;
  const addText = (end: number, trimsEnd: boolean): void => {
    const text = trimsNext ? template.slice(at, end).trimStart() : template.slice(at, end);
    if (text !== '') pieces.push({ kind: 'text', text: trimsEnd ? text.trimEnd() : text, start: at, line: lineAt(at) });
  };
  for (let open = opening.exec(template); open !== null; open = opening.exec(template)) {
    addText(open.index, open[2] === '-');
    const [start, line, inside] = [open.index, lineAt(open.index), opening.lastIndex];
    const closer = CLOSERS[open[1]!]!;
    const tag = (closer === '#}' ? scanComment : scanTag)(template, inside, closer);
    at = tag?.end ?? inside;
    trimsNext = at - 3 >= inside && template[at - 3] === '-';
    if (tag === undefined) {
      pieces.push({ kind: 'unclosed', closer, start, line });
      if (++unclosed > MAX_UNCLOSED) return pieces;
    } else if (closer === '%}' && tag.tokens.length === 1 && tag.tokens[0]?.text === 'raw') {
      const ending = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;
      ending.lastIndex = at;
      const end = ending.exec(template);
      if (end === null) return [...pieces, { kind: 'unclosed', closer: '{% endraw %}', start, line }];
      addText(end.index, end[1] === '-');
      at = ending.lastIndex;
      trimsNext = end[2] === '-';
    } else if (closer !== '#}') {
      pieces.push({ kind: closer === '}}' ? 'output' : 'statement', tokens: tag.tokens, start, end: at, line });
    }
    opening.lastIndex = at;
  }
  addText(template.length, false);
  return pieces;
}

/** The line of each offset, for offsets that only grow. */
function lineCounter(text: string, firstLine: number): (offset: number) => number {
  let line = firstLine;
  let next = text.indexOf('\n');
  return (offset) => {
    for (; next >= 0 && next < offset; next = text.indexOf('\n', next + 1)) line++;
    return line;
  };
}

interface Tag {
  readonly tokens: readonly Token[];
  readonly end: number;
}

function scanComment(template: string, from: number, closer: string): Tag | undefined {
  const close = template.indexOf(closer, from);
  return close < 0 ? undefined : { tokens: [], end: close + closer.length };
}

function scanTag(template: string, from: number, closer: string): Tag | undefined {
  TOKEN.lastIndex = from;
  const tokens: Token[] = [];
  let braces = 0;
  for (let match = TOKEN.exec(template); match !== null; match = TOKEN.exec(template)) {
    const text = match[0];
    const closeAt = text === '-' || (text === '+' && closer === '%}') ? match.index + 1 : match.index;
    if (braces <= 0 && template.startsWith(closer, closeAt)) return { tokens, end: closeAt + closer.length };
    if (text === "'" || text === '"' || template.startsWith('{%', match.index)) break;
    if (text === '{') braces++;
    if (text === '}') braces--;
    const kind = match[1] ? 'name' : match[2] ? 'number' : match[3] ? 'string' : 'symbol';
    tokens.push({ kind, text, start: match.index });
  }
  return undefined;
}
