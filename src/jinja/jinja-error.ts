import { TestError } from '../data/errors.js';
import { type FileLine, located } from '../rules/file-line.js';

/** Jinja that can't be rendered. Only the test that contains it gets the status `error`. */
export class JinjaError extends TestError {
  constructor(
    readonly reason: string,
    readonly needsMacro = false,
    readonly place?: FileLine,
  ) {
    super(place === undefined ? reason : located(place, reason));
  }
}
