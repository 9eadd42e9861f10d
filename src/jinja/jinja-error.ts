import { TestError } from '../data/errors.js';
import { describeFileLine, type FileLine, located } from '../rules/file-line.js';

const CALLS_SHOWN = 4;
const LONGEST_MESSAGE = 4000;

/** Jinja that can't be rendered. Only the test that contains it gets the status `error`. */
export class JinjaError extends TestError {
  /** The macros that were running, innermost first. */
  readonly #calls: string[] = [];

  constructor(
    private readonly problem: string,
    /** It uses something that rowgate does not have, so `--skip-unrunnable` may skip it. */
    readonly needsMacro = false,
    public place?: FileLine,
  ) {
    super(place === undefined ? problem : located(place, problem));
  }

  /** The message without its place. */
  get reason(): string {
    const calls = this.#calls;
    const shown = calls.length > CALLS_SHOWN ? [...calls.slice(0, CALLS_SHOWN - 1), '…', calls.at(-1)] : calls;
    return calls.length === 0 ? this.problem : `${this.problem} (${shown.join('; ')})`;
  }

  /** The same error without its text, which the template chose. */
  withheld(cause: string): JinjaError {
    const error = new JinjaError(`the Jinja failed. Its message is withheld, since ${cause}.`, this.needsMacro);
    error.#calls.push(...this.#calls);
    error.leave(this.place);
    return error;
  }

  /** Records a template or macro that the error leaves. The innermost gives it its place. */
  leave(place: FileLine | undefined, macro?: string, caller?: FileLine): void {
    this.place ??= place;
    if (macro) this.#calls.push(`in macro ${macro}${caller ? `, called from ${describeFileLine(caller)}` : ''}`);
    this.message = this.place === undefined ? this.reason : located(this.place, this.reason);
  }
}

/** Throws a `JinjaError`, from within an expression. A huge value in the message is cut short. */
export function fail(problem: string): never {
  const half = LONGEST_MESSAGE / 2;
  throw new JinjaError(
    problem.length > LONGEST_MESSAGE ? `${problem.slice(0, half)} … ${problem.slice(-half)}` : problem,
  );
}
