import { RowgateError } from '../../data/errors.js';
import type { Limits } from '../../data/reading-options.js';
import * as codes from '../../wasm/assembly/json/codes.js';

const PROBLEMS: Readonly<Record<number, string>> = {
  [codes.FAULT_VALUE]: 'expected a value',
  [codes.FAULT_KEY]: 'expected a key in double quotes',
  [codes.FAULT_COLON]: 'expected a colon',
  [codes.FAULT_OBJECT_END]: 'expected a comma or }',
  [codes.FAULT_ARRAY_END]: 'expected a comma or ]',
  [codes.FAULT_STRING]: 'a string holds a control character that must be escaped',
  [codes.FAULT_ESCAPE]: 'a backslash starts no valid escape',
  [codes.FAULT_SURROGATE]: 'a \\u escape is half of a surrogate pair',
  [codes.FAULT_NUMBER]: 'a number has a leading zero or lacks digits',
};

// A reason says where, and never quotes a value: the value may belong to a masked column.

/** `read` is the text before the fault, and `rest` the text from there on. */
export function syntaxReason(fault: number, read: string, rest: string): string {
  if (rest.trim() === '') return 'The record is not valid JSON: it ends before its object is closed.';
  const problem =
    fault === codes.FAULT_VALUE && /^(NaN|-?Infinity)/.test(rest)
      ? 'JSON has no NaN or Infinity (write null, or a string)'
      : PROBLEMS[fault];
  return `The record is not valid JSON: ${problem} at character ${[...read].length + 1}.`;
}

export function repeatedKeyReason(key: string): string {
  return `The record has the key ${JSON.stringify(key)} more than once, so its value is ambiguous.`;
}

export function trailingReason(rest: string): string {
  return /^\s*,?\s*\{/.test(rest)
    ? 'The line holds more than one JSON object. Put each on a line of its own.'
    : 'The record is not valid JSON: more text follows its closing brace.';
}

export function nonObjectReason(text: string): string {
  if (/^(\/[/*]|#|```)/.test(text)) return 'The line is a comment or a Markdown fence, which JSON does not allow.';
  try {
    const value: unknown = JSON.parse(text);
    const kind = Array.isArray(value) ? 'array' : value === null ? 'null' : typeof value;
    return `The record is a JSON ${kind}, not an object with fields.`;
  } catch {
    return 'The record is not a JSON object: it does not start with {.';
  }
}

export function tooDeep(file: string, line: number, limits: Limits): RowgateError {
  return new RowgateError(
    `${file}, line ${line}: a record is nested more than ${limits.jsonDepth} deep. If that is intended, raise --max-json-depth.`,
    { code: 'INPUT_TOO_LARGE', file, line },
  );
}

export function tooWide(file: string, line: number, limits: Limits): RowgateError {
  return new RowgateError(
    `${file}, line ${line}: a record has more than ${limits.columns} fields. If that is intended, raise --max-columns.`,
    { code: 'INPUT_TOO_LARGE', file, line },
  );
}

export function tooLarge(file: string, line: number, limits: Limits): RowgateError {
  return new RowgateError(
    `${file}, line ${line}: a record is longer than ${limits.recordBytes} bytes. Look for a missing line end, quote or bracket. ` +
      "If one object wraps all the records, take them out first (jq -c '.data[]'). Otherwise raise --max-record-size.",
    { code: 'INPUT_TOO_LARGE', file, line },
  );
}
