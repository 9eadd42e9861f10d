/** An edit that replaces the text from `start` to `end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

export function lineBreakOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

/** If several splices start at the same offset, only the first is applied. */
export function applySplices(text: string, splices: readonly Splice[]): string {
  let edited = '';
  let copied = 0;
  let lastStart = -1;
  for (const { start, end, text: replacement } of splices.toSorted((a, b) => a.start - b.start)) {
    if (start === lastStart) continue;
    edited += text.slice(copied, start) + replacement;
    [copied, lastStart] = [end, start];
  }
  return edited + text.slice(copied);
}
