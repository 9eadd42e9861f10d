function isSpace(code: number): boolean {
  return code === 32 || (code >= 9 && code <= 13);
}

/** Drops the outer spaces that PostgreSQL allows around a value. A no-break space stays, to be reported. */
export function trimSpaces(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isSpace(text.charCodeAt(start))) start++;
  while (end > start && isSpace(text.charCodeAt(end - 1))) end--;
  return end - start === text.length ? text : text.slice(start, end);
}
