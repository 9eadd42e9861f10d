const TEXT_ROW = Symbol('text row');

/** Marks an object that was read from CSV or the like, so that its strings may spell numbers. No comparison shows the mark. */
export function asTextRow<T>(record: T): T {
  return Object.defineProperty(record, TEXT_ROW, { value: true });
}

export function isTextRow(record: unknown): record is Record<string, unknown> {
  return (record as { [TEXT_ROW]?: true } | null | undefined)?.[TEXT_ROW] === true;
}

/** Gives the copy, with the mark if the original has it. */
export function markedLike<T>(original: unknown, copy: T): T {
  return isTextRow(original) ? asTextRow(copy) : copy;
}
