import { isUtf8 } from 'node:buffer';

/** A binary value in a result, as a dialect's `binaryText` writes it. */
export function bytesText(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : `\\x${bytes.toString('hex')}`;
}
