import { createHash } from 'node:crypto';
import { TEXT } from '../../data/data-type.js';
import { HASH_DIGITS } from '../../rules/masking.js';
import { type SqlValue, spellValue } from '../../sql/spell-value.js';
import type { Compilation } from './source-table.js';

const BLOCK_BYTES = 64;
const INNER_PAD = 0x36;
const OUTER_PAD = 0x5c;

/** HMAC-SHA-256, spelt out because few engines have it, so that a masked key reads as it does when streaming. */
export function keyedHash(value: SqlValue, compilation: Compilation): SqlValue {
  const { dialect, maskKey } = compilation;
  const key = Buffer.alloc(BLOCK_BYTES);
  key.set(
    Buffer.byteLength(maskKey) > BLOCK_BYTES ? createHash('sha256').update(maskKey).digest() : Buffer.from(maskKey),
  );
  const hash = (pad: number, bytes: string): string => {
    const padded = Buffer.from(key.map((byte) => byte ^ pad)).toString('hex');
    return dialect.sha256(`(${dialect.fromHex(`'${padded}'`)} || ${bytes})`);
  };
  const inner = hash(INNER_PAD, dialect.utf8(spellValue(value, compilation)));
  return { sql: `LEFT(${hash(OUTER_PAD, dialect.fromHex(inner))}, ${HASH_DIGITS})`, type: TEXT };
}
