import { RowgateError } from '../../data/errors.js';

/** Leaves space for an extension within the usual limit of 255. */
const MAX_BYTES = 240;

/**
 * Turns a name into one path segment. Characters that could lead out of the folder are percent-encoded, so different
 * names stay different.
 */
export function safeName(name: string): string {
  const safe = name.replace(/^\.|[/\\\p{Cc}]|%(?=[\dA-F]{2})/gu, (character) =>
    character === '.' ? '%2E' : encodeURIComponent(character),
  );
  if (safe !== '' && Buffer.byteLength(safe) <= MAX_BYTES) return safe;
  throw new RowgateError(`${JSON.stringify(name)} can't name a file. Choose a name of 1 to ${MAX_BYTES} bytes.`);
}
