import { scryptSync } from 'node:crypto';
import { RowgateError } from '../data/errors.js';
import { parseLabel } from './baseline-file.js';

const CHECK_BYTES = 8;

/** Slow on purpose, so that the hash in a baseline can't be used to guess the key quickly. */
function checkOf(maskKey: string): string {
  return scryptSync(maskKey, 'rowgate baseline', CHECK_BYTES).toString('hex');
}

/**
 * Computes `maskCheck` for a new baseline. Throws if masked values were hashed with a random key, which no later run
 * could match.
 * @param label A test that has failures with masked values, if there is one.
 */
export function maskCheckFor(label: string | undefined, maskKey: string | undefined): string | undefined {
  if (label === undefined) return undefined;
  if (maskKey !== undefined) return checkOf(maskKey);
  throw new RowgateError(
    `The failures of ${parseLabel(label).test} can only be told apart by masked values, which a baseline holds as keyed hashes. ` +
      'Set ROWGATE_MASK_KEY to a long random secret, now and for every run against this baseline. Nothing was written.',
  );
}

/**
 * Returns a function to call for a test whose recorded failures have masked values. It throws if they were hashed with
 * another mask key, since they would all look both fixed and new.
 */
export function maskKeyGuard(maskCheck: string | undefined, maskKey: string | undefined): () => void {
  const fits = maskCheck !== undefined && maskKey !== undefined && checkOf(maskKey) === maskCheck;
  return () => {
    if (fits) return;
    throw new RowgateError(
      `The baseline holds keyed hashes of masked values, and ROWGATE_MASK_KEY is ${maskKey === undefined ? 'not set' : 'not their key'}. ` +
        'Set it to the key that the baseline was recorded with, or record the baseline anew.',
    );
  };
}
