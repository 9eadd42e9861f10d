import { RowgateError } from '../data/errors.js';
import { nearest } from '../data/suggest.js';
import type { RunOptions } from './options.js';

const LISTS = ['inputs', 'attributes'];

/** A misspelt option would quietly change a verdict. */
export function refuseStrayOptions(options: object, known: readonly string[]): void {
  for (const [name, value] of Object.entries(options)) {
    if (!known.includes(name)) {
      const meant = nearest(name, known);
      throw new RowgateError(`There is no option '${name}'.${meant ? ` Did you mean '${meant}'?` : ''}`);
    }
    if (LISTS.includes(name) && value !== undefined && !Array.isArray(value))
      throw new RowgateError(`The option '${name}' must be an array of strings.`);
  }
}

/** Each option, its flag, and the option without which it does nothing. */
const DEPENDENTS = [
  ['allowPartial', '--allow-partial', 'valid'],
  ['exportName', '--export-name', 'export'],
  ['writeStrategy', '--write-strategy', 'export'],
  ['keep', '--keep', 'export'],
] as const;

export function refuseIdleOptions(options: Partial<Record<keyof RunOptions, unknown>>): void {
  for (const [option, flag, needed] of DEPENDENTS) {
    if (options[option] && options[needed] === undefined)
      throw new RowgateError(`${flag} is about --${needed}. Name that destination too.`);
  }
}
