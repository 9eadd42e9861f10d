export interface Token {
  readonly kind: 'name' | 'number' | 'string' | 'symbol';
  /** As written: a string has its quotes. */
  readonly text: string;
  readonly start: number;
}

/** Plain text or one tag of a template. `start` is its offset. */
export type Piece = { readonly start: number } & (
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'output' | 'statement'; readonly tokens: readonly Token[] }
  | { readonly kind: 'unclosed'; readonly closer: string }
);

const CLOSERS: Readonly<Record<string, string>> = { '{{': '}}', '{%': '%}', '{#': '#}' };

export function hasJinja(text: string): boolean {
  return /\{[{%#]/.test(text);
}

/** Splits a template into text and tags. Comments are dropped, and whitespace control is applied. */
export function scan(template: string): Piece[] {
  const pieces: Piece[] = [];
  const opening = /(\{[{%#])([-+]?)/g;
  let at = 0;
  let trimsNext = false;
  const addText = (end: number, trimsEnd: boolean): void => {
    const text = trimsNext ? template.slice(at, end).trimStart() : template.slice(at, end);
    pieces.push({ kind: 'text', text: trimsEnd ? text.trimEnd() : text, start: at });
  };
  for (let open = opening.exec(template); open !== null; open = opening.exec(template)) {
    addText(open.index, open[2] === '-');
    const closer = CLOSERS[open[1]!]!;
    const tag = (closer === '#}' ? scanComment : scanTag)(template, opening.lastIndex, closer);
    if (tag === undefined) return [...pieces, { kind: 'unclosed', closer, start: open.index }];
    at = tag.end;
    trimsNext = template[at - 3] === '-';
    if (closer === '%}' && tag.tokens.length === 1 && tag.tokens[0]?.text === 'raw') {
      const ending = /\{%([-+]?)\s*endraw\s*([-+]?)%\}/g;
      ending.lastIndex = at;
      const end = ending.exec(template);
      if (end === null) return [...pieces, { kind: 'unclosed', closer: '{% endraw %}', start: open.index }];
      addText(end.index, end[1] === '-');
      at = ending.lastIndex;
      trimsNext = end[2] === '-';
    } else if (closer !== '#}') {
      pieces.push({ kind: closer === '}}' ? 'output' : 'statement', tokens: tag.tokens, start: open.index });
    }
    opening.lastIndex = at;
  }
  addText(template.length, false);
  return pieces;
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
  const pattern =
    /([A-Za-z_]\w*)|(\d+(?:_\d+)*(?:\.\d+)?(?:[eE][-+]?\d+)?)|('[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")|[=!<>]=|\S/gs;
  pattern.lastIndex = from;
  const tokens: Token[] = [];
  let braces = 0;
  for (let match = pattern.exec(template); match !== null; match = pattern.exec(template)) {
    const [text, name, number, string] = match;
    const closeAt = text === '-' ? match.index + 1 : match.index;
    if (braces <= 0 && template.startsWith(closer, closeAt)) return { tokens, end: closeAt + closer.length };
    if (text === '{') braces++;
    if (text === '}') braces--;
    tokens.push({ kind: name ? 'name' : number ? 'number' : string ? 'string' : 'symbol', text, start: match.index });
  }
  return undefined;
}
