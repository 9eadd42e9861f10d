import { isAbsolute, relative } from 'node:path';

/** Where something is written in the rules. */
export interface FileLine {
  /** An absolute path. */
  readonly file: string;
  readonly line: number;
}

export function located(place: FileLine, message: string): string {
  return `${describeFileLine(place)}: ${message}`;
}

export function describeFileLine({ file, line }: FileLine): string {
  return `${shownPath(file)}:${line}`;
}

/** Relative to the current directory, when it lies inside it. */
export function shownPath(path: string): string {
  const short = relative(process.cwd(), path);
  return short.startsWith('..') || isAbsolute(short) ? path : short || '.';
}
