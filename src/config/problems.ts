import { isAbsolute, relative } from 'node:path';
import { RowgateError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';

export interface Place {
  /** An absolute path. */
  readonly file: string;
  readonly line: number;
}

/** Gathers what is wrong with the rules, so that all of it is reported at once. */
export class Problems {
  readonly #mistakes = new Map<string, Place>();
  readonly #notices = new Set<string>();

  /** Something that stops the run. */
  mistake(place: Place, message: string): void {
    this.#mistakes.set(located(place, message), place);
  }

  notice(place: Place, message: string): void {
    this.#notices.add(located(place, message));
  }

  get notices(): string[] {
    return [...this.#notices];
  }

  /** @param alsoBroken Why single tests can't run. They stop nothing, but are worth mending in the same pass. */
  throwIfAny(alsoBroken: readonly string[] = []): void {
    if (this.#mistakes.size === 0) return;
    const inOrder = [...this.#mistakes].sort(([, a], [, b]) => a.file.localeCompare(b.file) || a.line - b.line);
    const lines = [...new Set([...inOrder.map(([message]) => message), ...alsoBroken])];
    if (lines.length === 1) throw new RowgateError(lines[0]);
    throw new RowgateError(`The rules have ${lines.length} mistakes:\n${lines.map((line) => `  ${line}`).join('\n')}`);
  }
}

export function located(place: Place, message: string): string {
  return `${describePlace(place)}: ${message}`;
}

export function describePlace({ file, line }: Place): string {
  return `${shownPath(file)}:${line}`;
}

/** Relative to the current directory, when it lies inside it. */
export function shownPath(path: string): string {
  const short = relative(process.cwd(), path);
  return short.startsWith('..') || isAbsolute(short) ? path : short || '.';
}

/** A sentence with a leading space, or nothing. */
export function didYouMean(word: string, known: Iterable<string>): string {
  const match = nearest(word, known);
  return match === undefined ? '' : ` Did you mean '${match}'?`;
}
