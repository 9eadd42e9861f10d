import { TestError } from '../../data/errors.js';

/** A position in a pattern's text. */
export class PatternCursor {
  private at = 0;

  constructor(private readonly pattern: string) {}

  /** Consumes what the expression, which must start with `^`, matches here. */
  take(expected: RegExp): RegExpExecArray | null {
    const match = expected.exec(this.pattern.slice(this.at));
    this.at += match?.[0].length ?? 0;
    return match;
  }

  sees(expected: RegExp): boolean {
    return expected.test(this.pattern.slice(this.at));
  }

  /** Consumes one character. At the end of the pattern, it fails with the message `whenMissing`. */
  next(whenMissing: string): string {
    return this.take(/^./su)?.[0] ?? this.fail(whenMissing);
  }

  fail(complaint: string): never {
    throw new TestError(`The pattern '${this.pattern}' is not valid at character ${this.at}: ${complaint}.`);
  }
}
