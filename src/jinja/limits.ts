import type { FileLine } from '../rules/file-line.js';
import { fail, JinjaError } from './jinja-error.js';

export const MAX_STEPS = 5_000_000;
const MAX_CALL_DEPTH = 200;
const MAX_LENGTH = 10_000_000;
export const MAX_ITEMS = 1_000_000;
/** Copying or searching this many characters or items counts as one step. */
const BULK = 16;
export const MAX_NESTING = 50;
/** Python prints no longer integer either. */
export const MAX_DIGITS = 4300;

/**
 * The rendering in progress. Rendering is synchronous, so there is only one, and a template that a host's function
 * renders on its behalf can't escape its limits.
 */
const current: { steps: number; depth: number; place: FileLine | undefined } = { steps: 0, depth: 0, place: undefined };

/** Runs a template or a macro within the limits, and gives its errors their place. */
export function limited<T>(work: () => T, macro?: string): T {
  const caller = current.place;
  if (current.depth === 0) current.steps = 0;
  if (current.depth >= MAX_CALL_DEPTH) fail(`macros call each other more than ${MAX_CALL_DEPTH} deep.`);
  current.depth++;
  try {
    return work();
  } catch (thrown) {
    // A list that contains itself, for example, overflows the stack.
    const error = thrown instanceof RangeError ? new JinjaError('the Jinja is too large or nested too deep.') : thrown;
    if (error instanceof JinjaError) error.leave(current.place, macro, caller);
    throw error;
  } finally {
    current.depth--;
    current.place = caller;
  }
}

/** The tag that is being rendered. */
export function currentPlace(): FileLine | undefined {
  return current.place;
}

/** The steps of the rendering in progress, or of the last one. */
export function stepsTaken(): number {
  return current.steps;
}

export function moveTo(place: FileLine | undefined): void {
  current.place = place ?? current.place;
}

export function spend(steps: number): void {
  current.steps += steps;
  if (current.steps > MAX_STEPS && current.depth > 0) {
    fail(`the Jinja takes more than ${MAX_STEPS} steps. Look for a loop or a pattern that runs away.`);
  }
}

/** Pays for one pass of native code over a text or a list. */
export function scanned<T extends { readonly length: number }>(value: T): T {
  spend(value.length / BULK);
  return value;
}

/** Pays for a search, which at worst compares the whole of `sought` at each place. */
export function searchedFor(sought: string, text: string): string {
  spend((text.length + (Math.max(0, text.length - sought.length) * sought.length) / 32) / BULK);
  return sought;
}

export function checkDigits(count: number): void {
  if (count > MAX_DIGITS) fail(`a number has more than ${MAX_DIGITS} digits.`);
}

export function checkLength(length: number): void {
  if (length > MAX_LENGTH) fail(`the Jinja gives more than ${MAX_LENGTH} characters.`);
}

export function checkItems(count: number): void {
  if (count > MAX_ITEMS) fail(`the Jinja gives more than ${MAX_ITEMS} items.`);
}

export function bounded(text: string): string {
  checkLength(text.length);
  return text;
}

export function repeated(text: string, count: number): string {
  checkLength(text.length * count);
  return text && count > 0 ? text.repeat(count) : '';
}

/** Joins texts as they are made, so that it stops at the limit and not after it. */
export function joined<T>(items: Iterable<T>, separator: string, textOf: (item: T) => string): string {
  let text: string | undefined;
  for (const item of items) text = bounded(text === undefined ? textOf(item) : text + separator + textOf(item));
  return text ?? '';
}
