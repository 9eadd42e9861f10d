import { scryptSync } from 'node:crypto';
import { RowgateError } from '../data/errors.js';
import { type Baseline, type Failures, parseLabel } from './baseline-file.js';
import { needsSecret } from './failure-id.js';

const CHECK_BYTES = 8;

/** Slow on purpose, so that the hash in a baseline can't be used to guess the key quickly. */
function checkOf(maskKey: string): string {
  return scryptSync(maskKey, 'rowgate baseline', CHECK_BYTES).toString('hex');
}

function hasMasked(failures: Failures): boolean {
  for (const identity of failures.keys()) if (needsSecret(identity)) return true;
  return false;
}

/**
 * Computes `maskCheck` for a new baseline. Throws if masked values were hashed with a random key, which no later run
 * could match.
 */
export function maskCheckFor(tests: Baseline['tests'], maskKey: string | undefined): string | undefined {
  const [label] = [...tests].find(([, failures]) => hasMasked(failures)) ?? [];
  if (label === undefined) return undefined;
  if (maskKey !== undefined) return checkOf(maskKey);
  throw new RowgateError(
    `The failures of ${parseLabel(label).test} can only be told apart by masked values, which a baseline holds as keyed hashes. ` +
      'Set ROWGATE_MASK_KEY to a long random secret, now and for every run against this baseline. Nothing was written.',
  );
}

/**
 * Returns a function that throws if a test's recorded failures were hashed with another mask key. They would all look
 * both fixed and new.
 */
export function maskKeyGuard({ maskCheck }: Baseline, maskKey: string | undefined): (failures: Failures) => void {
  const fits = maskCheck !== undefined && maskKey !== undefined && checkOf(maskKey) === maskCheck;
  return (failures) => {
    if (fits || !hasMasked(failures)) return;
    throw new RowgateError(
      `The baseline holds keyed hashes of masked values, and ROWGATE_MASK_KEY is ${maskKey === undefined ? 'not set' : 'not their key'}. ` +
        'Set it to the key that the baseline was recorded with, or record the baseline anew.',
    );
  };
}
