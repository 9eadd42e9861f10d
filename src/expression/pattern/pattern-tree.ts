/** What lies on one side of a position in the text. */
export type Side = 'edge' | 'newline' | 'word' | 'other';

export const ANCHORS = {
  textStart: (before: Side): boolean => before === 'edge',
  textEnd: (_: Side, after: Side): boolean => after === 'edge',
  lineStart: (before: Side): boolean => before === 'edge' || before === 'newline',
  lineEnd: (_: Side, after: Side): boolean => after === 'edge' || after === 'newline',
  wordStart: (before: Side, after: Side): boolean => before !== 'word' && after === 'word',
  wordEnd: (before: Side, after: Side): boolean => before === 'word' && after !== 'word',
  boundary: (before: Side, after: Side): boolean => (before === 'word') !== (after === 'word'),
  noBoundary: (before: Side, after: Side): boolean => (before === 'word') === (after === 'word'),
};

export type Anchor = keyof typeof ANCHORS;

export type PatternNode =
  /** One character. `source` is a JavaScript pattern, which is only ever run on a single character. */
  | { readonly kind: 'set'; readonly source: string; readonly ignoreCase: boolean }
  | { readonly kind: 'anchor'; readonly anchor: Anchor }
  | { readonly kind: 'sequence' | 'choice'; readonly items: readonly PatternNode[] }
  | { readonly kind: 'repeat'; readonly item: PatternNode; readonly min: number; readonly max: number }
  | LookAround;

export interface LookAround {
  readonly kind: 'look';
  readonly item: PatternNode;
  readonly ahead: boolean;
  readonly negated: boolean;
}

export const ANY_CHARACTER = '[^]';

export function characterSource(codePoint: number): string {
  return `\\u{${codePoint.toString(16)}}`;
}

export function literalNode(character: string, ignoreCase: boolean): PatternNode {
  return { kind: 'set', source: characterSource(character.codePointAt(0)!), ignoreCase };
}
