import { existsSync } from 'node:fs';
import { RowgateError } from '../data/errors.js';
import { requireCurrency } from '../data/parse/amount.js';
import { DEFAULT_LIMITS } from '../data/reading-options.js';
import { nearest } from '../data/suggest.js';
import { refuseUrlAsPath } from '../databases/url.js';
import type { RunOptions } from './options.js';

const LISTS = ['inputs', 'attributes', 'nullValues'];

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

/** Each option and its flag, then those of the option without which it does nothing. */
const DEPENDENTS = [
  ['allowPartial', '--allow-partial', 'valid', '--valid'],
  ['typed', '--typed', 'valid', '--valid'],
  ['exportName', '--export-name', 'export', '--export'],
  ['writeStrategy', '--write-strategy', 'export', '--export'],
  ['asOf', '--as-of', 'history', '--history'],
  ['keep', '--keep', 'export', '--export'],
] as const;

export function refuseUnusedOptions(options: Partial<Record<keyof RunOptions, unknown>>): void {
  for (const [option, flag, needed, neededFlag] of DEPENDENTS) {
    if (options[option] && options[needed] === undefined)
      throw new RowgateError(`${flag} is about ${neededFlag}. Name that destination too.`);
  }
}

/** Refuses a database where a file belongs, before any message can quote its password. */
export function refuseUrlsAsFiles({ inputs = [], baseline }: RunOptions): void {
  for (const input of inputs.filter((each) => !existsSync(each))) {
    const remedy = "To test a database's tables, use --source. Pipe in a file that is elsewhere.";
    // `secret=secret.csv` is a table and its file.
    if (!/^\w+=[^=]*$/.test(input)) refuseUrlAsPath(input, remedy);
    refuseUrlAsPath(input.replace(/^[^=/\\]+=/, ''), remedy);
  }
  if (baseline !== undefined) refuseUrlAsPath(baseline, 'Name the file that rowgate baseline wrote.');
}

/** A size such as `'1GB'` is NaN in arithmetic, and a limit of NaN is never reached. */
export function refuseBadNumbers(options: object, names: readonly string[]): void {
  for (const [name, value] of Object.entries(options)) {
    if (names.includes(name) && value !== undefined && value !== null && !(Number(value) >= 0))
      throw new RowgateError(`The option '${name}' must be a number, 0 or more. A size is in bytes.`);
  }
}

const READING_OPTIONS = [
  ...['delimiter', 'quote', 'escape', 'comment', 'encoding', 'skipRows', 'header', 'nullValues', 'keepQuotedEmpty'],
  ...['keepEmptyRows', 'trim', 'decimal', 'thousands', 'dateFormat', 'sheet', 'fillMergedCells'],
  ...['headerRows', 'skipAfterHeader', 'skipFooter', 'aliases', 'currency', 'percent', 'accounting', 'typedInput'],
];

/** Checks a library caller's settings, as the command line's parser checks the flags. */
export function refuseBadSettings(options: RunOptions): void {
  const [reading, limits] = [options.reading ?? {}, options.limits ?? {}];
  refuseStrayOptions(reading, READING_OPTIONS);
  refuseStrayOptions(limits, Object.keys(DEFAULT_LIMITS));
  refuseBadNumbers(options, ['threads', 'maxMemory', 'blockSize']);
  refuseBadNumbers(reading, ['skipRows']);
  for (const [name, least] of [
    ['headerRows', 1],
    ['skipAfterHeader', 0],
    ['skipFooter', 0],
  ] as const) {
    const rows = reading[name] ?? least;
    if (!Number.isInteger(rows) || rows < least)
      throw new RowgateError(`The option '${name}' must be a whole number, ${least} or more.`);
  }
  if (reading.currency !== undefined) requireCurrency(reading.currency);
  const isNameList = (names: unknown): boolean =>
    Array.isArray(names) && names.every((name) => typeof name === 'string');
  if (!Object.values(reading.aliases ?? {}).every(isNameList))
    throw new RowgateError("The option 'aliases' must give each column a list of names, as in { sku: ['Item No'] }.");
  refuseBadNumbers(limits, Object.keys(DEFAULT_LIMITS));
}
