import { RowgateError } from '../data/errors.js';
import type { FileLine } from '../rules/file-line.js';
import { located } from '../rules/file-line.js';

/** Gathers what is wrong with the rules, so that all of it is reported at once. */
export class Problems {
  readonly #mistakes = new Map<string, FileLine>();
  readonly #notices = new Set<string>();

  /** Something that stops the run. */
  mistake(place: FileLine, message: string): void {
    this.#mistakes.set(located(place, message), place);
  }

  notice(place: FileLine, message: string): void {
    this.#notices.add(located(place, message));
  }

  get notices(): string[] {
    return [...this.#notices];
  }

  /**
   * @param alsoBroken Why single tests can't run. These do not stop the run, but are listed so that all can be fixed at
   * once.
   */
  throwIfAny(alsoBroken: readonly string[] = []): void {
    if (this.#mistakes.size === 0) return;
    const inOrder = [...this.#mistakes].sort(([, a], [, b]) => a.file.localeCompare(b.file) || a.line - b.line);
    const lines = [...new Set([...inOrder.map(([message]) => message), ...alsoBroken])];
    const { file, line } = inOrder[0]![1];
    const fields = { code: 'RULES_INVALID', file, line } as const;
    if (lines.length === 1) throw new RowgateError(lines[0], fields);
    throw new RowgateError(
      `The rules have ${lines.length} mistakes:\n${lines.map((line) => `  ${line}`).join('\n')}`,
      fields,
    );
  }
}
